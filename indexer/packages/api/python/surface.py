"""Which definitions users can import, and under which names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from indexer.packages.api.python.importable import Importable
from indexer.projects.api.definitions import Definition, Import, is_special
from indexer.projects.api.tree import MAX_STEPS, Tree
from indexer.projects.context import Unavailable, Unresolved

_UNDER_ITS_OWN_NAME = re.compile(r"\b(\w++) as \1\b")


class Surface:
    def __init__(self, files: Importable, tree: Tree) -> None:
        self._files = files
        self._tree = tree
        self._tops = files.tops()
        self.modules: dict[str, Definition] = {}
        self.elsewhere: dict[str, list[str]] = defaultdict(list)
        """The public names of what has no source here, by the name that it is imported from."""
        self.unresolved: list[Unresolved] = []
        self._names: dict[Definition, list[str]] = defaultdict(list)

        for top in sorted(self._tops):
            tree.lookup(top)  # Only this finds a namespace package.
        paths = dict(sorted(files.public_modules()))
        for name, path in paths.items():
            if module := tree.module(name):
                self.modules[name] = module
            else:
                self.unresolved.append(Unresolved("unreadable API source", path))
        for name, module in list(self.modules.items()):
            self._add(name, module, paths[name])

    def names(self) -> dict[Definition, tuple[str, ...]]:
        """Each definition's names, and the definitions too, with those nearest to the top first."""
        named = {
            definition: tuple(sorted(names, key=lambda name: prominence(name, definition.name)))
            for definition, names in self._names.items()
        }
        return dict(sorted(named.items(), key=lambda pair: prominence(pair[1][0])))

    def _add(self, module_name: str, module: Definition, path: str) -> None:
        for name in self._offered(module, path):
            public = f"{module_name}.{name}"
            member = self._tree.members(module).get(name)
            found = self._tree.resolve(member.declared) if member else None
            if found and not found.docstring:
                found = self._tree.original(found)
            if found is None:
                if public not in self.modules:
                    self._add_missing(public, self._origin(module, name))
            elif found.kind != "module":
                self._names[found].append(public)
            elif is_public(name) and public not in self.modules and found not in self.modules.values():
                # A private module is offered under a public name.
                self.modules[public] = found
                self._add(public, found, "")

    def _origin(self, module: Definition, name: str) -> str:
        """The last name that a chain of imports leads to."""
        path, current = f"{module.path}.{name}", self._tree.members(module).get(name)
        for _ in range(MAX_STEPS):
            if current is None or not isinstance(current.declared, Import):
                break
            path = current.declared.target
            outer, _dot, name = path.rpartition(".")
            found = self._tree.module(outer) if outer else None
            current = self._tree.members(found).get(name) if found else None
        return path

    def _add_missing(self, public: str, target: str) -> None:
        if self._is_own(target) and target not in self.elsewhere:
            reason = self._tree.why_missing(target)
            self.unresolved.append(
                Unresolved(reason if "unreadable" in reason else "API without source", public)
            )
        self.elsewhere[target].append(public)

    def _offered(self, module: Definition, path: str) -> Iterator[str]:
        """Without `__all__`: what it defines, and what it imports in order to pass it on."""
        if exports := self._tree.exports(module):
            yield from filter(str.isidentifier, exports)
            return
        members = {name: member.declared for name, member in self._tree.members(module).items()}
        defines = any(isinstance(one, Definition) and one.kind != "attribute" for one in members.values())
        is_front = "/__init__." in path or not defines
        marked = self._marked(path)
        for name, declared in members.items():
            if isinstance(declared, Definition) or declared.stub or name in marked:
                is_offered = True
            else:
                # `from ._private import *` is there to publish.
                is_published = name not in module.members and "._" in f".{declared.target}"
                is_offered = self._is_own(declared.target) and (is_front or is_published)
            if is_offered and is_public(name):
                yield name

    def _marked(self, path: str) -> set[str]:
        """The names of `import name as name`, which is how typed code says that it passes a name on."""
        marked: set[str] = set()
        for file in filter(self._files.exists, (path, f"{path}i")):
            with suppress(Unavailable):
                marked.update(_UNDER_ITS_OWN_NAME.findall(self._files.read(file)))
        return marked

    def _is_own(self, target: str) -> bool:
        return target.partition(".")[0] in self._tops


def is_public(name: str) -> bool:
    return not name.startswith("_") or (is_special(name) and name not in ("__all__", "__doc__"))


def prominence(name: str, own: str = "") -> tuple[int, bool, str]:
    """The least is the nearest to the top, and then the one that ends in the definition's `own` name."""
    return name.count("."), not name.endswith(f".{own}"), name
