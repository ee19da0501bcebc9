"""Write the next generation, and activate it."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from indexer import __version__, terms
from indexer.generations import manifest as layout
from indexer.generations.cache import Cache, encode_cache
from indexer.generations.catalog import read_catalog, write_catalog
from indexer.generations.deriving import ancestors_after, describe_files, locate_fragments
from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import clean_up, require_usable
from indexer.generations.manifest import Manifest, SourceInfo
from indexer.generations.table import MIN_LANCEDB, ChunkTable
from indexer.update.builder import Builder
from indexer.update.diff import Pages, Side, compare
from indexer.update.draft import Draft
from indexer.update.links import Links
from indexer.update.model import Model
from indexer.update.pending import open_pending
from indexer.update.request import Request
from indexer.update.rows import PageRecord
from indexer.update.table_edit import TableEdit

_LIBRARIES = ("lancedb", "llama-cpp-python", "pyarrow", "pystemmer")


@dataclass(frozen=True)
class Assembled:
    generation: Generation | None
    """None after a dry run."""
    chunks: int
    embedded: int
    tokens: int = 0


def assemble(
    index: Index, draft: Draft, builder: Builder, model: Model | None, request: Request
) -> Assembled:
    parent = draft.parent
    old_pages, records = _inherit(parent, draft.parent_cache) if parent else ({}, {})
    records |= builder.records
    pages = {
        (info.name, info.version): {
            key: records[entry.text] for key, entry in sorted(draft.cache[label].items()) if entry.text
        }
        for label, info in draft.sources.items()
    }
    wanted = {row for source in pages.values() for page in source.values() for row in page.chunks}
    edit = TableEdit(parent, builder, wanted, model)
    if request.dry_run:
        return Assembled(None, len(wanted), len(edit.unembedded))

    assert model
    with open_pending(index.pending / f"{model.space}.sqlite") as pending, index.staging() as folder:
        missing = edit.unembedded - pending.places.keys()
        texts = edit.texts(missing, model.info.document_prefix)
        tokens = pending.embed(model.path, texts, len(missing), request) if missing else 0
        table = edit.write(folder, model.info.dimensions, pending, draft.erase)
        _write_catalog(folder, pages, table)
        changes = compare(Side(old_pages, edit.old), Side(pages, table), draft.withheld)
        (folder / layout.CHANGES).write_bytes(msgspec.json.encode(changes))
        (folder / layout.CACHE).write_bytes(encode_cache(draft.shared_cache()))
        # A link to the user's own file would let an edit of it change the generation.
        inherited = parent and model.path == parent.path / layout.MODEL
        (link_or_copy if inherited else shutil.copyfile)(model.path, folder / layout.MODEL)
        files = describe_files(folder, parent)
        if files[layout.MODEL].sha256 != model.sha256:
            raise layout.damaged(model.path)
        manifest = Manifest(
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            ancestors=ancestors_after(parent),
            sources=tuple(_counted(info, pages) for _, info in sorted(draft.sources.items())),
            model=model.info,
            terms=terms.identity(),
            chunks=len(wanted),
            writer={"docdelta": __version__} | {name: version(name) for name in _LIBRARIES},
            min_lancedb=MIN_LANCEDB,
            files=files,
            fragments=locate_fragments(table, files, parent),
        )
        generation = index.commit(folder, layout.encode(manifest))
    clean_up(index)
    return Assembled(generation, len(wanted), len(missing), tokens)


def _inherit(parent: Generation, cache: Cache) -> tuple[Pages, dict[str, PageRecord]]:
    """The parent's pages, also by digest. Damage that went unchecked here would be certified."""
    require_usable(parent)
    pages: defaultdict[tuple[str, str], dict[str, PageRecord]] = defaultdict(dict)
    records = {}
    for batch in (
        read_catalog(parent)
        .select(["source", "version", "key", *PageRecord.__struct_fields__])
        .to_batches(4096)
    ):
        for row in batch.to_pylist():
            digest = cache[layout.label(row["source"], row["version"])][row["key"]].text
            if digest not in records:
                records[digest] = msgspec.convert(row, PageRecord)
            pages[row["source"], row["version"]][row["key"]] = records[digest]
    return pages, records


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
