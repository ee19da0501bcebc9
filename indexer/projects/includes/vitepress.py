"""VitePress's `<<< file`, which gives a code block, and `<!--@include: file-->`, which gives its text."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent

from indexer.extract.markdown.patterns import FENCE, FLAGS, LINE_LEAD
from indexer.extract.markdown.slugs import anchor_rule
from indexer.projects.context import Context
from indexer.projects.includes.expansion import (
    CACHED_FILES,
    Expansion,
    File,
    NotIncluded,
    body_of,
    code_block,
    in_body,
    language_of,
)
from indexer.projects.includes.selection import NO_PART, Markers, headings, numbered, region, spans

_INCLUDE = re.compile(r"<!--\s*+@include:\s*+(?P<target>[^<>\n]{1,1000})-->")
_INCLUDED = re.compile(r"(?P<path>.*?)(?:#(?P<region>[^\s{#]+))?(?:\{(?P<lines>\d*,\d*)\})?")
_SNIPPET = re.compile(rf"{FENCE}|^(?P<before>{LINE_LEAD})<<<(?!<)[ \t]*+(?P<target>[^\n]{{1,1000}})$", FLAGS)
_IMPORTED = re.compile(
    r"""(?P<path>.*?) (?:\#(?P<region>[\w.-]++))?
    (?:\s*+\{[\d\s,-]*+(?P<language>[^\s{}]*+)[^{}]*+\})? (?:\s*+\[(?P<title>.+)\])?""",
    re.VERBOSE,
)
_COMMENT = r"""^\s*+(?:(?:"?//+|<!--)\s*+\#?|(?:--|::|@?rem|/\*|\(\*)\s*+\#|\#\s*+(?:\#\s*+|pragma\s++)?)"""
_NAME = r"""region\b\s*+"?((?:(?!-->)[\w.-])*+)"""
_OWN_ANCHOR = re.compile(r"\{#([^{}]*+)\}")
_REGIONS = Markers(
    re.compile(_COMMENT + _NAME, re.IGNORECASE), re.compile(f"{_COMMENT}end ?{_NAME}", re.IGNORECASE)
)


@dataclass(frozen=True, slots=True)
class Options:
    source: str
    """This is the folder that `@` stands for."""


def expand(text: str, context: Context, options: Options) -> str:
    return in_body(text, _Page(context, options).expand)


class _Page(Expansion):
    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        self._source = options.source

    def expand(self, text: str) -> str:
        """Snippets come last, so one in an included file is found from the page."""
        return self.replace(_SNIPPET, self._with_includes(text), self._snippet)

    def _with_includes(self, text: str) -> str:
        return self.replace(_INCLUDE, text, self._include, allow_examples=True)

    def _find(self, target: str) -> File:
        if target.startswith("@"):
            return self.read(posixpath.join(self._source, target[1:].lstrip("/")))
        return self.read(self.beside(target))

    def _include(self, directive: re.Match[str]) -> str:
        asked = _INCLUDED.fullmatch(directive["target"].strip())
        assert asked
        path, text = self._find(asked["path"])
        # Line numbers count the front matter, unless they are those of a region.
        if path.endswith(".md") and (asked["region"] or not asked["lines"]):
            text = body_of(text)
        if asked["region"]:
            try:
                text = region(text, asked["region"], _REGIONS, every=True)
            except NotIncluded:
                text = _under_heading(text, asked["region"])
        if asked["lines"]:
            text = numbered(text, spans([asked["lines"]], ","))
        with self.inside(path, asked[0].removeprefix(asked["path"])):
            return self._with_includes(text)

    def _snippet(self, directive: re.Match[str]) -> str | None:
        if directive["fence"]:
            return None
        asked = _IMPORTED.fullmatch(directive["target"].strip())
        assert asked
        path, text = self._find(asked["path"].strip())
        if asked["region"]:
            text = dedent(region(text, asked["region"], _REGIONS, every=True))
        language = asked["language"] or language_of(path)
        return code_block(text, language, asked["title"] or posixpath.basename(path))


def _under_heading(text: str, anchor: str) -> str:
    """Return the section whose heading has this anchor, without that heading."""
    if anchor not in (sections := _sections(text)):
        raise NotIncluded(NO_PART)
    return text[sections[anchor]].strip("\n")


@lru_cache(CACHED_FILES)
def _sections(text: str) -> dict[str, slice]:
    slug = anchor_rule("vitepress").slug
    sections = {}
    ends: dict[int, int] = {}  # For each level, where the next heading of that level or above starts.
    for heading in reversed(headings(text)):
        level = len(heading["marks"])
        for anchor in (slug(heading["text"]), *_OWN_ANCHOR.findall(heading["text"])):
            sections[anchor] = slice(heading.end(), ends.get(level))
        ends |= dict.fromkeys(range(level, 7), heading.start())
    return sections
