"""Make items of a package's symbols."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache

from indexer.packages.api.inheriting import place_members
from indexer.packages.api.items import Item, Module
from indexer.packages.api.typescript.comments import as_markdown
from indexer.packages.api.typescript.declaring import is_hidden
from indexer.packages.api.typescript.scopes import Declaration, Symbol
from indexer.packages.api.typescript.surface import Name, Surface

NOT_EXPORTED = "This type is not exported."
_TELLING_NAME = re.compile(r"(?!default$)[a-zA-Z]\w{2,}")
_KEYWORD = r"\b(?:class|const|enum|function\*?|interface|let|type|var) "


def describe(surface: Surface) -> list[Module]:
    modules = {specifier: Module(specifier, "ts") for specifier in surface.modules}
    described = set()
    for specifier, scope in surface.modules.items():
        if scope not in described:
            modules[specifier].text = as_markdown(scope.comment)
        described.add(scope)

    for module, item in _items(surface):
        modules[module].items.append(item)
    for name, link in surface.missing:
        origin = f' from "{link.specifier}"' if link.specifier[:1] not in ("", ".", "#") else ""
        signature = f"export {{ {name.label} }}{origin}"
        modules[name.module].items.append(Item((f"{name.module}.{name.label}",), name.label, [signature]))
    return list(modules.values())


def _items(surface: Surface) -> Iterator[tuple[str, Item]]:
    """Yield each with the name of its module."""
    originals = _originals(surface)
    names: dict[Symbol, list[Name]] = defaultdict(list)
    for symbol, original in originals.items():
        names[original] += surface.names[symbol]
    qualified = {symbol: _qualified(symbol, sorted(own)) for symbol, own in names.items()}

    members_of = cache(_own_members)
    declarers: dict[Symbol, dict[str, Symbol]] = {symbol: {} for symbol in names}
    for symbol in names:
        for base in (originals.get(one, one) for one in surface.lineage(symbol)):
            for label, (member, *_) in members_of(base).items():
                # A call signature's option is no member of what has that signature for its type.
                if base is symbol or not member.is_inline or base.declarations[0].kind == "variable":
                    declarers[symbol].setdefault(label, base)
    offers = ((symbol, label, base) for symbol in names for label, base in declarers[symbol].items())

    for symbol, placed in place_members(qualified, offers).items():
        members = [(members_of(declarers[symbol][label])[label], own) for label, own in placed.items()]
        name = min(names[symbol])
        item = _top_item(symbol, name, qualified[symbol], members)
        if symbol in surface.unexported and (item.text or item.members):
            item.text += f"\n\n{NOT_EXPORTED}"
        yield name.module, item


def _own_members(symbol: Symbol) -> dict[str, list[Declaration]]:
    return _by_name(member for one in symbol.declarations for member in one.members)


def _originals(surface: Surface) -> dict[Symbol, Symbol]:
    """Bundlers copy a declaration into each entry that needs it. The copies stand for the first."""
    firsts: dict[Hashable, Symbol] = {}
    originals = {}
    for symbol in sorted(surface.names, key=lambda one: min(surface.names[one])):
        label = min(surface.names[symbol]).label
        content = tuple(
            (one.signature, one.comment, tuple((member.signature, member.comment) for member in one.members))
            for one in symbol.declarations
        )
        originals[symbol] = symbol if label == "default" else firsts.setdefault((label, content), symbol)
    return originals


def _qualified(symbol: Symbol, names: list[Name]) -> tuple[str, ...]:
    """A default export goes by its module's name, and by the one that it is declared with."""
    qualified = []
    for name in names:
        if name.label != "default":
            qualified.append(f"{name.module}.{name.label}")
            continue
        qualified.append(name.module)
        if len(names) == 1 and _TELLING_NAME.fullmatch(own := symbol.declarations[0].name):
            qualified.append(own)
    return tuple(dict.fromkeys(qualified))


def _top_item(
    symbol: Symbol,
    name: Name,
    names: tuple[str, ...],
    members: list[tuple[list[Declaration], tuple[str, ...]]],
) -> Item:
    declarations = [
        one for one in symbol.declarations if one.kind != "namespace" and not is_hidden(one.comment)
    ]
    item = _item(declarations, names, members)
    item.label = name.label
    declared = re.sub(r"\$\d+$", "", declarations[0].name)
    public = name.label
    if public == "default":
        is_telling = _TELLING_NAME.fullmatch(declared)
        public = declared if is_telling else re.sub(r"\W", "_", name.module.rpartition("/")[2])
    rename = re.compile(rf"({_KEYWORD}){re.escape(declared)}(?![\w$])")
    item.signatures = [rename.sub(lambda found: found[1] + public, one, 1) for one in item.signatures]
    item.has_page = bool(item.members) or any(map(_is_a_subject, declarations))
    return item


def _is_a_subject(declaration: Declaration) -> bool:
    """Whether it is worth a page without any members. An interface with nothing at all to show is not."""
    if declaration.kind == "interface":
        return bool(declaration.comment or declaration.bases)
    return declaration.kind not in ("type", "variable")


def _item(
    declarations: list[Declaration],
    names: tuple[str, ...],
    members: Iterable[tuple[list[Declaration], tuple[str, ...]]],
) -> Item:
    """Overloads and merged declarations are one item, with each different comment."""
    signatures = list(dict.fromkeys(one.signature for one in declarations))
    texts = dict.fromkeys(filter(None, (as_markdown(one.comment) for one in declarations)))
    item = Item(names, declarations[0].name, signatures, "\n\n".join(texts))
    own = {member for one in declarations for member in one.members}
    for inner, inner_names in members:
        member = _item(inner, inner_names, _inner_members(inner, inner_names))
        is_in_signature = inner[0].is_inline and inner[0] in own
        if member.text or member.members or not is_in_signature:
            item.members.append(member)
        elif declarations[0].kind != "function":
            item.names += member.names
    return item


def _inner_members(
    declarations: list[Declaration], names: tuple[str, ...]
) -> Iterator[tuple[list[Declaration], tuple[str, ...]]]:
    for label, inner in _by_name(member for one in declarations for member in one.members).items():
        yield inner, (f"{names[0]}.{label}",)


def _by_name(members: Iterable[Declaration]) -> dict[str, list[Declaration]]:
    grouped: dict[str, list[Declaration]] = defaultdict(list)
    for member in members:
        grouped[member.name].append(member)
    return grouped
