"""The includes of MkDocs's extensions and plugins, in the order in which a build applies them.

Each works inside code too. A theme, hook or plugin can turn one on without naming it in the configuration, so
all are tried. Of one that isn't named, a directive in code whose file is missing is taken for an example.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from textwrap import dedent
from typing import Any

from indexer.extract.markdown.patterns import FENCE, FLAGS, SPAN
from indexer.projects.context import Context
from indexer.projects.includes import selection
from indexer.projects.includes.expansion import (
    MAX_READS,
    MISSING,
    OUTSIDE,
    TOO_LARGE,
    Expansion,
    File,
    NotIncluded,
    body_of,
    code_block,
    in_body,
    language_of,
)

_STRING = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')"""
_ARGUMENT = re.compile(rf"(?<![\w-])([\w-]++)=({_STRING}|[^\s\"']*+)")
_VARIANT = re.compile(
    r"^(?P<before>[ \t]*+)\{\*[ \t]*+(?P<target>[^\s*]++)(?P<rest>.*)\*\}[ \t]*+$", re.MULTILINE
)
_VARIANT_OPTION = re.compile(r"\b(ln|title)\[([^\[\]]++)\]")
_BANG = re.compile(
    r"""(?P<escape>\\)?\{!(?P<recursion>[+-]?)>?[ \t]*+(?P<target>[^\[\]|!{}\n]++)
    (?:\[ln:(?P<ranges>[\d,-]++)\][ \t]*+)?(?:\|[^!{}\n]*+)?!(?:lines=(?P<lines>[\d -]++))?\}""",
    re.VERBOSE,
)
_RAW_MARK = re.compile(r"\{%-?\s*+(?:end)?raw\s*+-?%\}")
_JINJA = re.compile(
    rf"""{FENCE} | {SPAN} | \{{%-?\s*+raw\b.*?(?:endraw|\Z)
    | (?P<target>\{{%-?\s*+for\s(?:(?!\{{%-?\s*+(?:end)?for\b).)*+\{{%-?\s*+endfor\s*+-?%\}}
      |\{{\{{(?:(?!\{{\{{|\}}\}}).)++\}}\}}|\{{%(?!-?\s*+endraw)(?:(?!\{{%|%\}}).)++%\}})""",
    FLAGS,
)
_SCISSORS = r"-++8<-++"
_SNIPPET = re.compile(
    rf"""^(?P<before>[ \t]*+)(?:
      ;(?P<escaped>;*+{_SCISSORS}(?:[ \t]++["'].*)?)
    | {_SCISSORS}[ \t]++(?P<quote>["'])(?P<target>.+)(?P=quote)[ \t]*+
    | {_SCISSORS}(?P<block>(?:\n(?![ \t]*+{_SCISSORS}$).*+)*+)\n[ \t]*+{_SCISSORS}
    )$""",
    re.VERBOSE | re.MULTILINE,
)
_LISTED = re.compile(r"^[ \t]*+(?P<target>\S.*)", re.MULTILINE)
_SECTION = r"(?<![;-])" + _SCISSORS + r"[ \t]++\[[ \t]*+{}[ \t]*+:[ \t]*+([\w-]++)[ \t]*+\]"
_SECTIONS = selection.Markers(
    *(re.compile(_SECTION.format(edge), re.IGNORECASE) for edge in ("start", "end"))
)
_ESCAPED_SECTION = re.compile(rf";(?={_SCISSORS}[ \t]++\[)")


@dataclass(frozen=True, slots=True)
class Options:
    root: str
    """This is the folder of `mkdocs.yml`."""
    docs: str
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """These are the options of each Markdown extension and plugin, by its name."""


def expand(text: str, context: Context, options: Options) -> str:
    return in_body(text, _Page(context, options).expand)


