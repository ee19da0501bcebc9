"""Cut a document into chunks: whole sections where they are short, else parts of one.

Boundaries depend on neither the model nor a position in the page. Each possible cut has a rank that
comes from the text right after it, and a stretch that is too long is cut at its best rank. So an edit
can move only the cuts within a chunk's length of it, and only in its own section.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple, Protocol

from xxhash import xxh3_64_intdigest

from indexer.content.documents import Block, BlockKind, Document, Section
from indexer.text.markdown import closing_fence, fence_after

VERSION = 4
CHUNK_CHARS = 1800
WHOLE_CODE_CHARS = 6000
"""A fence, or a definition with its comment, up to this long is never split."""
SLIVER_CHARS = 250
"""A cut this near to either end of a section is a poor one."""
WORD_CHARS = 400
"""Where a line offers no space for this long, it may be cut anyway."""

_WORDS = re.compile(rf"\S{{1,{WORD_CHARS}}}\s{{0,{WORD_CHARS}}}|\s{{1,{WORD_CHARS}}}")


class _Rank(IntEnum):
    """These are the kinds of place to cut, best first."""

    BLOCK = auto()
    AFTER_LEAD_IN = auto()
    PARAGRAPH = auto()
    LINE = auto()
    SENTENCE = auto()
    IN_FENCE = auto()
    WORD = auto()
    NEVER = auto()


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    """This Markdown stands alone: a split fence or table is reopened and closed."""
    seam: tuple[str, int, int]
    """This has what joins it to the chunk before, and how many characters at each end are repeats."""
    headings: tuple[str, ...]
    anchor: str
    names: tuple[str, ...]
    aliases: tuple[str, ...]
    outer: tuple[str, ...]
    """The chunk starts with the headings of enclosing sections that have no text. These are their anchors."""
    blocks: tuple[Block, ...]


class Joinable(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def seam(self) -> tuple[str, int, int]: ...


class _Atom(NamedTuple):
    """An atom is text that is never cut, with what is known of the cut before it."""

    text: str
    glue: str
    """This joins it to the atom before, if there is no cut."""
    rank: _Rank
    kind: BlockKind
    reopen: str = ""
    """After a cut here, the next chunk starts with this: a fence's opening line, or a table's header."""
    close: str = ""
    """The chunk before a cut here ends with this."""


class _Merit(NamedTuple):
    """This says how good a cut is. The least is the best."""

    rank: _Rank
    text_hash: int
    repeat: int
    """This decides between cuts before the same text."""


def chunk_document(document: Document) -> list[Chunk]:
    glue = "" if document.language else "\n\n"
    chunks: list[Chunk] = []
    bare: list[Section] = []
    for section, following in zip_longest(document.sections, document.sections[1:]):
        if following and _only_introduces(section, following):
            bare.append(section)
        else:
            chunks += _chunk_section(section, bare, glue)
            bare = []
    return chunks


def _only_introduces(section: Section, following: Section) -> bool:
    """A section that is only a heading above its first subsection joins that subsection's chunk."""
    is_parent = bool(following.headings) and following.headings[:-1] == section.headings
    return is_parent and not section.names and [block.kind for block in section.blocks] == ["heading"]


def join_chunks(chunks: Iterable[Joinable]) -> str:
    """Return the exact text that consecutive chunks were cut from."""
    parts = []
    for chunk in chunks:
        glue, lead, trail = chunk.seam
        parts += [glue, chunk.text[lead : len(chunk.text) - trail]]
    return "".join(parts[1:])


def _chunk_section(section: Section, bare: list[Section], glue: str) -> Iterator[Chunk]:
    sections = [*bare, section]
    atoms = list(_atoms([block for one in sections for block in one.blocks], glue))
    aliases = tuple(alias for one in sections for alias in one.aliases)
    for start, end in _stretches(atoms):
        first, part = atoms[start], atoms[start:end]
        opens_section = start == 0
        body = first.text + "".join(atom.glue + atom.text for atom in part[1:])
        close = atoms[end].close if end < len(atoms) else ""
        yield Chunk(
            text=first.reopen + body + close,
            seam=(first.glue, len(first.reopen), len(close)),
            headings=section.headings,
            anchor=section.anchor,
            names=section.names if opens_section else (),
            aliases=aliases if opens_section else (),
            outer=tuple(parent.anchor for parent in bare) if opens_section else (),
            blocks=_blocks(part),
        )


def _blocks(atoms: list[_Atom]) -> tuple[Block, ...]:
    groups: list[tuple[BlockKind, list[str]]] = []
    for atom in atoms:
        if not groups or atom.glue == "\n\n":
            groups.append((atom.kind, [atom.reopen, atom.text]))
        else:
            groups[-1][1].append(atom.glue + atom.text)
    return tuple(Block(kind, "".join(parts)) for kind, parts in groups)


def _stretches(atoms: list[_Atom]) -> list[tuple[int, int]]:
    """Return the start and end of each chunk, as positions among the atoms."""
    if not atoms:
        return []
    offsets = [0, *accumulate(len(atom.glue) + len(atom.text) for atom in atoms)]
    cuts = _cuts(_merits(atoms, offsets), offsets) if offsets[-1] > CHUNK_CHARS else []
    return list(pairwise([0, *sorted(cuts), len(atoms)]))


