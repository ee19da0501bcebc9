"""Measures what real packages give, and what the largest cost to read. It needs the registries.

    python -m benchmarks.packages found pypi:NAME npm:NAME...
    python -m benchmarks.packages cost [PACKAGE]...

`found` counts the packages that give a README and an API reference, and those that reach their guides.
`cost` is a dry run of each in an empty home: the download, and every page built, but nothing embedded.
"""

import argparse
import os
import resource
from collections import Counter
from tempfile import TemporaryDirectory

from benchmarks.common import Targets, docdelta
from indexer.content.pages import Page
from indexer.errors import DocdeltaError
from indexer.generations.parts import part_of
from indexer.sources import describe, open_sources

LARGE = ["pypi:sqlalchemy@2.0.44", "npm:typescript@5.9.3"]
FEWEST_GUIDES = 2
"""A single page, such as an upgrade note beside the README, is not a package's guides."""


def found(locations, targets):
    whole, with_guides, inexact = 0, 0, 0
    for location in locations:
        try:
            with open_sources(describe(location)) as [source]:
                keys = [event.key for event in source.scan({}) if isinstance(event, Page)]
        except DocdeltaError as error:
            print(f"{location}: {error}", flush=True)
            continue
        pages = Counter(part_of(source.parts, key).what for key in keys)
        guides = [part for part in source.parts if part.what == "guides"]
        origins = "; ".join(part.origin for part in guides)
        print(f"{location}@{source.config.version}: {dict(pages)} {origins}", flush=True)
        whole += bool(pages["README"] and pages["API reference"])
        if pages["guides"] >= FEWEST_GUIDES:
            with_guides += 1
            inexact += not all(part.is_exact for part in guides)
    print(f"{with_guides} of {len(locations)} reach guides, of which {inexact} are not tied to the version")
    targets.at_least(
        f"with a README and an API reference, of {len(locations)}", whole, len(locations) * 28 / 30
    )


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(locations, targets):
    for location in locations or LARGE:
        with TemporaryDirectory() as home:
            before = processor_seconds()
            run = docdelta("update", location, "--dry-run", env=os.environ | {"DOCDELTA_HOME": home})
            seconds = processor_seconds() - before
        print(f"{location}: {run.json['pages']['added']:,} pages, {run.json['chunks']['total']:,} chunks")
        targets.at_most(f"{location}, pages that failed", run.json["pages"]["failed"], 0)
        targets.at_most(f"{location}, processor seconds of all processes", seconds, 60)
        targets.at_most(f"{location}, peak MB of all processes", run.peak_mb, 1000)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["found", "cost"])
    parser.add_argument("packages", nargs="*", metavar="PACKAGE")
    args, targets = parser.parse_args(), Targets()
    if args.measure == "found" and not args.packages:
        parser.error("name the packages")
    (found if args.measure == "found" else cost)(args.packages, targets)
    targets.exit()


if __name__ == "__main__":
    main()
