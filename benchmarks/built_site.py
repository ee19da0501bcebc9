"""Compares the index of a repository with the site that its own generator builds from it.

    python -m benchmarks.built_site SITE REPOSITORY [--verbose]

SITE is a folder of HTML from Sphinx or MkDocs, and REPOSITORY is the folder that it was built from. That is
indexed with default settings, and with a model that costs nothing. Each built page is compared with the one
indexed page that it comes from; if there is none, all that it has counts as missing.

- A code block counts if the page's fences have all of it, apart from white space.
- An API entry counts if one of the page's chunks has its qualified name among its names.
- A heading's anchor counts if it is an anchor or alias of one of the page's chunks.

The truth comes from model-written selectors. The signatures of entries are not code blocks, and neither are
the listings of their source that mkdocstrings folds away. The generator's own indexes are not pages.
"""

import argparse
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from benchmarks.common import Targets
from indexer import Docs
from indexer.content.chunking import join_chunks
from indexer.generations.catalog import read_catalog
from indexer.generations.home import locate
from indexer.generations.table import ChunkTable
from tests.support.tiny_model import write_tiny_model

TARGETS = {"code blocks": 98, "API entries": 95, "anchors": 98}
CONTENT = ["article.md-content__inner", "[role=main]", "main", "div.body"]
NOT_CODE = ".linenos, .linenodiv, .doc-signature, .mkdocstrings-source, .doc-contents > details.quote"
GENERATED = re.compile(r"(^|/)(404|genindex[^/]*|py-modindex|search)(/index)?\.html$|^_(modules|static)/")


@dataclass
class Page:
    code: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)


def squeezed(text):
    return "".join(text.split())


def built_page(path):
    """None for a page with no content, such as a redirect."""
    tree = LexborHTMLParser(path.read_text(encoding="utf-8"))
    content = next(filter(None, map(tree.css_first, CONTENT)), None)
    if content is None:
        return None
    for node in reversed(content.css(NOT_CODE)):
        node.decompose()
    page = Page(code=[block.text() for block in content.css("pre") if block.text().strip()])
    for heading in content.css("h1, h2, h3, h4, h5, h6"):
        is_titled = heading.parent.tag == "section" or "section" in (heading.parent.attrs.get("class") or "")
        if anchor := heading.id or (heading.parent.id if is_titled else None):
            page.anchors.append(anchor)
    page.names = [node.id for node in content.css("dl.py > dt[id], .doc-object > .doc-heading[id]")]
    # mkautodoc gives no anchors, and names a member without its class.
    for block in content.css(".autodoc"):
        owner, *members = (name.text() for name in block.css(".autodoc-signature > code"))
        page.names += [owner, *(f"{owner}.{member}" for member in members)]
    return page


def indexed_pages(repository):
    """The chunks of each page, by its key."""
    with tempfile.TemporaryDirectory() as scratch:
        model, index = Path(scratch, "tiny.gguf"), Path(scratch, "index")
        write_tiny_model(model)
        with Docs(index) as docs:
            report = docs.update(repository, model=model)
        print(f"failed pages: {report.pages.failed}; unresolved: {report.unresolved}")
        generation = locate(index).require_active()
        columns = ["id", "anchor", "aliases", "outer", "names", "text", "glue", "lead", "trail"]
        rows = {
            row["id"]: SimpleNamespace(**row, seam=(row["glue"], row["lead"], row["trail"]))
            for row in ChunkTable(generation.path).read(columns).to_pylist()
        }
        return {
            page["key"]: [rows[row] for row in page["chunks"]]
            for page in read_catalog(generation).to_pylist()
        }


def stem(path):
    """What a page's source and its HTML have in common, with or without `use_directory_urls`."""
    return re.sub(r"(?i)(/(index|readme))?\.\w+$", "", f"/{path}")


def sources_of(built, indexed):
    """The indexed pages by the stems of the built ones, in the folder that explains the most of them."""
    by_stem = {stem(key): chunks for key, chunks in sorted(indexed.items(), key=lambda page: page[0].lower())}
    folders = Counter(
        key.removesuffix(name) for name in built for key in by_stem if key.endswith(name) and name
    )
    folder = folders.most_common(1)[0][0] if folders else ""
    return {name: by_stem.get(folder + name, []) for name in built}


def check(page, chunks):
    """Each thing on a built page: its kind, its text and whether the chunks have it."""
    tokens = MarkdownIt().parse(join_chunks(chunks))
    fenced = squeezed("".join(token.content for token in tokens if token.type == "fence"))
    names = {name for chunk in chunks for name in chunk.names}
    anchors = {anchor for chunk in chunks for anchor in (chunk.anchor, *chunk.aliases, *chunk.outer)}
    yield from (("code blocks", code, squeezed(code) in fenced) for code in page.code)
    yield from (("API entries", name, name in names) for name in page.names)
    yield from (("anchors", anchor, anchor in anchors) for anchor in page.anchors)


def compare(site, indexed, verbose):
    paths = [path.relative_to(site).as_posix() for path in sorted(site.rglob("*.html"))]
    pages = {stem(path): built_page(site / path) for path in paths if not GENERATED.search(path)}
    pages = {name: page for name, page in pages.items() if page}
    sources = sources_of(pages, indexed)
    found, total = Counter(), Counter()
    for name, page in pages.items():
        for kind, text, is_there in check(page, sources[name]):
            total[kind] += 1
            found[kind] += is_there
            if verbose and not is_there:
                print(f"missing from {kind}: {name or '/'} {text[:100]!r}")
    print(
        f"{len(pages)} built pages, of which {sum(not chunks for chunks in sources.values())} are not indexed"
    )
    targets = Targets()
    for kind, target in TARGETS.items():
        share = 100 * found[kind] / total[kind] if total[kind] else 0
        targets.at_least(f"% of {kind} ({found[kind]} of {total[kind]})", share, target)
    return targets


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("site", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list what is missing")
    arguments = parser.parse_args()
    compare(arguments.site, indexed_pages(arguments.repository), arguments.verbose).exit()


if __name__ == "__main__":
    main()
