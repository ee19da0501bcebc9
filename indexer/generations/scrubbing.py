"""Make a copy of a generation that holds no trace of text which a remote has never had.

A generation can carry its predecessors' text in two places: deleted rows stay in the table's data files, and
`changes.json` names what was removed. Neither may reach a remote to which that text was never published.
"""

import re
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from indexer.generations.changes import Changes, read_changes
from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import discard
from indexer.generations.manifest import CHANGES, FORMAT, TABLE, FileInfo, encode

_DELETIONS = re.compile(rf"{re.escape(TABLE)}/_deletions/(\d+)-")
"""LanceDB names a list of deleted rows after its fragment."""


def scrubbed(
    index: Index, active: Generation, known_generations: Collection[str], known_files: Collection[FileInfo]
) -> Generation:
    """The active generation if a remote with those may have it, or else a copy that takes its place.

    The caller holds the lock.
    """
    if any(generation in known_generations for generation in active.lineage[:2]):
        return active
    changes = _without_removals(active)
    fragments = {int(found[1]) for name in active.manifest.files if (found := _DELETIONS.match(name))}
    if fragments:
        from indexer.generations.deriving import data_files

        files = active.manifest.files
        fragments = {
            fragment
            for fragment in fragments
            if any(files[name] not in known_files for name in data_files(active, fragment))
        }
    if changes is None and not fragments:
        return active

    copy = _copy(index, active, changes, fragments)
    # A rollback must lead to the text before this one, not to the same text again.
    discard(index, [active.id])
    return copy


def _without_removals(generation: Generation) -> Changes | None:
    """Its changes without the names of what was removed; None if they hold no such name."""
    if CHANGES not in generation.manifest.files:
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


def _copy(index: Index, original: Generation, changes: Changes | None, fragments: set[int]) -> Generation:
    from indexer.generations import deriving

    with index.staging() as folder:
        table = deriving.copy_table(original, folder)
        if fragments:
            table.rewrite(fragments, original.path)
        if changes is not None:
            (folder / CHANGES).write_bytes(msgspec.json.encode(changes))
        for name in original.manifest.files:
            if not name.startswith(f"{TABLE}/") and not (folder / name).exists():
                link_or_copy(original.path / name, folder / name)
        files = deriving.describe_files(folder, original)
        manifest = replace(
            original.manifest,
            format=FORMAT,
            ancestors=deriving.ancestors_after(original),
            copy_of=original.edition,
            files=files,
            fragments=deriving.locate_fragments(table, files, original),
        )
        return index.commit(folder, encode(manifest))
