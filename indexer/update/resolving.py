"""Put a page's includes and API references in place, before extraction. This runs in worker processes."""

import pkgutil
from dataclasses import dataclass

from indexer.content.pages import Format
from indexer.errors import NotIndexable
from indexer.extract.raw import refuse_draft
from indexer.projects import api, includes, paths
from indexer.projects.context import Context, Files, Unresolved
from indexer.projects.project import UNPUBLISHED, Placement
from indexer.text.decoding import decode

VERSION = 2
"""Raise it when a generator's module gives other text or URLs for the same files."""

_PLAIN = "indexer.projects.includes.plain:expand"
_EXPANDERS: dict[Format, str] = {
    "markdown": _PLAIN,
    "mdx": _PLAIN,
    "rst": _PLAIN,
    "asciidoc": "indexer.projects.includes.asciidoc:expand",
    "openapi": "indexer.projects.includes.openapi:expand",
}
"""These serve pages that no generator publishes, and formats whose includes are the same under all."""


@dataclass(frozen=True)
class Publication:
    """How a page's generator presents it."""

    generator: str = ""
    title: str = ""
    url: str | None = None
    root: str | None = None
    """This leads from the page to the folder at which its links start if they begin with a slash."""


@dataclass(frozen=True)
class Resolved:
    body: bytes
    publication: Publication = Publication()
    unresolved: tuple[Unresolved, ...] = ()


def versions(format: Format) -> tuple[int, ...]:
    return (VERSION, includes.VERSION, api.VERSION) if format in _EXPANDERS else (VERSION,)


def resolve(body: bytes, format: Format, placement: Placement, files: Files) -> Resolved:
    """Raises `NotIndexable` or `Unreadable`."""
    site, context = placement.site, Context(placement.path, files)
    if site is None and format not in _EXPANDERS:
        return Resolved(body)
    written = text = decode(body, None)
    refuse_draft(written)
    if site and _EXPANDERS.get(format) == _PLAIN:
        text = site.expand(written, context)
    elif format in _EXPANDERS:
        text = pkgutil.resolve_name(_EXPANDERS[format])(written, context)
    if context.unresolved:
        # What lies outside the tree is not asked for. This makes the page's hash cover its place in it.
        files.exists("..")
    publication = Publication()
    if site:
        from indexer.extract.front_matter import split_front_matter

        fields = split_front_matter(text)[0]
        if not site.is_published(fields):
            raise NotIndexable(UNPUBLISHED)
        root = "../" * paths.relative(placement.path, site.docs).count("/")
        publication = Publication(site.dialect, placement.title, placement.url(fields, files), root)
    if text != written:
        body = text.replace("\0", "").encode(errors="replace")
    return Resolved(body, publication, tuple(context.unresolved))
