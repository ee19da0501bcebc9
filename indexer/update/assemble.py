"""Write the files that go beside a generation's table, and its manifest."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from indexer import __version__
from indexer.generations.cache import encode_cache
from indexer.generations.catalog import write_catalog
from indexer.generations.deriving import ancestors_after, describe_files, locate_fragments
from indexer.generations.manifest import CACHE, CHANGES, MODEL, Manifest, SourceInfo, damaged
from indexer.generations.table import MIN_LANCEDB, ChunkTable
from indexer.text import terms
from indexer.update.contents import Contents, Pages
from indexer.update.diff import Side, compare
from indexer.update.draft import Draft
from indexer.update.links import Links
from indexer.update.model import Model

_LIBRARIES = ("lancedb", "llama-cpp-python", "pyarrow", "pystemmer")


def assemble(
    folder: Path, draft: Draft, contents: Contents, old: ChunkTable | None, new: ChunkTable, model: Model
) -> Manifest:
    """Complete the generation in `folder`, which has its table and model, and return its manifest."""
    parent = draft.parent
    _write_catalog(folder, contents.after, new)
    changes = compare(Side(contents.before, old), Side(contents.after, new), draft.withheld)
    (folder / CHANGES).write_bytes(msgspec.json.encode(changes))
    (folder / CACHE).write_bytes(encode_cache(draft.shared_cache()))

    files = describe_files(folder, parent)
    if files[MODEL].sha256 != model.sha256:
        raise damaged(model.path)
    return Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        ancestors=ancestors_after(parent),
        sources=tuple(_counted(info, contents.after) for _, info in sorted(draft.sources.items())),
        model=model.info,
        terms=terms.identity(),
        chunks=len(contents.row_ids()),
        writer={"docdelta": __version__} | {name: version(name) for name in _LIBRARIES},
        min_lancedb=MIN_LANCEDB,
        files=files,
        fragments=locate_fragments(new, files, parent),
    )


def _write_catalog(folder: Path, pages: Pages, table: ChunkTable) -> None:
    links = Links(table)
    catalog: list[dict[str, object]] = []
    for (name, release), source in sorted(pages.items()):
        for (key, page), targets in zip(source.items(), links.within(source, len(catalog)), strict=True):
            catalog.append({"source": name, "version": release, "key": key, "links": targets} | asdict(page))
    write_catalog(folder, catalog)


def _counted(info: SourceInfo, pages: Pages) -> SourceInfo:
    own = pages[info.name, info.version].values()
    return replace(
        info,
        pages=len(own),
        code_pages=sum(bool(page.language) for page in own),
        chunks=sum(len(page.chunks) for page in own),
    )
