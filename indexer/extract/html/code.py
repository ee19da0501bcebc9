"""A highlighted code block as its exact text and its language."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode as Node

from indexer.content.documents import Block
from indexer.extract.html.changes import as_diff, mark_changes
from indexer.extract.html.nodes import ancestors, first_element
from indexer.extract.html.text import visible
from indexer.extract.outline import fence

_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#.-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "txt", "plain", "plaintext"})
_LINES = "br, div, p, tr, li"
_LINE_SPANS = "span.line, span[data-line], span.code-line"
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")


def code_block(pre: Node) -> Block | None:
    """Return the fence for a `<pre>`, unless it is blank."""
    has_changes = mark_changes(pre)
    text = as_diff(_text(pre)) if has_changes else _text(pre)
    code = _LEADING_BLANK_LINES.sub("", visible(text).replace("\xa0", " ").rstrip())
    return fence(code, _language(pre)) if code else None


def _text(pre: Node) -> str:
    """Return the text as it is shown: an element that the style sheet makes a line ends that line."""
    text = pre.text()
    lines = pre.css(_LINES if "\n" in text.strip() else f"{_LINES}, {_LINE_SPANS}")
    if not lines:
        return text
    for line in reversed(lines):  # Inner elements go first, so that nested lines end once.
        if line.tag == "br":
            line.replace_with("\n")
        elif not line.text().endswith("\n"):
            after = line.next
            if after is None or not after.is_text_node or not after.text().startswith("\n"):
                line.insert_child("\n")
    return pre.text()


def _language(pre: Node) -> str:
    inner = first_element(pre)
    if inner is not None and inner.tag != "code":
        inner = inner.next  # Pygments opens with an empty span.
    for node in (inner, pre, *ancestors(pre, 7)):
        if node is None:
            continue
        found = node.attributes
        names = found.get("data-syntaxhighlighter-params") or found.get("class")
        language = found.get("data-language") or found.get("data-lang") or _in_class(names)
        if language:
            language = re.sub(r"[^\w+#.-]", "", language.lower())
            return "" if language in _NO_LANGUAGE else language
        if node.tag in ("section", "article", "main", "body"):
            break
    return ""


@lru_cache(maxsize=1024)
def _in_class(names: str | None) -> str:
    match = _LANGUAGE.search(names or "")
    return match[1] if match else ""
