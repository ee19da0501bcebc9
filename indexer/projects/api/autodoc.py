"""Sphinx's autodoc and autosummary, which become directives of its Python domain."""

import posixpath
import re
import textwrap
from dataclasses import dataclass

from indexer.projects.api.autodoc_members import Chooser, with_defaults
from indexer.projects.api.definitions import Definition
from indexer.projects.api.docstrings import Text
from indexer.projects.api.entries import Entry
from indexer.projects.api.options import AutodocOptions
from indexer.projects.api.reference import Reference
from indexer.projects.api.sphinx_markup import Directive, replace_in_myst, replace_in_rst
from indexer.projects.api.writing import as_rst
from indexer.projects.context import Context

MAX_DEPTH = 5
"""Directives may lie this deep in the docstrings of other directives."""

_AUTO = re.compile(
    r"auto(?:api|pydantic_|coroutine|co|newtype)?(?P<kind>attribute|class|data|decorator|enum|exception|field"
    r"|function|method|modapi|model|module|namedtuple|property|protocol|settings|summary|type|typeddict)"
)
_MEMBER_KINDS = ("attribute", "field", "method", "property")
_IMPLIED = {
    "enum": {"members": "", "undoc-members": ""},
    "modapi": {"members": "", "imported-members": ""},
    "model": {"members": "", "undoc-members": ""},
    "settings": {"members": "", "undoc-members": ""},
}
_TARGET = re.compile(r"(?P<name>[\w.:]*+)(?:\[[^()]*\])?\s*(?P<signature>\(.*)?", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[a-z)`]{2}\.)\s+(?=[A-Z])")


def expand(text: str, context: Context, options: AutodocOptions) -> str:
    return _Page(context, options).rst(text) if _AUTO.search(text.lower()) else text


def expand_myst(text: str, context: Context, options: AutodocOptions) -> str:
    """Expand a Markdown page. The entries are written in `{eval-rst}` fences."""
    if not _AUTO.search(text):
        return text
    page = _Page(context, options)
    return replace_in_myst(text, page.rst, lambda name: bool(_AUTO.fullmatch(name) or _is_module(name)))


def _is_module(name: str) -> bool:
    return name.removeprefix("py:") in ("module", "currentmodule")


@dataclass(frozen=True, slots=True)
class _Scope:
    owner: str = ""
    """This is the class that a directive is inside."""
    expanding: tuple[tuple[str, str], ...] = ()
    """These are the directives that it is inside, each with its target."""


class _Page:
    def __init__(self, context: Context, config: AutodocOptions) -> None:
        self._context = context
        self._config = config
        self._reference = Reference(context, config.roots)
        self._module = ""
        self._shown: set[str] = set()

    def rst(self, text: str, scope: _Scope | None = None) -> str:
        return replace_in_rst(text, lambda directive: self._replace(directive, scope or _Scope()))

    def _replace(self, directive: Directive, scope: _Scope) -> str | None:
        """Return what stands for a directive, or None if it stays."""
        if _is_module(directive.name):
            self._module = "" if directive.argument == "None" else directive.argument
        elif directive.name.removeprefix("py:") in ("class", "exception"):
            name = re.split(r"[\s(\[]", directive.argument)[0]
            outer = directive.options.get("module", scope.owner or self._module)
            inner = _Scope(f"{outer}.{name}".lstrip("."), scope.expanding)
            return f"{directive.head}\n\n{textwrap.indent(self.rst(directive.content, inner), '   ')}"
        elif auto := _AUTO.fullmatch(directive.name):
            key = (directive.name, f"{scope.owner} {directive.argument or directive.content}")
            if key in scope.expanding or len(scope.expanding) >= MAX_DEPTH:
                self._reference.report("circular API directive", directive.argument)
                return ""
            with self._reference.directive(directive.argument or directive.name):
                if auto["kind"] == "summary":
                    text = self._summary(directive, scope)
                else:
                    text = self._entry(directive, auto["kind"], scope)
                return self.rst(text, _Scope(scope.owner, (*scope.expanding, key)))
            return ""
        return None

    def _entry(self, directive: Directive, kind: str, scope: _Scope) -> str:
        target = _TARGET.match(" ".join(directive.argument.replace("\\\n", "").split()))
        assert target
        name, is_module = target["name"].replace("::", "."), kind in ("module", "modapi")
        paths = [name] if is_module else self._paths(name, scope.owner if kind in _MEMBER_KINDS else "")
        found = self._reference.find(directive.argument, paths, is_module=is_module)
        if found is None:
            return self._only_own_text(directive, kind, paths[0])
        options = with_defaults(directive.options, {**self._config.defaults, **_IMPLIED.get(kind, {})})
        if kind in ("attribute", "data"):
            options = {name: value for name, value in options.items() if not name.endswith("members")}
        entry = Chooser(self._reference, self._config, options).root(*found)
        if target["signature"]:
            entry.signature = target["signature"]
        if "annotation" in options:
            entry.signature = f" {options['annotation']}".rstrip()
        entry.parts += [Text(text) for text in (options.get("synopsis"), directive.content) if text]
        self._remember(entry)
        return as_rst(entry, [":no-index:"] if options.keys() & {"noindex", "no-index"} else [])

    def _only_own_text(self, directive: Directive, kind: str, path: str) -> str:
        """What the page itself says of something that was not found is still its entry."""
        if kind == "module":
            return f".. py:currentmodule:: {path}\n\n{directive.content}"
        if not (directive.content and path):
            return directive.content
        if kind not in ("attribute", "data", "exception", "function", "method", "property"):
            kind = "class"
        return as_rst(Entry((path,), kind, "", parts=[Text(directive.content)]))

    def _paths(self, name: str, owner: str) -> list[str]:
        """Return what a name may stand for, the most likely first."""
        relative = [f"{outer}.{name}" for outer in (owner, self._module) if outer]
        if "." not in name:
            return relative or [name]
        is_absolute = name.partition(".")[0] == self._module.partition(".")[0]
        return [name, *relative] if is_absolute else [*relative, name]

    def _summary(self, directive: Directive, scope: _Scope) -> str:
        """Return a list of first sentences.

        The pages that `:toctree:` would generate follow it, as entries.
        """
        items, entries = [], []
        options = with_defaults({}, {"members": "", **self._config.defaults})
        for line in f"{directive.argument}\n{directive.content}".split("\n"):
            if not (written := re.match(r"\s*~?([^\W\d][\w.]*)", line)):
                continue
            if not (found := self._reference.find(written[1], self._paths(written[1], scope.owner))):
                continue
            path, definition = found
            shown = written[1].rpartition(".")[2] if "~" in written[0] else written[1]
            original = self._reference.tree.original(definition)
            items.append(f"- ``{shown}``" + _first_sentence(definition.docstring or original.docstring))
            self._reference.count(items[-1])
            if self._is_generated(directive, path):
                entries += self._generated(path, definition, options, "recursive" in directive.options)
        restore = [f".. py:currentmodule:: {self._module or None}"] if entries else []
        return "\n\n".join(["\n".join(items), *entries, *restore])

    def _is_generated(self, directive: Directive, path: str) -> bool:
        """Return whether the name has a page that only the build would write."""
        if "toctree" not in directive.options or not self._config.summaries_generate:
            return False
        folder = posixpath.join(posixpath.dirname(self._context.path), directive.options["toctree"])
        return not self._context.files.exists(posixpath.normpath(posixpath.join(folder, f"{path}.rst")))

    def _generated(
        self, path: str, definition: Definition, options: dict[str, str], is_recursive: bool
    ) -> list[str]:
        if path in self._shown:
            return []
        entry = Chooser(self._reference, self._config, options).root(path, definition)
        self._remember(entry)
        texts = [as_rst(entry)]
        for member in self._reference.tree.submodules(definition) if is_recursive else ():
            if not member.name.startswith("_") and isinstance(member.declared, Definition):
                texts += self._generated(f"{path}.{member.name}", member.declared, options, True)
        return texts

    def _remember(self, entry: Entry) -> None:
        self._shown.add(entry.path)
        for member in entry.members:
            self._remember(member)


def _first_sentence(docstring: str) -> str:
    paragraph = docstring.partition("\n\n")[0]
    paragraph = re.split(r"\n(?:[:=~^-]|\w+:\n)", paragraph)[0]
    sentence = _SENTENCE_END.split(" ".join(paragraph.split()), maxsplit=1)[0]
    return f": {sentence.rstrip(':')}" if sentence and not sentence.startswith((":param", "..")) else ""
