"""Make a copy of a generation that holds no trace of text which a remote has never had.

A generation can carry its predecessors' text in two ways: dead records stay in the files of its table, cache
and catalog, and its changes name what was removed. Neither may reach a remote that never had that text.
"""

from collections.abc import Collection

from msgspec.structs import replace

from indexer.generations.changes import Changes, changes_file, read_changes, write_changes
from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation, Index
from indexer.generations.layout import Layout, Piece, Purge
from indexer.generations.maintenance import discard
from indexer.generations.manifest import CACHE, FORMAT, MODEL, PAGES, TABLE, FileInfo, Manifest, encode
from indexer.generations.table_files import unused_files


def scrubbed(
    index: Index,
    active: Generation,
    known_generations: Collection[str],
    known_files: Collection[FileInfo],
    head: str | None,
) -> Generation:
    """The active generation if a remote with those may have it, or else a copy that takes its place.

    `head` is the generation that the remote points at. The caller holds the lock.
    """
    has_leftovers = _has_unused_files(active.manifest)
    is_known = head == active.id or any(generation in known_generations for generation in active.lineage[:2])
    if is_known and not has_leftovers:
        return active
    files, layout = active.manifest.files, active.manifest.layout

    def is_unknown(piece: Piece) -> bool:
        return files.get(piece.file) not in known_files

    if layout:
        has_traces = any(piece.dead and is_unknown(piece) for piece in layout.pieces)
    else:
        # Format 1 does not say which of its data files hold the deleted rows.
        data = (info for name, info in files.items() if name.startswith(f"{TABLE}/data/"))
        has_deletions = any(name.startswith(f"{TABLE}/_deletions/") for name in files)
        has_traces = has_deletions and any(info not in known_files for info in data)
    changes = _without_removals(active)
    if changes is None and not (has_traces or has_leftovers):
        return active

    copy = _copy(index, active, changes, is_unknown)
    # A rollback must lead to the text before this one, not to the same text again.
    discard(index, [active.id])
    return copy


def _has_unused_files(manifest: Manifest) -> bool:
    """Earlier releases kept the files of a table's old versions if the clock had been set back."""
    if manifest.layout:
        return bool(unused_files(manifest.files, manifest.layout.table))
    return sum(name.endswith(".manifest") for name in manifest.table_files) > 1


def _without_removals(generation: Generation) -> Changes | None:
    """Its changes without the names of what was removed; None if they hold no such name."""
    if changes_file(generation) not in generation.manifest.files:
        return None
    changes = read_changes(generation)
    pages = [
        replace(page, sections=tuple(section for section in page.sections if section.kind != "removed"))
        for page in changes.pages
        if page.kind != "removed"
    ]
    if pages == changes.pages:
        return None
    return Changes(FORMAT, pages, changes.unnamed + len(changes.pages) - len(pages))


def _copy(index: Index, original: Generation, changes: Changes | None, purge: Purge) -> Generation:
    from indexer.generations import cache, catalog, segments
    from indexer.generations.deriving import ancestors_after, describe_files, drop_unused_files
    from indexer.generations.editing import describe_fragments, write_table
    from indexer.generations.table import prepare_fulltext

    old = original.manifest.layout or Layout(table=())
    with index.staging() as folder:
        dimensions = original.manifest.model.dimensions
        table = write_table(folder, original, dimensions, delete=[], add=[], count=0, erased=purge)
        layout = Layout(
            table=describe_fragments(table, original),
            cache=segments.purged(folder, cache.CODEC, original, old.cache, purge),
            pages=segments.purged(folder, catalog.CODEC, original, old.pages, purge),
        )
        drop_unused_files(folder, layout)
        unchanged = {MODEL, CACHE, PAGES}
        if changes is None:
            unchanged.add(changes_file(original))
        else:
            write_changes(folder, changes)
        for name in unchanged & original.manifest.files.keys():
            link_or_copy(original.path / name, folder / name)
        manifest = replace(
            original.manifest,
            format=FORMAT,
            ancestors=ancestors_after(original),
            copy_of=original.edition,
            files=describe_files(folder, original),
            layout=layout,
        )
        prepare_fulltext(index, folder, manifest)
        return index.commit(folder, encode(manifest))
