"""A PDF's text, in the sections of its outline, with an anchor for each page."""

import re

from indexer.content.documents import Document
from indexer.errors import NotIndexable, Opaque
from indexer.extract.outline import Anchors, Outline, file_title, github_slug, identifier_names
from indexer.extract.pdf.furniture import drop_contents, drop_running_heads
from indexer.extract.pdf.headings import Heading, by_size, from_bookmarks, largest_line
from indexer.extract.pdf.paragraphs import Style, blocks_of
from indexer.extract.pdf.reading import Line, read_pdf
from indexer.extract.raw import RawPage

_MADE_UP_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|odt|pdf|ps|rtf|tex)|\W*", re.I
)
_NUMBER = re.compile(r"\A(?:[A-Z]|\d+)(?:\.\d+)*\.? ")
_PAGE_LEVEL = 100


def read(file: RawPage) -> Document:
    if not file.body:
        raise NotIndexable("empty page")
    pdf = read_pdf(file.body)
    if not any(page.lines for page in pdf.pages):
        raise Opaque("PDF with no text, such as a scan")
    scans = ["PDF page with no text, such as a scan" for page in pdf.pages if page.is_picture]
    style = Style.of(pdf.pages)
    drop_running_heads(pdf.pages, style)
    drop_contents(pdf.pages)
    title = "" if _MADE_UP_TITLE.fullmatch(pdf.title) else pdf.title
    title = title or largest_line(pdf.pages[0], style) or file_title(file.key)
    headings = from_bookmarks(pdf.bookmarks, pdf.pages) or by_size(pdf.pages, style, title)

    outline = Outline(title)
    for number, page in enumerate(pdf.pages, 1):
        _add_page(outline, number, page.lines, headings.get(number - 1, []), style)
    return Document(title, outline.sections(), oddities=scans)


def _add_page(
    outline: Outline, number: int, lines: list[Line], headings: list[Heading], style: Style
) -> None:
    """The first section on a page has the anchor `page=N`. Viewers ignore what the others add to that."""
    page_anchor = f"page={number}"
    anchors = Anchors()
    opening = blocks_of(lines[: headings[0].start] if headings else lines, style)
    if number == 1 and [f"# {block.text}" for block in opening[:1]] == [outline.current.blocks[0].text]:
        del opening[0]
    if opening:
        if number == 1:
            outline.current.anchor = page_anchor
        else:
            # What runs on from the page before is a subsection, so that reading a section gives all of it.
            outline.heading(_PAGE_LEVEL, f"Page {number}", page_anchor)
            outline.current.blocks.clear()
        outline.add(*opening)
    for position, heading in enumerate(headings, 1):
        anchor = page_anchor
        if opening or position > 1:
            anchor += "&section=" + anchors.unique(github_slug(heading.text))
        names = identifier_names(_NUMBER.sub("", heading.text))
        outline.heading(heading.level + 2, heading.text, anchor, names)
        end = headings[position].start if position < len(headings) else len(lines)
        outline.add(*blocks_of(lines[heading.end : end], style))
