"""The `Retry-After` header, which sites and remotes both send."""

import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers: Mapping[str, str]) -> float:
    """How many seconds a server asks us to wait, given as a number or a date. Zero if it doesn't say."""
    value = headers.get("retry-after", "").strip()
    try:
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else float(value)
    except (ValueError, OverflowError):
        return 0.0
    return seconds if seconds > 0 else 0.0
