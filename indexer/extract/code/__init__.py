"""Source files, split at their definitions."""

import re

from indexer.content.documents import Block, Document, Section
from indexer.content.formats import language_of
from indexer.extract.code.definitions import outline_of
from indexer.extract.code.skipping import check_indexable
from indexer.extract.raw import RawPage


def read(page: RawPage) -> Document:
    """The sections' blocks, joined, are exactly the file, even where it does not parse."""
    text, key = page.exact_text, page.key
    check_indexable(text)
    language = language_of(key) or "text"
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    starts = outline_of(text.encode(errors="replace"), language)
    ends = [start.line for start in starts[1:]] + [len(lines)]
    sections = [
        Section(
            start.path,
            start.anchor,
            [Block("source", "".join(lines[start.line : end]))],
            tuple(dict.fromkeys(start.names)),
        )
        for start, end in zip(starts, ends, strict=True)
    ]
    return Document(key, sections, language=language)
