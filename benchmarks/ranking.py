"""Ranking beside plain hybrid search with the same model, and the token budget on the same queries.

    python -m benchmarks.ranking INDEX FOLDER QUERIES... --work DIR [--preset mdn] [--no-baseline]

INDEX was built from FOLDER. The baseline is the MDN peer's recipe with the preset, and else windows of 1,000
characters; its vectors are kept in DIR. These scores use the weights as they are; `fit` leaves a corpus out.
"""

import argparse
from pathlib import Path

from benchmarks.baselines import PlainHybrid
from benchmarks.common import Targets, open_library
from indexer.config.settings import DEFAULT_MODEL
from indexer.generations.manifest import MODEL
from indexer.search.budget import CHARS_PER_TOKEN, DEFAULT_TOKENS
from indexer.search.evaluation import evaluate, mean_of, read_queries
from indexer.search.presenting.answers import search_answer
from indexer.search.presenting.scores import score_table


def check_token_rule(name, found):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(name)
    texts = [search_answer(results, query, DEFAULT_TOKENS).text for query, results in found.items()]
    ratios = sorted(len(tokenizer.encode(text).ids) * CHARS_PER_TOKEN / len(text) for text in texts)
    print(f"its tokens for each of ours: median {ratios[len(ratios) // 2]:.2f}, worst {ratios[-1]:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("folder")
    parser.add_argument("queries", nargs="+", type=Path)
    parser.add_argument("--work", required=True)
    parser.add_argument("--preset")
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--tokenizer", help="a Hub model, to check four characters a token against")
    args = parser.parse_args()

    library, targets = open_library(args.index), Targets()
    (snapshot,) = library.shelf.snapshots()
    generation = snapshot.generation
    sets = {path.stem: read_queries(path) for path in args.queries}
    found = {}

    def search(query):
        found[query] = library.search(query)
        return found[query]

    searches = {"docdelta": search}
    if not args.no_baseline:
        searches["baseline"] = PlainHybrid(
            args.folder, args.preset, generation.path / MODEL, args.work
        ).search
    scores = {
        who: {name: evaluate(run, queries) for name, queries in sets.items()} for who, run in searches.items()
    }
    mrr = {who: mean_of(score.mrr_at_5 for score in by_set.values()) for who, by_set in scores.items()}
    misses = {who: sum(score.misses_at_5 or 0 for score in by_set.values()) for who, by_set in scores.items()}
    for who, by_set in scores.items():
        print(f"{who}\n{score_table(by_set, mrr[who])}")
    print("called no good match:", sum(not results.confident for results in found.values()), "of", len(found))

    unrelated = (Path(__file__).parent / "queries/unrelated.txt").read_text().splitlines()
    print(
        "and of unrelated queries:",
        sum(not library.search(q).confident for q in unrelated),
        "of",
        len(unrelated),
    )

    ours, theirs = scores["docdelta"], scores.get("baseline")
    if args.preset:
        default = generation.manifest.model.name == DEFAULT_MODEL
        targets.at_least("mean MRR@5", mrr["docdelta"], 0.78 if default else 0.76)
        if "identifiers" in ours:
            targets.at_least("identifiers", ours["identifiers"].mrr_at_5, 0.97)
        if theirs:
            targets.at_most(
                "misses, as a share of the baseline's", misses["docdelta"] / misses["baseline"], 0.5
            )
            for name in sets:
                targets.at_least(name, ours[name].mrr_at_5, theirs[name].mrr_at_5)
    elif theirs and mrr["baseline"] is not None:
        targets.at_least(
            "share of the gap closed", (mrr["docdelta"] - mrr["baseline"]) / (1 - mrr["baseline"]), 1 / 3
        )
        for name in sets:
            targets.at_least("hits hold the answer", ours[name].answer_rate, theirs[name].answer_rate + 0.001)
    for name, score in ours.items():
        targets.at_most(f"mean tokens, {name}", score.mean_tokens, 1700)
        if score.answer_rate is not None:
            targets.at_least(f"answered, {name}", score.answer_rate, 0.85)
            targets.at_least(f"answered by the first hit, {name}", score.first_answer_rate, 0.62)
    over = sum(
        search_answer(results, query, budget).size > budget * CHARS_PER_TOKEN
        for query, results in found.items()
        for budget in (50, 200, 500, 2000)
    )
    targets.at_most("answers over their budget", over, 0)
    if args.tokenizer:
        check_token_rule(args.tokenizer, found)
    targets.exit()


if __name__ == "__main__":
    main()
