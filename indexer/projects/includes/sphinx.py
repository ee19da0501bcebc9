"""Sphinx's `include` and `literalinclude`, in reStructuredText and in MyST."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from importlib import resources
from textwrap import dedent, indent
from typing import NamedTuple

from indexer.extract.directives import VERBATIM, split_options
from indexer.extract.markdown.patterns import FENCE, FLAGS, LINE_LEAD
from indexer.projects.context import Context
from indexer.projects.includes import selection
from indexer.projects.includes.expansion import (
    MAX_DEPTH,
    MISSING,
    TOO_LARGE,
    Expansion,
    File,
    NotIncluded,
    body_of,
    clean,
    code_block,
    in_body,
    language_of,
)
from indexer.text.markdown import fenced

_NAMES = ("include", "literalinclude", "mdinclude")
_HINT = re.compile(r"include ?::|include\}", re.IGNORECASE)
_RST_LINE = re.compile(r"(?P<lead>[ ]*+(?:(?:[-*+]|\d++[.)]|#\.)[ ]++)*+)(?P<text>.*)")
_RST_DIRECTIVE = re.compile(r"\.\. ++(?P<name>\w(?:[\w+.-]|:(?!:))*+) ?::(?: ++(?P<target>.*)|$)")
_RST_COMMENT = re.compile(r"\.\.(?: ++(?![\[_|])|$)")
_MYST_BLOCK = re.compile(
    rf"""{FENCE} | ^(?P<before>{LINE_LEAD})(?P<colons>:{{3,}}+)
    (?P<head>[ ]*+\{{(?:literal)?include\}}[^\n]*+)\n
    (?P<options>.*?)(?:^[ \t>]*+(?P=colons):*+[ \t]*+$|\Z)""",
    FLAGS,
)
_MYST_HEAD = re.compile(r"\s*\{([\w:-]+)\}(.*)")
_MARKDOWN_BLOCK = re.compile(rf"{FENCE}|^(?P<marks>\#{{1,6}})[ \t]++(?P<text>[^\n]++)", FLAGS)
_MAX_DIFF_LINES = 2000


@dataclass(frozen=True, slots=True)
class Options:
    source: str | None
    """A path that starts with `/` is from this folder. With None, any folder above the page will do."""


class _Directive(NamedTuple):
    name: str
    target: str
    options: dict[str, str]

    @property
    def is_code(self) -> bool:
        return self.name == "literalinclude" or "literal" in self.options or "code" in self.options

    @property
    def language(self) -> str:
        if "diff" in self.options:
            return "diff"
        return self.options.get("language") or self.options.get("code") or language_of(self.target)

    @property
    def caption(self) -> str:
        return (self.options["caption"] or self.target) if "caption" in self.options else ""

    @property
    def part(self) -> str:
        """Return what tells this part of the file from another."""
        return " ".join(value for name, value in self.options.items() if name.startswith(("start-", "end-")))


def expand(text: str, context: Context, options: Options) -> str:
    if not _HINT.search(text):
        return text
    page = _Page(context, options)
    if context.path.lower().endswith((".md", ".markdown", ".myst")):
        return in_body(text, page.myst)
    return page.rst(clean(text))


class _Page(Expansion):
    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        self._source = options.source

    def rst(self, text: str) -> str:
        parts = []
        for source, lead, directive in _rst_pieces(text):
            if directive is None:
                parts.append(source)
                continue
            try:
                parts.append(f"\n{lead}{self._indented(self._as_rst(directive), len(lead))}\n")
            except NotIncluded as error:
                self.report(error, directive.target)
                parts.append("")
        return "\n".join(parts)

    def _indented(self, text: str, width: int) -> str:
        self.grow(len(text) + width * text.count("\n"))
        return text.strip("\n").replace("\n", "\n" + " " * width)

    def _as_rst(self, directive: _Directive) -> str:
        if standard := re.fullmatch(r"<([\w-]+\.txt)>", directive.target):
            return _standard_definitions(standard[1])
        path, text = self._select(directive)
        if directive.is_code:
            return _rst_code(text, directive.language, directive.caption)
        with self.inside(path, directive.part):
            if directive.name == "mdinclude" or re.search("myst|mark", directive.options.get("parser", "")):
                return _MARKDOWN_BLOCK.sub(_markdown_as_rst, self.myst(body_of(text)))
            return self.rst(text)

    def myst(self, text: str, depth: int = 0) -> str:
        return self.replace(_MYST_BLOCK, text, lambda block: self._myst_block(block, depth))

    def _myst_block(self, block: re.Match[str], depth: int) -> str | None:
        head = _MYST_HEAD.match(block["info"] or block["head"] or "")
        if not head or VERBATIM.fullmatch(head[1]) or not _HINT.search(block[0]) or depth > MAX_DEPTH:
            return None
        body = block["body"] or block["options"] or ""
        quotes = (block["lead"] or block["before"] or "").count(">")
        body = dedent(re.sub(rf"(?m)^(?:[ \t]*+>){{{quotes}}}", "", body))
        if head[1] not in _NAMES:
            # The fence is made again, since it must be longer than any that it now holds.
            return fenced(self.rst(body) if head[1] == "eval-rst" else self.myst(body, depth + 1), head[0])
        directive = _Directive(head[1], head[2].strip(), split_options(body)[0])
        try:
            path, text = self._select(directive)
            if directive.is_code:
                return code_block(text, directive.language, directive.caption)
            offset = selection.number(directive.options.get("heading-offset", "")) or 0
            with self.inside(path, directive.part):
                return f"\n{selection.shift_headings(self.myst(body_of(text), depth), offset)}\n\n"
        except NotIncluded as error:
            self.report(error, directive.target)
            return ""

    def _find(self, target: str) -> File:
        """Sphinx looks from the page, even in an included file. Plain docutils looks from that file."""
        if not target.startswith("/"):
            return self.read(
                posixpath.join(posixpath.dirname(self.context.path), target), self.beside(target)
            )
        if self._source is None:
            return self.read(*self.above(target))
        return self.read(posixpath.join(self._source, target[1:]))

    def _select(self, directive: _Directive) -> File:
        path, text = self._find(directive.target)
        options = directive.options
        if "diff" in options:
            return File(path, _difference(self._find(options["diff"]), File(path, text)))
        if directive.name == "literalinclude":
            return File(path, _literal_part(text, options))
        start, end = (selection.number(options.get(name, "")) for name in ("start-line", "end-line"))
        if start or end is not None:
            # These count from 0, and the end is left out, as in a slice.
            first = start + 1 if start and start > 0 else start
            text = selection.numbered(text, [(first, end - 1 if end and end < 0 else end)])
        return File(
            path, selection.between(text, options.get("start-after", ""), options.get("end-before", ""))
        )


def _literal_part(text: str, options: dict[str, str]) -> str:
    """Apply the options of `literalinclude`, in Sphinx's order."""
    if options.get("pyobject"):
        text = selection.python_object(text, options["pyobject"])
    if start := options.get("start-at") or options.get("start-after"):
        text = selection.from_line(text, start, inclusive="start-at" in options)
    if end := options.get("end-at") or options.get("end-before"):
        text = selection.to_line(text, end, inclusive="end-at" in options)
    if options.get("lines"):
        text = selection.numbered(text, selection.spans(options["lines"].split(","), "-"))
    if "dedent" in options:
        width = selection.number(options["dedent"])
        text = dedent(text) if width is None else "\n".join(line[width:] for line in text.split("\n"))
    return "\n".join(filter(None, [options.get("prepend"), text.removesuffix("\n"), options.get("append")]))


