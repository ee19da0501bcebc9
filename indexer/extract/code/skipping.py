"""Source files that are not worth indexing, or not safe to."""

import re

from indexer.documents import NotIndexable

_HEAD_LINES = 30
_LONG_LINE = 1000

# A key's header, then key material: code that only names the header is harmless.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.{0,300}?[A-Za-z0-9+/]{40}", re.S
)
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
    if _PRIVATE_KEY.search(text):
        raise NotIndexable("holds a private key")
    lines = text.split("\n")
    if _GENERATED.search("\n".join(lines[:_HEAD_LINES])):
        raise NotIndexable("generated code")
    if sum(len(line) for line in lines if len(line) > _LONG_LINE) > 0.8 * len(text):
        raise NotIndexable("minified code")
