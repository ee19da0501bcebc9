"""Make a comment's Markdown safe to put between the headings of a page."""

import re

from indexer.extract.markdown.parser import parse_blocks
from indexer.text.lines import printable
from indexer.text.markdown import closing_fence, fence_after, fenced

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]++(.*)|$)")
_UNDERLINE = re.compile(r" {0,3}(?:-++|=++) *+")
_OPENS_HTML = re.compile(r"^( {0,3})<(?!https?:|/?(?:p|[ou]l|li|table|t[rdh]|thead|tbody|br|b|i|a|code)\b)")
_MAY_RUN_ON = re.compile(r"```|~~~|:::|^\s*[<%{+]", re.MULTILINE)


def contained(text: str) -> str:
    """Headings become bold lines, and nothing is left open that would take in the next entry."""
    text = "\n".join(_lines(printable(text))).strip("\n")
    if _MAY_RUN_ON.search(text) and not _lets_a_heading_follow(text):
        return fenced(text, "")
    return text


def _lines(text: str) -> list[str]:
    lines: list[str] = []
    opener = None
    for line in text.split("\n"):
        was_in_fence, opener = opener, fence_after(line, opener)
        if was_in_fence or opener:
            lines.append(line)
        elif heading := _HEADING.fullmatch(line):
            lines += _bold((heading[1] or "").rstrip("# "))
        elif _UNDERLINE.fullmatch(line) and lines:
            lines += _bold(lines.pop())
        elif line.startswith("import"):
            lines.append(f" {line}")  # At the margin, it would make the whole page MDX.
        else:
            # In a comment, a tag that starts a line is nearly always being talked about.
            lines.append(_OPENS_HTML.sub(r"\1\\<", line))
    return [*lines, closing_fence(opener)] if opener else lines


def _bold(title: str) -> list[str]:
    if fence_after(title, None):
        return [title, ""]
    return ["", f"**{title.strip('* ')}**", ""] if title.strip("* ") else [""]


def _lets_a_heading_follow(text: str) -> bool:
    try:
        kinds = [node.kind for node in parse_blocks("extended", f"{text}\n\n# Next", {})]
    except RecursionError:
        return False
    return kinds.count("heading") == 1 and kinds[-1] == "heading"
