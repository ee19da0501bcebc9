"""Where the directives are in reStructuredText and in MyST, apart from those that a page shows as code."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from indexer.extract.directives import VERBATIM, split_options
from indexer.extract.markdown.patterns import FENCE, FLAGS
from indexer.text.markdown import fenced

MAX_FENCES = 10
"""Directives are not looked for inside more fences than this."""

_LEAD = r"(?P<lead> *+(?:(?:[-*+]|\d++[.)]|#\.) ++)*+)"
_RST_LINE = re.compile(rf"{_LEAD}(?:\.\. ++(?P<name>\w(?:[\w+.-]|:(?!:))*+) ?::(?!\S))?(?P<rest>.*)")
_COMMENT = re.compile(r"\.\.(?: ++(?![\[_|])|$)")
_OPTION = re.compile(r"^ *:([\w-]+):(?!\S)", re.MULTILINE)
_MYST_BLOCK = re.compile(
    rf"""{FENCE}
    | ^(?P<indent>[ ]*+)(?P<colons>:{{3,}}+)(?P<head>[ ]*+\{{(?:eval-rst|auto|[\w:]*module)[^\n]*+)\n
    (?P<content>.*?)(?:^[ ]*+(?P=colons):*+[ ]*+$|\Z)""",
    FLAGS,
)
_MYST_HEAD = re.compile(r"\s*\{([\w:-]+)\}(.*)")


@dataclass(frozen=True, slots=True)
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    head: str
    """These are the lines that hold those three, as they were written."""
    content: str


def replace_in_rst(text: str, replace: Callable[[Directive], str | None]) -> str:
    """Where `replace` gives None, the directive stays, and those inside it are looked at in turn."""
    lines = text.expandtabs().split("\n")
    out: list[str] = []
    position = 0
    while position < len(lines):
        line = _RST_LINE.match(lines[position].rstrip())
        assert line
        name, margin, end = (line["name"] or "").lower(), len(line["lead"]), position + 1
        if name and not VERBATIM.fullmatch(name):
            block_end = _block_end(lines, position, margin)
            new = replace(_directive(name, line["rest"], lines[end:block_end]))
            if new is not None:
                out += ["", line["lead"] + textwrap.indent(new, " " * margin).lstrip(), ""]
                position = block_end
                continue
        elif name or _COMMENT.match(line["rest"]) or line["rest"].endswith("::"):
            end = _block_end(lines, position, margin)
        out += lines[position:end]
        position = end
    return "\n".join(out)


def replace_in_myst(
    text: str, replace: Callable[[str], str], is_wanted: Callable[[str], bool], depth: int = 0
) -> str:
    """Pass each `{eval-rst}` fence through `replace`, and each wanted directive as if it were in one."""

    def replacement(block: re.Match[str]) -> str:
        head = _MYST_HEAD.match(block["info"] or block["head"] or "")
        if not head or VERBATIM.fullmatch(head[1]) or depth > MAX_FENCES:
            return block[0]
        body = textwrap.dedent(block["body"] or block["content"] or "")
        if head[1] == "eval-rst":
            new = fenced(replace(body), "{eval-rst}")
        elif is_wanted(head[1]):
            options, content = split_options(body)
            fields = "".join(f":{name}: {value}\n" for name, value in options.items())
            indented = textwrap.indent(f"{fields}\n{content}", "   ")
            new = fenced(replace(f".. {head[1]}:: {head[2].strip()}\n{indented}"), "{eval-rst}")
        elif (inner := replace_in_myst(body, replace, is_wanted, depth + 1)) != body:
            new = fenced(inner, head[0])
        else:
            return block[0]
        lead = block["lead"] or block["indent"] or ""
        return lead + textwrap.indent(new, " " * len(lead)).lstrip()

    return _MYST_BLOCK.sub(replacement, text)


def _block_end(lines: list[str], start: int, margin: int) -> int:
    end = start + 1
    while end < len(lines) and not lines[end][: margin + 1].strip():
        end += 1
    return end


def _directive(name: str, first: str, below: list[str]) -> Directive:
    """Its head runs to the first blank line. The argument and each option may take several lines."""
    blank = next((number for number, line in enumerate(below) if not line.strip()), len(below))
    head = [first.strip(), *(line.strip() for line in below[:blank])]
    argument, *fields = _OPTION.split("\n".join(head))
    options = {key: " ".join(value.split()) for key, value in zip(fields[::2], fields[1::2], strict=True)}
    content = textwrap.dedent("\n".join(below[blank:])).strip("\n")
    return Directive(name, argument.strip(), options, f".. {name}:: " + "\n   ".join(head), content)
