"""Which members autodoc shows, and in which order."""

import builtins
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from indexer.projects.api.definitions import Definition, Import, is_special
from indexer.projects.api.docstrings import Listing, Text
from indexer.projects.api.entries import Entry, Style, bases_of, docstring_of, has_fields
from indexer.projects.api.options import AutodocOptions
from indexer.projects.api.reference import Reference
from indexer.projects.api.tree import Member

_GROUPS = ["exception", "class", "function", "data", "method", "attribute", "property", "module"]


def with_defaults(written: Mapping[str, str], defaults: Mapping[str, str]) -> dict[str, str]:
    """Return a directive's options. `:no-members:` undoes a default, and `:members: +name` adds to one."""
    options = {name: value for name, value in defaults.items() if f"no-{name}" not in written}
    for name, value in written.items():
        options[name] = f"{options.get(name, '')},{value[1:]}" if value.startswith("+") else value
    return options


class Chooser:
    def __init__(self, reference: Reference, config: AutodocOptions, options: Mapping[str, str]) -> None:
        self._reference = reference
        self._tree = reference.tree
        self._config = config
        self._options = options
        self._style = Style(
            docstrings=config.docstring_styles,
            class_content=options.get("class-doc-from", config.class_content),
            inherit_docstrings=config.inherit_docstrings,
            show_values="no-value" not in options,
        )

    def root(self, path: str, definition: Definition) -> Entry:
        listed = self._names("members")
        if definition.kind in ("class", "module"):
            self._reference.report_missing_members(path, definition, listed)
        return self._entry(path, definition, listed, ())

    def _entry(
        self, path: str, declared: Definition, listed: list[str], outer: tuple[Definition, ...]
    ) -> Entry:
        definition = self._tree.original(declared)
        if definition is not declared and definition.kind != "function" and (outer or declared.docstring):
            # Another name for a class is shown as that, and the class's text is not repeated.
            entry = self._reference.entry(path, declared, self._style)
            entry.parts = entry.parts or [Text(f"Alias of ``{definition.name}``.")]
            return entry
        if definition is not declared and declared.docstring:
            definition = replace(definition, docstring=declared.docstring)
        entry = self._reference.entry(path, definition, self._style)
        if "show-inheritance" in self._options:
            entry.parts[:0] = bases_of(definition)
        if "inherited-members" in self._options and not listed and not self._names("inherited-members"):
            self._reference.report_outside_bases(definition)
        outer = (*outer, definition)
        chosen = [pair for pair in self._chosen(definition, listed) if pair[1] not in outer]
        for member, found in self._ordered(definition, chosen):
            entry.members.append(self._entry(f"{path}.{member.name}", found, [], outer))
        if definition.kind == "class" and self._config.attributes_are_entries:
            _attributes_as_members(entry)
        if self._options.get("member-order") == "groupwise":
            entry.members.sort(key=lambda member: _GROUPS.index(member.kind))
        return entry

    def _names(self, option: str) -> list[str]:
        return re.findall(r"[^\s,]+", self._options.get(option, ""))

    def _chosen(self, owner: Definition, listed: list[str]) -> Iterator[tuple[Member, Definition]]:
        wants_all = not listed and ("members" in self._options or "inherited-members" in self._options)
        if self._config.constructor_is_member and owner.kind == "class":
            listed = [*listed, "__init__", "__new__"]
        named = {*listed, *self._names("special-members"), *self._names("private-members")}
        excluded = self._names("exclude-members")
        exports = None if "ignore-module-all" in self._options else self._tree.exports(owner)
        for name, member in self._tree.members(owner).items() if wants_all or named else ():
            is_named = name in listed or (name in named and not wants_all)
            if name in excluded or not (is_named or (wants_all and self._belongs(member, owner, exports))):
                continue
            found = self._reference.resolve(member, is_asked_for=is_named or exports is not None)
            if found is None or self._tree.original(found).kind == "module":
                continue
            docstring = self._docstring(found, owner)
            if is_named or self._is_visible(name, docstring):
                is_documented = docstring or name in named or self._has_implied_docstring(found, owner)
                if is_documented or ("undoc-members" in self._options and _exists_undocumented(found, owner)):
                    yield member, found

    def _belongs(self, member: Member, owner: Definition, exports: Collection[str] | None) -> bool:
        """Return whether `:members:` with no names considers it."""
        if exports is not None:
            return member.name in exports
        if isinstance(member.declared, Import):
            return "imported-members" in self._options or owner.kind == "class"
        if member.owner is owner:
            return True
        # The option names the bases at which inheriting stops.
        stops = [
            base for base in self._tree.lineage(owner)[1:] if base.name in self._names("inherited-members")
        ]
        is_stopped = any(member.owner in self._tree.lineage(base) for base in stops)
        return "inherited-members" in self._options and not is_stopped

    def _is_visible(self, name: str, docstring: str) -> bool:
        is_private = ":meta private:" in docstring or (name[0] == "_" and ":meta public:" not in docstring)
        if not is_private:
            return True
        kind = "special" if is_special(name) else "private"
        if docstring and ("init" if name == "__init__" else kind) in self._config.also_documented:
            return True
        names = self._names(f"{kind}-members")
        return f"{kind}-members" in self._options and (name in names or not names)

    def _docstring(self, definition: Definition, owner: Definition) -> str:
        inherits_from = owner if self._config.inherit_docstrings and owner.kind == "class" else None
        return (
            docstring_of(self._tree, definition, inherits_from) or self._tree.original(definition).docstring
        )

    def _has_implied_docstring(self, definition: Definition, owner: Definition) -> bool:
        """Return whether autodoc would find a docstring that is not in the repository.

        Python writes those of a dataclass and of a named tuple's fields. A class has that of a base, and
        `__eq__` and its like have those of `object`.
        """
        if definition.as_field and has_fields(owner) and "dataclass" not in owner.labels:
            return True
        if owner.kind == "class" and _is_alias_of_a_class(definition):
            return True
        if definition.kind == "function" and owner.kind == "class" and hasattr(object, definition.name):
            return self._config.inherit_docstrings
        lineage = self._tree.lineage(self._tree.original(definition))
        if "dataclass" in lineage[0].labels:
            return True
        has_base_outside = any(not self._tree.find(base.path) for one in lineage for base in one.bases)
        return self._config.inherit_docstrings and (has_base_outside or any(one.docstring for one in lineage))

    def _ordered(
        self, owner: Definition, chosen: list[tuple[Member, Definition]]
    ) -> list[tuple[Member, Definition]]:
        if self._options.get("member-order") != "bysource":
            return sorted(chosen, key=lambda pair: pair[0].name)
        if places := self._tree.exports(owner):
            return sorted(chosen, key=lambda pair: places.get(pair[0].name, len(places)))
        return sorted(chosen, key=lambda pair: (pair[0].owner is not owner, pair[0].owner.path, pair[0].line))


