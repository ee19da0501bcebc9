"""MDX as Markdown: imports go, and components become containers around their content."""

import re
from collections import deque
from textwrap import dedent

from indexer.extract.markdown.containers import kind_of
from indexer.extract.markdown.icons import answer
from indexer.extract.markdown.patterns import FENCE, FLAGS, MODULE, PROPERTIES, SPAN
from indexer.extract.markdown.properties import Properties
from indexer.extract.nesting import is_admonition
from indexer.extract.outline import code_span, fence

_TOKEN = re.compile(
    rf"""{FENCE} | {SPAN} | {MODULE}
    | \\. | <!--.*?(?:-->|\Z) | ^[ \t]*+<(?P<raw>script|style|pre)\b.*?(?:</(?P=raw)>|\Z)
    | \{{/\*(?P<anchor>[^\s{{}}*]++)\*/\}}(?=[ \t]*+$)
    | (?P<comment>\{{\s*+/\*(?!\s*+\#[\w-]++\s*+\*/)(?:(?!\*/|\{{\s*+/\*).)*+\*/\s*+\}})
    | \{{\s*+(?:`(?P<template>(?:[^`\\]|\\.)*+)`|(?P<space>"(?:[ ]|\\n)++"|'(?:[ ]|\\n)++'))\s*+\}}
    | <(?P<slash>/?)(?P<name>[A-Z][\w.]*+|div|details|section|summary|template|figure|(?=>))
        (?P<attributes>{PROPERTIES})>
    """,
    FLAGS,
)
BADGE = re.compile(r"<small data-badge=''>[^<]*+</small>")
"""What a component leaves in a heading is no part of the anchor."""
_ENDS_LINE = re.compile(r"[ \t]*+(?:\n|<|\{\s*`|\Z)")
_HINT = re.compile(r"^(?:import\s|[ ]{0,3}<[A-Z]|#.*<[A-Z])", re.MULTILINE)


def holds_mdx(text: str) -> bool:
    """Say whether a `.md` file has imports or components, as several site generators allow."""
    if not _HINT.search(text):
        return False
    closed = _closed(text)
    return any(
        (token["module"] or "").startswith("import")
        or ((token["name"] or "")[:1].isupper() and _is_tag(token, closed) and _starts_block(token))
        for token in _TOKEN.finditer(text)
    )


def as_markdown(text: str) -> str:
    return _TOKEN.sub(_Components(_closed(text)).replace, text)


def _closed(text: str) -> set[str]:
    return set(re.findall(r"</([\w.]*)\s*>", text))


def _is_tag(token: re.Match[str], closed: set[str]) -> bool:
    """`List<String>` and `<TOKEN>` are never closed."""
    return token["name"] in closed or token["attributes"].endswith("/")


def _line_before(token: re.Match[str]) -> str:
    return token.string[max(0, token.start() - 200) : token.start()].rpartition("\n")[2]


def _starts_block(token: re.Match[str]) -> bool:
    return bool(re.fullmatch(r" {0,3}|#.*", _line_before(token)))


def _with_facts(label: str, properties: Properties) -> str:
    facts = ", ".join(properties.facts())
    return f"{label} ({facts})" if label and facts else label or facts


def _inline(token: re.Match[str], properties: Properties) -> str:
    """Return the words for an empty component within a line, such as a badge or an icon."""
    name, values, before = token["name"], properties.values, _line_before(token)
    is_cell = before.rstrip().endswith(("|", "<td>"))
    if is_cell and (word := answer(f"{name} {values.get('icon', '')} {values.get('name', '')}")):
        return word
    if "name" in values:
        return ""
    text = (
        properties.label
        if "Badge" in name and properties.label
        else _with_facts(properties.label, properties)
    )
    return f"<small data-badge=''>{text}</small>" if text and before.startswith("#") else text


class _Components:
    def __init__(self, closed: set[str]) -> None:
        self._closed = closed
        self._open: list[tuple[str, bool]] = []
        """This has the name of each open tag, and whether it stands as a block."""
        self._indent = ""
        self._block_end = -1
        self._tab_labels: deque[str] = deque()
        self._language = ""

    def replace(self, token: re.Match[str]) -> str:
        if token["module"] or token["comment"]:
            return ""
        if token["anchor"]:
            line_start = token.string.rfind("\n", 0, token.start()) + 1
            return token[0] if token.string.startswith("#", line_start) else ""
        if token["space"]:
            return " "
        if token["template"] is not None:
            code = re.sub(r"\\([\\`$])", r"\1", token["template"])
            return self._fence(code.strip("\n"), self._language) if "\n" in code else code_span(code)
        if token["fence"] and token["fence"].lstrip()[0] in "`~":
            return f"\n{token[0]}"  # However deep its indent, it ends a paragraph.
        if token["name"] is None or not _is_tag(token, self._closed):
            return token[0]
        return self._close(token) if token["slash"] else self._start(token)

    def _start(self, token: re.Match[str]) -> str:
        name, source = token["name"], token["attributes"]
        properties = Properties(name, source)
        attributes, title = properties.values, properties.label
        self._language = attributes.get("language") or attributes.get("lang", "")
        if items := re.search(r"\bitems=\{\[([^\[\]{}]*)\]", source):
            self._tab_labels = deque(re.findall(r"""["']([^"']*)["']""", items[1]))
        elif name.endswith("Tab") and self._tab_labels:
            title = self._tab_labels.popleft()

        before, is_empty = _line_before(token), source.endswith("/")
        is_block = (not before.strip() or token.start() == self._block_end) and bool(
            is_admonition(name) or (title and not is_empty) or _ENDS_LINE.match(token.string, token.end())
        )
        if is_block and not self._open:
            self._indent = before if not before.strip() else self._indent
        if not is_empty:
            self._open.append((name, is_block))
        if not is_block:
            return _inline(token, properties) if is_empty else ""
        self._block_end = token.end()
        if is_empty and re.search(r"=\{\s*+[\[{`][^\n]*\n(?:[^\n]*\n){2}", source):
            return self._fence(dedent(before + token[0]), "jsx")  # Its content is in its properties.
        if not is_admonition(name):
            title = _with_facts(title, properties)
        kind = kind_of(name, source) if is_admonition(name) else "tab"
        lines = [f"::: {kind} [{title}]", properties.description, ":::" if is_empty else ""]
        return self._lines(*filter(None, lines))

    def _close(self, token: re.Match[str]) -> str:
        if self._open and self._open[-1][0] == token["name"] and self._open.pop()[1]:
            self._block_end = token.end()
            return self._lines(":::")
        return ""

    def _fence(self, code: str, language: str) -> str:
        return self._lines(*fence(code, language).text.split("\n"))

    def _lines(self, *lines: str) -> str:
        return "".join(f"\n{self._indent}{line}" for line in ("", *lines, "", ""))
