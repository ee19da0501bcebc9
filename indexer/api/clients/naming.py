"""Name sources in text that a model takes as instructions. A downloaded index chose these names."""

import json
import re
from collections.abc import Iterable

from indexer.search.results import SourceStatus
from indexer.text.lines import one_line, visible

MAX_NAME_CHARS = 80
# Anything with more words than these could read like a sentence, even if it has no spaces.
_PLAIN_NAME = re.compile(r"(?:pypi:|npm:)?@?[^\W_]{1,24}(?:[._/-][^\W_]{1,24}){0,3}")
_PLAIN_VERSION = re.compile(r"(?:v?[0-9]++[.+-]?+)*+(?:[A-Za-z]{1,8}+(?:\.?[0-9]++)*+)?")


def as_name(text: str, plain: re.Pattern[str] = _PLAIN_NAME) -> str:
    """Return a name or a version on one short line, in quotes if it could pass for anything else."""
    line = visible(one_line(text))
    if len(line) > MAX_NAME_CHARS:
        line = line[: MAX_NAME_CHARS - 1] + "…"
    return line if line and plain.fullmatch(line) else json.dumps(line, ensure_ascii=False)


def labels(sources: Iterable[SourceStatus]) -> list[str]:
    """Return each source's name with the version that answers by default, in the order of the names."""
    from indexer.text.versions import version_key

    # Each source's default comes last, and so is the version that stays.
    ordered = sorted(sources, key=lambda source: (source.default, version_key(source.version)))
    versions = {source.name: source.version for source in ordered}
    return [
        f"{as_name(name)} {as_name(version, _PLAIN_VERSION)}" if version else as_name(name)
        for name, version in sorted(versions.items())
    ]


def listed(names: list[str], max_bytes: int) -> str:
    """Join as many names as fit, and count the rest."""
    shown: list[str] = []
    used = 0
    for name in names:
        used += len(f"{name}, ".encode())
        if used > max_bytes:
            return ", ".join([*shown, f"and {len(names) - len(shown):,} more"])
        shown.append(name)
    return ", ".join(shown)
