"""Comparing the many spellings of one page's location."""

import re
from urllib.parse import unquote, urlsplit

_INDEX_PAGE = re.compile(r"(?:(?:^|/)(?:index|readme))?(?:\.(?:html?|mdx?|markdown|rst|txt))?/?$")


def address(location: str) -> str:
    """Return a page's address: what its path, its URL and the links to it have in common."""
    path, _, fragment = location.partition("#")
    if "://" in path:
        path = urlsplit(path)._replace(scheme="", netloc="").geturl()
    if fragment.startswith(("/", "!/")):
        # A site that routes in the browser names its pages here.
        path += "#" + fragment.partition("#")[0]
    return _INDEX_PAGE.sub("", unquote(path).lower(), count=1).strip("/")
