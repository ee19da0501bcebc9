"""Which symbols users can import, under which names, and which others they need to know."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from indexer.packages.api.typescript.declaring import is_hidden
from indexer.packages.api.typescript.entries import find_entries
from indexer.packages.api.typescript.program import Program, content_of, types_package
from indexer.packages.api.typescript.scopes import Declaration, Link, Scope, Symbol
from indexer.packages.api.typescript.statements import GLOBAL

MAX_WAYS = 8
"""A module or namespace is listed under at most this many names."""
MAX_NAMESPACES = 12
"""Namespaces are followed this deep."""
MAX_BASES = 200

_PLATFORMS = ("react", "typescript")
"""Nearly everything extends their types, which would drown a package's own."""


class Name(NamedTuple):
    """The least of a symbol's names is the one under which it is documented."""

    is_default: bool
    depth: int
    """How many namespaces and folders lie between it and the package."""
    is_renamed: bool
    module: str
    label: str


class Surface:
    def __init__(self, program: Program, package: str) -> None:
        self._program = program
        self.modules: dict[str, Scope] = {}
        self.names: dict[Symbol, list[Name]] = {}
        self.unexported: set[Symbol] = set()
        self.missing: list[tuple[Name, Link]] = []
        self._ways: Counter[Scope] = Counter()
        self._bases: dict[Symbol, list[Symbol]] = {}

        holder, entries = find_entries(program, package)
        for entry in entries:
            self._add_module(
                entry.specifier, entry.scope, entry.specifier.count("/"), is_listed=entry.is_listed
            )
        self._add_ambient(holder)
        self._add_used()

    def lineage(self, symbol: Symbol) -> list[Symbol]:
        """A symbol, and all whose members it has, the nearest first."""
        lineage = [symbol]
        for current in lineage:
            if current not in self._bases:
                links = [(one.scope, link) for one in current.declarations for link in one.bases]
                self._bases[current] = list(self._symbols(links, may_leave=True))
            lineage += (
                base for base in self._bases[current] if base not in lineage and len(lineage) < MAX_BASES
            )
        return lineage

    def _add_ambient(self, holder: str) -> None:
        for specifier, scope in sorted(self._program.ambient.items()):
            if "*" not in specifier and scope.place.package == holder:
                is_lesser = specifier == GLOBAL or ":" in specifier
                self._add_module(specifier, scope, specifier.count("/") + is_lesser, is_listed=True)

    def _add_module(self, specifier: str, top: Scope, depth: int, *, is_listed: bool) -> None:
        """A namespace in it is a module too. What is missing is reported only if package.json lists it."""
        waiting: deque[tuple[str, tuple[Scope, ...]]] = deque([(specifier, (top,))])
        while waiting:
            module, way = waiting.popleft()
            scope = way[-1]
            if self._ways[scope] >= MAX_WAYS or len(way) > MAX_NAMESPACES:
                continue
            self._ways[scope] += 1
            self.modules.setdefault(module, scope)
            exporters = self._program.exports(scope)
            for label in dict.fromkeys([*exporters, "default"]):
                found = self._program.exported(scope, label)
                name = Name(label == "default", depth + len(way), False, module, label)
                if isinstance(found, Symbol):
                    self._add_name(found, name)
                elif found is None and label in exporters and is_listed:
                    self._add_missing(name, exporters[label])
                inner = content_of(found)
                if inner is None or inner in way or label.startswith("_") or is_hidden(inner.comment):
                    continue
                if label != "default":
                    waiting.append((f"{module}.{label}", (*way, inner)))
                elif label in exporters and not self._ways[inner]:
                    waiting.append((module, (*way, inner)))

    def _add_name(self, symbol: Symbol, name: Name) -> None:
        own = [one for one in symbol.declarations if one.kind != "namespace" and not is_hidden(one.comment)]
        if own and (not name.label.startswith("_") or any(one.comment for one in own)):
            self.names.setdefault(symbol, []).append(name._replace(is_renamed=own[0].name != name.label))

    def _add_missing(self, name: Name, exporter: Scope) -> None:
        link = exporter.exports[name.label]
        link = exporter.imports.get(link.name, link) if not link.specifier else link
        self.missing.append((name, link))
        if link.specifier:
            self._program.report("missing re-exported name", f"{name.module}.{name.label}")

    def _add_used(self) -> None:
        """A type that is not exported is documented too if it has members, as that of some options does."""
        waiting = deque(sorted(self.names, key=lambda symbol: min(self.names[symbol])))
        modules = {symbol: min(names).module for symbol, names in self.names.items()}
        taken = {(name.module, name.label) for names in self.names.values() for name in names}
        while waiting:
            user = waiting.popleft()
            for symbol in self._used_by(user):
                if symbol in modules:
                    continue
                modules[symbol] = module = modules[user]
                waiting.append(symbol)
                label = symbol.declarations[0].name.partition("$")[0] or symbol.declarations[0].name
                if (module, label) not in taken and self._is_worth_showing(symbol):
                    taken.add((module, label))
                    self._add_name(symbol, Name(True, 100, False, module, label))
                    self.unexported.add(symbol)

    def _is_worth_showing(self, symbol: Symbol) -> bool:
        """So is a short list of choices, without which a signature would not say what it takes."""
        for one in symbol.declarations:
            if one.comment or (one.kind == "type" and ('"' in one.signature or "'" in one.signature)):
                return True
        return any(one.members for base in self.lineage(symbol) for one in base.declarations)

    def _used_by(self, symbol: Symbol) -> Iterator[Symbol]:
        lineage = self.lineage(symbol)
        declarations = [one for base in lineage for one in base.declarations]
        narrowed = [(one.scope, link) for one in declarations for link in one.narrows]
        yield from self._symbols(narrowed, may_leave=True)
        mentioned = [mention for one in declarations for mention in _mentions(one)]
        yield from (one for one in self._symbols(mentioned, may_leave=False) if one not in lineage)

    def _symbols(self, links: list[tuple[Scope, Link]], *, may_leave: bool) -> Iterator[Symbol]:
        """With `may_leave`, those in the package's own dependencies too."""
        for scope, link in dict.fromkeys(links):
            other = self._program.leaves_for(scope, link)
            if other and not (may_leave and self._depends_on(scope.place.package, other)):
                continue
            if isinstance(found := self._program.follow(scope, link), Symbol):
                yield found

    def _depends_on(self, package: str, other: str) -> bool:
        manifest = self._program.manifest(package)
        is_named = manifest and (manifest.depends_on(other) or manifest.depends_on(types_package(other)))
        return bool(is_named) and other not in _PLATFORMS


def _mentions(declaration: Declaration) -> Iterator[tuple[Scope, Link]]:
    for one in (declaration, *declaration.members):
        yield from ((one.scope, link) for link in one.uses)