def _difference(old: File, new: File) -> str:
    old_lines, new_lines = selection.lines_of(old.text), selection.lines_of(new.text)
    if max(len(old_lines), len(new_lines)) > _MAX_DIFF_LINES:
        raise NotIncluded(TOO_LARGE)
    return "\n".join(unified_diff(old_lines, new_lines, old.path, new.path, lineterm=""))


def _rst_pieces(text: str) -> Iterator[tuple[str, str, _Directive | None]]:
    """Yield the text in runs of whole lines. An include comes with what stands before it on its line.

    One in a comment, a literal block or a code block is only text.
    """
    lines = text.split("\n")
    position = 0
    while position < len(lines):
        line = _RST_LINE.match(lines[position].expandtabs().rstrip())
        assert line
        directive = _RST_DIRECTIVE.match(line["text"])
        name = directive["name"].lower() if directive else ""
        if directive:
            takes_block = name in _NAMES or bool(VERBATIM.fullmatch(name))
        else:
            is_empty_comment = (
                line["text"] == ".." and not "".join(lines[position + 1 : position + 2]).strip()
            )
            is_comment = bool(_RST_COMMENT.match(line["text"])) and not is_empty_comment
            takes_block = is_comment or line["text"].endswith("::")
        end = position + 1
        while takes_block and end < len(lines) and _is_under(lines[end], len(line["lead"])):
            if name in _NAMES and not lines[end].strip():
                break
            end += 1
        if directive and name in _NAMES:
            rest = dedent("\n".join(lines[position + 1 : end]))
            more, colon, options = f"\n{rest}".partition("\n:")
            target = (directive["target"] or "") + "".join(more.split())
            yield (
                "",
                line["lead"],
                _Directive(name, target, split_options(colon[1:] + options, quoted=False)[0]),
            )
        else:
            yield "\n".join(lines[position:end]), "", None
        position = end


def _is_under(line: str, column: int) -> bool:
    return not line.expandtabs()[: column + 1].strip()


def _rst_code(code: str, language: str, caption: str = "") -> str:
    options = f"   :caption: {caption}\n" if caption else ""
    return f".. code-block:: {language or 'text'}\n{options}\n{indent(code, '   ')}\n"


def _markdown_as_rst(block: re.Match[str]) -> str:
    """Headings and fences are rewritten. Other Markdown reads much the same as reStructuredText."""
    if block["fence"]:
        code = _rst_code(dedent(block["body"]), "".join(block["info"].split()[:1]))
        return "\n" + indent(code, " " * len(block["lead"]))
    rule = "$%&,;?"[len(block["marks"]) - 1] * (2 * len(block["text"]) + 4)
    return f"\n{block['text']}\n{rule}\n"


def _standard_definitions(name: str) -> str:
    """Read one of the files of substitutions that come with docutils, such as `<isonum.txt>`."""
    file = resources.files("docutils") / "parsers" / "rst" / "include" / name
    if not file.is_file():
        raise NotIncluded(MISSING)
    return file.read_text(encoding="utf-8")
