"""A reStructuredText page as a document: sections open at titles and at API entries."""

import re
from collections.abc import Sequence

from docutils import nodes

from indexer.content.documents import Document
from indexer.errors import NotIndexable
from indexer.extract.outline import Anchors, Outline, code_span, file_title, identifier_names
from indexer.extract.raw import RawPage
from indexer.extract.rst.blocks import ENTRY, Renderer, signatures
from indexer.extract.rst.parser import directive, parse

_ENTRY_LEVEL = 100
_NAME = re.compile(r"(?<![\w.:])([^\W\d][\w.:]*+)\s*+(?:[(\[=]|$)")


def read(page: RawPage) -> Document:
    return RstPage(page.text, page.key).document()


class RstPage:
    def __init__(self, text: str, key: str) -> None:
        self._tree = parse(text)
        self._renderer = Renderer()
        self._anchors = Anchors()
        self._module = ""
        sections = [node for node in self._tree.children if isinstance(node, nodes.section)]
        self._top = next((node for node in sections if "system-messages" not in node["classes"]), None)
        self._title = _plain(self._top[0]) if self._top else file_title(key)
        self._outline = Outline(self._title, names=identifier_names(self._title) if self._top else ())

    def document(self) -> Document:
        self._walk(self._tree.children, 2, ())
        sections = self._outline.sections()
        if not self._top and len(sections) == len(sections[0].blocks) == 1:
            raise NotIndexable("empty page")
        return Document(self._title, sections, links=self._renderer.links)

    def _walk(self, children: Sequence[nodes.Node], level: int, owners: tuple[str, ...]) -> None:
        for node in children:
            if isinstance(node, nodes.section):
                self._section(node, level)
            elif isinstance(node, directive) and ENTRY.fullmatch(node["name"]) and node["arguments"]:
                self._entry(node, owners)
            else:
                if isinstance(node, directive) and node["name"].endswith("module") and node["arguments"]:
                    self._enter_module(node)
                self._outline.add(*self._renderer.blocks([node]))

    def _section(self, node: nodes.section, level: int) -> None:
        if "system-messages" in node["classes"]:
            return
        title, *children = node.children
        if node is self._top:
            self._outline.current.aliases = tuple(node["ids"])
            self._walk(children, level, ())
            return
        text = _plain(title)
        anchor, *aliases = node["ids"] or [""]
        is_code = all(isinstance(child, nodes.literal) for child in title.children)
        markdown = f"{'#' * min(level, 6)} {self._renderer.text(title)}"
        names = identifier_names(text, is_code=is_code)
        self._outline.heading(
            level, text, self._anchors.unique(anchor), names, aliases=aliases, markdown=markdown
        )
        self._walk(children, level + 1, ())

    def _enter_module(self, node: directive) -> None:
        self._module = "" if node["arguments"][0] == "None" else node["arguments"][0]
        if "current" not in node["name"]:
            self._outline.current.names += (self._module,)
            self._outline.current.aliases += (f"module-{self._module}",)

    def _entry(self, node: directive, owners: tuple[str, ...]) -> None:
        lines = signatures(node)
        is_python = not re.search(r"^(?!py:)\w+:|option|confval|envvar|describe", node["name"])
        scope = (owners[-1] if owners else node["options"].get("module", self._module)) if is_python else ""
        found = [name for line in lines for name in _names(line)]
        names = tuple(dict.fromkeys(_qualify(scope, name) for name in found))
        self._outline.heading(
            _ENTRY_LEVEL + len(owners),
            names[0] if names else lines[0],
            self._anchors.unique(names[0]) if names else "",
            names,
            aliases=(*names[1:], *node["ids"]),
            markdown="\n".join(map(code_span, lines)),
        )
        self._walk(node.children[1:], 6, (*owners, names[0] if names else scope))


def _plain(title: nodes.Node) -> str:
    return " ".join(title.astext().split())


def _names(signature: str) -> tuple[str, ...]:
    if signature.startswith("-"):
        return identifier_names(signature)
    return tuple(_NAME.findall(signature)[:1])


def _qualify(scope: str, name: str) -> str:
    """`Client.send` inside the class `api.Client` is `api.Client.send`."""
    outer, _, inner = scope.rpartition(".")
    if not scope or name.startswith(f"{scope}."):
        return name
    return f"{outer}.{name}" if outer and name.startswith(f"{inner}.") else f"{scope}.{name}"
