"""The Markdown conventions that every extractor shares."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import category

from indexer.content.documents import Block, Section
from indexer.text.markdown import backticks, fenced

MAX_LABEL = 500
"""This is the most characters that a row keeps of a title, heading, anchor or name."""
MAX_URL = 2000
"""A link to a longer URL is only its text."""
_MAX_LANGUAGE = 50

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_BARE_PIPE = re.compile(r"(?<!\\)\|")
_IDENTIFIER = re.compile(r"(?:--?|[@.$]|::?)?[^\W\d][\w$]*(?:(?:[./#-]|::?|->)[\w$]+)*")
_CODE_LIKE = re.compile(r"^[^\w]|_|::|->|\w\.[^\W\d]|[a-z][A-Z]")


def fence(code: str, language: str = "") -> Block:
    return Block("code", fenced(code, language if len(language) <= _MAX_LANGUAGE else ""))


def code_span(code: str) -> str:
    """Write `code` as inline code."""
    if "`" not in code:
        return f"`{code}`" if code else ""
    ticks = backticks(code, 1)
    return f"{ticks} {code} {ticks}"


def table(rows: Sequence[Sequence[str]]) -> Block:
    """Write a pipe table whose header is the first row. Each cell's inline Markdown is put on one line."""
    width = max(map(len, rows))

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(_BARE_PIPE.sub(r"\\|", " ".join(cell.split())) for cell in cells) + " |"

    header = line([*rows[0], *[""] * (width - len(rows[0]))])
    return Block("table", "\n".join([header, line(["---"] * width), *map(line, rows[1:])]))


def is_internal(target: str) -> bool:
    """Say whether a link is relative, and so leads to the same docs."""
    return not _SCHEME.match(target)


def identifier_names(heading: str, *, is_code: bool = False) -> tuple[str, ...]:
    """Return what a heading defines, if it is a name (`work_mem`), a call (`open(path)`) or flags (`-n`).

    A plain word counts only if the heading was set as code.
    """
    if heading.startswith("-"):
        words = re.split(r"[\s,=\[|/]+", heading)
        return tuple(word for word in words if word.startswith("-") and _IDENTIFIER.fullmatch(word))
    name, call, _ = heading.partition("(")
    if _IDENTIFIER.fullmatch(name) and (is_code or call or _CODE_LIKE.search(name)):
        return (name,)
    return ()


def github_slug(text: str) -> str:
    kept = (letter for letter in text.lower() if letter in " -_" or category(letter)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


class Anchors:
    """This numbers a page's repeated anchors as GitHub does.

    The first repeat has `repeat` 1 and `ordinal` 2.
    """

    def __init__(self, pattern: str = "{anchor}-{repeat}") -> None:
        self._pattern = pattern
        self._repeats: dict[str, int] = {}

    def unique(self, anchor: str) -> str:
        numbered = anchor
        while numbered in self._repeats:
            repeat = self._repeats[anchor] = self._repeats[anchor] + 1
            numbered = self._pattern.format(anchor=anchor, repeat=repeat, ordinal=repeat + 1)
        self._repeats[numbered] = 0
        return numbered


class Outline:
    """This takes a page's headings and blocks in order, and groups them into sections."""

    def __init__(self, title: str, anchor: str = "", names: Iterable[str] = ()) -> None:
        self._sections = [Section((), anchor, [Block("heading", f"# {title}")], tuple(names))]
        self._open: list[tuple[int, str]] = []

    @property
    def current(self) -> Section:
        """Return the section that blocks are going to."""
        return self._sections[-1]

    def heading(
        self,
        level: int,
        text: str,
        anchor: str = "",
        names: Iterable[str] = (),
        *,
        aliases: Iterable[str] = (),
        markdown: str | None = None,
    ) -> None:
        """Open a section under the nearest heading of a lower level.

        `text` is plain. `markdown` is the whole heading block, where that is not `## text`. Levels over 6
        nest too, which suits API entries.
        """
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        self._open.append((level, text))
        block = Block("heading", markdown or f"{'#' * min(level, 6)} {text}")
        path = tuple(text for _, text in self._open)
        self._sections.append(Section(path, anchor, [block], tuple(names), tuple(aliases)))

    def add(self, *blocks: Block) -> None:
        self.current.blocks.extend(block for block in blocks if block.text.strip())

    def sections(self, *, drop_empty: bool = False) -> list[Section]:
        """Return the sections so far. An empty one has only its heading, and no subsection with more."""
        if not drop_empty:
            return self._sections
        kept: list[Section] = []
        for section in reversed(self._sections):
            depth = len(section.headings)
            if not depth or len(section.blocks) > 1 or (kept and len(kept[-1].headings) > depth):
                kept.append(section)
        return kept[::-1]


def file_title(key: str) -> str:
    """Return the title of a page that gives none: its file's name, or for an index page its folder's."""
    *folders, name = key.rstrip("/").split("/")
    stem = name.rpartition(".")[0] or name
    return folders[-1] if folders and stem.lower() in ("index", "_index", "readme") else stem


def bold(text: str) -> Block:
    return Block("prose", f"**{text}**" if text else "")
