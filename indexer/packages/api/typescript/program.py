"""Follow names across files and packages, as the compiler would, reading only the files on the way."""

import posixpath
from collections.abc import Callable, Iterator

from indexer.packages.api.typescript.manifest import Manifest
from indexer.packages.api.typescript.scopes import WHOLE, Link, Place, Scope, Symbol
from indexer.packages.api.typescript.statements import GLOBAL, read_file
from indexer.projects.context import Files, Unavailable, Unresolved

MAX_PACKAGES = 40
"""At most this many other packages are asked for."""
MAX_STEPS = 60
"""A name is followed through at most this many links, and a reference through this many files."""

Lookup = Callable[[str], Files | None]
Target = Symbol | Scope


class Program:
    def __init__(self, name: str, files: Files, lookup: Lookup) -> None:
        self._lookup = lookup
        self._manifests: dict[str, Manifest | None] = {name: Manifest(files)}
        self._files: dict[Place, Scope | None] = {}
        self._modules: dict[tuple[str, str, str], Scope | None] = {}
        self._exports: dict[Scope, dict[str, Scope]] = {}
        self._following: set[tuple[Scope, Link]] = set()
        self.ambient: dict[str, Scope] = {}
        """What `declare module` blocks declare, by specifier. Global declarations are under `GLOBAL`."""
        self._depth = 0
        self.unresolved: dict[Unresolved, None] = {}

    def manifest(self, package: str) -> Manifest | None:
        if package not in self._manifests and len(self._manifests) <= MAX_PACKAGES:
            files = self._lookup(package)
            self._manifests[package] = Manifest(files) if files else None
        return self._manifests.get(package)

    def has_read(self, place: Place) -> bool:
        return place in self._files

    def file(self, place: Place) -> Scope | None:
        """Its scope. The files that it refers to are read too, and add to what they augment."""
        if place in self._files:
            return self._files[place]
        self._files[place] = None
        manifest = self._manifests[place.package]
        assert manifest
        try:
            scope, is_whole = read_file(manifest.files.read(place.path), place)
        except (Unavailable, RecursionError):
            self.report("unreadable API source", "/".join(place))
            return None
        if not is_whole:
            self.report("partly unreadable API source", "/".join(place))
        self._files[place] = scope
        if self._depth >= MAX_STEPS:
            self.report("partly unreadable API source", "/".join(place))
            return scope
        self._depth += 1
        for reference in scope.references:
            self.module(scope, reference if reference.startswith(".") else f"./{reference}")
        if not scope.is_module and place.path.endswith("ts"):
            _merge(scope, self.ambient.setdefault(GLOBAL, Scope(place)))
        for specifier, block in _blocks(scope):
            self._add_block(specifier, block)
        self._depth -= 1
        return scope

    def report(self, kind: str, target: str) -> None:
        self.unresolved[Unresolved(kind, target)] = None

    def module(self, importer: Scope, specifier: str) -> Scope | None:
        package, path = importer.place
        scripts = not path.endswith(("ts", "tsx"))
        if specifier.startswith((".", "#")):
            key = (package, posixpath.dirname(path), specifier)
            if key not in self._modules:
                self._modules[key] = self._own_module(*key, scripts=scripts)
            return self._modules[key]
        if self._defines(package, specifier):
            return self.ambient[specifier]
        name, subpath = _split(specifier)
        for other in [name] if scripts else [name, types_package(name)]:
            manifest = None if ":" in name else self.manifest(other)
            if manifest and (entry := manifest.entry(subpath, scripts=scripts)):
                scope = self.file(Place(other, entry))
                return scope if scope is None or scope.is_module else self.ambient.get(specifier, scope)
        return None

    def exports(self, scope: Scope) -> dict[str, Scope]:
        """The names that a module exports, each with the scope whose own statement exports it."""
        if scope not in self._exports:
            found: dict[str, Scope] = {}
            waiting, seen = [scope], {scope}
            for current in waiting:
                for name in current.exports:
                    if name != "default" or current is scope:
                        found.setdefault(name, current)
                for other in self._passed_on(current):
                    if other not in seen:
                        seen.add(other)
                        waiting.append(other)
            self._exports[scope] = found
        return self._exports[scope]

    def exported(self, scope: Scope, name: str) -> Target | None:
        exporter = scope if name in scope.exports else self.exports(scope).get(name)
        if exporter:
            return self.follow(exporter, exporter.exports[name])
        return self._whole(scope) if name == "default" else None

    def follow(self, scope: Scope, link: Link) -> Target | None:
        if (scope, link) in self._following or len(self._following) >= MAX_STEPS:
            return None
        self._following.add((scope, link))
        try:
            first, *rest = link.name.split(".")
            if not link.specifier:
                found = self._local(scope, first)
            elif module := self.module(scope, link.specifier):
                found = self._whole(module) if first == WHOLE else self.exported(module, first)
            else:
                return None
            for name in rest:
                inner = content_of(found)
                found = self.exported(inner, name) if inner else found if name == "default" else None
            return found
        finally:
            self._following.discard((scope, link))

    def leaves_for(self, scope: Scope, link: Link) -> str:
        """The other package that a link, or the import that it names, leads to. It is empty for none."""
        first = link.name.partition(".")[0]
        outer: Scope | None = scope
        while outer and not link.specifier and first not in outer.symbols:
            link, outer = outer.imports.get(first, link), outer.parent
        name = _split(link.specifier)[0]
        is_own = scope.place.package in (name, types_package(name)) or self._defines(
            scope.place.package, link.specifier
        )
        return "" if is_own or name.startswith((".", "#")) else name

    def _defines(self, package: str, specifier: str) -> bool:
        """Whether a block of the package is that module. In a file that is a module, it only adds to one."""
        block = self.ambient.get(specifier)
        return bool(block and block.parent and block.place.package == package and not block.parent.is_module)

    def _whole(self, module: Scope) -> Target | None:
        return self.follow(module, module.assigned) if module.assigned else module

    def _local(self, scope: Scope | None, name: str) -> Target | None:
        while scope:
            if name in scope.symbols:
                return scope.symbols[name]
            if name in scope.imports and (found := self.follow(scope, scope.imports[name])):
                return found
            scope = scope.parent
        return self.ambient[GLOBAL].symbols.get(name) if GLOBAL in self.ambient else None

    def _passed_on(self, scope: Scope) -> Iterator[Scope]:
        if scope.assigned and (inner := content_of(self._whole(scope))):
            yield inner
        for specifier in scope.stars:
            if other := self.module(scope, specifier):
                yield other
            else:
                self.report("missing re-exported module", specifier)

    def _own_module(self, package: str, folder: str, specifier: str, *, scripts: bool) -> Scope | None:
        manifest = self._manifests[package]
        assert manifest
        if specifier.startswith("#"):
            path = manifest.private_import(specifier, scripts=scripts)
        else:
            path = manifest.file(posixpath.join(folder, specifier), scripts=scripts)
        return self.file(Place(package, path)) if path else None

    def _add_block(self, specifier: str, block: Scope) -> None:
        name = _split(specifier)[0]
        is_own = name.startswith(".") or block.place.package in (name, types_package(name))
        if is_own and block.parent and block.parent.is_module:
            if module := self.module(block, specifier):
                _merge(block, content_of(self._whole(module)) or module)
                self._exports.clear()
        elif specifier in self.ambient:
            _merge(block, self.ambient[specifier])
        else:
            self.ambient[specifier] = block


def content_of(target: Target | None) -> Scope | None:
    """The scope of a module or a namespace."""
    if isinstance(target, Symbol):
        return next((one.inner for one in target.declarations if one.inner), None)
    return target


def types_package(name: str) -> str:
    return name if name.startswith("@types/") else f"@types/{name.removeprefix('@').replace('/', '__')}"


def _split(specifier: str) -> tuple[str, str]:
    parts = specifier.split("/")
    end = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:end]), "/".join(parts[end:])


def _blocks(scope: Scope) -> Iterator[tuple[str, Scope]]:
    for specifier, block in scope.blocks:
        yield specifier, block
        yield from _blocks(block)


def _merge(block: Scope, into: Scope) -> None:
    """Afterwards each sees the other's declarations, and a name that both declare is one symbol."""
    for name, symbol in block.symbols.items():
        joint = into.symbols.setdefault(name, symbol)
        if joint is not symbol:
            first, second = content_of(joint), content_of(symbol)
            joint.declarations += symbol.declarations
            if first and second:
                _merge(second, first)
    into.exports |= {name: Link("", name) for name in block.symbols if name in block.exports}
    block.symbols = into.symbols
