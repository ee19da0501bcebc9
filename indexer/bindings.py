"""What the user has agreed to: where each variable may be sent, and what each config may read.

A config may be a stranger's, so it has no say in either. The record is a file in the home, which maps a
variable's name to its origins, and a config's path to the paths outside its project that it may read.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from indexer.errors import DocdeltaError, Refused
from indexer.generations.files import write_atomically
from indexer.generations.home import home

BINDINGS = ".bindings.json"

Agrees = Callable[[str], bool]
"""It takes a question, and tells whether the user says yes."""

_Record = dict[str, list[str]]

_OWN_SETTINGS = re.compile(
    r"DOCDELTA_(TOKEN|HOME|REMOTE|CONFIG|PUBLIC|TIME_LIMIT|HOST|PORT|LIMIT|IDLE_SECONDS|REFRESH_MINUTES"
    r"|TOOL_DESCRIPTION|QUERY_DESCRIPTION|WORK_KEY|.*_HOSTS)"
)
_RENAME = "put the source's credential in a variable of its own, such as DOCDELTA_SOURCE_TOKEN"


def check_name(variable: str, origin: str | None) -> bool:
    """Refuse a variable that has another purpose. Return whether its name leaves open where it may go."""
    name = variable.upper()  # Windows ignores the case of a variable's name.
    if _OWN_SETTINGS.fullmatch(name):
        raise Refused(f"{variable} is a setting of docdelta, and is never sent to a source", _RENAME)
    if not name.startswith("DOCDELTA_TOKEN_"):
        return True

    from indexer.remotes.mirror import token_variable

    if origin is None or name != token_variable(origin) or not _is_safe(origin):
        raise Refused(
            f"{variable} is named as a mirror's token, which goes only to that host, over HTTPS", _RENAME
        )
    return False


def never(question: str) -> bool:
    return False


def bind(wanted: Mapping[str, set[str]], agrees: Agrees) -> None:
    """Check the origins that each variable is about to be sent to, and record them."""
    try:
        recorded = _read()
        for variable, origins in wanted.items():
            if not recorded.get(variable.upper()) and not listed_hosts(variable):
                _ask_about_first_use(variable, origins, agrees)
        if _extend(recorded, wanted) != recorded:
            _change(lambda latest: _extend(latest, wanted))
    except (OSError, msgspec.DecodeError) as error:
        unlisted = [variable for variable in wanted if not listed_hosts(variable)]
        if unlisted:
            raise DocdeltaError(
                f"cannot keep track of where {unlisted[0]} goes in {home() / BINDINGS} ({error})",
                f"list its hosts in {unlisted[0]}_HOSTS",
            ) from error
        _extend({}, wanted)  # The lists need no record, but they still have to allow the origins.


def allowed_paths(config: Path) -> set[Path]:
    """Without a readable record there are none, and the user is asked again."""
    with suppress(OSError, msgspec.DecodeError):
        return set(map(Path, _read().get(str(config), [])))
    return set()


def allow_paths(config: Path, paths: Iterable[Path]) -> None:
    def extended(latest: _Record) -> _Record:
        return latest | {str(config): sorted({*latest.get(str(config), []), *map(str, paths)})}

    with suppress(OSError, msgspec.DecodeError):
        _change(extended)


def _ask_about_first_use(variable: str, origins: set[str], agrees: Agrees) -> None:
    places = ", ".join(sorted(origins))
    if not agrees(f"Send the value of {variable} to {places}?"):
        raise Refused(
            f"a config would send {variable} to {places}, and you have not said where it may go",
            f'if it is meant for that, set {variable}_HOSTS="{places}"',
        )


def _read() -> _Record:
    path = home() / BINDINGS
    return msgspec.json.decode(path.read_bytes(), type=_Record) if path.exists() else {}


def _change(change: Callable[[_Record], _Record]) -> None:
    from filelock import FileLock

    path = home() / BINDINGS
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        write_atomically(path, msgspec.json.encode(change(_read())))


def _extend(recorded: _Record, wanted: Mapping[str, set[str]]) -> _Record:
    """The record with the wanted origins added. Raises `Refused` if one of them is not allowed."""
    extended = dict(recorded)
    for variable, origins in wanted.items():
        bound = recorded.get(variable.upper(), [])
        hosts = listed_hosts(variable)
        allowed = hosts or bound or sorted(origins)
        for origin in sorted(origins):
            if not covers(allowed, origin):
                places = ", ".join(allowed)
                raise Refused(
                    f"{variable} is for {places}, and is not sent to {origin}",
                    f'if it is meant for that too, set {variable}_HOSTS="{places}, {origin}"',
                )
        still_allowed = {origin for origin in bound if covers(allowed, origin)}
        extended[variable.upper()] = sorted(still_allowed | origins)
    return extended


def listed_hosts(variable: str) -> list[str]:
    """Return what the user has put in `<VARIABLE>_HOSTS`."""
    return hosts_in(f"{variable}_HOSTS")


def hosts_in(variable: str) -> list[str]:
    listed = os.environ.get(variable, "").lower()
    return [host.rstrip("/") for host in listed.replace(",", " ").split()]


def covers(allowed: list[str], origin: str) -> bool:
    """Whether a list of origins and hosts has this one. What may travel in the clear may go by HTTPS too."""
    url = urlsplit(origin)
    spellings = {origin, f"http://{url.netloc}"}
    if _is_safe(origin):
        spellings |= {url.netloc, url.hostname or url.netloc}
    return not spellings.isdisjoint(allowed)


def _is_safe(origin: str) -> bool:
    """Whether nobody on the way to an origin can read what is sent to it."""
    from indexer.remotes.names import require_https

    try:
        require_https(origin)
    except DocdeltaError:
        return False
    return True
