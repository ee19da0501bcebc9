"""Admonitions and tabs, in the syntax of the common site generators.

Each becomes an `opener` and a `closer` token around ordinary blocks. The opener's `tag` is its kind, such
as "warning" or "tab", and its `info` is its title.
"""

import re

from markdown_it.rules_block import StateBlock

from indexer.extract.nesting import is_admonition

_TITLE = re.compile(r"""\b(?:title|label|name|header)=["']([^"']*)|^\[(.*)\]|^["'](.*)["']$""")
_STYLE = re.compile(r"""\b(?:type|style|variant|color)=["'](\w+)""")

# This matches `::: tip Title`, `:::note[Title]`, `:::{note}` and `/// note | Title`.
_FENCED = re.compile(r"(?::{3,}|/{3,})(?:\s*\{?\.?(?P<kind>[a-zA-Z][\w-]*+)\}?(?![.:])[\s|]*(?P<rest>.*))?")
# `{{< note >}}` and `{% hint style="info" %}` are closed by `{{< /note >}}` and `{% endhint %}`.
_SHORTCODE = re.compile(r"\{(?:\{[<%]|%-?)\s*(?P<end>/|end)?\s*(?P<kind>[\w-]++)(?P<rest>[^{}]*)[>%]\}\}?")
_OTHER_SHORTCODES = ("highlight", "tab", "tabs")
# `!!! note "Title"`, `???+ tip` and `=== "Tab"` stand over an indented body.
_INDENTED = re.compile(r"""(?:(?:!!!|\?\?\?\+?)\s*(?P<kind>[\w-]++)|===[+!]*(?=\s+["']))(?P<rest>.*)""")


def kind_of(name: str, attributes: str) -> str:
    """A general `Callout` takes its kind from an attribute."""
    style = _STYLE.search(attributes)
    return style[1].lower() if style and is_admonition(name) and is_admonition(style[1]) else name.lower()


def container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """This is a markdown-it block rule."""
    first = state.bMarks[start] + state.tShift[start]
    if state.src[first : first + 1] not in ":/{!?=" or state.is_code_block(start):
        return False
    line = state.src[first : state.eMarks[start]].rstrip()
    shortcode = _SHORTCODE.fullmatch(line)
    if shortcode and not (is_admonition(shortcode["kind"]) or shortcode["kind"] in _OTHER_SHORTCODES):
        return False
    match = shortcode or _FENCED.fullmatch(line) or _INDENTED.fullmatch(line)
    if not match or silent:
        return bool(match)
    state.line = start + 1
    if match.re is _INDENTED:
        _open(state, match["kind"] or "tab", re.sub(r"""^[\w\s-]*(?=["'].*["']$)""", "", match["rest"]))
        _indented_body(state, start, end)
        state.push("closer", "", 0)
    elif not match["kind"] or (shortcode and shortcode["end"]):
        state.push("closer", "", 0)
    elif shortcode and shortcode["kind"] == "highlight":
        _highlighted_code(state, shortcode["rest"], end)
    else:
        _open(state, match["kind"], match["rest"].strip())
    return True


def _highlighted_code(state: StateBlock, language: str, end: int) -> None:
    last = state.line
    while last < end and not re.search(r"(?:/|end)\s*highlight", state.getLines(last, last + 1, 0, False)):
        last += 1
    token = state.push("fence", "code", 0)
    token.info, token.content = language, state.getLines(state.line, last, state.blkIndent, True)
    state.line = min(last + 1, end)


def _open(state: StateBlock, name: str, rest: str) -> None:
    title = _TITLE.search(rest)
    token = state.push("opener", kind_of(name, rest), 0)
    if title:
        token.info = title[title.lastindex or 0]
    elif not re.match(r"""\{|\w+=["']""", rest):
        token.info = rest.strip()


def _indented_body(state: StateBlock, start: int, end: int) -> None:
    first = state.skipEmptyLines(start + 1)
    if first >= end or state.sCount[first] < state.sCount[start] + 2:
        return
    indent = min(state.sCount[first], state.sCount[start] + 4)
    last = first
    while last < end and (state.isEmpty(last) or state.sCount[last] >= indent):
        last += 1
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, last
    state.md.block.tokenize(state, first, last)
    state.blkIndent, state.lineMax = outer
    state.line = last
