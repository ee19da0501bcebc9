"""What every generation that is made from another one needs: its ancestors, and a list of its files."""

from pathlib import Path

from indexer.generations.files import is_litter, list_files
from indexer.generations.index import Generation
from indexer.generations.layout import Layout
from indexer.generations.manifest import MAX_ANCESTORS, FileInfo, describe_file
from indexer.generations.table_files import unused_files


def ancestors_after(parent: Generation | None) -> tuple[str, ...]:
    return parent.lineage[:MAX_ANCESTORS] if parent else ()


def drop_unused_files(folder: Path, layout: Layout) -> None:
    """Delete what only earlier versions of the table need, which may be deleted text."""
    for name in unused_files(list_files(folder), layout.table):
        (folder / name).unlink()


def describe_files(folder: Path, parent: Generation | None) -> dict[str, FileInfo]:
    """A link to a file of the parent keeps the hash that was checked."""
    described = {}
    for name in list_files(folder):
        if parent and name in parent.manifest.files and (folder / name).samefile(parent.path / name):
            described[name] = parent.manifest.files[name]
        elif not is_litter(name):
            described[name] = describe_file(folder / name)
    return described
