"""A PDF's lines as paragraphs and code."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from indexer.content.documents import Block
from indexer.extract.outline import fence
from indexer.extract.pdf.reading import HYPHEN, Line, Page

MAX_INDENT = 60
MIN_COLUMN = 21
"""A column of running text is at least this many times as wide as its letters are high."""

_BULLET = re.compile(r"\A[•◦▪■●‣∙\uf0b7\uf0a7] ?")
_LOOKS_LIKE_MARKUP = re.compile(r"^(?=#+ |```|~~~)", re.MULTILINE)
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")


@dataclass(frozen=True)
class Style:
    """How most of a document's text is set."""

    size: float
    leading: float
    """The distance between the lines of a paragraph, as a multiple of their size."""
    words: frozenset[str]
    """The words that are whole on a line, in lower case."""

    @classmethod
    def of(cls, pages: list[Page]) -> "Style":
        sizes: Counter[float] = Counter()
        steps: Counter[float] = Counter()
        for page in pages:
            for line in page.lines:
                sizes[line.size] += len(line.text)
            for above, below in pairwise(page.lines):
                if 0.9 < (step := (above.baseline - below.baseline) / above.size) < 2.5:
                    steps[round(step, 1)] += len(above.text)
        leading = steps.most_common(1)[0][0] if steps else 1.2
        text = "\n".join(line.text for page in pages for line in page.lines).lower()
        words = {word for word in _WORD.findall(text.replace(HYPHEN + "\n", "_")) if "_" not in word}
        return cls(sizes.most_common(1)[0][0], leading, frozenset(words))

    def is_compound(self, start: str, end: str) -> bool:
        """Whether the hyphen at a line's end belongs to the word, to judge by the rest of the document."""
        if not end[:1].islower():
            return True
        start = "".join(_WORD.findall(start.lower())[-1:])
        end = "".join(_WORD.findall(end.lower())[:1])
        if f"{start}-{end}" in self.words:
            return True
        return start + end not in self.words and len(start) > 3 and {start, end} <= self.words


def blocks_of(lines: list[Line], style: Style) -> list[Block]:
    blocks = []
    kinds = [line.is_code and not _ends_sentence(lines, number, style) for number, line in enumerate(lines)]
    for is_code, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        run = [line for _, line in group]
        if is_code:
            blocks.append(_code(run, style))
        else:
            blocks += (_prose(paragraph, style) for paragraph in _paragraphs(run, style))
    return blocks


def _ends_sentence(lines: list[Line], number: int, style: Style) -> bool:
    """Whether a line that is all code only goes on with the paragraph above it."""
    if number == 0:
        return False
    above, line = lines[number - 1], lines[number]
    is_open = not above.is_code and not above.text.endswith((":", ".")) and len(above.text) > 50
    return is_open and line.left < above.left + 1 and not _is_apart(above, line, style)


def _is_apart(above: Line, below: Line, style: Style) -> bool:
    step = (above.baseline - below.baseline) / max(above.size, below.size)
    return step > style.leading + 0.2 or step < -1


def _paragraphs(lines: list[Line], style: Style) -> Iterator[list[Line]]:
    paragraph = [lines[0]]
    for above, below in pairwise(lines):
        is_indented = below.left > above.left + above.size * 0.8 and above.text.endswith((".", "。"))
        changes_size = max(above.size, below.size) > 1.25 * min(above.size, below.size)
        is_beside = abs(above.baseline - below.baseline) < 0.6 * max(above.size, below.size)
        is_new = _is_apart(above, below, style) or is_indented or changes_size
        if is_new and not is_beside and not above.text.endswith(HYPHEN):
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph


def _prose(lines: list[Line], style: Style) -> Block:
    """A line is joined to the next if it was full. Rows of tables and items of lists keep their lines."""
    margin = max(line.right for line in lines)
    parts = [_BULLET.sub("- ", lines[0].text)]
    for above, below in pairwise(lines):
        next_word = below.text.partition(" ")[0]
        has_room = above.right + (len(next_word) + 2) * 0.6 * below.size < margin
        is_full = not has_room and above.right - above.left > MIN_COLUMN * above.size
        if above.text.endswith(HYPHEN):
            glue = "-" if style.is_compound(above.text, next_word) else ""
        elif _BULLET.match(below.text) or not (
            is_full or abs(above.baseline - below.baseline) < above.size / 2
        ):
            glue = "\n"
        else:
            glue = "" if _UNSPACED.fullmatch(above.text[-1] + below.text[0]) else " "
        parts += [glue, _BULLET.sub("- ", below.text)]
    return Block("prose", _LOOKS_LIKE_MARKUP.sub(r"\\", "".join(parts).replace(HYPHEN, "")))


def _code(lines: list[Line], style: Style) -> Block:
    """Indents and blank lines are only distances in a PDF."""
    margin = min(line.left for line in lines)
    longest = max(lines, key=lambda line: len(line.text))
    width = min(
        max((longest.right - longest.left) / len(longest.text), 0.5 * longest.size), 0.6 * longest.size
    )
    texts = []
    for above, line in zip([lines[0], *lines], lines, strict=False):
        if above.baseline - line.baseline > 1.5 * style.leading * line.size:
            texts.append("")
        texts.append(
            " " * min(round((line.left - margin) / width), MAX_INDENT) + line.text.replace(HYPHEN, "-")
        )
    return fence("\n".join(texts))
