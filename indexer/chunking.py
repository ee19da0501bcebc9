"""Cut a document into chunks: whole sections where they are short, else parts of one.

Boundaries depend on neither the model nor a position in the page. Each possible cut has a rank that
comes from the text right after it, and a stretch that is too long is cut at its best rank. So an edit
can move only the cuts within a chunk's length of it, and only in its own section.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple, Protocol

from xxhash import xxh3_64_intdigest

from indexer.documents import Block, BlockKind, Document, Section
from indexer.text import closing_fence, fence_after

VERSION = 4
CHUNK_CHARS = 1800
WHOLE_CODE_CHARS = 6000
"""A fence, or a definition with its comment, up to this long is never split."""
SLIVER_CHARS = 250
"""A cut this near to either end of a section is a poor one."""
WORD_CHARS = 400
"""Where a line offers no space for this long, it may be cut anyway."""

# Where to cut, best first.
_BLOCK, _AFTER_LEAD_IN, _PARAGRAPH, _LINE, _SENTENCE, _IN_FENCE, _WORD, _NEVER = range(8)
_WORDS = re.compile(rf"\S{{1,{WORD_CHARS}}}\s{{0,{WORD_CHARS}}}|\s{{1,{WORD_CHARS}}}")


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    """Markdown that stands alone: a split fence or table is reopened and closed."""
    seam: tuple[str, int, int]
    """What joins it to the chunk before, and how many characters at its start and end are repeats."""
    headings: tuple[str, ...]
    anchor: str
    names: tuple[str, ...]
    aliases: tuple[str, ...]
    outer: tuple[str, ...]
    """The anchors of enclosing sections that have only a heading, which this chunk starts with."""
    blocks: tuple[Block, ...]


class Joinable(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def seam(self) -> tuple[str, int, int]: ...


class _Atom(NamedTuple):
    """A stretch that is never cut, with what is known of the cut before it."""

    text: str
    glue: str
    rank: int
    kind: BlockKind
    reopen: str = ""
    close: str = ""


def chunk_document(document: Document) -> list[Chunk]:
    glue = "" if document.language else "\n\n"
    chunks: list[Chunk] = []
    bare: list[Section] = []
    for section, following in zip_longest(document.sections, document.sections[1:]):
        is_parent = following and following.headings and following.headings[:-1] == section.headings
        if is_parent and not section.names and [block.kind for block in section.blocks] == ["heading"]:
            bare.append(section)
        else:
            chunks += _chunk_section(section, bare, glue)
            bare = []
    return chunks


def join_chunks(chunks: Iterable[Joinable]) -> str:
    """The exact text that consecutive chunks were cut from."""
    parts = []
    for chunk in chunks:
        glue, lead, trail = chunk.seam
        parts += [glue, chunk.text[lead : len(chunk.text) - trail]]
    return "".join(parts[1:])


def _chunk_section(section: Section, bare: list[Section], glue: str) -> Iterator[Chunk]:
    atoms = list(_atoms([block for part in (*bare, section) for block in part.blocks], glue))
    for start, end in _stretches(atoms):
        first, part = atoms[start], atoms[start:end]
        body = first.text + "".join(atom.glue + atom.text for atom in part[1:])
        close = atoms[end].close if end < len(atoms) else ""
        yield Chunk(
            text=first.reopen + body + close,
            seam=(first.glue, len(first.reopen), len(close)),
            headings=section.headings,
            anchor=section.anchor,
            names=() if start else section.names,
            aliases=() if start else tuple(alias for part in (*bare, section) for alias in part.aliases),
            outer=() if start else tuple(parent.anchor for parent in bare),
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


def _stretches(atoms: list[_Atom]) -> Iterator[tuple[int, int]]:
    """Cut at each boundary that is the best of some stretch too long for a chunk. Linear in the atoms."""
    offsets = [0, *accumulate(len(atom.glue) + len(atom.text) for atom in atoms)]
    cuts = [0, len(atoms)] if atoms else []
    if offsets[-1] > CHUNK_CHARS:
        merits = _merits(atoms, offsets)
        # Each of these boundaries is at least as good as all that we have seen after it.
        unbeaten: list[int] = []
        for position in range(1, len(atoms) + 1):
            while unbeaten and (position == len(atoms) or merits[position] < merits[unbeaten[-1]]):
                cut = unbeaten.pop()
                start = unbeaten[-1] if unbeaten else 0
                if offsets[position] - offsets[start] > CHUNK_CHARS and merits[cut].rank != _NEVER:
                    cuts.append(cut)
            unbeaten.append(position)
        cuts.sort()
    return pairwise(cuts)


class _Merit(NamedTuple):
    """How good a cut is. The least is the best."""

    rank: int
    text_hash: int
    repeat: int


def _merits(atoms: list[_Atom], offsets: list[int]) -> list[_Merit]:
    """Rate the cut before each atom.

    Cuts before the same text are ordered like the marks on a ruler: every second is better than its
    neighbours, every fourth better still. So repeated text is cut in halves, and not at every repeat.
    """
    merits = []
    seen: Counter[tuple[int, int]] = Counter()
    for atom, offset in zip(atoms, offsets, strict=False):
        is_near_end = min(offset, offsets[-1] - offset) < SLIVER_CHARS
        rank = max(atom.rank, _SENTENCE) if is_near_end else atom.rank
        text_hash = xxh3_64_intdigest(atom.text[:64].encode(errors="replace"))
        seen[rank, text_hash] += 1
        merits.append(_Merit(rank, text_hash, -_largest_power_of_two_in(seen[rank, text_hash])))
    return merits


def _largest_power_of_two_in(number: int) -> int:
    return math.gcd(number, 2**62)


def _atoms(blocks: list[Block], glue: str) -> Iterator[_Atom]:
    previous: Block | None = None
    for block in blocks:
        if previous and previous.kind == "heading":
            rank = _NEVER
        elif block.kind == "code" or (previous and _leads_in(previous)):
            rank = _AFTER_LEAD_IN
        else:
            rank = _BLOCK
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
        yield from _words(_Atom(line, "", _PARAGRAPH if blank and line.strip() else _LINE, block.kind))
        blank = not line.strip()


def _markdown_lines(block: Block) -> Iterator[_Atom]:
    lines = block.text.split("\n")
    header = "\n".join(lines[:2]) + "\n" if block.kind == "table" else ""
    opener: str | None = None
    fence: list[_Atom] = []
    for number, line in enumerate(lines):
        if opener is not None:
            atom = _Atom(line, "\n", _IN_FENCE, block.kind, opener + "\n", "\n" + closing_fence(opener))
        elif (header and number < 3) or (not line.strip() and lines[number - 1].strip()):
            atom = _Atom(line, "\n", _NEVER, block.kind)
        else:
            rank = _LINE if line[:1] in ("", " ") else _PARAGRAPH
            atom = _Atom(line, "\n", rank, block.kind, header if len(header) < WORD_CHARS else "")
        before, opener = opener, fence_after(line, opener)
        if before is None and opener is None:
            yield from _words(atom)
            continue
        fence.append(atom)
        if opener is None or number == len(lines) - 1:
            yield from _fence(fence)
            fence = []


def _fence(lines: list[_Atom]) -> Iterator[_Atom]:
    text = "\n".join(line.text for line in lines)
    if len(text) <= WHOLE_CODE_CHARS:
        yield lines[0]._replace(text=text)
        return
    for number, line in enumerate(lines):
        pieces = list(_words(line))
        if number in (1, len(lines) - 1):
            # A cut beside the opening or closing line would leave an empty fence.
            pieces[0] = pieces[0]._replace(rank=_NEVER)
        yield from pieces


def _words(line: _Atom) -> Iterator[_Atom]:
    if len(line.text) <= CHUNK_CHARS:
        yield line
        return
    words = _WORDS.findall(line.text)
    yield line._replace(text=words[0])
    for before, word in pairwise(words):
        ends_sentence = not line.close and before.rstrip().endswith((".", "?", "!", "。"))
        yield line._replace(text=word, glue="", rank=_SENTENCE if ends_sentence else _WORD)
