"""The failures of a remote that its callers tell apart."""

import os

from indexer.errors import Busy, DocdeltaError, NotFound, Unreachable


class Missing(NotFound):
    """The remote answered, and has no such file."""


class Conflict(Busy):
    """Another publisher got in the way, so the pointer must be read again."""


class Transient(Unreachable):
    """Another attempt may succeed. The server asked to wait `retry_after` seconds before it."""

    def __init__(self, cause: str, remedy: str = "", retry_after: float = 0) -> None:
        super().__init__(cause, remedy)
        self.retry_after = retry_after


def brief(cause: object) -> str:
    """Return the first line of a library's or a server's message."""
    return str(cause).strip().partition("\n")[0][:300] or type(cause).__name__


def for_status(
    what: str, status: int, log_in: str, detail: str | None = None, retry_after: float = 0
) -> DocdeltaError:
    """Choose the error for an HTTP status. `detail` is the server's own message, and `log_in` a remedy."""
    answer = f"{what} answered {status}" + (f" ({brief(detail)})" if detail else "")
    if status in (401, 403):
        return DocdeltaError(f"{answer}: access is denied", log_in)
    if status in (404, 410):
        return Missing(answer, "check the name")
    if status == 412:
        return Conflict(f"{answer}: it changed meanwhile", "retry")
    if status in (408, 409, 429) or status >= 500:
        return Transient(answer, "retry later", retry_after)
    return DocdeltaError(answer, "check the address")


def unreachable(what: str, cause: object) -> Transient:
    suspects = " and ".join(["the network", *_proxy_variables()])
    return Transient(f"cannot reach {what} ({brief(cause)})", f"check {suspects}, and retry")


def unusable_proxy() -> DocdeltaError:
    """The message names the variables but not their values, which may hold a password."""
    place = " or ".join(_proxy_variables()) or "the system's settings"
    return DocdeltaError(
        f"the proxy in {place} cannot be used",
        "write it as http://HOST:PORT or socks5://HOST:PORT, or unset it",
    )


def _proxy_variables() -> list[str]:
    proxies = ("all_proxy", "http_proxy", "https_proxy")
    return sorted(name for name, value in os.environ.items() if value and name.lower() in proxies)