class _Page(Expansion):
    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        self._options = options

    def expand(self, text: str) -> str:
        text = self._without_macros(self._with_tags(text))
        is_named = self._settings("markdown_include_variants") is not None
        text = self.replace(_VARIANT, text, self._variant, allow_examples=not is_named)
        return self._with_snippets(self._with_bangs(text))

    def _settings(self, *names: str) -> Mapping[str, Any] | None:
        """Return None if the configuration has no such extension or plugin."""
        settings = self._options.settings
        return next((settings[name] or {} for name in names if name in settings), None)

    def _from_bases(self, target: str, settings: Mapping[str, Any] | None) -> File:
        """Paths are from where MkDocs is run: beside its configuration, or else at the repository's root."""
        root, docs = self._options.root, self._options.docs
        named = (settings or {}).get("base_path", ".")
        folders = []
        for base in map(str, named if isinstance(named, list | tuple) else [named]):
            variable, _, rest = base.partition("/")
            relative = {"$config_dir": root, "$docs_dir": docs, "": posixpath.dirname(self.context.path)}
            if variable in relative and not base.startswith("/"):
                folders.append(posixpath.join(relative[variable], rest))
            else:
                folders += [posixpath.join(root, base), base]
        return self.read(*(posixpath.join(folder, target) for folder in folders))

    def _with_tags(self, text: str) -> str:
        """Expand the tags of include-markdown and macros: `{% include-markdown "file" start="…" %}`."""
        settings = self._settings("include-markdown")
        opening, closing = (
            re.escape(str((settings or {}).get(name) or default))
            for name, default in (("opening_tag", "{%"), ("closing_tag", "%}"))
        )
        pattern = re.compile(
            rf"{opening}-?\s*+include(?P<markdown>-markdown)?\s++(?P<target>{_STRING})"
            rf"(?P<arguments>(?:\s++[\w-]++=(?:{_STRING}|[\w+-]*+))*+)\s*+-?{closing}"
        )
        return self.replace(pattern, text, self._tag, allow_examples=settings is None)

    def _without_macros(self, text: str) -> str:
        """Drop the Jinja that the plugin macros would run. In code it is more often an example, and stays."""
        settings = self._settings("macros")
        if settings is None or any(name.startswith(("j2_", "render_by_default")) for name in settings):
            return text

        def resolve(match: re.Match[str]) -> None:
            if match["target"]:
                raise NotIncluded("computed macro")

        return _RAW_MARK.sub("", self.replace(_JINJA, text, resolve))

    def _tag(self, tag: re.Match[str]) -> str:
        defaults = self._settings("include-markdown") or {}
        arguments = {
            name.replace("_", "-"): str(value) for name, value in defaults.items() if value is not None
        }
        arguments |= {name: _unquoted(value) for name, value in _ARGUMENT.findall(tag["arguments"])}
        start, end = arguments.get("start", ""), arguments.get("end", "")
        parts = []
        for path, text in self._tagged_files(_unquoted(tag["target"]), arguments.get("exclude", "")):
            text = _delimited(body_of(text) if tag["markdown"] and not start else text, start, end)
            if arguments.get("recursive", "").lower() != "false":
                with self.inside(path, start + end):
                    text = self._with_tags(text)
            if arguments.get("dedent", "").lower() == "true":
                text = dedent(text)
            parts.append(text)
        offset = selection.number(arguments.get("heading-offset", "")) if tag["markdown"] else 0
        return selection.shift_headings("".join(parts), offset or 0)

    def _tagged_files(self, target: str, exclude: str) -> list[File]:
        def located(path: str) -> str:
            is_relative = path.startswith(("./", "../"))
            return self.beside(path) if is_relative else posixpath.join(self._options.docs, path)

        if "*" not in target or "://" in target:
            macros = str((self._settings("macros") or {}).get("include_dir", ""))
            return [self.read(located(target), posixpath.join(self._options.root, macros, target))]
        unwanted = posixpath.normpath(located(exclude))
        paths = [path for path in self._glob(located(target)) if not fnmatchcase(path, unwanted)]
        if not paths:
            raise NotIncluded(MISSING)
        return [self.read(path) for path in paths]

    def _glob(self, pattern: str) -> list[str]:
        """Return the files that match. As in the plugin, `**` is any number of folders."""
        files = self.context.files
        paths = [""]
        parts = posixpath.normpath(pattern).split("/")
        for part in [*parts, "*"] if parts[-1] == "**" else parts:
            if part in ("", ".."):
                raise NotIncluded(OUTSIDE)
            folders = [path for path in paths if not path or path.endswith("/")]
            paths = folders if part == "**" else []
            # With `**` this list grows as it is walked.
            for folder in folders:
                names = [
                    name for name in files.names(folder.rstrip("/")) if fnmatchcase(name.rstrip("/"), part)
                ]
                paths += [folder + name for name in names if part != "**" or name.endswith("/")]
                if len(paths) > MAX_READS:
                    raise NotIncluded(TOO_LARGE)
        return sorted(path for path in paths if files.exists(path))

    def _variant(self, directive: re.Match[str]) -> str:
        """Expand `{* file ln[3:9] *}`. What the site folds away below it is left out."""
        path, text = self._from_bases(directive["target"], None)
        options = dict(_VARIANT_OPTION.findall(directive["rest"]))
        wanted = selection.spans(options.get("ln", "").split(","), ":")
        wanted = sorted((span for span in wanted if span != (0, 0)), key=lambda span: span[0] or 1)
        if wanted:
            selection.numbered(text, wanted)  # This refuses ranges that repeat the file many times.
            excerpts = [selection.numbered(text, [span]) for span in wanted]
            above = "# Code above omitted 👆\n\n" if (wanted[0][0] or 1) > 1 else ""
            length = len(selection.lines_of(text))
            below = "\n\n# Code below omitted 👇" if (wanted[-1][1] or length) < length else ""
            text = above + "\n\n# Code here omitted 👈\n\n".join(excerpts) + below
        return code_block(text, language_of(path), options.get("title", ""))

    def _with_bangs(self, text: str) -> str:
        """Expand `{! file !}`, of mdx_include and markdown-include."""
        settings = self._settings("mdx_include", "markdown_include.include", "markdown_include")

        def resolve(directive: re.Match[str]) -> str:
            if directive["escape"]:
                return directive[0][1:]
            path, text = self._from_bases(directive["target"].strip(), settings)
            ranges = directive["ranges"] or directive["lines"] or ""
            if ranges:
                text = selection.numbered(text, selection.spans(re.split("[ ,]", ranges), "-"))
            if directive["recursion"] == "-":
                return text
            with self.inside(path, ranges):
                return self._with_bangs(text)

        return self.replace(_BANG, text, resolve, allow_examples=settings is None)

    def _with_snippets(self, text: str) -> str:
        """Expand `--8<-- "file:section"`, or a list of files between two such marks."""
        if "8<-" not in text:
            return text
        text = "\n".join(line for line in text.split("\n") if not _SECTIONS.is_marker(line))
        is_named = self._settings("pymdownx.snippets") is not None
        text = self.replace(_SNIPPET, text, self._snippet, allow_examples=not is_named)
        return _ESCAPED_SECTION.sub("", text) if self.path == self.context.path else text

    def _snippet(self, directive: re.Match[str]) -> str:
        groups = directive.groupdict()
        if groups.get("escaped"):
            return directive["escaped"]
        if groups.get("block") is not None:
            return self.replace(_LISTED, directive["block"][1:], self._snippet)
        if directive["target"].startswith(";"):
            return ""
        settings = self._settings("pymdownx.snippets")
        target = directive["target"].strip()
        name, _, part = (target, "", "") if "://" in target else target.partition(":")
        path, text = self._from_bases(name.strip(), settings)
        if part[:1].isalpha():
            text = selection.region(text, part, _SECTIONS)
        elif part:
            # A lone number is where the selection starts.
            text = selection.numbered(text, selection.spans((_open(span) for span in part.split(",")), ":"))
        if part and str((settings or {}).get("dedent_subsections")).lower() == "true":
            text = dedent(text)
        with self.inside(path, part):
            return self._with_snippets(text)


def _open(span: str) -> str:
    return span if ":" in span else f"{span}:"


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), value[1:-1])


def _delimited(text: str, start: str, end: str) -> str:
    """Return every stretch from `start` to `end`. An `end` that never comes is the end of the file."""
    text = selection.between(text, start, "")
    if not end:
        return text
    return "".join(stretch.partition(end)[0] for stretch in (text.split(start) if start else [text]))
