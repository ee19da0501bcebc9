"""The record of the generations that were taken back from a remote.

Each has a count of the times that it was withdrawn or put back, so an odd count means withdrawn. Counts only
grow. Two copies of the record therefore merge by taking the larger count, whichever copy is the older.
"""

from collections.abc import Iterable

from indexer.generations.manifest import GenerationId

Withdrawals = dict[GenerationId, int]


def merge(first: Withdrawals, second: Withdrawals) -> Withdrawals:
    return {key: max(first.get(key, 0), second.get(key, 0)) for key in {*first, *second}}


def withdrawn_among(record: Withdrawals, generations: Iterable[str]) -> list[str]:
    return [generation for generation in generations if record.get(generation, 0) % 2 == 1]


def withdraw(record: Withdrawals, generations: list[str]) -> Withdrawals:
    already = set(withdrawn_among(record, generations))
    return record | {key: record.get(key, 0) + 1 for key in generations if key not in already}


def put_back(record: Withdrawals, generations: Iterable[str]) -> Withdrawals:
    return record | {key: record[key] + 1 for key in withdrawn_among(record, generations)}
