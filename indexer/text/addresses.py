"""Comparing the many spellings of one page's location."""

import re
from urllib.parse import unquote, urlsplit

_INDEX_PAGE = re.compile(r"(?:(?:^|/)(?:index|readme))?(?:\.(?:html?|mdx?|markdown|rst|txt))?/?$")
_LONGEST_ENDING = len("/readme.markdown/\n")


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def address(location: str) -> str:
    """Return a page's address: what its path, its URL and the links to it have in common."""
    path, _, fragment = location.partition("#")
    if "://" in path:
        path = urlsplit(path)._replace(scheme="", netloc="").geturl()
    if fragment.startswith(("/", "!/")):
        # A site that routes in the browser names its pages here.
        path += "#" + fragment.partition("#")[0]
    path = unquote(path).lower()
    # Trying the pattern at every position would take most of the time.
    ending = _INDEX_PAGE.search(path, max(len(path) - _LONGEST_ENDING, 0))
    assert ending, "it matches the empty end of any text"
    return (path[: ending.start()] + path[ending.end() :]).strip("/")
