"""The sentences of `status`, which its plain and its styled form share."""

from pathlib import Path

from indexer.api.inventory import IndexDetails, Inventory, SourceDetails
from indexer.cli.common import size
from indexer.search.presenting.wording import age, progress

ELSEWHERE = "a path that is not known on this machine"


def generation(index: IndexDetails) -> str:
    kind = (
        "unfinished generation" if index.waiting else "partial generation" if index.partial else "generation"
    )
    return f"{kind} {index.generation}, built {age(index.age_seconds)}"


def disk_line(index: IndexDetails) -> str:
    line = f"{size(index.disk_bytes)} in {index.path}" + (f", from {index.remote}" if index.remote else "")
    return f"{line} ({size(index.shared_bytes)} of it shared)" if index.shared_bytes else line


def progress_line(index: IndexDetails) -> str:
    return (
        f"It can be searched {progress(index.chunks, index.waiting)}. "
        f"If no update is running, `{index.resume}` finishes it."
    )


def freshness(source: SourceDetails) -> str:
    """Without a record of its own, a source is at least as old as the generation."""
    return f"{'read' if source.last_read else 'built'} {age(source.age_seconds)}"


def home_lines(inventory: Inventory) -> list[str]:
    """The home is of no interest to someone who asks about an index that is kept elsewhere."""
    home = inventory.home
    if not any(Path(index.path).parent == Path(home.path) for index in inventory.indexes):
        return []
    line = f"All indexes and models in {home.path} take {size(home.bytes)}"
    if home.package_bytes:
        line += f", with {size(home.package_bytes)} of downloads that `docdelta gc --packages` deletes"
    return [f"{line}."]