def _attributes_as_members(entry: Entry) -> None:
    """Napoleon makes an entry of each item of a docstring's "Attributes"."""
    members = {member.name: member for member in entry.members}
    added = []
    for part in list(entry.parts):
        if not (isinstance(part, Listing) and part.title == "Attributes"):
            continue
        if all(item.name.isidentifier() for item in part.items):
            entry.parts.remove(part)
            for item in part.items:
                if item.name not in members:
                    names = tuple(f"{name}.{item.name}" for name in entry.names)
                    signature = f": {item.annotation}" if item.annotation else ""
                    members[item.name] = Entry(names, "attribute", signature)
                    added.append(members[item.name])
                members[item.name].parts[:0] = [Text(item.doc)] if item.doc else []
    entry.members[:0] = added


def _is_alias_of_a_class(definition: Definition) -> bool:
    """Go by the name, since the class may be Python's own or another package's."""
    name = definition.same_as.rpartition(".")[2]
    is_built_in = isinstance(getattr(builtins, name, None), type)
    return "class-attribute" in definition.labels and (
        is_built_in or (name[:1].isupper() and not name.isupper())
    )


def _exists_undocumented(definition: Definition, owner: Definition) -> bool:
    """Only a comment tells autodoc of a module's data, or of what `__init__` assigns."""
    if definition.kind != "attribute":
        return True
    is_on_class = not definition.labels.isdisjoint({"class-attribute", "property"}) or definition.annotation
    return owner.kind == "class" and bool(is_on_class) and not is_special(definition.name)
