"""Small operations on Markdown, which writers and readers share."""

import re

from indexer.text.lines import one_line

_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^\s()]*(?:\([^\s()]*\)[^\s()]*)*\)")
MAX_FENCE_LINE = 400
"""A longer line is not taken for a fence's, because each part of a split fence repeats it."""
_FENCE = re.compile(r"([ \t>]*)(`{3,}(?=[^`]*$)|~{3,})(.*)")


def escape_markdown(text: str) -> str:
    """Make one line that renders as the text itself, in a table cell too."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", one_line(text))


def without_link_targets(markdown: str) -> str:
    return _LINK.sub(r"\1", markdown) if "](" in markdown else markdown


def without_leading_headings(markdown: str) -> str:
    return re.sub(r"\A(?:#+ .*\n+)+", "", markdown)


def fence_after(line: str, opener: str | None) -> str | None:
    """Return the line that opened the code fence we are in after `line`, given the one we were in
    before it.
    """
    found = _FENCE.match(line)
    if not found or len(line) > MAX_FENCE_LINE:
        return opener
    if opener is None:
        return line
    return (
        None if found[2].startswith(closing_fence(opener).lstrip(" \t>")) and not found[3].strip() else opener
    )


def open_fence(text: str) -> str | None:
    """Return the opening line of a fence that the text leaves open."""
    opener = None
    for line in text.split("\n"):
        opener = fence_after(line, opener)
    return opener


def closing_fence(opener: str) -> str:
    found = _FENCE.match(opener)
    assert found
    return found[1] + found[2]


def backticks(code: str, least: int) -> str:
    """Return a run of backticks longer than any in the code."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def fenced(code: str, language: str) -> str:
    """Put the code in a fence exactly as it is, less one final line feed."""
    marks, body = backticks(code, 3), code.removesuffix("\n")
    return f"{marks}{language.replace('`', '')}\n{body}\n{marks}"