def _cuts(merits: list[_Merit], offsets: list[int]) -> list[int]:
    """Choose each cut that is the best in some stretch too long for a chunk.

    The longest such stretch runs from the nearest better cut before it to the nearest better cut after
    it. One pass finds both, with a stack of the cuts that no later one has beaten yet.
    """
    cuts: list[int] = []
    unbeaten: list[int] = []
    last = len(merits)
    for end in range(1, last + 1):
        while unbeaten and (end == last or merits[end] < merits[unbeaten[-1]]):
            cut = unbeaten.pop()
            start = unbeaten[-1] if unbeaten else 0
            if offsets[end] - offsets[start] > CHUNK_CHARS and merits[cut].rank != _Rank.NEVER:
                cuts.append(cut)
        unbeaten.append(end)
    return cuts


def _merits(atoms: list[_Atom], offsets: list[int]) -> list[_Merit]:
    """Rate the cut before each atom.

    Cuts before the same text are ordered like the marks on a ruler: every second is better than its
    neighbours, every fourth better still. So repeated text is cut in halves, and not at every repeat.
    """
    merits = []
    seen: Counter[tuple[int, int]] = Counter()
    for atom, offset in zip(atoms, offsets, strict=False):
        is_near_end = min(offset, offsets[-1] - offset) < SLIVER_CHARS
        rank = max(atom.rank, _Rank.SENTENCE) if is_near_end else atom.rank
        text_hash = xxh3_64_intdigest(atom.text[:64].encode(errors="replace"))
        seen[rank, text_hash] += 1
        mark = _times_divisible_by_two(seen[rank, text_hash])
        merits.append(_Merit(rank, text_hash, repeat=-mark))
    return merits


def _times_divisible_by_two(number: int) -> int:
    times = 0
    while number % 2 == 0:
        number, times = number // 2, times + 1
    return times


def _atoms(blocks: list[Block], glue: str) -> Iterator[_Atom]:
    previous: Block | None = None
    for block in blocks:
        if previous and previous.kind == "heading":
            rank = _Rank.NEVER
        elif block.kind == "code" or (previous and _leads_in(previous)):
            rank = _Rank.AFTER_LEAD_IN
        else:
            rank = _Rank.BLOCK
        if len(block.text) <= (WHOLE_CODE_CHARS if block.kind in ("code", "source") else CHUNK_CHARS):
            yield _Atom(block.text, glue, rank, block.kind)
        else:
            first, *rest = _source_lines(block) if block.kind == "source" else _markdown_lines(block)
            yield first._replace(glue=glue, rank=rank)
            yield from rest
        previous = block


def _leads_in(block: Block) -> bool:
    is_label = len(block.text) < 60 and not block.text.rstrip().endswith((".", "}", ")"))
    return block.kind != "code" and (is_label or block.text.endswith(":"))


def _source_lines(block: Block) -> Iterator[_Atom]:
    blank = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", block.text):
        yield from _words(
            _Atom(line, "", _Rank.PARAGRAPH if blank and line.strip() else _Rank.LINE, block.kind)
        )
        blank = not line.strip()


def _markdown_lines(block: Block) -> Iterator[_Atom]:
    """Yield a long block's lines, with the lines of each fence in it handled together."""
    lines = block.text.split("\n")
    header = _table_header(lines) if block.kind == "table" else ""
    opener: str | None = None
    fence: list[_Atom] = []
    for number, line in enumerate(lines):
        if opener is not None:
            closer = closing_fence(opener)
            atom = _Atom(line, "\n", _Rank.IN_FENCE, block.kind, reopen=f"{opener}\n", close=f"\n{closer}")
        elif _stays_with_line_above(lines, number, block.kind):
            atom = _Atom(line, "\n", _Rank.NEVER, block.kind)
        else:
            is_continuation = not line or line.startswith(" ")
            rank = _Rank.LINE if is_continuation else _Rank.PARAGRAPH
            atom = _Atom(line, "\n", rank, block.kind, reopen=header)

        was_in_fence = opener is not None
        opener = fence_after(line, opener)
        if was_in_fence or opener is not None:
            fence.append(atom)
        else:
            yield from _words(atom)
        if fence and (opener is None or number == len(lines) - 1):
            yield from _fence(fence)
            fence = []


def _table_header(lines: list[str]) -> str:
    """Return the header and rule that each part of a table repeats, unless they are too long for that."""
    header = "\n".join(lines[:2]) + "\n"
    return header if len(header) < WORD_CHARS else ""


def _stays_with_line_above(lines: list[str], number: int, kind: BlockKind) -> bool:
    """A table's header keeps its rule and first row, and a paragraph keeps the blank line after it."""
    if kind == "table" and number < 3:
        return True
    return not lines[number].strip() and bool(lines[number - 1].strip())


def _fence(lines: list[_Atom]) -> Iterator[_Atom]:
    text = "\n".join(line.text for line in lines)
    if len(text) <= WHOLE_CODE_CHARS:
        yield lines[0]._replace(text=text)
        return
    for number, line in enumerate(lines):
        pieces = list(_words(line))
        if number in (1, len(lines) - 1):
            # A cut beside the opening or closing line would leave an empty fence.
            pieces[0] = pieces[0]._replace(rank=_Rank.NEVER)
        yield from pieces


def _words(line: _Atom) -> Iterator[_Atom]:
    if len(line.text) <= CHUNK_CHARS:
        yield line
        return
    words = _WORDS.findall(line.text)
    yield line._replace(text=words[0])
    for before, word in pairwise(words):
        ends_sentence = not line.close and before.rstrip().endswith((".", "?", "!", "。"))
        yield line._replace(text=word, glue="", rank=_Rank.SENTENCE if ends_sentence else _Rank.WORD)
