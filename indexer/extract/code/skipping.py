"""Source files that are not worth indexing."""

import re

from indexer.errors import NotIndexable

_HEAD_LINES = 30
_LONG_LINE = 1000

_GENERATED = re.compile(
    r"""^[ \t]*+(?://|/?\*|\#|\"\"\")[^\w@\n]*+(?:
      .{0,200}@generated\b
    | .{0,200}\bgenerated\b.{0,200}\bdo\ not\ (?:edit|modify)
    | .{0,200}\bdo\ not\ (?:edit|modify)\b.{0,200}generated\b
    | (?:\w+[:!]\ )?this\ (?:file|code|module|source(?:\ \w+)?)
      \ (?:is|was|has\ been)\ (?:\w+[ -]?)?generated\b
    | (?:auto|automatically|machine)[ -]?generated\ (?:by|from|file|code)\b
    | (?:code|file)\ generated\ (?:by|from)\b
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def check_indexable(text: str) -> None:
    lines = text.split("\n")
    if _GENERATED.search("\n".join(lines[:_HEAD_LINES])):
        raise NotIndexable("generated code")
    if sum(len(line) for line in lines if len(line) > _LONG_LINE) > 0.8 * len(text):
        raise NotIndexable("minified code")
