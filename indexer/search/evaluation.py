"""Score a search against labelled queries."""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from indexer.errors import DocdeltaError
from indexer.search.results import Hit
from indexer.text.addresses import address
from indexer.text.decoding import decode_unicode

DEPTH = 5


class Labelled(msgspec.Struct, frozen=True):
    query: str
    relevant: Annotated[list[str], msgspec.Meta(min_length=1)]
    """These pages answer it. Each is a URL, a path, or the end of one."""
    answer: str | None = None
    """A useful hit holds these words."""


class Scores(msgspec.Struct, frozen=True):
    queries: int
    mrr_at_5: float
    misses_at_5: int
    first_hit_rate: float
    answer_rate: float | None
    median_ms: float
    p95_ms: float


def read_queries(path: Path) -> list[Labelled]:
    queries = []
    for number, line in enumerate(decode_unicode(path.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            queries.append(msgspec.json.decode(line, type=Labelled))
        except msgspec.DecodeError as error:
            raise DocdeltaError(
                f"{path}, line {number}: {error}", 'write {"query": …, "relevant": […]}'
            ) from error
    if not queries:
        raise DocdeltaError(f"{path} has no queries", "write one JSON object a line")
    return queries


def is_relevant(url: str, labelled: Labelled) -> bool:
    found = "/" + address(url)
    return any(found.endswith("/" + address(page)) for page in labelled.relevant)


def holds_answer(text: str, labelled: Labelled) -> bool:
    def plain(words: str) -> str:
        return " ".join(words.replace("`", "").replace("*", "").replace("\\", "").casefold().split())

    return labelled.answer is not None and plain(labelled.answer) in plain(text)


def evaluate(search: Callable[[str], Sequence[Hit]], queries: list[Labelled]) -> Scores:
    """Hits count as returned: a second one from the same page takes a place too."""
    ranks, answered, times = [], [], []
    for labelled in queries:
        started = time.perf_counter()
        hits = search(labelled.query)[:DEPTH]
        times.append((time.perf_counter() - started) * 1000)
        relevant = [
            is_relevant(hit.url, labelled) or is_relevant(hit.path or hit.url, labelled) for hit in hits
        ]
        ranks.append(relevant.index(True) + 1 if any(relevant) else 0)
        if labelled.answer:
            answered.append(any(holds_answer(hit.text, labelled) for hit in hits))
    return Scores(
        queries=len(queries),
        mrr_at_5=round(statistics.fmean(1 / rank if rank else 0 for rank in ranks), 4),
        misses_at_5=ranks.count(0),
        first_hit_rate=round(ranks.count(1) / len(ranks), 4),
        answer_rate=round(statistics.fmean(answered), 4) if answered else None,
        median_ms=round(statistics.median(times), 1),
        p95_ms=round(sorted(times)[len(times) * 95 // 100], 1),
    )
