"""Changes as text: signatures first, then the changelog, then pages. An agent gets them in parts."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from indexer.errors import UsageError
from indexer.generations.manifest import label
from indexer.search.budget import room_for
from indexer.search.comparing.edits import shortened
from indexer.search.comparing.findings import Hunk
from indexer.search.comparing.parameters import differing_parts
from indexer.search.presenting.answers import Answer
from indexer.search.presenting.excerpts import page_end, standalone
from indexer.search.presenting.wording import counted
from indexer.search.results import GAP, UNVERSIONED, ApiChange, ChangeList, PageDiff
from indexer.text.lines import join_lines, one_line, printable, visible_line
from indexer.text.markdown import escape_markdown, fenced

MAX_SECTIONS = 6
MAX_SUMMARY_PAGES = 500
MAX_SIGNATURE = 300
LEAST_ITEM_CHARS = 10
SHARES = 3
"""Where not all fits, an item takes at most one such share of the budget, unless it is the first."""
_ORDER = ("changed", "added", "removed")


@dataclass(frozen=True)
class Item:
    """A line that says what changed, and the text that shows it."""

    kind: Literal["api", "changelog", "page"]
    line: str
    text: str = ""


def totals(changes: ChangeList) -> str:
    added, changed, removed = changes.counts["added"], changes.counts["changed"], changes.counts["removed"]
    text = f"{counted(added, 'page')} added, {changed:,} changed, {removed:,} removed"
    if changes.unnamed:
        text += f" ({changes.unnamed:,} not named)"
    if changes.api:
        gone = sum(change.kind == "removed" for change in changes.api)
        text += f"; {counted(gone, 'API name')} removed, {len(changes.api) - gone:,} changed"
    if changes.changelog:
        text += f"; {counted(len({(each.source, each.version) for each in changes.changelog}), 'release')}"
    steps = [
        f"{each.source} from {each.from_version or UNVERSIONED} to {each.to_version or UNVERSIONED}"
        for each in changes.compared
    ]
    if not steps:
        return text
    compared = {each.source for each in changes.compared}
    if any(page.source not in compared for page in changes.pages):
        return f"{text}; these totals are of all sources, and include {', '.join(steps)}"
    return f"{', '.join(steps)}: {text}"


def items(changes: ChangeList, quote: Callable[[str], str] = visible_line) -> Iterator[Item]:
    """`quote` is applied to what a line takes from pages."""
    for change in changes.api:
        now = f", still there as {quote(change.now)}" if change.now else ""
        yield Item("api", f"{change.kind} API {quote(change.name)}{now}", _signatures(change))
    for release in changes.changelog:
        name = label(release.source, release.version)
        yield Item("changelog", f"changelog of {quote(name)} ({quote(release.url)})", release.text)
    changelogs = {(release.source, release.url.partition("#")[0]) for release in changes.changelog}
    for page in sorted(changes.pages, key=lambda page: _ORDER.index(page.kind)):
        line = f"{page.kind} {quote(page.url)} ({quote(label(page.source, page.version))})"
        if (page.source, page.url) in changelogs:
            yield Item("page", line)
        elif page.diff:
            yield Item("page", line, page.diff)
        else:
            yield Item("page", line + _details(page, quote))


def _details(page: PageDiff, quote: Callable[[str], str]) -> str:
    details = [f"moved from {quote(page.moved_from)}"] if page.moved_from else []
    for section in page.sections[:MAX_SECTIONS]:
        details.append(f"{section.kind} {quote(' > '.join(section.headings) or 'the opening')}")
    if len(page.sections) > MAX_SECTIONS:
        details.append(f"{len(page.sections) - MAX_SECTIONS} more")
    return f": {'; '.join(details)}" if details else ""


def _signatures(change: ApiChange) -> str:
    if change.now or not change.old:
        return ""
    if not change.new:
        old = one_line(change.old)
        return f"- {old}" if len(old) <= MAX_SIGNATURE else f"- {old[:MAX_SIGNATURE]}{GAP}"
    old, new = differing_parts(change.old, change.new)
    (old,), (new,) = shortened(Hunk([old], [new]))
    return f"- {old}\n+ {new}"


def for_terminal(changes: ChangeList) -> str:
    lines = [f"Generation {', '.join(changes.generations)}: {totals(changes)}."]
    for item in items(changes):
        lines.append(f"  {item.line}")
        lines += [f"    {line}" for line in item.text.split("\n") if line.strip()]
    return join_lines(lines + changes.warnings)


def as_report(changes: ChangeList) -> str:
    """Return Markdown in which all that comes from pages is escaped or fenced."""
    summary = totals(changes)
    summary = escape_markdown(summary) if changes.compared else summary
    lines = [f"Generation {', '.join(changes.generations)}: {summary}."]
    lines += [*(f"\n{escape_markdown(warning)}" for warning in changes.warnings), ""]
    listed = list(items(changes, escape_markdown))
    for item in listed[:MAX_SUMMARY_PAGES]:
        lines.append(f"- {item.line}")
        if item.text:
            # The fence sees the text as it will be printed, or dropping a control character could close it.
            lines += ["", fenced(printable(item.text), "text" if item.kind == "changelog" else "diff"), ""]
    if len(listed) > MAX_SUMMARY_PAGES:
        lines.append(f"- and {len(listed) - MAX_SUMMARY_PAGES:,} more")
    return "\n".join(lines)


def changes_answer(changes: ChangeList, max_tokens: int, offset: int) -> Answer:
    total, room = len(changes.api) + len(changes.changelog) + len(changes.pages), room_for(max_tokens)
    if not 0 <= offset <= total:
        raise UsageError(f"the offset must be from 0 to {total}")
    summary = totals(changes)

    def render(texts: list[str]) -> Answer:
        end = offset + len(texts)
        lines = [join_lines([*changes.warnings, summary]), *texts]
        data: dict[str, Any] = {"summary": summary, "changes": texts}
        if changes.warnings:
            data["notes"] = changes.warnings
        if end < total:
            lines.append(f"Cut; go on with offset={end}, or give a query.")
            data["next_offset"] = end
        return Answer("\n".join(lines), data)

    rest = list(islice(items(changes), offset, offset + room // LEAST_ITEM_CHARS))
    whole = [_within(item, len(item.text)) for item in rest]
    if offset + len(whole) == total and (answer := render(whole)).size <= room:
        return answer
    if render([]).size > room:
        raise UsageError("not even the heading fits", "raise max_tokens")

    # The first is cut only to fit. The others are cut to a share, so that no long one hides what follows.
    share = room
    while render(first := [_within(rest[0], share)]).size > room:
        if not share:
            raise UsageError(
                "not even one change fits", f"raise max_tokens, or skip it with offset={offset + 1}"
            )
        share = share * 4 // 5
    texts = first + [_within(item, room // SHARES) for item in rest[1:]]
    count = bisect_right(range(1, len(texts) + 1), room, key=lambda count: render(texts[:count]).size)
    return render(texts[:count])


def _within(item: Item, chars: int) -> str:
    """Return an item with at most about this much of its text."""
    text = item.text
    if len(text) > chars:
        end = page_end(text, 0, chars)
        kept = standalone(text, 0, end) if item.kind == "changelog" else text[:end].rstrip()
        text = f"{kept}\n{GAP}".lstrip()
    return f"{item.line}\n{text}".rstrip()
