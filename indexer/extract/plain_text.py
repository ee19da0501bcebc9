"""Plain text: paragraphs, underlined headings, and indented or tabular blocks kept as they are."""

import re

from indexer.content.documents import Block, Document
from indexer.extract.outline import Anchors, Outline, fence, file_title, github_slug, identifier_names
from indexer.extract.raw import RawPage

_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+\S.*\n?)+", re.MULTILINE)
_HEADING = re.compile(
    r"(?:([=*~^#-])\1{2,}+ *\n *)?(?P<text>\w.{0,120})\n(?P<rule>[=*~^#-])(?P=rule){2,} *$", re.MULTILINE
)
_LAID_OUT = re.compile(r"\A(?:\t| {4})|^\s*+(?:```|~~~)|\S(?:\t| {3})", re.MULTILINE)
_RST = re.compile(r"^\.\. (?:[\w:-]+::(?: |$)|_[\w .-]+:)", re.MULTILINE)
_MARKDOWN = re.compile(r"\A\s*+(?:---\n\w+:|# \S.*\n(?!#))|^```", re.MULTILINE)


def read(page: RawPage) -> Document:
    """Projects keep reStructuredText and Markdown in `.txt` files too."""
    if _RST.search(page.text):
        return page.read_as("rst")
    if _MARKDOWN.search(page.text):
        return page.read_as("markdown")
    return _plain_document(page.text, page.key)


def _plain_document(text: str, key: str) -> Document:
    text = text.lstrip("\n")
    top = _HEADING.match(text)
    title = top["text"].strip() if top else file_title(key)
    outline = Outline(title)
    anchors = Anchors()
    levels: dict[str, int] = {}
    start = end = 0  # The laid-out paragraphs between these wait to become one fence.

    def flush() -> None:
        if start < end:
            outline.add(fence(text[start:end]))

    for paragraph in _PARAGRAPH.finditer(text, top.end() if top else 0):
        body = paragraph[0]
        if heading := _HEADING.match(body):
            flush()
            start, name = end, heading["text"].strip()
            level = levels.setdefault(heading["rule"], len(levels) + 2)
            outline.heading(level, name, anchors.unique(github_slug(name)), identifier_names(name))
            body = body[heading.end() + 1 :]
        if _LAID_OUT.search(body):
            start, end = start if start < end else paragraph.end() - len(body), paragraph.end()
        else:
            flush()
            start = end
            outline.add(Block("prose", body.strip()))
    flush()
    return Document(title, outline.sections())
