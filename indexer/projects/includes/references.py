"""Pages that stand for another, as TanStack's do. `ref` names it; `replace` and marked sections adapt it."""

import re
from typing import Any

import regex

from indexer.extract.front_matter import split_front_matter, text_field
from indexer.projects.context import Context
from indexer.projects.includes.expansion import Expansion, NotIncluded, clean

_REFERS = re.compile(r"^[\"']?ref[\"']?:", re.MULTILINE)
_MARKER = re.compile(r"\[//\]: # '([a-zA-Z\d]*+)'")
_GROUP = re.compile(r"\$([$&1-9])")
_MAX_REPLACEMENTS = 200
_PATTERN_SECONDS = 1
_LARGE_REPEAT = re.compile(r"\{\d{3}|\{\d[^{]*+\{\d[^{]*+\{\d")
"""Compiling unrolls counted repeats, and has no time limit."""


def expand(text: str, context: Context) -> str:
    if not _REFERS.search(text):
        return text
    return _resolve(clean(text), Expansion(context))


def _resolve(text: str, page: Expansion) -> str:
    fields, body = split_front_matter(text)
    target = text_field(fields, "ref")
    # Other sites use `ref` to pair translations, in pages that have their own text.
    is_adapted = not body.strip() or "replace" in fields or _MARKER.search(body)
    if not target.endswith((".md", ".mdx")) or not is_adapted:
        return text
    try:
        # The path is from the repository's root, which is not there if only its docs folder was copied.
        path, original = page.read(target, *page.above(target), target.partition("/")[2] or target)
        with page.inside(path):
            original = _resolve(original, page)
    except NotIncluded as error:
        page.report(error, target)
        return text
    adapted = _with_sections(_replaced(original, fields.get("replace"), page), body)
    if "title" not in fields:
        return adapted
    return text[: len(text) - len(body)] + split_front_matter(adapted)[1]


def _replaced(text: str, replacements: object, page: Expansion) -> str:
    """Each key is a JavaScript regular expression."""
    if not isinstance(replacements, dict):
        return text
    for count, (pattern, template) in enumerate(replacements.items()):
        try:
            if count >= _MAX_REPLACEMENTS or _LARGE_REPEAT.search(str(pattern)):
                raise NotIncluded("too costly replacement")
            text = _substituted(text, str(pattern), str(template), page)
        except (regex.error, RecursionError):
            page.report(NotIncluded("malformed replacement"), str(pattern))
        except (NotIncluded, TimeoutError):
            page.report(NotIncluded("too costly replacement"), str(pattern))
            break
    return text


def _substituted(text: str, pattern: str, template: str, page: Expansion) -> str:
    def replacement(match: Any) -> str:
        def group(reference: re.Match[str]) -> str:
            if reference[1] == "$":
                return "$"
            index = 0 if reference[1] == "&" else int(reference[1])
            value: str = (match[index] or "") if index < len(match) else reference[0]
            page.grow(len(value))
            return value

        page.grow(len(template))
        return _GROUP.sub(group, template)

    return regex.sub(pattern, replacement, text, timeout=_PATTERN_SECONDS)


def _with_sections(original: str, overrides: str) -> str:
    """A section lies between two markers. The original's are replaced by those of the same name."""
    own = _MARKER.split(overrides)
    sections = dict(zip(own[1::4], own[2::4], strict=False))
    parts = _MARKER.split(original)
    for index in range(1, len(parts) - 2, 4):
        parts[index + 1] = sections.pop(parts[index], parts[index + 1])
    return "".join(parts[::2])
