"""Which of LanceDB's files a table needs. The layout and the files' names say so, and no date does."""

import re
from collections.abc import Iterable, Sequence

from indexer.generations.layout import Fragment
from indexer.generations.manifest import TABLE


def unused_files(names: Iterable[str], fragments: Sequence[Fragment]) -> list[str]:
    """Among a generation's files, pick those that only earlier versions of its table need.

    LanceDB's own clean-up goes by dates, so it keeps deleted text if the clock has ever been set back.
    """
    in_table = [name for name in names if name.startswith(f"{TABLE}/")]

    def by_number(pattern: str) -> list[str]:
        matches = filter(None, (re.match(f"{TABLE}/{pattern}", name) for name in in_table))
        return [match.string for match in sorted(matches, key=lambda match: int(match[1]))]

    used = {f"{TABLE}/_versions/latest_version_hint.json"}
    # The numbers of versions count down from the largest of 64 bits, and all other numbers count up.
    used.update(by_number(r"_versions/(\d+)\.manifest$")[:1])
    used.update(by_number(r"_transactions/(\d+)-")[-1:])
    for fragment in fragments:
        used.add(fragment.file)
        used.update(by_number(rf"_deletions/{fragment.number}-(\d+)-")[-1:])
    return [name for name in in_table if name not in used]
