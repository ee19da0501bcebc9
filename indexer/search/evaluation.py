"""Score a search against labelled queries, by what an agent receives from it."""

import re
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from indexer.errors import DocdeltaError
from indexer.search.budget import CHARS_PER_TOKEN, DEFAULT_TOKENS
from indexer.search.presenting.answers import search_answer
from indexer.search.results import Hit, Results
from indexer.text.addresses import address
from indexer.text.decoding import decode_unicode

DEPTH = 5
_IGNORED = re.compile(r"[\s`*_\\]+")
_Words = Annotated[str, msgspec.Meta(pattern=r"[^\s`*_\\]")]


class Labelled(msgspec.Struct, frozen=True):
    query: str
    relevant: list[str] = []
    """These pages answer it. Each is a URL, a path, or the end of one."""
    answer: str | None = None
    """This is short for `answers` with one phrase."""
    answers: list[_Words] = []
    """A text that holds any one of these phrases answers the query."""
    source: str | None = None
    """Only hits from this source count. It is a label, and the search is not told of it."""

    def __post_init__(self) -> None:
        if not self.relevant and not self.phrases:
            raise ValueError("it has neither `relevant` nor `answers`")

    @property
    def phrases(self) -> list[str]:
        return [*self.answers, self.answer] if self.answer else self.answers


class Scores(msgspec.Struct, frozen=True):
    """The scores by page are None if no query has `relevant`, and those by answer if none has `answers`."""

    queries: int
    mrr_at_5: float | None
    misses_at_5: int | None
    first_hit_rate: float | None
    answer_rate: float | None
    first_answer_rate: float | None
    mean_tokens: int
    median_ms: float
    p95_ms: float


class Outcome(NamedTuple):
    """What one query got. A place counts from 1, is 0 for a miss, and is None if there is no such label."""

    page_place: int | None
    answer_place: int | None
    tokens: float


def read_queries(path: Path) -> list[Labelled]:
    queries = []
    for number, line in enumerate(decode_unicode(path.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            queries.append(msgspec.json.decode(line, type=Labelled))
        except msgspec.DecodeError as error:
            raise DocdeltaError(
                f"{path}, line {number}: {error}", 'write {"query": …, "answers": […]}, or "relevant": […]'
            ) from error
    if not queries:
        raise DocdeltaError(f"{path} has no queries", "write one JSON object a line")
    return queries


def is_relevant(url: str, labelled: Labelled) -> bool:
    found = "/" + address(url)
    return any(found.endswith("/" + address(page)) for page in labelled.relevant)


def is_from_source(source: str, labelled: Labelled) -> bool:
    """A hit's source may have its index or its registry in front, where two names clash."""
    wanted = labelled.source
    return not wanted or source == wanted or source.endswith((f"/{wanted}", f":{wanted}"))


def holds_answer(text: str, labelled: Labelled) -> bool:
    plain = _plain(text)
    return any(_plain(phrase) in plain for phrase in labelled.phrases)


def judge(results: Results, labelled: Labelled) -> Outcome:
    """Pages are judged by the hits that were found, and answers by what fits in the default budget."""
    answer = search_answer(results, labelled.query, DEFAULT_TOKENS)
    on_page = (
        is_from_source(hit.source, labelled) and _is_on_relevant_page(hit, labelled)
        for hit in results.hits[:DEPTH]
    )
    answering = (
        is_from_source(hit["source"], labelled) and holds_answer(hit["text"], labelled)
        for hit in answer.data["hits"]
    )
    return Outcome(
        page_place=_first_place(on_page) if labelled.relevant else None,
        answer_place=_first_place(answering) if labelled.phrases else None,
        tokens=len(answer.text) / CHARS_PER_TOKEN,
    )


def evaluate(search: Callable[[str], Results], queries: list[Labelled]) -> Scores:
    """Hits count as returned: a second one from the same page takes a place too."""
    outcomes, times = [], []
    for labelled in queries:
        started = time.perf_counter()
        results = search(labelled.query)
        times.append((time.perf_counter() - started) * 1000)
        outcomes.append(judge(results, labelled))
    pages = [each.page_place for each in outcomes if each.page_place is not None]
    answers = [each.answer_place for each in outcomes if each.answer_place is not None]
    return Scores(
        queries=len(queries),
        mrr_at_5=mean_of([1 / place if place else 0 for place in pages]),
        misses_at_5=pages.count(0) if pages else None,
        first_hit_rate=mean_of([place == 1 for place in pages]),
        answer_rate=mean_of([place > 0 for place in answers]),
        first_answer_rate=mean_of([place == 1 for place in answers]),
        mean_tokens=round(statistics.fmean(each.tokens for each in outcomes)),
        median_ms=round(statistics.median(times), 1),
        p95_ms=round(sorted(times)[len(times) * 95 // 100], 1),
    )


def mean_of(values: Iterable[float | None]) -> float | None:
    """Return the rounded mean of the values that are not None, if there are any."""
    known = [value for value in values if value is not None]
    return round(statistics.fmean(known), 4) if known else None


def _plain(text: str) -> str:
    return _IGNORED.sub("", text.casefold())


def _is_on_relevant_page(hit: Hit, labelled: Labelled) -> bool:
    return is_relevant(hit.url, labelled) or is_relevant(hit.path or hit.url, labelled)


def _first_place(marks: Iterable[bool]) -> int:
    return next((place for place, mark in enumerate(marks, 1) if mark), 0)
