"""Links to a repository's files at a commit, written and read back."""

import re
from urllib.parse import quote, unquote

_LINES = re.compile(r"L\d+(?:-L?\d+)?|lines-\d+(?::\d+)?")


def to_page(prefix: str, path: str, anchor: str) -> str:
    return f"{prefix}{quote(path)}#{quote(anchor, safe='/:@,=+')}".removesuffix("#")


def to_lines(prefix: str, path: str, lines: tuple[int, int]) -> str:
    first, last = lines
    if prefix.startswith("https://bitbucket.org/"):
        return f"{prefix}{quote(path)}#lines-{first}:{last}"
    # GitLab, whose routes have `/-/`, writes a range with one L.
    return f"{prefix}{quote(path)}#L{first}-{'' if '/-/' in prefix else 'L'}{last}"


def location_in(prefix: str, link: str) -> str | None:
    """Return the path and anchor of a link to a file of this repository, at whatever commit or branch."""
    repository = prefix.rstrip("/").rpartition("/")[0] + "/"
    if not link.lower().startswith(repository.lower()):
        return None
    address, _, fragment = link[len(repository) :].partition("#")
    path = unquote(address.partition("?")[0].partition("/")[2])
    return f"{path}#{fragment}" if fragment and not _LINES.fullmatch(fragment) else path
