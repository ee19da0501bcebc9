"""How the prose of a generation uses words, judged from samples that don't depend on the table's history."""

import re
from collections import Counter

import numpy as np

from indexer.search.opening.scope import Scope
from indexer.search.opening.snapshot import Snapshot
from indexer.text.terms import terms

SAMPLED_PAGES = 48
SAMPLED_CHUNKS = 6
"""This many chunks are read from the start of each sampled page."""
SUBJECT_SHARE = 0.2
LEAST_SUBJECT_PAGES = 5
SAMPLED_USES = 40
ORDINARY_SHARE = 0.15
_PROPER_NOUN = re.compile(r" (?<=[a-z,] )([A-Z][A-Z]*[a-z]\w*)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def subject_of(snapshot: Snapshot, scope: Scope) -> str:
    """Return the proper noun that the most pages have, such as "python", or "" if few have any one."""
    view = snapshot.view(scope)
    pages = np.unique(view.page_of[view.rows])
    sample = pages[:: max(len(pages) // SAMPLED_PAGES, 1)].tolist()
    counts: Counter[str] = Counter()
    for page in sample:
        text = "\n".join(snapshot.chunks.text(row) for row in snapshot.rows_of(page)[:SAMPLED_CHUNKS])
        counts.update(sorted({word.casefold() for word in _PROPER_NOUN.findall(_CODE.sub("`", text))}))
    least = max(SUBJECT_SHARE * len(sample), LEAST_SUBJECT_PAGES)
    subject = next((word for word, count in counts.most_common(1) if count >= least), "")
    # The pages of TanStack Query are about "Query", but a query for "query keys" needs that word.
    return "" if is_ordinary(snapshot, scope, subject) else subject


def is_ordinary(snapshot: Snapshot, scope: Scope, word: str) -> bool:
    """Tell whether sentences in the scope have a word in lower case, as they do "click" but not "Django"."""
    view, wanted = snapshot.view(scope), terms(word)[:1]
    if not wanted or len(view.rows) == 0:
        return False
    rows = np.sort(snapshot.rows_in(snapshot.table.match("terms", wanted, len(view.page_of))))
    sample = rows[view.page_of[rows] >= 0][:SAMPLED_USES]
    prose = [_CODE.sub("`", snapshot.chunks.text(row)) for row in sample]
    uses = [text for text in prose if word in text.casefold()]
    plainly = re.compile(rf"[a-z,] {re.escape(word)}(?:[,.]?\s|[.]?$)")
    return sum(bool(plainly.search(text)) for text in uses) > ORDINARY_SHARE * len(uses)
