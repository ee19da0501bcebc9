"""The evidence that a section answers a query. Each signal is about 0 for none and 1 for the best."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.search.matches import DEPTH, Floats, Found
from indexer.search.query import Query
from indexer.search.sections import Chunk
from indexer.search.snapshot import RELEASE_NOTES, Integers, Snapshot, View
from indexer.search.weights import WEIGHTS

VECTOR_DEPTH = 150
SAMPLE_STEP = 8
LEAST_SPREAD = 0.45


@dataclass(frozen=True)
class Candidates:
    snapshot: Snapshot
    rows: Integers
    pages: Integers
    cosines: Floats
    signals: dict[str, Floats]

    def section(self, position: int) -> Chunk:
        return self.snapshot.sections[self.rows[position]]

    def scores(self, short: bool) -> Floats:
        """The weighted sum of the signals that are known so far."""
        total = np.zeros(len(self.rows), np.float32)
        for name, values in self.signals.items():
            total += WEIGHTS[name][0 if short else 1] * values
        return total


def gather(
    snapshot: Snapshot, view: View, query: Query, cosines: Floats, matches: dict[str, Found]
) -> Candidates:
    in_view = cosines if len(view.rows) == len(cosines) else cosines[view.rows]
    nearest = view.rows[highest(in_view, VECTOR_DEPTH)]
    found = np.concatenate([nearest, *(match.rows for match in matches.values())])
    openings = snapshot.slots[snapshot.offsets[view.page_of[found]]]
    rows, places = np.unique(np.concatenate([openings, found]), return_inverse=True)
    pages = view.page_of[rows]
    # For each row, the position of its page's first row.
    opening = np.empty(len(rows), np.int64)
    opening[places] = np.tile(places[: len(found)], 2)
    signals: dict[str, Any] = {name: match.among(rows) for name, match in matches.items()}
    text, heading, page_text = (signals.pop(column) for column in DEPTH)

    def best_of_page(values: Floats) -> Floats:
        best = np.zeros(len(rows), np.float32)
        np.maximum.at(best, opening, values)
        return best[opening]

    typical = in_view.mean()
    # When nothing is close in meaning, the nearest must not be scaled up to look as if it were.
    spread = max(in_view.max() - typical, LEAST_SPREAD * (1 - snapshot.generation.manifest.model.unrelated))
    vector = (cosines[rows] - typical) / spread
    sizes = snapshot.offsets[pages + 1] - snapshot.offsets[pages]
    signals |= {
        "vector": vector,
        "text": text,
        "heading": heading,
        "exclusive": text / max(int(np.count_nonzero(np.bincount(opening[text > 0]))), 1) ** 0.5,
        "best_vector": best_of_page(vector),
        "best_text": best_of_page(text),
        "opening_vector": vector[opening],
        "is_title": np.isin(pages, snapshot.titled.get(query.text.casefold(), [])),
        "title": heading[opening],
        "page_text": page_text[opening],
        "incoming": np.log1p(snapshot.incoming[pages]) / 5,
        "release_notes": snapshot.release_notes[pages] & (not RELEASE_NOTES.search(query.text)),
        "length": np.log(sizes) / 3,
    }
    return Candidates(
        snapshot,
        rows,
        pages,
        cosines[rows],
        {name: values.astype(np.float32) for name, values in signals.items()},
    )


def highest(values: Floats, count: int) -> Integers:
    """Positions. Enough values reach the lowest of a sample's highest, so only those are sorted."""
    sample = values[::SAMPLE_STEP]
    floor = np.partition(sample, -count)[-count] if len(sample) > count else -np.inf
    above = np.flatnonzero(values >= floor)
    return above[np.argsort(-values[above], kind="stable")[:count]]
