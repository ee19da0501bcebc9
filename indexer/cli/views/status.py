"""`status` on a terminal."""

from pathlib import Path

from rich.text import Text

from indexer.api.inventory import IndexDetails, Inventory, SourceDetails
from indexer.api.linking import is_safe_link
from indexer.cli import wording
from indexer.cli.views import canvas
from indexer.cli.views.canvas import linked, styled, to_ansi
from indexer.cli.views.reports import sentence_lines
from indexer.generations.manifest import label
from indexer.search.presenting.wording import COMMIT_CHARS, INEXACT, counted
from indexer.search.results import UNVERSIONED
from indexer.text.versions import version_key


def status_view(inventory: Inventory, width: int) -> str:
    parts = [_index(index, width) for index in inventory.indexes]
    parts += [sentence_lines(line, width, canvas.QUIET) for line in wording.home_lines(inventory)]
    parts += [sentence_lines(warning, width, canvas.WARNING) for warning in inventory.warnings]
    return "\n\n".join(map(to_ansi, parts))


def _index(index: IndexDetails, width: int) -> list[Text]:
    lines = [Text.assemble(styled(index.index, canvas.HEADING), styled(f"  {wording.generation(index)}"))]
    for line in (wording.disk_line(index), f"model {index.model}"):
        lines += sentence_lines(f"  {line}", width, canvas.QUIET, 2)
    if index.waiting:
        lines += sentence_lines(f"  {wording.progress_line(index)}", width, canvas.WARNING)
    newest_first = sorted(index.sources, key=lambda source: version_key(source.version), reverse=True)
    for source in sorted((source for source in index.sources if source.default), key=lambda one: one.name):
        others = [other for other in newest_first if other.name == source.name and not other.default]
        lines += _source(source, others, width)
    return lines


def _source(source: SourceDetails, others: list[SourceDetails], width: int) -> list[Text]:
    name = label(source.name, source.version)
    facts = [
        counted(source.pages, "page") + (f" ({source.code_pages:,} of code)" if source.code_pages else "")
    ]
    facts += [counted(source.chunks, "chunk"), wording.freshness(source)]
    lines = sentence_lines(f"  • {name}: {', '.join(facts)}", width, hang=2)
    lines[0].stylize(canvas.TITLE, 4, 4 + len(name))
    origin = Text.assemble("    ", _origin(source.origin))
    marks = ", ".join(_marks(source))
    if marks and origin.cell_len + len(marks) + 2 <= width:
        lines.append(Text.assemble(origin, styled(f"  {marks}", canvas.QUIET)))
    else:
        lines += [origin, *([styled(f"    {marks}", canvas.QUIET)] if marks else [])]

    details = [
        f"{part.what}: {part.origin}" + ("" if part.exact else f"; {INEXACT}") for part in source.parts
    ]
    if others:
        details.append(f"also {', '.join(map(_other, others))}")
    for detail in details:
        lines += sentence_lines(f"    {detail}", width, canvas.QUIET, 2)
    if source.failed:
        lines.append(styled(f"    {counted(source.failed, 'page')} stale or missing", canvas.WARNING))
    return lines


def _origin(origin: str) -> Text:
    if not origin:
        return styled(wording.ELSEWHERE, canvas.QUIET)
    if Path(origin).is_absolute():
        return linked(origin, Path(origin).as_uri())
    return linked(origin, origin if is_safe_link(origin) else None)


def _marks(source: SourceDetails) -> list[str]:
    marks = [f"commit {source.commit[:COMMIT_CHARS]}"] if source.commit else []
    if source.previous or source.frozen:
        marks.append("previous" if source.previous else "frozen")
    return marks


def _other(source: SourceDetails) -> str:
    version, marks = source.version or UNVERSIONED, _marks(source)
    return f"{version} ({', '.join(marks)})" if marks else version
