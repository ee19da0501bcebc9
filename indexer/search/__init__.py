"""Searching and reading indexes. Nothing here writes, and heavy libraries load with the first snapshot.

`library.Library` is the way in, and `results` has what it returns. A search, in `pipeline`, goes through
these packages in turn:

- `opening` finds each index's active generation, and loads what a search needs of it.
- `ranking` gives a score to each chunk that might answer the query.
- `composing` makes hits of the best chunks, and interleaves the hits of several indexes.
- `presenting` words results for a terminal or an agent, within a budget.

`comparing` works out what changed between two versions.

A *section* is the text under one heading, and a *chunk* is a section or a part of one. A *row* is a chunk's
number in its snapshot, and a *position* is its place among the candidates of one query.
"""
