"""Measures what costly pages cost, at their size and at ten times that.

    python -m benchmarks.budgets [NAME]...

Each page is built as an update builds it, in a process tree whose address space is capped at 2 GB. It
passes if time, memory and output grow no faster than its size, or if it is refused within 10 seconds.
"""

import argparse
import json
import resource
import subprocess
import sys

import msgspec

from indexer.config.settings import SourceConfig
from indexer.content.formats import format_of
from indexer.errors import NotIndexable, Unreadable
from indexer.update.budget import Job, build_within_limits

N = 10_000
CAP_BYTES = 2_000_000_000
REFUSAL_SECONDS = 10
NOISE = 1.5


def repeat(pattern, count):
    return "".join(pattern.replace("@", str(number)) for number in range(count))


def json_sample(objects):
    return json.dumps([{"id": number, "kind": "pool", "open": True} for number in range(objects)], indent=2)


def doubling_substitutions(count):
    later = "".join(f".. |s{n + 1}| replace:: |s{n}| |s{n}|\n" for n in range(count))
    return f".. |s0| replace:: ha\n{later}\n|s{count}|\n"


PAGES = {
    "log-above-rule.md": lambda n: repeat("line @ ok\n", 2 * n) + "---\n\nDone.\n",
    "long-title.md": lambda n: f"# {repeat('w@ ', 2 * n)}\n\n" + repeat("## Part @\n\nText.\n\n", n // 20),
    "repeated-steps.md": lambda n: "Run this command:\n\n```sh\nmake install\n```\n\n" * (n // 50),
    "like-objects.md": lambda n: f"```json\n{json_sample(n // 25)}\n```\n",
    "long-reference.md": lambda n: f"[a]: https://example.com/{'x' * 10 * n}\n\n" + "See [a].\n\n" * n,
    "long-opener.md": lambda n: f"```{'x' * 10 * n}\n{repeat('line @' + chr(10), n)}```\n",
    "long-fence-marks.md": lambda n: "{0}\n{1}{0}\n".format("`" * 10 * n, repeat("line @\n", n)),
    "spans.html": lambda n: "<table>" + "<tr><td colspan=999999 rowspan=99999>cell" * (n // 5),
    "unclosed-bold.html": lambda n: repeat("<p><b id=b@>text", n // 2),
    "hyphens.rst": lambda n: "a-" * (n * 2 // 5),
    "substitutions.rst": lambda n: doubling_substitutions(n // 500),
    "targets.rst": lambda n: repeat(".. _target-@:\n", n) + "\nText.\n",
    "labelled-text.rst": lambda n: repeat(".. _target-@:\n\nText.\n\n", n // 2),
    "table.md": lambda n: "|a" * 10 + "|\n" + "|-" * 10 + "|\n" + ("|12" * 10 + "|\n") * (n * 15 // 4),
}


def measure(name, n):
    """Runs in a process of its own, whose only children are the workers."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    body = PAGES[name](n).encode()
    config = SourceConfig(name="docs", folder=".")
    try:
        rows = build_within_limits(Job(body, name, format_of(name, code=False), None, config)).rows
        refusal = ""
    except (NotIndexable, Unreadable) as error:
        rows, refusal = [], str(error)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "size": len(body),
        "seconds": usage.ru_utime + usage.ru_stime,
        "memory": usage.ru_maxrss * 1024,
        "output": len(msgspec.json.encode(rows)),
        "rows": len(rows),
        "refusal": refusal,
    }


def passes(result, smaller):
    if result["refusal"]:
        is_accident = "could not be parsed" in result["refusal"] or "died" in result["refusal"]
        return result["seconds"] <= REFUSAL_SECONDS and not is_accident
    allowed = NOISE * result["size"] / smaller["size"]
    return all(result[cost] <= allowed * smaller[cost] for cost in ("seconds", "memory", "output"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PAGES))
    parser.add_argument("--measure", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.names[0], arguments.measure)))
        return

    print("| Page | Scale | kB | Processor s | Peak MB | Outcome | Passed |")
    print("|---|---|---|---|---|---|---|")
    verdicts = []
    for name in arguments.names or PAGES:
        results = []
        for scale in (1, 10):
            command = [sys.executable, "-m", "benchmarks.budgets", name, "--measure", str(scale * N)]
            result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            results.append(result)
            verdicts.append(passes(result, results[0]))
            outcome = result["refusal"] or f"{result['rows']:,} rows, {result['output'] / 1e3:,.0f} kB"
            print(
                f"| {name} | {scale}× | {result['size'] / 1e3:,.0f} | {result['seconds']:.1f} "
                f"| {result['memory'] / 1e6:,.0f} | {outcome} | {'yes' if verdicts[-1] else 'no'} |",
                flush=True,
            )
    sys.exit(0 if all(verdicts) else "a target was missed")


if __name__ == "__main__":
    main()
