"""mkdocstrings' `::: name`, with the options of its Python handler."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import regex
import yaml

from indexer.projects.api.colons import Colons, replace_colons
from indexer.projects.api.definitions import Definition, Import, is_special
from indexer.projects.api.entries import Entry, Style, bases_of
from indexer.projects.api.options import MkdocstringsOptions, handler_options, mapping, strings
from indexer.projects.api.reference import Reference
from indexer.projects.api.tree import Member
from indexer.projects.api.writing import as_markdown
from indexer.projects.context import Context

_DEFAULT_FILTERS = ["!^_[^_]"]
_CATEGORIES = ["attribute", "class", "function", "module"]
_STYLES = ("sphinx", "google", "numpy")


def expand(text: str, context: Context, options: MkdocstringsOptions) -> str:
    if ":::" not in text:
        return text
    reference = Reference(context, options.roots)
    return replace_colons(text, lambda block: _expand(block, reference, options))


def _expand(block: Colons, reference: Reference, options: MkdocstringsOptions) -> str:
    try:
        local = mapping(yaml.safe_load(block.body))
    except (yaml.YAMLError, ValueError, RecursionError):
        reference.report("broken API options", block.name)
        local = {}
    if local.get("handler", options.handler) != "python":
        reference.report("API in another language", block.name)
        return ""
    settings = {**options.defaults, **handler_options(local)}
    # Where the site shows no heading for the entry, the page's last heading stands for it.
    level = block.level_above + 1
    if settings.get("show_root_heading"):
        configured = block.own_level or settings.get("heading_level")
        level = configured if isinstance(configured, int) and 1 <= configured <= 6 else 2
    with reference.directive(block.name):
        if found := reference.find(block.name, [block.name], is_module=True):
            try:
                return as_markdown(_Chooser(reference, settings).root(*found), level)
            except (regex.error, TimeoutError):
                reference.report("broken API options", block.name)
    return ""


class _Chooser:
    """This chooses and orders members as one directive's options say."""

    def __init__(self, reference: Reference, settings: Mapping[str, Any]) -> None:
        self._reference = reference
        self._tree = reference.tree
        self._settings = settings
        self._inherited = settings.get("inherited_members")
        self._filters = settings.get("filters", _DEFAULT_FILTERS)
        self._merges_init = bool(settings.get("merge_init_into_class"))
        style = settings.get("docstring_style", "google")
        self._style = Style(
            docstrings=[one for one in _STYLES if style in (one, "auto")],
            class_content="both" if self._merges_init else "class",
            inherit_docstrings="griffe_inherited_docstrings" in strings(settings.get("extensions")),
            show_values=bool(settings.get("show_attribute_values", True)),
        )

    def root(self, path: str, definition: Definition) -> Entry:
        listed = self._settings.get("members")
        self._reference.report_missing_members(path, definition, strings(listed))
        return self._entry(path, definition, listed, ())

    def _entry(
        self, path: str, definition: Definition, listed: object, outer: tuple[Definition, ...]
    ) -> Entry:
        entry = self._reference.entry(path, definition, self._style)
        if self._settings.get("show_bases", True):
            entry.parts[:0] = bases_of(definition)
        if self._inherited is True and listed is None:
            self._reference.report_outside_bases(definition)
        outer = (*outer, definition)
        for member, found in self._ordered(definition, list(self._chosen(definition, listed)), listed):
            if found not in outer:
                entry.members.append(self._entry(f"{path}.{member.name}", found, None, outer))
        return entry

    def _chosen(self, owner: Definition, listed: object) -> Iterator[tuple[Member, Definition]]:
        members = dict(self._tree.members(owner))
        shows_modules = owner.kind == "module" and self._settings.get("show_submodules")
        if shows_modules:
            members |= {member.name: member for member in self._tree.submodules(owner)}
        exports = self._tree.exports(owner)
        for name, member in members.items():
            is_inherited = member.owner is not owner
            if is_inherited and self._inherited is not True and name not in strings(self._inherited):
                continue
            if name == "__init__" and self._merges_init:
                continue
            is_named = listed is True or name in strings(listed)
            is_named = is_named or (
                is_inherited and (name in strings(self._inherited) or listed in (False, []))
            )
            if not is_named and (listed is not None or not self._passes(member, exports)):
                continue
            found = self._reference.resolve(member, is_asked_for=listed is not True)
            if found is None or (found.kind == "module" and not shows_modules):
                continue
            if is_named or self._settings.get("show_if_no_docstring") or self._has_text(found):
                yield member, found

    def _passes(self, member: Member, exports: Collection[str] | None) -> bool:
        """Return whether the filters keep a member. What a module merely imports is not its member."""
        name = member.name
        is_module = isinstance(member.declared, Definition) and member.declared.kind == "module"
        is_exported = name in (exports or ())
        if isinstance(member.declared, Import) and not is_exported:
            return False
        if self._filters == "public":
            return is_exported if exports and not is_module else is_special(name) or name[0] != "_"
        filters = strings(self._filters)
        for pattern in reversed(filters):
            if regex.search(pattern.removeprefix("!"), name, timeout=1):
                return not pattern.startswith("!")
        return not filters or any(pattern.startswith("!") for pattern in filters)

    def _has_text(self, definition: Definition) -> bool:
        if definition.docstring or (
            definition.signature and any(p.doc for p in definition.signature.parameters)
        ):
            return True
        inner = [member for member in definition.members.values() if isinstance(member, Definition)]
        return any(map(self._has_text, inner)) or bool(definition.exports)

    def _ordered(
        self, owner: Definition, chosen: list[tuple[Member, Definition]], listed: object
    ) -> list[tuple[Member, Definition]]:
        orders = self._settings.get("members_order")
        orders = strings(orders) or [orders]
        names = strings(listed) or (self._tree.exports(owner) if "__all__" in orders else None)
        if names:
            places = {name: place for place, name in enumerate(names)}
            chosen.sort(key=lambda pair: places.get(pair[0].name, len(places)))
        elif "source" in orders:
            chosen.sort(key=lambda pair: (pair[0].owner is not owner, pair[0].owner.path, pair[0].line))
        else:
            chosen.sort(key=lambda pair: pair[0].name)
        if self._settings.get("group_by_category", True):
            chosen.sort(key=lambda pair: _CATEGORIES.index(pair[1].kind))
        return chosen
