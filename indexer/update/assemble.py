"""Write the files that go beside a generation's table, and its manifest."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from indexer import __version__
from indexer.generations.cache import write_cache
from indexer.generations.catalog import write_catalog
from indexer.generations.changes import write_changes
from indexer.generations.deriving import ancestors_after, describe_files, drop_unused_files
from indexer.generations.editing import describe_fragments
from indexer.generations.index import Index
from indexer.generations.layout import Layout
from indexer.generations.manifest import MODEL, Manifest, SourceInfo, damaged
from indexer.generations.table import MIN_LANCEDB, ChunkTable, prepare_fulltext
from indexer.text import terms
from indexer.update.contents import Contents, Pages
from indexer.update.diff import Side, compare
from indexer.update.draft import Draft
from indexer.update.links import Links
from indexer.update.model import Model
from indexer.update.rewriting import erased_sources

_LIBRARIES = ("lancedb", "llama-cpp-python", "pyarrow", "pystemmer")


def assemble(
    index: Index,
    folder: Path,
    draft: Draft,
    contents: Contents,
    old: ChunkTable | None,
    new: ChunkTable,
    model: Model,
) -> Manifest:
    """Complete a generation in its index's staging `folder`, which has the table and the model."""
    parent, purge = draft.parent, erased_sources(draft)
    fragments = describe_fragments(new, parent)
    # Beside a table that is all new, old segments would save little, and their dead records would stay.
    base = parent if len(fragments) > len(new.added_files) else None
    layout = Layout(
        table=fragments,
        cache=write_cache(folder, draft.shared_cache(), draft.sources.values(), base, purge),
        pages=write_catalog(folder, _catalog(contents.after, new), base, purge),
    )
    write_changes(folder, compare(Side(contents.before, old), Side(contents.after, new), draft.withheld))

    drop_unused_files(folder, layout)
    files = describe_files(folder, parent)
    if files[MODEL].sha256 != model.sha256:
        raise damaged(model.path)
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        ancestors=ancestors_after(parent),
        copy_of=parent.edition if parent and draft.is_copy else None,
        sources=tuple(_counted(info, contents.after) for _, info in sorted(draft.sources.items())),
        model=model.info,
        terms=terms.identity(),
        chunks=len(contents.row_ids()),
        writer={"docdelta": __version__} | {name: version(name) for name in _LIBRARIES},
        min_lancedb=MIN_LANCEDB,
        files=files,
        layout=layout,
    )
    prepare_fulltext(index, folder, manifest)
    return manifest


def _catalog(pages: Pages, table: ChunkTable) -> list[dict[str, Any]]:
    links = Links(table)
    catalog: list[dict[str, Any]] = []
    for (name, release), source in sorted(pages.items()):
        for (key, page), targets in zip(source.items(), links.within(source, len(catalog)), strict=True):
            catalog.append({"source": name, "version": release, "key": key, "links": targets} | asdict(page))
    return catalog


def _counted(info: SourceInfo, pages: Pages) -> SourceInfo:
    own = pages[info.name, info.version].values()
    return replace(
        info,
        pages=len(own),
        code_pages=sum(bool(page.language) for page in own),
        chunks=sum(len(page.chunks) for page in own),
    )
