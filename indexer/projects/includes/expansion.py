"""What every generator's includes share: finding the file, the limits, and putting text in its place."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import NamedTuple

from indexer.extract.front_matter import split_front_matter
from indexer.extract.markdown.patterns import FENCE, FLAGS, LINE_LEAD, SPAN
from indexer.projects.context import Context, Unavailable, Unresolved
from indexer.text.markdown import fenced

MAX_DEPTH = 10
MAX_READS = 5000
"""This is how many times one page may include a file."""
MAX_ADDED = 10_000_000
"""One page may gain this many characters. Nested text counts at each level."""
MAX_REFUSED = 100_000_000
"""Once this many characters have not fitted in a page, it reads no further file."""
CACHED_FILES = 16

MISSING = "missing include"
OUTSIDE = "outside include"
TOO_LARGE = "too large include"

_LONGEST_LEAD = 200
_LEAD = re.compile(LINE_LEAD)
_CODE = re.compile(f"{FENCE}|{SPAN}", FLAGS)
_LANGUAGES = {"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "yml": "yaml", "txt": "text"}


class NotIncluded(Exception):
    """A directive gives nothing. The message is the kind under which the report counts it."""


class File(NamedTuple):
    path: str
    text: str


class Expansion:
    """This is the state of one page while its includes are resolved."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._open = [(context.path, "")]
        self._texts: dict[str, str] = {}
        self._reads = self._refused = self._added = 0

    @property
    def path(self) -> str:
        """Return the file whose text is being expanded: the page, or something that it includes."""
        return self._open[-1][0]

    def beside(self, target: str) -> str:
        return posixpath.join(posixpath.dirname(self.path), target)

    def above(self, target: str) -> list[str]:
        """Return `target` in each folder above the page, nearest first, for a root that nothing names."""
        folders = self.context.path.split("/")[:-1]
        return [posixpath.join(*folders[:depth], target.lstrip("/")) for depth in range(len(folders), -1, -1)]

    def read(self, *candidates: str) -> File:
        """Return the first of these paths that can be read."""
        self._reads += 1
        if self._reads > MAX_READS or self._refused > MAX_REFUSED:
            raise NotIncluded(TOO_LARGE)
        reasons = []
        for candidate in dict.fromkeys(candidates):
            try:
                return self._file(candidate)
            except NotIncluded as error:
                reasons.append(str(error))
        # A file that is there and withheld says more than the places where there is none.
        withheld = [reason for reason in reasons if reason not in (MISSING, OUTSIDE)]
        raise NotIncluded([*withheld, *reasons, MISSING][0])

    def _file(self, candidate: str) -> File:
        if "://" in candidate:
            raise NotIncluded("remote include")
        path = posixpath.normpath(candidate.replace("\\", "/"))
        if path.startswith(("/", "../")) or path == "..":
            raise NotIncluded(OUTSIDE)
        if path not in self._texts:
            try:
                self._texts[path] = clean(self.context.files.read(path))
            except Unavailable as error:
                raise NotIncluded(f"{error} include") from None
        return File(path, self._texts[path])

    @contextmanager
    def inside(self, path: str, part: str = "") -> Iterator[None]:
        """Expand an included file's own directives. A file may include another `part` of itself."""
        if (path, part) in self._open:
            raise NotIncluded("circular include")
        if len(self._open) > MAX_DEPTH:
            raise NotIncluded("too deep include")
        self._open.append((path, part))
        try:
            yield
        finally:
            self._open.pop()

    def grow(self, characters: int) -> None:
        if self._added + characters > MAX_ADDED:
            self._refused += characters
            raise NotIncluded(TOO_LARGE)
        self._added += characters

    def report(self, error: NotIncluded, directive: str) -> None:
        self.context.unresolved.append(Unresolved(str(error), " ".join(directive[:300].split())))

    def placed(self, included: str, line: str) -> str:
        """Indent `included`, which follows the start of a `line`, to stay in its list item or quote."""
        indent = continuation(line[:_LONGEST_LEAD])
        included = included.removesuffix("\n")
        self.grow(len(included) + len(indent) * included.count("\n"))
        return included.replace("\n", f"\n{indent}")

    def replace(
        self,
        pattern: re.Pattern[str],
        text: str,
        resolve: Callable[[re.Match[str]], str | None],
        *,
        allow_examples: bool = False,
    ) -> str:
        """Replace each match with what `resolve` gives for it. None leaves it as written.

        The start of the line stays, if the pattern has it as `before` or `lead`. Its `target` is reported.
        With `allow_examples`, a directive in code that names no existing file is an example, and stays.
        """
        code = Code(text)

        def replacement(match: re.Match[str]) -> str:
            groups = match.groupdict()
            before = groups.get("before") or groups.get("lead") or ""
            try:
                included = resolve(match)
                if included is None:
                    return match[0]
                return before + self.placed(included, before or line_before(text, match.start()))
            except NotIncluded as error:
                if allow_examples and str(error) == MISSING and match.start() in code:
                    return match[0]
                self.report(error, groups.get("target") or match[0])
                return ""

        return pattern.sub(replacement, text)


class Code:
    """This holds the positions of a Markdown text that are in a fence or in inline code."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _edges(self) -> list[int]:
        return [edge for match in _CODE.finditer(self._text) for edge in match.span()]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1


def clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def line_before(text: str, position: int) -> str:
    """Return the line up to a position, or the last part of that if it is long."""
    return text[max(0, position - _LONGEST_LEAD) : position].rpartition("\n")[2]


def continuation(line: str) -> str:
    """Return how a line begins that is in the same list item or quote as this one."""
    lead = _LEAD.match(line)
    assert lead
    return re.sub(r"[^\t>]", " ", lead[0])


@lru_cache(CACHED_FILES)
def body_of(text: str) -> str:
    return split_front_matter(text)[1].lstrip("\n")


def in_body(text: str, expand: Callable[[str], str]) -> str:
    """Expand a Markdown page, and keep its front matter as it is."""
    text = clean(text)
    body = split_front_matter(text)[1]
    return text[: len(text) - len(body)] + expand(body)


def language_of(path: str) -> str:
    suffix = posixpath.splitext(path)[1][1:].lower()
    return _LANGUAGES.get(suffix, suffix if suffix.isalnum() else "")


def code_block(code: str, language: str, title: str = "") -> str:
    title = " ".join(re.sub("[\"'`]", "", title).split())
    return fenced(code.strip("\n"), f'{language or "text"} title="{title}"' if title else language)
