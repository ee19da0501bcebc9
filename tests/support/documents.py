"""Make notebooks, PDFs and Word documents."""

import json
from io import BytesIO

import docx
from reportlab.pdfgen.canvas import Canvas


def notebook(*cells, **fields):
    """A string is a Markdown cell."""
    cells = [{"cell_type": "markdown", "source": cell} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4, **fields}, indent=1)


def code_cell(source, *outputs, **metadata):
    return {"cell_type": "code", "source": source.splitlines(True), "outputs": outputs, "metadata": metadata}


def pdf(*pages, title="", head=None, foot=None, encrypt=None):
    """Each page is text. `#` starts a heading in the outline, `!` one that is only large, and `|` code.

    `head` and `foot` take a page's number, and give the text in its margins.
    """
    file = BytesIO()
    canvas = Canvas(file, pagesize=(612, 792), encrypt=encrypt, invariant=True)
    canvas.setTitle(title)
    for number, page in enumerate(pages, 1):
        canvas.setFont("Helvetica", 9)
        for margin, height in ((head, 755), (foot, 35)):
            if margin:
                canvas.drawString(72, height, margin(number))
        for row, line in enumerate(page.split("\n")):
            height, text = 720 - 13 * row, line.lstrip("| " if line.startswith("|") else "#! ")
            level = len(line) - len(line.lstrip("#!"))
            if line.startswith("#"):
                canvas.bookmarkHorizontalAbsolute(f"{number}.{row}", height + 13)
                canvas.addOutlineEntry(text, f"{number}.{row}", level - 1)
            canvas.setFont(
                "Courier" if line.startswith("|") else "Helvetica", 18 - 2 * level if level else 10
            )
            canvas.drawString(72 + 6 * (line.index(text) - 1 if line.startswith("|") else 0), height, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(*paragraphs):
    """Each paragraph is its text, or its text and its style. Add more to the result, then call `saved`."""
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(*([paragraph] if isinstance(paragraph, str) else paragraph))
    return document


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def outline_of(document):
    return [(section.anchor, section.headings) for section in document.sections]


def text_at(document, anchor):
    """A section without its heading."""
    sections = [section for section in document.sections if section.anchor == anchor]
    assert sections, outline_of(document)
    return "\n\n".join(block.text for each in sections for block in each.blocks if block.kind != "heading")
