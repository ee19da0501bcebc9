"""Hugo's shortcodes: their content stays, their markup goes, and those that include a file bring it.

A shortcode is a template, which is never run. What one does is told from its name, its arguments and, where
the repository has the template, the functions that this names.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import Any

from indexer.extract.front_matter import split_front_matter
from indexer.extract.nesting import is_admonition
from indexer.extract.outline import code_span
from indexer.projects.context import Context, Unavailable
from indexer.projects.includes import selection
from indexer.projects.includes.expansion import (
    Code,
    Expansion,
    NotIncluded,
    body_of,
    clean,
    code_block,
    in_body,
    language_of,
    line_before,
)
from indexer.projects.includes.hugo_templates import Templates
from indexer.projects.includes.shortcodes import Shortcode, parse

COMPUTED = "computed shortcode"
_MAX_NESTING = 20
_FEW_WORDS = 20

_INCLUDES = re.compile(r"include.*|read-?file|insert|import|reuse|snippet|code[_-]?(sample|new|file)")
_CODE = re.compile(r"highlight|code|code-?(block|toggle)|command|terminal|mermaid")
_GETS = re.compile(r'\.Get\s++"?([\w-]++)"?(?:\s*+\|.*)?', re.DOTALL)
_READS = re.compile(r'(?:os\.)?[rR]eadFile\s++"([^"]++)"(?:\s*+\|.*)?', re.DOTALL)
_MAY_BE_EMPTY = (
    *("figure", "icon", "image", "img", "tab", "toc"),
    *("gist", "instagram", "qr", "tweet", "twitter", "vimeo", "x", "youtube"),
)
_LABELS = ("title", "header", "summary", "label", "tabname", "name", "filename", "file", "caption")
_WORDS = ("text", "title", "caption", "alt", "label", "description", "subtitle", "term", "term_id", "name")
_VERSION = re.compile(r"v?\d+(\.\d+)+\S*")


@dataclass(frozen=True, slots=True)
class Options:
    root: str
    """This is the site's folder."""
    content: str
    """This is the content folder of the default language."""
    params: Mapping[str, Any] = field(default_factory=dict)


def expand(text: str, context: Context, options: Options) -> str:
    if "{{" not in text:
        return text
    return in_body(text, _Page(context, options, split_front_matter(clean(text))[0]).expand)


