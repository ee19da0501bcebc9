"""A JSDoc or TSDoc comment as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from indexer.extract.outline import code_span
from indexer.projects.api.definitions import Parameter
from indexer.projects.api.docstrings import PARAMETERS, Code, Listing, Part, Text
from indexer.projects.api.writing import write_parts
from indexer.text.markdown import fence_after

_MARGIN = re.compile(r"^[ \t]*+(?:\*(?!\*)|//++) ?", re.MULTILINE)
_TAG = re.compile(r"[ \t]*+@([a-zA-Z]++)(?![\w/.(-])[ \t:]*+(.*)")
_INLINE_TAG = re.compile(
    r"\{@(link\w*+|inheritDoc|code)\s*+([^\s{}|]*+)\s*+\|?\s*+([^{}]*+)\}", re.IGNORECASE
)
_TYPE = r"(?:\{(?!@)(?P<type>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}\s*+)?"
_OPTIONAL = r"\[(?P<optional>[^\]=]++)=?(?P<default>(?:\[\]|[^\]])*+)\]"
_NAMED = re.compile(rf"{_TYPE}(?:{_OPTIONAL}|(?P<name>[^\s:]*+)):?\s*+(?:- )?(?P<doc>.*)", re.DOTALL)
_UNNAMED = re.compile(rf"{_TYPE}(?:- )?(?P<doc>.*)", re.DOTALL)
_CAPTION = re.compile(r"\s*<caption>([^<]*+)</caption>")

_NAMED_LISTS = {
    **dict.fromkeys(("param", "arg", "argument"), PARAMETERS),
    **dict.fromkeys(("property", "prop"), "Properties"),
    **dict.fromkeys(("template", "typeparam"), "Type parameters"),
}
_UNNAMED_LISTS = {"returns": "Returns", "return": "Returns", "throws": "Throws", "yields": "Yields"}
_PROSE = re.compile(r"|classdesc|desc|description|file|fileoverview|packagedocumentation|remarks|summary")
_UNSEEN = re.compile(
    r"api|callback|category|class|constructor|docscategory|function|group|inheritdoc|memberof|method|module"
    r"|name|overload|override|privateremarks|public|static|ts|typedef"
)


def as_markdown(comment: str) -> str:
    if not comment:
        return ""
    prose: list[Part] = []
    others: list[Part] = []
    lists: dict[str, list[Parameter]] = {}
    for tag, text in _tags(_INLINE_TAG.sub(_inline, _unframed(comment))):
        kind = tag.lower()
        if _PROSE.fullmatch(kind):
            prose.append(Text(text.strip("\n")))
        elif kind in _NAMED_LISTS:
            lists.setdefault(_NAMED_LISTS[kind], []).append(_named(text.strip()))
        elif kind in _UNNAMED_LISTS and (found := _UNNAMED.match(text.strip())) and found[0]:
            lists.setdefault(_UNNAMED_LISTS[kind], []).append(
                Parameter("", found["type"] or "", doc=found["doc"])
            )
        elif kind == "example":
            others += _example(text)
        elif kind in ("default", "defaultvalue", "deprecated"):
            prose += _labelled("Deprecated" if kind == "deprecated" else "Default", text.strip())
        elif not _UNSEEN.fullmatch(kind):
            others += _labelled(tag[0].upper() + tag[1:], text.strip())
    listings = [Listing(title, tuple(items)) for title, items in lists.items()]
    return write_parts([*prose, *listings, *others], "markdown")


def _unframed(comment: str) -> str:
    body = (
        comment.removeprefix("/**").removesuffix("*/").rstrip("* \t") if comment.startswith("/*") else comment
    )
    first, _, rest = body.replace("\r", "").partition("\n")
    first = first.lstrip("/*") if first.startswith("//") or not first.strip("*") else first
    return f"{first.strip()}\n{textwrap.dedent(_MARGIN.sub('', rest))}"


def _tags(text: str) -> Iterator[tuple[str, str]]:
    """Yield the description under the tag "", and then each tag with its text. A fence holds no tag."""
    tag, opener = "", None
    lines: list[str] = []
    for line in text.split("\n"):
        if opener is None and (found := _TAG.match(line)):
            yield tag, _joined(lines)
            tag, line, lines = found[1], found[2], []
        lines.append(line)
        opener = fence_after(line, opener)
    yield tag, _joined(lines)


def _joined(lines: list[str]) -> str:
    return "\n".join([*lines[:1], textwrap.dedent("\n".join(lines[1:]))]).rstrip()


def _inline(found: re.Match[str]) -> str:
    tag, target, label = found[1].lower(), found[2], found[3].strip()
    if tag == "inheritdoc":
        return f"**See:** {code_span(target)}" if target else ""
    if tag == "code":
        return code_span(f"{target} {label}".strip())
    if "://" in target:
        return f"[{label}]({target})" if label else target
    return label or code_span(target)


def _named(text: str) -> Parameter:
    found = _NAMED.match(text)
    assert found
    name = f"{found['optional'].strip()}?" if found["optional"] else found["name"]
    return Parameter(name, found["type"] or "", found["default"] or "", found["doc"])


def _example(text: str) -> list[Part]:
    """Without a fence of its own, all of it is code."""
    caption = _CAPTION.match(text)
    title, text = (f"Example: {caption[1]}", text[caption.end() :]) if caption else ("Example", text)
    if "```" in text:
        return [Text(text, title)]
    return [Text("", title), Code(text.strip("\n"), "js")] if text.strip() else []


def _labelled(label: str, text: str) -> list[Part]:
    if "```" in text:
        return [Text(text, label)]
    if label == "Default" and text and "`" not in text:
        return (
            [Text("", label), Code(text, "js")] if "\n" in text else [Text(f"**{label}:** {code_span(text)}")]
        )
    return [Text(f"**{label}:** {text}" if text else f"**{label}**")]
