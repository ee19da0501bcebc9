"""What every generation that is made from another one needs: its parent's files, and a list of its own."""

from pathlib import Path

from indexer.generations.files import is_litter, link_or_copy, list_files
from indexer.generations.index import Generation
from indexer.generations.manifest import MAX_ANCESTORS, TABLE, FileInfo, describe_file
from indexer.generations.table import ChunkTable

_DATA = f"{TABLE}/data/"


def ancestors_after(parent: Generation | None) -> tuple[str, ...]:
    return parent.lineage[:MAX_ANCESTORS] if parent else ()


def copy_table(parent: Generation, folder: Path) -> ChunkTable:
    for name in parent.manifest.files:
        if name.startswith(f"{TABLE}/"):
            link_or_copy(parent.path / name, folder / name)
    return ChunkTable(folder)


def describe_files(folder: Path, parent: Generation | None) -> dict[str, FileInfo]:
    """A link to a file of the parent keeps the hash that was checked."""
    described = {}
    for name in list_files(folder):
        if parent and name in parent.manifest.files and (folder / name).samefile(parent.path / name):
            described[name] = parent.manifest.files[name]
        elif not is_litter(name):
            described[name] = describe_file(folder / name)
    return described


def data_files(generation: Generation, fragment: int) -> tuple[str, ...]:
    """The files that hold a fragment. Format 1 does not say which, so there it could be any of them."""
    manifest = generation.manifest
    return manifest.fragments.get(str(fragment)) or tuple(sorted(filter(_is_data, manifest.files)))


def locate_fragments(
    table: ChunkTable, files: dict[str, FileInfo], parent: Generation | None
) -> dict[str, tuple[str, ...]]:
    """LanceDB does not tell which file holds a fragment, but a new fragment must be in a new file."""
    data = set(filter(_is_data, files))
    inherited = data & parent.manifest.files.keys() if parent else set()
    old_fragments = ChunkTable(parent.path).fragments() if parent and inherited else set()
    located = {}
    for fragment in sorted(table.fragments()):
        if parent and fragment in old_fragments:
            located[str(fragment)] = tuple(name for name in data_files(parent, fragment) if name in inherited)
        else:
            located[str(fragment)] = tuple(sorted(data - inherited))
    return located


def _is_data(name: str) -> bool:
    return name.startswith(_DATA)
