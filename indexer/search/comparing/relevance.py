"""Keep the changes that bear on a query. Words decide, and one that few changes have counts for more."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import msgspec

from indexer.search.comparing.findings import Findings, Hunk, PageEdit, SectionEdit
from indexer.search.comparing.parameters import meaning
from indexer.search.query import Query
from indexer.search.results import ApiChange, Release
from indexer.text.markdown import fence_after, without_link_targets
from indexer.text.terms import STOP_WORDS, terms

MIN_SHARE_OF_QUERY = 0.3
MIN_SHARE_OF_BEST = 0.55
MAX_LINES_AS_ONE = 8
_OF_ANY_CHANGE = "what change changed new added removed difference version upgrade happened between since"
_STARTS_ITEM = re.compile(r"[-*+] |\d+\. |#")


class _Judge:
    def __init__(self, query: Query, texts: Iterable[str]) -> None:
        wanted = set(query.terms) - STOP_WORDS - set(terms(_OF_ANY_CHANGE)) or set(query.terms)
        found = {text: wanted.intersection(terms(without_link_targets(text))) for text in texts}
        holders = Counter(term for each in found.values() for term in each)
        weights = {term: math.log(1 + len(found) / max(holders[term], 1)) for term in wanted}
        scores = {text: math.fsum(weights[term] for term in each) for text, each in found.items() if each}
        least = max(
            MIN_SHARE_OF_QUERY * sum(weights.values()), MIN_SHARE_OF_BEST * max(scores.values(), default=0)
        )
        self._scores = {text: score for text, score in scores.items() if score >= least}

    def score(self, text: str) -> float:
        """It is 0 for a text that does not bear on the query."""
        return self._scores.get(text, 0)


def narrow(findings: Findings, query: Query) -> Findings:
    """Signatures and pages come best first."""
    judge = _Judge(query, _all_texts(findings))
    api = [change for change in findings.api if judge.score(_api_text(change))]
    api.sort(key=lambda change: (change.kind != "removed", -judge.score(_api_text(change))))
    changelog = []
    for release in findings.changelog:
        if items := [item for item, text in _items(release) if judge.score(text)]:
            changelog.append(msgspec.structs.replace(release, text="\n".join(items)))
    scored = [(max(map(judge.score, _page_texts(page))), page) for page in findings.pages]
    pages = [_narrowed(page, judge) for score, page in sorted(scored, key=lambda each: -each[0]) if score]
    return Findings(api, changelog, pages, findings.warnings)


def _narrowed(page: PageEdit, judge: _Judge) -> PageEdit:
    if not page.sections:
        return page
    sections = []
    for section in page.sections:
        if hunks := [hunk for hunk, text in _pieces(page, section) if judge.score(text)]:
            sections.append(replace(section, hunks=hunks))
    change = msgspec.structs.replace(page.change, sections=tuple(section.change for section in sections))
    return replace(page, change=change, sections=sections)


def _all_texts(findings: Findings) -> Iterator[str]:
    yield from map(_api_text, findings.api)
    yield from (text for release in findings.changelog for _, text in _items(release))
    yield from (text for page in findings.pages for text in _page_texts(page))


def _api_text(change: ApiChange) -> str:
    """A parameter that both signatures have is not what changed."""
    old, new = Counter(meaning(change.old)), Counter(meaning(change.new))
    return " ".join([change.name, *change.aliases, *(old - new), *(new - old)])


def _items(release: Release) -> Iterator[tuple[str, str]]:
    """Yield each paragraph and list item, and the same after the heading that it is under."""
    items: list[list[str]] = []
    opener, follows_blank = None, True
    for line in release.text.split("\n"):
        starts_paragraph = follows_blank and line[:1].strip() and not fence_after(line, None)
        if not items or (opener is None and (starts_paragraph or _STARTS_ITEM.match(line))):
            items.append([])
        items[-1].append(line)
        opener, follows_blank = fence_after(line, opener), not line.strip()
    heading = ""
    for item in ("\n".join(lines).rstrip() for lines in items):
        if item.startswith("#"):
            heading = item
        else:
            yield item, f"{heading} {item}"


def _page_texts(page: PageEdit) -> Iterator[str]:
    change = page.change
    yield f"{change.title} {change.url.rstrip('/').rpartition('/')[2]}"
    if not page.sections:
        yield from (" ".join([change.title, *section.headings]) for section in change.sections)
    yield from (text for section in page.sections for _, text in _pieces(page, section))


def _pieces(page: PageEdit, section: SectionEdit) -> Iterator[tuple[Hunk, str]]:
    """Yield each edit with its text. Lines that only came or only went, or are many, are judged singly."""
    place = " ".join([page.change.title, *section.change.headings])
    for hunk in section.hunks:
        if hunk.old and hunk.new and len(hunk.old + hunk.new) <= MAX_LINES_AS_ONE:
            pieces = [hunk]
        else:
            pieces = [*(Hunk([line], []) for line in hunk.old), *(Hunk([], [line]) for line in hunk.new)]
        yield from ((piece, " ".join([place, *piece.old, *piece.new])) for piece in pieces)
