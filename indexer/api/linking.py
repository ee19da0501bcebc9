"""Where a person can open a page that was found."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from indexer.content.formats import format_of
from indexer.errors import DocdeltaError
from indexer.search.opening.shelf import Served
from indexer.search.results import Hit
from indexer.search.sources import Sources

_SAFE_LINK = re.compile(r"(?:https?://|mailto:)[^\s\x00-\x1f\x7f-\x9f]{1,2000}", re.IGNORECASE)


def is_safe_link(url: str) -> bool:
    """Tell whether an address from a page may be offered to click. Other schemes can start programs."""
    return _SAFE_LINK.fullmatch(url) is not None


def link_to(hit: Hit, served: list[Served]) -> str | None:
    """Prefer the published page, then the file on this machine, then the repository's copy."""
    if is_safe_link(hit.url):
        return hit.url
    if file := _local_file(hit, served):
        # A browser goes to the section, but an editor would take the anchor for part of the name.
        anchor = hit.url.partition(f"{file.name}#")[2] if format_of(file.name, code=False) == "html" else ""
        return f"{file.as_uri()}#{quote(anchor, safe='%')}" if anchor else file.as_uri()
    return hit.permalink if hit.permalink and is_safe_link(hit.permalink) else None


def _local_file(hit: Hit, served: list[Served]) -> Path | None:
    """An index may come from anyone, so only a file inside a folder that was named here is linked to."""
    for source in Sources.of(served):
        if (source.name, source.version) != (hit.source, hit.version) or "folder" not in source.info.config:
            continue
        with suppress(DocdeltaError, OSError, ValueError):
            folder = source.served.index.state().paths.get(source.info.declared)
            if not folder or source.info.frozen:
                return None
            without_anchor = hit.url.rpartition("#")[0]
            for key in filter(None, (hit.path, hit.url, without_anchor, unquote(without_anchor or hit.url))):
                path = Path(os.path.realpath(Path(folder, key)))
                if path.is_relative_to(os.path.realpath(folder)) and path.is_file():
                    return path
    return None
