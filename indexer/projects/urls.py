"""The URL of a page of a folder or repository."""

from collections.abc import Mapping
from urllib.parse import quote

from indexer.config.settings import SourceConfig


def configured_url(key: str, config: SourceConfig) -> str | None:
    """What the source's `urls` or `base_url` makes of a path."""
    if url := _mapped(key, config.urls):
        return url
    return f"{config.base_url.rstrip('/')}/{quote(key)}" if config.base_url else None


def _mapped(key: str, urls: Mapping[str, str]) -> str | None:
    """The longest pattern that fits decides, since a manifest does not keep their order."""
    for pattern in sorted(urls, key=lambda pattern: (-len(pattern), pattern)):
        start, star, end = pattern.removeprefix("./").lstrip("/").partition("*")
        if not star and key == start:
            return urls[pattern]
        if star and key.startswith(start) and key[len(start) :].endswith(end):
            before, _, after = urls[pattern].partition("*")
            page = key[len(start) :].removesuffix(end)
            folder, slash, name = page.rpartition("/")
            if after in ("", "/") and name in ("index", "_index"):
                return before + quote(folder + slash)
            return before + quote(page) + after
    return None
