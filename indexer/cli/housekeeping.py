"""`status` and `delete`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome, size
from indexer.cli.completion import completed, index_names
from indexer.cli.terminal import ask, can_ask
from indexer.errors import Refused, UsageError
from indexer.generations.home import locate_as_given
from indexer.text.lines import join_lines

if TYPE_CHECKING:
    from indexer.api.inventory import IndexDetails, Inventory

MAX_KEPT = 5


def register(add: AddCommand) -> None:
    add("status", "show what each index holds, and how fresh it is", _status)

    command = add("delete", "delete an index from this machine", _delete)
    completed(command.add_argument("target", metavar="INDEX", help="its name, or its path"), index_names)
    command.add_argument("-y", "--yes", action="store_true", help="do not ask first on a terminal")


def _status(docs: Docs, args: Namespace) -> Outcome:
    from indexer.cli.wording import home_lines

    inventory = docs.inventory()
    lines = [line for index in inventory.indexes for line in _index_lines(index)]
    lines += [*home_lines(inventory), *inventory.warnings]
    data = asdict(inventory) | (asdict(inventory.indexes[0]) if len(inventory.indexes) == 1 else {})
    status = 1 if inventory.damaged else 0
    return Outcome(data, join_lines(lines), status, view=lambda width: _status_view(inventory, width))


def _status_view(inventory: "Inventory", width: int) -> str:
    from indexer.cli.views.status import status_view

    return status_view(inventory, width)


def _index_lines(index: "IndexDetails") -> Iterator[str]:
    from indexer.cli import wording
    from indexer.search.presenting.wording import source_lines

    yield f"{index.index}: {wording.generation(index)}"
    yield f"  {wording.disk_line(index)}"
    yield f"  model {index.model}"
    if index.waiting:
        yield f"  {wording.progress_line(index)}"
    for source in sorted((source for source in index.sources if source.default), key=lambda one: one.name):
        versions = replace(index, sources=[other for other in index.sources if other.name == source.name])
        yield from (f"  {line}" for line in source_lines(versions, with_parts=True))
        yield f"    from {source.origin or wording.ELSEWHERE}, {wording.freshness(source)}"


def _delete(docs: Docs, args: Namespace) -> Outcome:
    if args.index or args.config:
        raise UsageError("`delete` takes the index as its argument", "leave out --index and --config")
    if not args.yes and can_ask():
        _confirm(args.target)
    deletion = docs.delete(args.target)
    lines = [f"Deleted {deletion.index}, which freed {size(deletion.bytes_freed)}."]
    if deletion.bytes_shared:
        lines.append(f"  {size(deletion.bytes_shared)} of shared files, such as its model, stay for others.")
    if deletion.kept:
        names = ", ".join(deletion.kept[:MAX_KEPT]) + (", …" if len(deletion.kept) > MAX_KEPT else "")
        lines.append(f"  {deletion.path} stays, since it holds other files: {names}")
    return Outcome(deletion, join_lines(lines))


def _confirm(target: str) -> None:
    """An index may have taken an hour to build. A script has named it on purpose, and is not asked."""
    from indexer.generations.deleting import require_deletable

    index = locate_as_given(target)
    require_deletable(index)
    if not ask(f"Delete the index in {index.path}?", default=False):
        raise Refused("nothing was deleted")
