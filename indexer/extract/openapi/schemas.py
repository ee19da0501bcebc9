"""JSON schemas as nested lists of fields."""

import posixpath
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field

from indexer.content.documents import Block
from indexer.extract.nesting import join, lead_in, listing
from indexer.extract.openapi.allowance import ATTEMPT_DISCOUNT, Allowance
from indexer.extract.openapi.prose import Prose, literal
from indexer.extract.openapi.references import Node, Place
from indexer.extract.outline import code_span

MAX_DEPTH = 30
"""Fields that are nested deeper are left out."""
MAX_BORROWED_VALUES = 20
"""A longer `enum` is whole only in its schema's own section."""

_CHOICES = {"oneOf": "One of", "anyOf": "Any of"}
_FLAGS = {
    "nullable": "nullable",
    "readOnly": "read-only",
    "writeOnly": "write-only",
    "deprecated": "deprecated",
}
_LIMITS = (
    *("default", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "pattern"),
)
_INSIDE_A_SCHEMA = {"properties", "items", "allOf", "oneOf", "anyOf", "additionalProperties", "schema"}


@dataclass
class _View:
    """How much to repeat of the named schemas that a schema uses. Each has its own section too."""

    levels: int
    """How many names deep their fields are listed."""
    room: int = 0
    """How many characters the fields that are repeated may take."""
    is_brief: bool = False
    earlier: Set[Place] = frozenset()
    """These schemas were listed before."""
    shown: set[Place] = field(default_factory=set)
    """These have been listed in this view."""


class _NoRoom(Exception):
    pass


@dataclass
class _Flat:
    """A schema after its `$ref` and `allOf` are merged into it."""

    name: str = ""
    place: Place | None = None
    keywords: dict[str, Node] = field(default_factory=dict)
    properties: dict[str, tuple[Node, bool]] = field(default_factory=dict)
    """Each property's schema, and whether it comes from a named schema."""
    required: set[str] = field(default_factory=set)
    bases: list[str] = field(default_factory=list)
    borrowed: set[str] = field(default_factory=set)
    """The keywords that come from a named schema."""

    def value(self, keyword: str) -> object:
        return self.keywords[keyword].value if keyword in self.keywords else None


