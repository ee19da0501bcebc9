"""The one family of errors that users see. Adapters translate their library's errors into it."""

from collections.abc import Iterator
from contextlib import contextmanager


class DocdeltaError(Exception):
    """An expected failure. Its message is one line: the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}" if self.remedy else self.cause


class UsageError(DocdeltaError):
    """The arguments or settings make no sense."""


class NotFound(DocdeltaError):
    """There is no such index, source, version, page or generation."""


class Damaged(DocdeltaError):
    """Stored or downloaded data is not what its manifest says."""


class DamagedModel(Damaged):
    """Only an index's model file is damaged, which an update repairs."""


class Refused(DocdeltaError):
    """Going on could lose work or leak text. The remedy says how to insist."""


class Busy(DocdeltaError):
    """Another process is writing to the index, or too many SQL queries are waiting."""


class Unreachable(DocdeltaError):
    """A source or a remote cannot be read now, and a later attempt may succeed."""


class TimeLimitReached(DocdeltaError):
    """An update stopped at its time limit, with its work saved."""


# These three concern one page. An update reports them and goes on, so they never reach its caller.


class NotIndexable(Exception):
    """The page is left out on purpose. The message is a short reason, such as "generated index"."""


class Opaque(NotIndexable):
    """The file is of a kind whose text cannot be had, such as a scan. If it was indexed before, it fails."""


class Unreadable(Exception):
    """The page should be indexed but cannot be. It counts as failed, and keeps its last good rows."""


@contextmanager
def os_errors() -> Iterator[None]:
    """Give a failure of the file system the form of our own errors."""
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        remedy = "check the path, its permissions and the free space"
        raise DocdeltaError(f"{where}{error.strerror or error}", remedy) from error


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that its absence names the extra."""
    try:
        yield
    except ImportError as error:
        raise DocdeltaError(
            f"{purpose} needs the '{extra}' extra; reinstall docdelta as 'docdelta[{extra}]'"
        ) from error
