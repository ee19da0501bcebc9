"""Admonitions and tabs, in the syntax of the common site generators.

Each becomes an `opener` and a `closer` token around ordinary blocks. The opener's `tag` is its kind, such
as "warning" or "tab", and its `info` is its title.
"""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from indexer.extract.nesting import is_admonition

_TITLE = re.compile(r"""\b(?:title|label|name|header)=["']([^"']*)|^\[(.*)\]|^["'](.*)["']$""")
_STYLE = re.compile(r"""\b(?:type|style|variant|color)=["'](\w+)""")

# This matches `::: tip Title`, `:::note[Title]` and `/// note | Title`.
_FENCED = re.compile(r"(?::{3,}|/{3,})(?:\s*\{?\.?(?P<kind>[a-zA-Z][\w-]*+)\}?(?![.:])[\s|]*(?P<rest>.*))?")
# `{{< note >}}` and `{% hint style="info" %}` are closed by `{{< /note >}}` and `{% endhint %}`.
_SHORTCODE = re.compile(r"\{(?:\{[<%]|%-?)\s*(?P<end>/|end)?\s*(?P<kind>[\w-]++)(?P<rest>[^{}]*)[>%]\}\}?")
_OTHER_SHORTCODES = ("highlight", "tab", "tabs")
# `!!! note "Title"`, `???+ tip` and `=== "Tab"` stand over an indented body.
_INDENTED = re.compile(r"""(?:(?:!!!|\?\?\?\+?)\s*(?P<kind>[\w-]++)|===[+!]*(?=\s+["']))(?P<rest>.*)""")
_COLON_DIRECTIVE = re.compile(r"(:{3,})[ ]*(\{[a-zA-Z][\w:.-]*+\}.*)")
_TARGET = re.compile(r"\(([^\s()]++)\)=")
_MYST_COMMENT = re.compile(r"%.*|\+\+\+(?: .*)?")
# `::: package.module` asks mkdocstrings for an entry. Only under MkDocs is a bare name one too.
_STUB = re.compile(r":::[ ]+(?P<name>[^\W\d]\w*+)(?P<members>(?:[.:]\w++)*+)")


def kind_of(name: str, attributes: str) -> str:
    """A general `Callout` takes its kind from an attribute."""
    style = _STYLE.search(attributes)
    return style[1].lower() if style and is_admonition(name) and is_admonition(style[1]) else name.lower()


def unseen(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """This block rule takes lines that give no text: MyST's targets and comments, and API stubs."""
    first = state.bMarks[start] + state.tShift[start]
    if state.src[first : first + 1] not in "(%+:" or state.is_code_block(start):
        return False
    line = state.src[first : state.eMarks[start]].rstrip()
    generator = state.env.get("generator", "")
    target, stub = _TARGET.fullmatch(line), _STUB.fullmatch(line)
    if stub and not stub["members"] and (is_admonition(stub["name"]) or not generator.startswith("mkdocs")):
        return False
    is_found = bool(target or stub or (generator == "sphinx" and _MYST_COMMENT.fullmatch(line)))
    if not is_found or silent:
        return is_found
    state.line = start + 1
    if target:
        state.push("target", "", 0).info = target[1]
    elif stub:
        state.push("stub", "", 0)
        state.line = _end_of_indented(state, start + 1, end, state.sCount[start] + 1)
    return True


def container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """This is a markdown-it block rule."""
    first = state.bMarks[start] + state.tShift[start]
    if state.src[first : first + 1] not in ":/{!?=" or state.is_code_block(start):
        return False
    line = state.src[first : state.eMarks[start]].rstrip()
    if directive := _COLON_DIRECTIVE.fullmatch(line):
        if not silent:
            _fenced_body(state, start, end, directive[2], rf"^\s*{directive[1]}:*\s*$").markup = ":::"
        return True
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
        _fenced_body(state, start, end, shortcode["rest"], r"(?:/|end)\s*highlight")
    else:
        _open(state, match["kind"], match["rest"].strip())
    return True


def _fenced_body(state: StateBlock, start: int, end: int, info: str, closing: str) -> Token:
    """Take the lines up to one that matches `closing` as a fence."""
    last = start + 1
    while last < end and not re.search(closing, state.getLines(last, last + 1, state.blkIndent, False)):
        last += 1
    token = state.push("fence", "code", 0)
    token.info, token.content = info, state.getLines(start + 1, last, state.sCount[start], True)
    state.line = min(last + 1, end)
    return token


def _end_of_indented(state: StateBlock, line: int, end: int, indent: int) -> int:
    while line < end and (state.isEmpty(line) or state.sCount[line] >= indent):
        line += 1
    return line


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
    last = _end_of_indented(state, first, end, indent)
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, last
    state.md.block.tokenize(state, first, last)
    state.blkIndent, state.lineMax = outer
    state.line = last