class Schemas:
    def __init__(self, prose: Prose, allowance: Allowance) -> None:
        self._prose, self._allowance = prose, allowance
        self._named: dict[Place, tuple[str, Node]] = {}
        self._order: list[Place] = []
        self._flats: dict[object, tuple[Node, _Flat]] = {}

    def declare(self, name: str, place: Place, schema: Node) -> None:
        target = schema.target()
        if target and target[0][0] != place[0] and target[0] not in self._named:
            # The spec only gives a name to the content of another file.
            self._named[place] = name, schema
            place, schema = target
        self._named[place] = name, schema
        self._order.append(place)

    def named(self) -> Iterator[tuple[str, Node]]:
        """Each named schema. Describing one may add others, from other files."""
        for place in self._order:
            yield self._named[place]

    def name(self, schema: Node) -> str:
        """Return the name of the schema that this one refers to, or "" if it is written in place."""
        return self._flat(schema).name

    def summary(self, schema: Node, *notes: str, is_borrowed: bool = False) -> str:
        """A schema's type and limits in a line, such as "integer, required, minimum `1`"."""
        flat = self._flat(schema)
        facts = [self._type(schema, 0), *notes]
        facts += [word for keyword, word in _FLAGS.items() if flat.value(keyword) is True]
        if "enum" not in flat.keywords and "items" in flat.keywords:
            values, is_borrowed = self._enum(self._flat(flat.keywords["items"]), is_borrowed)
        else:
            values, is_borrowed = self._enum(flat, is_borrowed)
        if values:
            shown = values[:MAX_BORROWED_VALUES] if is_borrowed else values
            more = ", …" if len(shown) < len(values) else ""
            facts.append("one of " + ", ".join(literal(value.value) for value in shown) + more)
        facts += [f"{name} {literal(flat.value(name))}" for name in _LIMITS if flat.value(name) is not None]
        return ", ".join(dict.fromkeys(filter(None, facts)))

    def description(self, schema: Node) -> str:
        keywords = self._flat(schema).keywords
        value = keywords["description"].resolved().value if "description" in keywords else ""
        return value.strip() if isinstance(value, str) else ""

    def fields(self, schema: Node, shown: set[Place], *, nested: bool = True) -> list[Block]:
        """List a schema's fields, with as much of the named schemas in it as is short enough to repeat.

        `shown` has the schemas that the section has listed already, and gains those listed now.
        """
        views = [_View(3, 2000), _View(2, 3000), _View(1, 6000), _View(1, 8000, is_brief=True)]
        return self._first_that_fits(schema, views if nested else [], shown, is_own=False)

    def own_fields(self, schema: Node) -> list[Block]:
        """The fields of a named schema, with those that it inherits if they are short enough."""
        views = [_View(1, 6000), _View(1, 8000, is_brief=True)]
        return self._first_that_fits(schema, views, set(), is_own=True)

    def _first_that_fits(
        self, schema: Node, views: list[_View], shown: set[Place], *, is_own: bool
    ) -> list[Block]:
        """If none of the views fits, or the page may repeat nothing more, other schemas are only named."""
        for view in views if self._allowance.left > 0 else []:
            room, view.earlier = view.room, shown
            try:
                text = listing(self._members(schema, view, view.levels, 0, False, is_own))
            except _NoRoom:
                self._allowance.spend(room // ATTEMPT_DISCOUNT)
                continue
            shown |= view.shown
            break
        else:
            text = listing(self._members(schema, _View(0), 0, 0, False, is_own))
        return [Block("prose", text)] if text else []

    def _members(
        self, schema: Node, view: _View, levels: int, depth: int, is_borrowed: bool, is_own: bool = False
    ) -> Iterator[str]:
        """The list items for a schema's properties and alternatives, and for those of its elements."""
        flat = self._flat(schema)
        if depth > MAX_DEPTH:
            return
        if flat.place:
            if flat.place in view.shown or flat.place in view.earlier or (flat.name and not levels):
                return
            view.shown.add(flat.place)
        inner = max(levels - bool(flat.name or is_own), 0)
        is_borrowed = is_borrowed or bool(flat.name)

        for name, (child, is_inherited) in flat.properties.items():
            if not is_inherited or view.room:
                notes = ["required"] if name in flat.required else []
                yield self._item(name, child, notes, view, inner, depth, is_borrowed or is_inherited)
        for keyword, label in _CHOICES.items():
            if keyword in flat.keywords and (options := self._options(flat.keywords[keyword])):
                borrowed = is_borrowed or keyword in flat.borrowed
                if borrowed and not view.room:
                    continue
                if len(options) == 1:
                    yield from self._members(options[0], view, inner, depth + 1, borrowed)
                    continue
                items = [self._item("", option, [], view, inner, depth, borrowed) for option in options]
                if any(":" in item or ", " in item for item in items):  # Else the type has said it all.
                    yield f"{label}:\n{listing(items)}"
        for keyword in ("items", "additionalProperties"):
            borrowed = is_borrowed or keyword in flat.borrowed
            if keyword in flat.keywords and (view.room or not borrowed):
                yield from self._members(flat.keywords[keyword], view, inner, depth + 1, borrowed)
        if flat.place and not flat.name and not self._allowance.is_sparing:
            view.shown.discard(flat.place)

    def _item(
        self, name: str, schema: Node, notes: list[str], view: _View, levels: int, depth: int, borrowed: bool
    ) -> str:
        flat = self._flat(schema)
        if not borrowed and isinstance(sample := flat.value("example"), str | int | float):
            notes = [*notes, f"such as {literal(sample)}"]
        summary = self.summary(schema, *notes, is_borrowed=borrowed)
        lead = f"{code_span(name)} ({summary})" if name and summary else code_span(name) or summary or "any"
        is_brief = (borrowed and view.is_brief) or "description" in flat.borrowed
        blocks = (self._prose.first_sentence if is_brief else self._prose.blocks)(self.description(schema))
        text = lead_in(f"{lead}:", blocks) if blocks else lead
        if borrowed:
            view.room -= len(text)
            if view.room <= 0:
                raise _NoRoom
        members = listing(self._members(schema, view, levels, depth + 1, borrowed))
        return join([Block("prose", text), Block("prose", members)]) if members else text

    def _type(self, schema: Node, depth: int) -> str:
        flat = self._flat(schema)
        kinds = flat.value("type")
        kind = " or ".join(map(str, kinds)) if isinstance(kinds, list) else str(kinds or "")
        if flat.name:
            return code_span(flat.name) + ("" if kind in ("", "object") or depth else f" {kind}")
        if depth > 3:
            return kind
        if flat.bases:
            return f"{kind or 'object'} that extends {' and '.join(map(code_span, flat.bases))}"
        for keyword in _CHOICES:
            if keyword in flat.keywords and kind in ("", "object") and not flat.properties:
                types = (self._type(option, depth + 1) for option in flat.keywords[keyword].items())
                return " or ".join(dict.fromkeys(filter(None, types))) or kind
        for keyword, container in (("items", "array"), ("additionalProperties", "map")):
            is_container = keyword in flat.keywords and not flat.properties
            if is_container and (element := self._type(flat.keywords[keyword], depth + 1)):
                or_null = ", nullable" if "null" in kind and not depth else ""
                return f"{container} of {element}{or_null}"
        if flat.value("format") and kind:
            return f"{kind} as {flat.value('format')}"
        return kind or ("object" if flat.properties else "")

    def _options(self, choices: Node) -> list[Node]:
        return [option for option in choices.items() if option["type"].value != "null"]

    def _enum(self, flat: _Flat, is_borrowed: bool) -> tuple[list[Node], bool]:
        values = flat.keywords["enum"].items() if "enum" in flat.keywords else []
        return values, is_borrowed or "enum" in flat.borrowed

    def _flat(self, schema: Node) -> _Flat:
        # All bare references to one schema share a result, however many operations have one.
        is_bare = schema.reference is not None and len(schema.value) == 1
        key = (schema.file, schema.reference) if is_bare else id(schema.value)
        if key not in self._flats:
            flat = _Flat()
            self._merge(flat, schema, set(), is_borrowed=False)
            adds_fields = any(not inherited for _, inherited in flat.properties.values())
            if len(flat.bases) == 1 and not adds_fields:
                flat.name = flat.bases.pop()
            elif flat.bases:
                flat.place = None
            self._flats[key] = schema, flat  # The node is kept so that its ID stays its own.
        return self._flats[key][1]

    def _merge(self, flat: _Flat, schema: Node, seen: set[Place], is_borrowed: bool) -> None:
        """Add what `flat` does not have yet, so the outermost description is the one that stays."""
        for keyword, node in schema.fields():
            if keyword not in flat.keywords:
                flat.keywords[keyword] = node
                if is_borrowed:
                    flat.borrowed.add(keyword)
        if schema.reference is not None:
            self._merge_target(flat, schema, seen, is_borrowed)
        for part in schema["allOf"].items():
            self._merge(flat, part, seen, is_borrowed)
        for name, child in _properties(schema):
            flat.properties[name] = child, is_borrowed
        flat.required.update(str(name.value) for name in schema["required"].items())

    def _merge_target(self, flat: _Flat, schema: Node, seen: set[Place], is_borrowed: bool) -> None:
        if not (target := schema.target()):
            # The name of a file that could not be read may be private.
            pointer = (schema.reference or "").partition("#")[2]
            if pointer and not is_borrowed:
                flat.bases.append(pointer.rpartition("/")[2])
            return
        place, node = target
        if place in seen:
            return
        seen.add(place)
        name = self._name(place, node)
        if not is_borrowed:
            flat.place = place if name else flat.place or place
            if name:
                flat.bases.append(name)
        self._merge(flat, node, seen, is_borrowed or bool(name))

    def _name(self, place: Place, schema: Node) -> str:
        """Whatever is referred to has a name and a section, unless it is a part of something else."""
        if place not in self._named:
            file, keys = place
            if _INSIDE_A_SCHEMA.intersection(keys) or not isinstance(schema.value, dict):
                return ""
            name = keys[-1] if keys else posixpath.splitext(posixpath.basename(file))[0]
            self._named[place] = name, schema
            self._order.append(place)
        return self._named[place][0]


def _properties(schema: Node) -> Iterable[tuple[str, Node]]:
    return [*schema["properties"].resolved().fields(), *schema["patternProperties"].fields()]
