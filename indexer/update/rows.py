"""One page's bytes to its rows. This is pure, and runs in worker processes."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from indexer.config.settings import SourceConfig
from indexer.content import chunking
from indexer.content.chunking import chunk_document
from indexer.content.documents import Document
from indexer.content.pages import Format
from indexer.embedding import inputs
from indexer.extract import extract
from indexer.extract import fingerprint as extractor_fingerprint
from indexer.projects.context import Unresolved
from indexer.projects.urls import configured_url
from indexer.text import terms, tokens
from indexer.text.addresses import address
from indexer.text.markdown import without_link_targets
from indexer.update import resolving
from indexer.update.resolving import Publication

VERSION = 2
MAX_NAME = 200
WITHOUT_TOKENS = f"t{tokens.VERSION}"
"""A page's fingerprint ends in this if its rows are known to hold none of the tokens that we recognise."""
_TEXTS = ("url", "title", "anchor", "text", "input")
_LISTS = ("headings", "aliases", "outer", "names", "links")
"""With `_TEXTS`, these are the columns that quote the page."""
_UNPUBLISHED = Publication()
_LINK_TO_SOURCE = re.compile(r"[^?#]*\.(?:mdx?|markdown|rst|ipynb)(?:[?#]|$)", re.IGNORECASE)

Row = dict[str, Any]


class PageRecord(msgspec.Struct, frozen=True, gc=False):
    url: str
    title: str
    language: str
    chunks: list[int]
    lines: list[int]
    """In a source file, the line at which each chunk starts."""

    @property
    def text_hash(self) -> str:
        return xxh3_64_hexdigest(msgspec.json.encode(self))


@dataclass(frozen=True)
class BuiltPage:
    record: PageRecord
    rows: list[Row]
    oddities: list[str]
    unresolved: tuple[Unresolved, ...] = ()


def fingerprint(format: Format, config: SourceConfig, vector_chars: int) -> str:
    """Changes whenever the same bytes would give other rows. New terms need no source: see `restating`."""
    parts = (extractor_fingerprint(format, config), chunking.VERSION, inputs.rule_for(vector_chars), VERSION)
    urls = sorted(config.urls.items())
    described = repr((format, *parts, resolving.versions(format), config.base_url, urls))
    return xxh3_64_hexdigest(described.encode())[:8] + WITHOUT_TOKENS


def build_page(
    body: bytes,
    key: str,
    format: Format,
    charset: str | None,
    config: SourceConfig,
    publication: Publication = _UNPUBLISHED,
    remark: str = "",
    vector_chars: int = inputs.VECTOR_CHARS,
) -> BuiltPage:
    document = extract(body, key, format, charset, config, publication.generator, publication.title)
    chunks = chunk_document(document)
    url = document.url or configured_url(key, config) or tokens.blank_tokens(publication.url or key)
    rows: list[Row] = []
    for number, chunk in enumerate(chunks):
        opens_page = number == 0 and not document.language
        names = (*chunk.names, document.title) if number == 0 else chunk.names
        text = inputs.model_input(document.title, chunk, opens_page, vector_chars)
        glue, lead, trail = chunk.seam
        rows.append(
            {
                "source": config.name,
                "url": url,
                "title": document.title,
                "language": document.language,
                "headings": chunk.headings,
                "anchor": chunk.anchor,
                "aliases": chunk.aliases,
                "outer": chunk.outer,
                "names": sorted({name for name in names if len(name) <= MAX_NAME}),
                "text": chunk.text,
                "glue": glue,
                "lead": lead,
                "trail": trail,
                "terms": None,
                "head_terms": None,
                "page_terms": None,
                "links": _links(document, key, url, publication.root) if opens_page else None,
                "input": text,
                "input_hash": _hash(text.encode()),
            }
        )
    if remark and rows:
        _add_remark(rows, remark)
    rows = finish_rows(rows)

    lines = (
        list(accumulate((chunk.text.count("\n") for chunk in chunks), initial=1)) if document.language else []
    )
    record = PageRecord(url, document.title, document.language, [row["id"] for row in rows], lines[:-1])
    return BuiltPage(record, rows, document.oddities)


def _add_remark(rows: list[Row], remark: str) -> None:
    """This comes after cutting the chunks and choosing the model's inputs, so it can change neither."""
    first = rows[0]
    if len(rows) == 1 or (rows[1]["glue"] == "\n\n" and not first["outer"]):
        first["text"] += f"\n\n{remark}"
    else:
        # The chunk ends inside a block, or in a later section, so the remark goes under the title.
        title, gap, rest = first["text"].partition("\n\n")
        first["text"] = f"{title}\n\n{remark}{gap}{rest}"


def finish_rows(rows: list[Row]) -> list[Row]:
    """Give one page's rows their search terms, which follow from their other columns, and then their IDs."""
    if not rows:
        return []
    title_terms = terms.terms(rows[0]["title"])
    path_terms = sorted(set(terms.terms(address(rows[0]["url"]).replace("/", " "))) - set(title_terms))
    body_terms = [terms.terms(without_link_targets(row["text"])) for row in rows]
    for number, (row, body) in enumerate(zip(rows, body_terms, strict=True)):
        head = [*title_terms, *terms.terms(" ".join(row["headings"]))]
        head += sorted(set(terms.terms(" ".join(row["names"]))) - set(head))
        row["terms"] = terms.bag([*head, *body])
        if number == 0 or row["names"]:
            row["head_terms"] = terms.bag([*head, *path_terms])
        if number == 0 and not row["language"]:
            row["page_terms"] = terms.bag(filter(terms.is_word, chain(title_terms, path_terms, *body_terms)))
    return [{"id": _hash(msgspec.json.encode(row)), **row} for row in rows]


def without_tokens(rows: list[Row]) -> list[Row] | None:
    """Blank the tokens in one page's stored rows, before `finish_rows`. Return None if they hold none."""
    texts = [row[name] for row in rows for name in _TEXTS]
    texts += [each for row in rows for name in _LISTS for each in row[name] or ()]
    blank = tokens.blanker("\n".join(texts))
    return [_blanked(row, blank) for row in rows] if blank else None


def _blanked(row: Row, blank: Callable[[str], str]) -> Row:
    new = row | {name: blank(row[name]) for name in _TEXTS}
    new |= {name: list(map(blank, row[name])) for name in _LISTS if row[name]}
    # A chunk repeats the head of a table that it continues, and `lead` says how long that is.
    new["lead"] = len(blank(row["text"][: row["lead"]]))
    return new | {"input_hash": _hash(new["input"].encode())}


def _hash(data: bytes) -> int:
    return xxh3_64_intdigest(data) - (1 << 63)


def _links(document: Document, key: str, url: str, root: str | None) -> list[str]:
    """Return the addresses of the other pages that it links to.

    A link may name a file or a published page, and the link graph knows each page by both.
    """
    base = document.url or key
    base = base if "://" in base else posixpath.join("/", quote(base))
    hosts, targets = {"", urlsplit(url).netloc if "://" in url else ""}, set()
    for link in document.links:
        with suppress(ValueError):
            meanings = {urljoin(base, link)}
            if root is not None and link.startswith("/") and not link.startswith("//"):
                meanings.add(urljoin(base, f"./{root}{link[1:]}"))
            elif "://" in url and not document.url and not _LINK_TO_SOURCE.match(link):
                meanings.add(urljoin(url, link))
            targets |= {address(target) for target in meanings if urlsplit(target).netloc in hosts}
    return sorted(targets - {address(base), address(url)})