class _Page(Expansion):
    def __init__(self, context: Context, options: Options, fields: dict[str, Any]) -> None:
        super().__init__(context)
        self._options = options
        self._fields = fields
        self._templates = Templates(context.files, options.root)

    def expand(self, text: str) -> str:
        return self._render(parse(text), Code(text), ())

    def _render(self, items: list[str | Shortcode], code: Code, parents: tuple[Shortcode, ...]) -> str:
        parts: list[str] = []
        line = ""
        for item in items:
            if isinstance(item, Shortcode):
                try:
                    item = self.placed(self._shortcode(item, code, parents), line)
                except NotIncluded as error:
                    assert isinstance(item, Shortcode)
                    self.report(error, item.source)
                    item = ""
            parts.append(item)
            line = line_before(line + item, len(line) + len(item))
        return "".join(parts)

    def _shortcode(self, shortcode: Shortcode, code: Code, parents: tuple[Shortcode, ...]) -> str:
        name = shortcode.name.lower()
        if name == "comment":
            return ""
        if name.endswith(".inline"):
            raise NotIncluded(COMPUTED)
        if len(parents) > _MAX_NESTING:
            raise NotIncluded("too deep include")
        content = self._render(shortcode.content or [], code, (*parents, shortcode))
        if not content.strip():
            return self._without_content(shortcode, is_in_code=shortcode.position in code)
        if shortcode.position in code:
            return content
        return self._around(shortcode, content, parents)

    def _around(self, shortcode: Shortcode, content: str, parents: tuple[Shortcode, ...]) -> str:
        """Write a shortcode's content as code, as an admonition, or under its label."""
        name = shortcode.name.lower().rpartition("/")[2]
        is_inline = "\n" not in content
        first, _, rest = content.partition("\n")
        content = f"{first.strip()}\n{dedent(rest)}".strip("\n").rstrip()
        label = " ".join(shortcode.argument(*_LABELS).split())
        if self._holds_code(shortcode, parents) and not re.search(r"(?m)^[ \t]*+(?:```|~~~)", content):
            if is_inline and name != "tab":
                return code_span(content)
            language = shortcode.argument("lang", "language", "codelang", "0")
            language = language or (parents[-1].argument("lang") if parents else "")
            return _block(code_block(content, "".join(language.split()[:1]), label))
        if is_admonition(name) or name == "pageinfo":
            styles = (shortcode.argument(key) for key in ("type", "color", "style", "context", "0"))
            kind = next(filter(is_admonition, [*styles, name]), "note")
            return _block(f"::: {kind} [{label}]\n{content}\n\n:::")
        if name in ("tab", "details", "expand"):
            label = label or shortcode.argument("0")
        elif is_inline and not label:
            return content
        label = label or _version_note(shortcode)
        return _block(f"**{label}**\n\n{content}" if label else content)

    def _holds_code(self, shortcode: Shortcode, parents: tuple[Shortcode, ...]) -> bool:
        if shortcode.name != "tab":
            return bool(_CODE.fullmatch(shortcode.name) or self._templates[shortcode.name].highlights)
        # The tabs of Docsy's `tabpane` are code unless they say that they are text.
        pane = parents[-1] if parents and parents[-1].name == "tabpane" else None
        if pane is None or shortcode.is_markdown:
            return "codelang" in shortcode.arguments
        return (shortcode.argument("text") or pane.argument("text")) != "true"

    def _without_content(self, shortcode: Shortcode, *, is_in_code: bool) -> str:
        name = shortcode.name.lower()
        if name in ("ref", "relref"):
            return shortcode.argument("path", "0")
        if name == "param":
            return self._parameter(shortcode.argument("0"))
        template = self._templates[shortcode.name]
        target = shortcode.argument("file", "path", "src", "page", "filename", "include", "0")
        if target and (_INCLUDES.fullmatch(name) or template.reads_files or "include" in shortcode.arguments):
            return self._include(shortcode, target, is_in_code=is_in_code)
        if text := self._from_template(shortcode) or _version_note(shortcode) or shortcode.argument("text"):
            return text
        words = [" ".join(shortcode.argument(key).split()) for key in _WORDS]
        if any(words) or name in _MAY_BE_EMPTY or shortcode.content is not None:
            return ": ".join(dict.fromkeys(filter(None, words)))
        raise NotIncluded(COMPUTED)

    def _from_template(self, shortcode: Shortcode) -> str:
        """Return what its template is sure to write, unless that is a scrap of something computed."""
        parts = []
        is_whole = True
        for part, is_action in self._templates[shortcode.name].parts():
            if not is_action:
                parts.append(part)
            elif argument := _GETS.fullmatch(part):
                parts.append(shortcode.argument(argument[1].lower()))
            elif file := _READS.fullmatch(part):
                parts.append(self._include(shortcode, f"/{file[1]}", is_in_code=False))
            else:
                is_whole = False
        self.grow(sum(map(len, parts)))
        text = "".join(parts).strip()
        words = re.sub(r"(?s)<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*+>", "", text).split()
        if len(words) < (1 if is_whole else _FEW_WORDS):
            return ""
        if not is_whole:
            self.report(NotIncluded(COMPUTED), shortcode.source)
        return _block(text) if "\n" in text else text

    def _parameter(self, name: str) -> str:
        for fields in self._scopes():
            for value in (fields.get("params"), fields):
                for key in name.lower().split("."):
                    entries = value.items() if isinstance(value, Mapping) else ()
                    value = next((entry for found, entry in entries if str(found).lower() == key), None)
                if isinstance(value, str | int | float):
                    return str(value)
        raise NotIncluded("missing parameter")

    def _scopes(self) -> Iterator[Mapping[str, Any]]:
        """Yield where a parameter is looked for: the page, what its sections cascade to it, and the site."""
        yield self._fields
        yield from self._cascades
        yield self._options.params

    @cached_property
    def _cascades(self) -> list[Mapping[str, Any]]:
        cascades: list[object] = []
        for path in filter(self.context.files.exists, self.above("_index.md")):
            with suppress(Unavailable):
                cascade = split_front_matter(self.context.files.read(path))[0].get("cascade")
                cascades += cascade if isinstance(cascade, list) else [cascade]
        return [cascade for cascade in cascades if isinstance(cascade, Mapping)]

    def _include(self, shortcode: Shortcode, target: str, *, is_in_code: bool) -> str:
        root, content = self._options.root, self._options.content

        def in_site(*names: str) -> list[str]:
            return [posixpath.join(base, name) for name in names for base in (content, root)]

        folders = in_site(*self._templates[shortcode.name].folders)
        if not target.startswith("/"):
            folders += [posixpath.dirname(self.context.path), self.beside("")]
        folders += in_site("", "includes", "examples")
        folders += [posixpath.join(root, folder) for folder in ("assets", "static")]
        names = [target.lstrip("/")]
        if not posixpath.splitext(target)[1]:
            # Hugo names a page by its path alone, or by its title made into one.
            page = target.strip("/")
            names += [
                f"{page}.md",
                f"{page}/index.md",
                f"{page}/_index.md",
                f"{page.lower().replace(' ', '-')}.md",
            ]
        path, text = self.read(*(posixpath.join(folder, name) for folder in folders for name in names))
        if lines := shortcode.argument("lines"):
            text = selection.numbered(text, selection.spans(lines.split(","), "-"))
        if is_in_code:
            return text
        language = shortcode.argument("lang", "language", "codelang")
        if (
            language
            or shortcode.argument("code") == "true"
            or language_of(path) not in ("md", "markdown", "html")
        ):
            return _block(
                code_block(text, language or language_of(path), shortcode.argument("title", "name"))
            )
        with self.inside(path, lines):
            text = self.expand(body_of(text)).strip("\n")
        return _block(text) if "\n" in text else text


def _block(text: str) -> str:
    return f"\n\n{text}\n\n"


def _version_note(shortcode: Shortcode) -> str:
    """`new-in 1.2` reads "New in 1.2"."""
    values = shortcode.arguments.values()
    if not any(map(_VERSION.fullmatch, values)):
        return ""
    return " ".join([re.sub("[_-]", " ", shortcode.name).capitalize(), *values])
