"""A Python distribution's public API.

`importable` finds its modules, `surface` what they offer, and `docstrings` settles the markup. Parsing and
describing are those of `indexer.projects.api`.
"""

from collections.abc import Collection, Iterator

from indexer.packages.api.inheriting import place_members
from indexer.packages.api.items import Api, Item, Module
from indexer.packages.api.pages import write_pages
from indexer.packages.api.python.docstrings import as_markdown
from indexer.packages.api.python.importable import Importable
from indexer.packages.api.python.surface import Surface, is_public, prominence
from indexer.projects.api.definitions import Definition
from indexer.projects.api.docstrings import read_docstring
from indexer.projects.api.entries import Style, bases_of, describe
from indexer.projects.api.tree import Tree
from indexer.projects.api.writing import declaration
from indexer.projects.context import Files, Unresolved

_STYLES = ("google", "numpy")
"""Sphinx's own fields are left for the reader of reStructuredText."""


def read_api(name: str, files: Files, shown: Collection[str] = ()) -> Api:
    """`files` are those of one wheel, source archive or installation. Names in `shown` are left out."""
    importable = Importable(files, name)
    tree = Tree(importable, [""])
    surface = Surface(importable, tree)
    modules = {
        public: Module(public, "python", as_markdown(read_docstring(module.docstring, _STYLES)))
        for public, module in surface.modules.items()
    }
    describer = _Describer(tree, surface.names())
    for item in (*describer.items(), *_without_source(surface)):
        modules[item.names[0].rpartition(".")[0]].items.append(item)
    return Api(write_pages(modules.values(), shown), [*surface.unresolved, *describer.unresolved])


def _without_source(surface: Surface) -> Iterator[Item]:
    """What is compiled, or comes from another distribution, still has a name."""
    for target, names in sorted(surface.elsewhere.items()):
        first, *others = sorted(names, key=prominence)
        label = first.rpartition(".")[2]
        is_telling = target not in names and "._" not in f".{target}"
        yield Item((first, *others), label, [f"{label} = {target}" if is_telling else label])


class _Describer:
    def __init__(self, tree: Tree, names: dict[Definition, tuple[str, ...]]) -> None:
        self._tree = tree
        self._names = names
        self.unresolved: list[Unresolved] = []
        classes = {definition: own for definition, own in names.items() if definition.kind == "class"}
        offers = (
            (owner, member.name, member.owner)
            for owner in classes
            for member in tree.members(owner).values()
            if is_public(member.name)
        )
        self._placed = place_members(classes, offers)

    def items(self) -> Iterator[Item]:
        for definition, names in self._names.items():
            try:
                item = self._item(definition, names, None)
            except RecursionError:
                self.unresolved.append(Unresolved("unreadable API source", names[0]))
                continue
            item.has_page = definition.kind != "attribute"
            yield item

    def _item(self, definition: Definition, names: tuple[str, ...], owner: Definition | None) -> Item:
        style = Style(_STYLES, inherit_docstrings=self._overrides_private(definition, owner))
        entry = describe(self._tree, definition, names, owner, style)
        text = as_markdown([*entry.parts, *bases_of(definition)])
        item = Item(names, entry.name, [declaration(entry)], text, defined_as=definition.path)
        members = self._placed.get(definition, {}) if owner is None else self._nested(definition, names)
        for name, member_names in members.items():
            found = self._tree.member(definition, name)
            if name == "__init__":
                item.names += member_names[:1]
            elif found and found.kind != "module":
                item.members.append(self._item(found, member_names, definition))
        return item

    def _nested(self, definition: Definition, names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """A class within a class shows just what it defines itself."""
        own = [name for name, member in definition.members.items() if isinstance(member, Definition)]
        return {name: tuple(f"{outer}.{name}" for outer in names) for name in filter(is_public, own)}

    def _overrides_private(self, definition: Definition, owner: Definition | None) -> bool:
        """Only then is an inherited docstring shown nowhere else."""
        for base in self._tree.lineage(owner) if owner else ():
            overridden = base.members.get(definition.name)
            if isinstance(overridden, Definition) and overridden.docstring:
                return base not in self._names
        return False
