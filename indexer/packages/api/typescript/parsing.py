"""Parse with tree-sitter, whose grammar lacks some syntax that declaration files are full of."""

import re
from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_GRAMMARS = {
    "js": tree_sitter_javascript.language,
    "ts": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
}
_COMMENT = r"/\*(?:[^*]|\*(?!/)){0,20000}+\*/"
_REWRITES = (
    (re.compile(r"^export type \*", re.MULTILINE), "export *"),
    (re.compile(r"^([ \t]*+)(?=global \{)", re.MULTILINE), r"\1declare "),
    (re.compile(r"^(export default function) ?(?=[(<])", re.MULTILINE), r"\1 _default"),
    # A generic call signature would be taken for the type arguments of a line that has no semicolon.
    (re.compile(rf"""(?<=[\w>\])}}"'])(?<!=>)(?=\n\s*+(?:{_COMMENT}\s*+)?<[A-Z]\w*+[ ,>])"""), ";"),
)
"""These make a declaration file say the same in other words."""
# The grammar stumbles over an imported type, a parameter named `using`, an escaped backtick, and variance.
_AS_LETTERS = re.compile(rb"""\bimport\(["'][^"'*\n]++["']\)(?=\.)|\busing(?=\??:)|(?<!\\)\\`""")
_AS_SPACES = re.compile(
    rb"(?:(?<=[<,\n])|(?<=\*/))[ \t]*+(?:in out|in|out) (?=[A-Z]\w*+(?:[,>\n]| extends | =))"
)


def parse(source: str, path: str) -> Node:
    grammar = "tsx" if path.endswith(".tsx") else "ts" if path.endswith("ts") else "js"
    if is_declarations(path):
        for pattern, replacement in _REWRITES:
            source = pattern.sub(replacement, source)
    # The lexer would read to the end from each comment that is never closed.
    original = source.encode(errors="replace") + b"\n/**/"
    if grammar == "js":
        return _parser(grammar).parse(original).root_node
    # What must stay in a signature is masked only while it is parsed: nodes take their text from the buffer.
    masked = _AS_LETTERS.sub(lambda found: b"_" * len(found[0]), original)
    buffer = bytearray(_AS_SPACES.sub(lambda found: b" " * len(found[0]), masked))
    root = _parser(grammar).parse(buffer).root_node
    buffer[:] = original
    return root


def is_declarations(path: str) -> bool:
    return path.endswith((".d.ts", ".d.mts", ".d.cts"))


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(_GRAMMARS[grammar]()))
