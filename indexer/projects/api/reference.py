"""The entries of one page: what all directives share, whichever generator they are for."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from indexer.projects.api.definitions import Definition, Import
from indexer.projects.api.entries import Entry, Style, describe
from indexer.projects.api.tree import Member, Tree
from indexer.projects.context import Context, Unresolved

MAX_ENTRIES = 20_000
MAX_CHARS = 10_000_000


class _TooLarge(Exception):
    pass


class Reference:
    def __init__(self, context: Context, roots: Sequence[str]) -> None:
        self._context = context
        self.tree = Tree(context.files, (*roots, context.path.rpartition("/")[0]))
        self._entries = 0
        self._chars = 0

    def report(self, kind: str, target: str) -> None:
        self._context.unresolved.append(Unresolved(kind, target))

    @contextmanager
    def directive(self, target: str) -> Iterator[None]:
        """Leave the block, with a report, once the page's entries pass the limits."""
        try:
            yield
        except (_TooLarge, RecursionError):
            self.report("oversized API reference", target)

    def find(
        self, target: str, paths: Sequence[str], *, is_module: bool = False
    ) -> tuple[str, Definition] | None:
        """Return the first of `paths` that names something. If none does, `target` is reported."""
        for path in paths:
            if definition := self.tree.lookup(path, is_module=is_module):
                return path, definition
        reasons = [self.tree.why_missing(path) for path in paths]
        self.report(next((reason for reason in reasons if "missing" not in reason), reasons[0]), target)
        return None

    def resolve(self, member: Member, *, is_asked_for: bool) -> Definition | None:
        """Return what a member is. One that the docs name or export is reported if it leads nowhere."""
        definition = self.tree.resolve(member.declared)
        if definition is None and is_asked_for and isinstance(member.declared, Import):
            self.report(self.tree.why_missing(member.declared.target), f"{member.owner.path}.{member.name}")
        return definition

    def report_missing_members(self, path: str, definition: Definition, names: Sequence[str]) -> None:
        members = self.tree.members(definition)
        for name in names:
            if name not in members and not self.tree.member(definition, name):
                is_inherited = any(self._outside_bases(definition))
                self.report(
                    "API outside the repository" if is_inherited else "missing API entry", f"{path}.{name}"
                )

    def report_outside_bases(self, definition: Definition) -> None:
        """Report the bases whose members cannot be shown, each once for a page."""
        for base in self._outside_bases(definition):
            if "." in base and base.partition(".")[0] not in {*sys.stdlib_module_names, "typing_extensions"}:
                missing = Unresolved("base class outside the repository", base)
                if missing not in self._context.unresolved:
                    self._context.unresolved.append(missing)

    def entry(self, path: str, definition: Definition, style: Style) -> Entry:
        """Return the entry, without members, for a definition that the docs call `path`."""
        self.count("")
        entry = describe(self.tree, definition, self._names(path), self._outer_class(path), style)
        self._chars += len(repr(entry))
        return entry

    def count(self, text: str) -> None:
        """Count one more entry, or line of a summary, towards the page's limits."""
        self._entries += 1
        self._chars += len(text)
        if self._entries > MAX_ENTRIES or self._chars > MAX_CHARS:
            raise _TooLarge

    def _outer_class(self, path: str) -> Definition | None:
        outer = self.tree.find(path.rpartition(".")[0]) if "." in path else None
        outer = self.tree.original(outer) if outer else None
        return outer if outer and outer.kind == "class" else None

    def _names(self, path: str) -> tuple[str, ...]:
        outer, _, name = path.rpartition(".")
        if self._outer_class(path):
            return tuple(f"{other}.{name}" for other in self._names(outer))
        return self.tree.public_names(path)

    def _outside_bases(self, definition: Definition) -> Iterator[str]:
        for one in self.tree.lineage(definition):
            yield from (base.path for base in one.bases if base.path and not self.tree.find(base.path))
