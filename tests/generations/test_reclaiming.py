"""Years of updates, as counts of records. Each update replaces records that are chosen at random."""

from dataclasses import dataclass, field
from statistics import median

import numpy as np
import pytest

from indexer.generations.reclaiming import FRAGMENTS, SEGMENTS, Wear, plan_moves

ROWS, MONTH, EDIT = 70_000, 3500, 3
"""These are about MDN's rows, and those that a month and an edit of one page replace."""


@dataclass
class Outcome:
    written: list = field(default_factory=list)
    files: list = field(default_factory=list)
    stored: list = field(default_factory=list)


def live_through(policy, total, changes):
    """A change is the number of records deleted, and the number added."""
    chance, outcome = np.random.default_rng(1), Outcome()
    files = [Wear(size, 0) for size in policy.split(total, total)]
    for deleted, added in changes:
        deaths = chance.multivariate_hypergeometric([file.live for file in files], deleted).tolist()
        files = [Wear(file.live - n, file.dead + n) for file, n in zip(files, deaths, strict=True)]
        moves = plan_moves(policy, files, added, deleted)
        files = [
            Wear(file.live - n, file.dead + n) for file, n in zip(files, moves, strict=True) if file.live > n
        ]
        total += added - deleted
        files += [Wear(size, 0) for size in policy.split(added + sum(moves), total)]
        assert sum(file.live for file in files) == total
        outcome.written.append(added + sum(moves))
        outcome.files.append(len(files))
        outcome.stored.append(sum(file.live + file.dead for file in files) / total)
    return outcome


@pytest.mark.parametrize("share", [0.005, 0.01, 0.02, 0.05, 0.1])
def test_no_month_costs_three_times_the_median(share):
    change = int(share * ROWS)
    outcome = live_through(FRAGMENTS, ROWS, [(change, change)] * 36)
    assert max(outcome.written) <= 3 * median(outcome.written)
    assert max(outcome.stored) <= 1.5


@pytest.mark.parametrize("times", [1, 10])
@pytest.mark.parametrize("months", [0, 36])
def test_500_edits_of_one_page_are_each_cheap(times, months):
    changes = [(MONTH * times, MONTH * times)] * months + [(EDIT, EDIT)] * 500
    edits = live_through(FRAGMENTS, ROWS * times, changes).written[months:]
    assert max(edits) < 700
    assert sum(edits) < 500 * 50


def test_a_small_folder_stays_small():
    outcome = live_through(FRAGMENTS, 100, [(EDIT, EDIT)] * 500)
    assert max(outcome.stored) < 1.4
    assert max(outcome.files) < 8


@pytest.mark.parametrize("policy", [FRAGMENTS, SEGMENTS])
@pytest.mark.parametrize("seed", range(3))
def test_any_history_keeps_the_files_few(policy, seed):
    chance, total, changes = np.random.default_rng(seed), 5000, []
    for _ in range(400):
        deleted, added = (int(size) for size in total ** (0.97 * chance.random(2)))
        changes.append((deleted, added))
        total += added - deleted
    assert max(live_through(policy, 5000, changes).files) <= policy.most_files


def test_the_most_files_fit_in_one_commit_to_the_hub():
    # The table's three small files, the model, the changes, the manifest, the pointer, the card,
    # `.gitattributes`, and three expired generations.
    assert 2 * FRAGMENTS.most_files + 2 * SEGMENTS.most_files + 12 < 100
