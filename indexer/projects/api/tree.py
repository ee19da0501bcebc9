"""Follow dotted names across modules, as Python would, reading only the files on the way.

A tree serves one page, so that every file that the page depends on is asked for through its own `Files`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indexer.projects.api.definitions import Definition, Import
from indexer.projects.api.finding import Finder
from indexer.projects.api.modules import Unparsable, parse_module
from indexer.projects.context import UNREADABLE_API, Files, Unavailable

MAX_STEPS = 50
"""A name is followed through at most this many imports, and a class through this many generations."""


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    declared: Definition | Import
    owner: Definition
    """This is the module or class that declares it, which for an inherited member is a base."""
    line: int


class Tree:
    def __init__(self, files: Files, roots: Sequence[str]) -> None:
        self._files = files
        self._finder = Finder(files, roots)
        self._modules: dict[str, Definition | None] = {}
        self._unreadable: set[str] = set()
        self._found: dict[str, Definition | None] = {}
        self._members: dict[Definition, dict[str, Member]] = {}
        self._lineages: dict[Definition, list[Definition]] = {}
        self._exported: dict[Definition, dict[str, int]] = {}
        self._depth = 0

    def lookup(self, path: str, *, is_module: bool = False) -> Definition | None:
        """Find a name that the docs give. A package may have both a module and a function of that name."""
        if not all(part.isidentifier() for part in path.split(".")) or path.count(".") > MAX_STEPS:
            return None
        if self._finder.search(path.partition(".")[0]):
            self._forget_missing()
        return (self.module(path) if is_module else None) or self.find(path) or self._namespace(path)

    def why_missing(self, path: str) -> str:
        """Return the kind under which to report a name that was not found."""
        parts = path.split(".")[:MAX_STEPS]
        for _ in range(MAX_STEPS):
            prefixes = [".".join(parts[:end]) for end in range(len(parts), 0, -1)]
            if self._unreadable.intersection(prefixes):
                return UNREADABLE_API
            module = next(filter(None, map(self.module, prefixes)), None)
            if module is None:
                return "API outside the repository"
            name, *rest = parts[module.path.count(".") + 1 :] or [""]
            if not isinstance(imported := module.members.get(name), Import):
                break
            parts = [*imported.target.split("."), *rest]
        return "missing API entry"

    def module(self, name: str) -> Definition | None:
        if name not in self._modules:
            self._modules[name] = None
            if stem := self._finder.locate(name):
                try:
                    paths = (f"{stem}.py", f"{stem}.pyi")
                    source, stub = (self._files.read(p) if self._files.exists(p) else None for p in paths)
                    self._modules[name] = parse_module(name, stem.endswith("/__init__"), source, stub)
                except (Unavailable, Unparsable):
                    self._unreadable.add(name)
        return self._modules[name]

    def submodules(self, package: Definition) -> list[Member]:
        paths = {name: f"{package.path}.{name}" for name in self._finder.submodules(package.path)}
        modules = {name: self.module(path) for name, path in paths.items()}
        return [Member(name, module, package, 0) for name, module in modules.items() if module]

    def find(self, path: str) -> Definition | None:
        if path not in self._found and self._depth < MAX_STEPS:
            self._found[path] = None  # This ends a circle of imports.
            self._depth += 1
            self._found[path] = self._walk(path.split("."))
            self._depth -= 1
        return self._found.get(path)

    def resolve(self, declared: Definition | Import) -> Definition | None:
        return (self.find(declared.target) or declared.stub) if isinstance(declared, Import) else declared

    def original(self, definition: Definition) -> Definition:
        """Return the function, class or module that an attribute is another name for, if it is one."""
        found: Definition | None = definition
        for _ in range(MAX_STEPS):
            if found and found.same_as and "property" not in found.labels:
                found = self.find(found.same_as)
        return found if found and found.kind != "attribute" else definition

    def member(self, owner: Definition, name: str) -> Definition | None:
        owner = self.original(owner)
        if owner.kind == "attribute":
            maker = self.find(owner.made_by) if owner.made_by else None
            return self.member(maker, name) if maker and maker.kind == "class" else None
        declared = owner.members.get(name)
        if declared is None and (member := self.members(owner).get(name)):
            declared = member.declared
        found = self.resolve(declared) if declared else None
        return found or (self.module(f"{owner.path}.{name}") if owner.kind == "module" else None)

    def members(self, owner: Definition) -> dict[str, Member]:
        """Return all members, with those that a class inherits and those that a module imports with `*`."""
        if owner not in self._members:
            members = self._members[owner] = {}
            for declarer in self.lineage(owner):
                for name, declared in declarer.members.items():
                    members.setdefault(name, Member(name, declared, declarer, declared.line))
            for wildcard in reversed(owner.wildcards):
                for name in self._offered(wildcard.target):
                    imported = Import(f"{wildcard.target}.{name}", wildcard.line)
                    members.setdefault(name, Member(name, imported, owner, wildcard.line))
            for name in self.exports(owner) or ():
                if name not in members and self._finder.locate(path := f"{owner.path}.{name}"):
                    members[name] = Member(name, Import(path, 0), owner, 0)
        return self._members[owner]

    def exports(self, module: Definition) -> dict[str, int] | None:
        """Return the names in a module's `__all__`, if it has one, each with its place."""
        if module.exports is not None and module not in self._exported:
            names = dict.fromkeys(self._exports(module, {module}))
            self._exported[module] = {name: place for place, name in enumerate(names)}
        return self._exported.get(module)

    def lineage(self, definition: Definition) -> list[Definition]:
        """Return a class, and those of its bases that are here, in the order of resolution."""
        if definition not in self._lineages:
            self._lineages[definition] = [definition]
            if self._depth < MAX_STEPS:
                self._depth += 1
                bases = [self.original(base) for base in self._bases(definition)]
                lines = [one for base in bases if base.kind == "class" for one in self.lineage(base)]
                self._depth -= 1
                # A base that several share comes after the last of them.
                self._lineages[definition] = list(dict.fromkeys([*reversed(lines), definition]))[::-1]
        return self._lineages[definition]

    def public_names(self, path: str) -> tuple[str, ...]:
        """Return `path`, and the shorter names under which the packages above offer the same definition."""
        *packages, name = path.split(".")
        definition = self.find(path)
        above = [".".join(packages[:end]) for end in range(1, len(packages))]
        shorter = [f"{package}.{name}" for package in above if self._is_public(package, name)]
        return (path, *(other for other in shorter if definition and self.find(other) is definition))

    def _is_public(self, package: str, name: str) -> bool:
        module = self.module(package)
        if module is None or name not in self.members(module):
            return False
        if (exports := self.exports(module)) is not None:
            return name in exports
        declared = self.members(module)[name].declared
        return isinstance(declared, Import) and declared.is_runtime

    def _walk(self, parts: list[str]) -> Definition | None:
        for end in range(len(parts) - 1, 0, -1):
            if found := self.module(".".join(parts[:end])):
                for name in parts[end:]:
                    found = self.member(found, name) if found else None
                if found:
                    return found
        return self.module(".".join(parts))

    def _bases(self, definition: Definition) -> Iterator[Definition]:
        return filter(None, (self.find(base.path) for base in definition.bases if base.path))

    def _offered(self, name: str) -> list[str]:
        """Return what `from name import *` gives."""
        module = self.module(name)
        if module is None or self._depth >= MAX_STEPS:
            return []
        if (exports := self.exports(module)) is not None:
            return list(exports)
        self._depth += 1
        names = [name for name in self.members(module) if not name.startswith("_")]
        self._depth -= 1
        return names

    def _exports(self, module: Definition, seen: set[Definition]) -> Iterator[str]:
        for export in module.exports or ():
            if isinstance(export, str):
                yield export
                continue
            other = self.module(export.target.removesuffix(".__all__"))
            if other and other not in seen and len(seen) < MAX_STEPS**2:
                seen.add(other)
                yield from self._exports(other, seen)

    def _namespace(self, path: str) -> Definition | None:
        """Return an empty module for a folder of modules that has no `__init__.py`."""
        is_folder = path not in self._unreadable and self._finder.submodules(path)
        return Definition("module", path) if is_folder else None

    def _forget_missing(self) -> None:
        self._modules = {name: module for name, module in self._modules.items() if module}
        self._found = {path: found for path, found in self._found.items() if found}
