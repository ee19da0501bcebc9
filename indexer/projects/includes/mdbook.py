"""mdBook's `{{#include}}` and its relatives. They work inside code too, unless a backslash escapes them."""

import re

from indexer.extract.markdown.patterns import FENCE, FLAGS
from indexer.projects.context import Context
from indexer.projects.includes.expansion import Expansion, code_block, in_body
from indexer.projects.includes.selection import Markers, numbered, region, spans

_DIRECTIVE = re.compile(
    r"""\\(?P<escaped>\{\{\#[^{}\n]*+\}\})
    | \{\{\s*+\#(?P<name>include|rustdoc_include|playground|playpen|title)
      \s++(?P<target>[^{}\s]++)[^{}]*+\}\}""",
    re.VERBOSE,
)
_ANCHORS = Markers(re.compile(r"ANCHOR:\s*([\w-]+)"), re.compile(r"ANCHOR_END:\s*([\w-]+)"))
_FENCE = re.compile(FENCE, FLAGS)
_HIDDEN_LINE = re.compile(r"^[ \t>]*+#(?: .*)?\n", re.MULTILINE)
_ESCAPED_HASH = re.compile(r"^([ \t>]*+)##", re.MULTILINE)


def expand(text: str, context: Context) -> str:
    return in_body(text, lambda body: _FENCE.sub(_without_hidden_lines, _expand(body, Expansion(context))))


def _expand(text: str, page: Expansion) -> str:
    return page.replace(_DIRECTIVE, text, lambda directive: _resolve(directive, page))


def _resolve(directive: re.Match[str], page: Expansion) -> str:
    name = directive["name"]
    if name in (None, "title"):
        return directive["escaped"] or ""
    target, _, part = directive["target"].partition(":")
    path, text = page.read(page.beside(target))
    if name.startswith("play"):
        return code_block(text, "rust")
    # `rustdoc_include` also publishes the rest of the file, but hidden.
    if re.fullmatch(r"[\d:]+", part):
        text = numbered(text, spans([part], ":"))
    elif part:
        text = region(text, part.partition(":")[0], _ANCHORS, every=name == "rustdoc_include")
    with page.inside(path, part):
        return _expand(text, page)


def _without_hidden_lines(fence: re.Match[str]) -> str:
    """A book doesn't show the lines of a Rust example that start with `# `."""
    if not re.match(r"\s*rust\b", fence["info"]):
        return fence[0]
    return _ESCAPED_HASH.sub(r"\1#", _HIDDEN_LINE.sub("", fence[0]))
