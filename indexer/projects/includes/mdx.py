"""What MDX pages import: partials, which are used as components, and files' raw text, shown as code."""

import posixpath
import re
from dataclasses import dataclass
from functools import partial
from textwrap import dedent

from indexer.extract.markdown.patterns import BRACES, FENCE, FLAGS, MODULE, PROPERTIES, SPAN
from indexer.projects.context import Context
from indexer.projects.includes.expansion import (
    Expansion,
    File,
    NotIncluded,
    body_of,
    code_block,
    in_body,
    language_of,
)
from indexer.projects.includes.selection import numbered, spans

_HINT = re.compile(r"""raw-loader|\?raw["']|\.mdx?["']|mdx-code-block|```.{0,200} file=""")
_FENCE = re.compile(FENCE, FLAGS)
_MODULE = re.compile(f"{FENCE}|{MODULE}", FLAGS)
_IMPORT = re.compile(
    r"""\bimport\s++(?:\{\s*+default\s++as\s++)?([\w$]++)[\w\s{},$]{0,500}?\bfrom\s*+["']([^"'\n]++)["']"""
)
_USE = re.compile(
    rf"""{FENCE} | {SPAN} | {MODULE} | <!--.*?(?:-->|\Z) | \{{/\*.*?(?:\*/\}}|\Z)
    | <(?P<name>[A-Z][\w.]*+)(?P<properties>{PROPERTIES})>
      (?P<closing>(?<!/>)\s*+(?P<child>{BRACES})?\s*+</(?P=name)>)?
    | (?P<expression>\{{\s*+[\w$]++\s*+\}})""",
    FLAGS,
)
_PROPERTY = re.compile(r"""(?<![\w-])([\w-]++)=\{?(?:"([^"]*)"|'([^']*)')""")
_PROPERTY_USE = re.compile(rf"{FENCE}|{SPAN}|\{{\s*+props\.(?P<name>\w++)\s*+\}}", FLAGS)
_EXPRESSION = re.compile(BRACES)
_REFERENCE = re.compile(r"""require\(["']([^"']++)["']\)|"[^"]*+"|'[^']*+'|`[^`]*+`|(?<![\w$.])([\w$]++)""")
_FILE_OPTION = re.compile(r"""\sfile=["']?(?P<path>[^\s"'#]+)(?:#(?P<lines>L[\dL-]+))?["']?""")
_ALIAS = re.compile(r"@site/|<rootDir>/|[@~]?/")


@dataclass(frozen=True, slots=True)
class Options:
    site: str = ""
    """This is the folder that `@site` stands for."""


def expand(text: str, context: Context, options: Options) -> str:
    return in_body(text, _Page(context, options).expand) if _HINT.search(text) else text


def _is_raw(source: str) -> bool:
    return "raw-loader" in source or source.endswith("?raw")


def _is_open(use: re.Match[str]) -> bool:
    """Say whether it is a tag whose children and closing tag are still to come."""
    return bool(use["name"]) and not use["closing"] and not use["properties"].endswith("/")


def _properties(source: str) -> dict[str, str]:
    return {name: double or single for name, double, single in _PROPERTY.findall(source)}


class _Page(Expansion):
    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        self._site = options.site

    def expand(self, text: str) -> str:
        text = self.replace(_FENCE, text, self._fence)
        modules = (match["module"] or "" for match in _MODULE.finditer(text))
        imports = dict(_IMPORT.findall("\n".join(modules)))
        return self.replace(_USE, text, partial(self._use, imports))

    def _find(self, source: str) -> File:
        """Read a module. Its loaders stand before a `!`. An alias may be for any folder above the page."""
        target = source.rpartition("!")[2].partition("?")[0]
        if alias := _ALIAS.match(target):
            target = target[alias.end() :]
            return self.read(
                posixpath.join(self._site, target), *self.above(target), *self.above(f"src/{target}")
            )
        return self.read(self.beside(target))

    def _fence(self, fence: re.Match[str]) -> str | None:
        """Docusaurus unwraps an `mdx-code-block`. remark-code-import fills an empty fence from a file."""
        if fence["info"].strip() == "mdx-code-block":
            return f"\n{dedent(fence['body'])}\n"
        asked = _FILE_OPTION.search(fence["info"])
        if not asked or fence["body"].strip():
            return None
        text = self._find(asked["path"]).text
        if asked["lines"]:
            text = numbered(text, spans([asked["lines"].replace("L", "")], "-"))
        language = fence["info"].partition(" ")[0]
        return code_block(text, language, _properties(fence["info"]).get("title", ""))

    def _use(self, imports: dict[str, str], use: re.Match[str]) -> str | None:
        if use["module"]:
            # A partial may land in a list, where its imports would be taken for text.
            return None if self.path == self.context.path else ""
        properties = use["properties"] or ""
        source = imports.get(use["name"], "")
        if source.endswith((".md", ".mdx")) and not _is_raw(source):
            return self._partial(source, _properties(properties), use)
        blocks = [
            self._code(source, _properties(properties))
            for expression in _EXPRESSION.findall(properties + (use["child"] or use["expression"] or ""))
            for required, name in _REFERENCE.findall(expression)
            if _is_raw(source := required or imports.get(name, ""))
        ]
        if not blocks:
            return None
        return "\n\n".join([use[0] if _is_open(use) else "", *blocks, "\n"])

    def _partial(self, source: str, properties: dict[str, str], use: re.Match[str]) -> str:
        def value(match: re.Match[str]) -> str | None:
            return properties.get(match["name"], "") if match["name"] else None

        try:
            path, text = self._find(source)
            with self.inside(path):
                text = self.expand(self.replace(_PROPERTY_USE, body_of(text), value)).strip("\n")
        except NotIncluded as error:
            self.report(error, source)
            text = ""
        # Children follow the partial. Their tag stays, so that its closing tag has a match.
        is_open = _is_open(use)
        if "\n" not in text and not text.startswith("#") and not is_open:
            return text
        return f"\n\n{text}\n\n" + (f"<{use['name']}>" if is_open else "\n")

    def _code(self, source: str, properties: dict[str, str]) -> str:
        try:
            path, text = self._find(source)
        except NotIncluded as error:
            self.report(error, source)
            return ""
        named = re.search(r"\blanguage-(\S+)", properties.get("className", ""))
        language = properties.get("language") or properties.get("lang") or (named and named[1])
        return code_block(text, language or language_of(path), properties.get("title", ""))
