"""One declaration from its node: its signature, its members, and the types that it builds on."""

import re
import textwrap
from collections.abc import Iterator

from tree_sitter import Node

from indexer.packages.api.typescript.scopes import Declaration, Kind, Link, Scope
from indexer.packages.api.typescript.syntax import children, dotted, name_of, part, text, with_comments

MAX_SIGNATURE = 20_000
"""A longer one, which only a compiler writes, is cut short."""
MAX_VALUE = 200
"""A longer value is no part of a signature."""
MAX_NESTING = 4
"""Members are looked for inside this many object types."""

KINDS: dict[str, Kind] = {
    "abstract_class_declaration": "class",
    "arrow_function": "function",
    "class": "class",
    "class_declaration": "class",
    "enum_declaration": "enum",
    "function_declaration": "function",
    "function_expression": "function",
    "function_signature": "function",
    "generator_function": "function",
    "generator_function_declaration": "function",
    "interface_declaration": "interface",
    "method_definition": "function",
    "type_alias_declaration": "type",
}
_UNNAMED_MEMBERS = {"call_signature": "(call)", "construct_signature": "(new)", "index_signature": "[key]"}
_KEEPS_MEMBERS = ("Partial", "Readonly", "Required")
_IS_HIDDEN = re.compile(r"^[ \t/*]*+@(?:internal|private|hidden|ignore|api private)\b", re.MULTILINE)
_BUNDLER_SUFFIX = re.compile(r"(?<=\w)\$\d+\b")


def is_hidden(comment: str) -> bool:
    return "@" in comment and bool(_IS_HIDDEN.search(comment))


def declaration(node: Node, name: str, comment: str, scope: Scope) -> Declaration:
    """For a node of one of `KINDS`."""
    found = Declaration(KINDS[node.type], name, scope, comment=comment)
    body = part(node, "body")
    if found.kind == "function":
        _fill(found, node, 0)
    elif found.kind == "type":
        _fill_alias(found, node)
    else:
        found.signature = _written(node, [(body, "")] if body else [])
        found.members = _members(body, scope, 0)
        for clause in children(node, "class_heritage", "extends_type_clause"):
            _add_heritage(found, clause)
        found.uses = _mentions(part(node, "type_parameters"))
    return found


def variable(node: Node, keyword: str, comment: str, scope: Scope) -> Declaration:
    """For a declarator, such as `size: number = 1`."""
    name, annotation = text(part(node, "name")), next(iter(children(part(node, "type"))), None)
    if annotation is None:
        return from_value(part(node, "value"), name, comment, scope, f"{keyword} {name}")
    found = Declaration("function" if annotation.type == "function_type" else "variable", name, scope)
    found.comment = comment
    _fill(found, node, 0)
    found.signature = f"{keyword} {found.signature}"
    if link := type_link(annotation):
        found.bases.append(link)
    return found


def from_value(
    value: Node | None, name: str, comment: str, scope: Scope, head: str, depth: int = 0
) -> Declaration:
    """For what has no declared type. `head` is what its signature has in front of the value."""
    if value and value.type in KINDS:
        found = declaration(value, name, comment, scope)
        unnamed = r"^(async )?(?:(function\b ?\*?|class\b) ?(?!extends\b)[\w$]*+)"
        if re.match(unnamed, found.signature):
            found.signature = re.sub(
                unnamed, lambda m: f"{m[1] or ''}{m[2].strip()} {name} ", found.signature
            )
            found.signature = found.signature.replace(f"{name} (", f"{name}(", 1).strip()
        else:
            found.signature = f"{head} = {found.signature} …"
        return found
    found = Declaration("variable", name, scope, head, comment)
    if value and value.type == "object" and depth < MAX_NESTING:
        found.members = _members(value, scope, depth + 1)
    elif value and value.end_byte - value.start_byte <= MAX_VALUE:
        found.signature += f" = {_written(value, [])}"
    if value and value.type == "new_expression" and (maker := dotted(part(value, "constructor"))):
        found.bases.append(Link("", maker))
    return found


def type_link(node: Node | None) -> Link | None:
    """Where a type leads, if it is a name such as `a.B<T>` or `import("a").B`."""
    if node and node.type == "generic_type":
        node = part(node, "name")
    if name := dotted(node):
        return Link("", name) if node and node.type not in ("predefined_type", "literal_type") else None
    if node and node.type in ("member_expression", "nested_type_identifier"):
        imported = re.fullmatch(r"""import\(["']([^"']+)["']\)\.([\w$.]+)""", text(node))
        return Link(imported[1], imported[2]) if imported else None
    return None


def _fill(found: Declaration, node: Node, depth: int) -> None:
    """The signature is all of it but a body or a long value, and the comments of the members within it."""
    body, value = part(node, "body"), part(node, "value")
    cuts = [(body, "")] if body else []
    if value and value.end_byte - value.start_byte > MAX_VALUE:
        inner = part(value, "body")
        cuts.append((inner, "…") if inner else (value, "…"))
    for child in node.named_children:
        if child in (body, value) and node.type != "type_alias_declaration":
            continue
        found.uses += _mentions(child) if depth == 0 and child != part(node, "name") else []
        for shape in _object_types(child) if depth < MAX_NESTING else ():
            found.members += _members(shape, found.scope, depth + 1, is_inline=True)
            cuts += [(comment, "") for comment in _member_comments(shape, MAX_NESTING - depth)]
    if node.type == "type_alias_declaration":
        cuts = [cut for cut in cuts if cut[0].type == "comment"]
    found.signature = _written(node, cuts)


def _fill_alias(found: Declaration, node: Node) -> None:
    """An alias of an object type, or of an intersection with some, reads like an interface."""
    terms = _terms(part(node, "value"))
    shapes = [term for term in terms if term.type == "object_type" and not _is_mapped(term)]
    for term in terms:
        _add_base(found, term)
    if shapes:
        found.signature = _written(node, [(shape, "{ … }") for shape in shapes])
        found.members = [member for shape in shapes for member in _members(shape, found.scope, 0)]
        found.uses += _mentions(part(node, "value"))
    else:
        _fill(found, node, 0)


def _terms(node: Node | None) -> list[Node]:
    terms, waiting = [], [node] if node else []
    while waiting:
        term = waiting.pop()
        if term.type in ("intersection_type", "parenthesized_type"):
            waiting += reversed(children(term))
        else:
            terms.append(term)
    return terms


def _is_mapped(shape: Node) -> bool:
    return all(member.type == "index_signature" for member in children(shape))


def _add_heritage(found: Declaration, clause: Node) -> None:
    for child in children(clause):
        if child.type == "extends_clause":
            _add_heritage(found, child)
        elif child.type in ("implements_clause", "type_arguments"):
            found.uses += _mentions(child)
        else:
            _add_base(found, child)


def _add_base(found: Declaration, node: Node) -> None:
    if not (link := type_link(node)):
        return
    arguments = children(part(node, "type_arguments"))
    if link.name in _KEEPS_MEMBERS and arguments:
        _add_base(found, arguments[0])
    else:
        found.bases.append(link)
        found.narrows += filter(None, map(type_link, arguments[:1]))


def _members(body: Node | None, scope: Scope, depth: int, *, is_inline: bool = False) -> list[Declaration]:
    members = []
    for node, comment in with_comments(
        body.children if body else (), any_style=scope.place.path.endswith("js")
    ):
        key = part(node, "name") or part(node, "property") or part(node, "key")
        is_word = node.type in ("property_identifier", "shorthand_property_identifier", "string")
        name = _UNNAMED_MEMBERS.get(node.type) or name_of(node if is_word else key)
        is_private = text(next(iter(children(node, "accessibility_modifier")), None)) == "private"
        if not name or name[0] == "#" or is_private or is_hidden(comment) or (name[0] == "_" and not comment):
            continue
        if node.type == "pair":
            member = from_value(part(node, "value"), name, comment, scope, name, depth)
        else:
            member = Declaration("member", name, scope, comment=comment)
            _fill(member, node, depth)
        member.is_inline = is_inline
        members.append(member)
    return members


def _object_types(node: Node) -> Iterator[Node]:
    """The outermost ones in a node."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type == "object_type":
            yield node
        elif node.named_child_count:
            waiting += reversed(node.named_children)


def _member_comments(shape: Node, levels: int) -> Iterator[Node]:
    for child in shape.named_children:
        if child.type == "comment" and text(child).startswith("/**"):
            yield child
        elif levels > 1:
            for inner in _object_types(child):
                yield from _member_comments(inner, levels - 1)


def _mentions(node: Node | None) -> list[Link]:
    links, waiting = [], [node] if node else []
    while waiting:
        node = waiting.pop()
        if node.type in ("type_identifier", "nested_type_identifier", "member_expression"):
            links.append(type_link(node))
        elif node.type == "type_query":
            links += map(type_link, children(node))
        else:
            waiting += reversed(node.named_children)
    return list(dict.fromkeys(filter(None, links)))


def _written(node: Node, cuts: list[tuple[Node, str]]) -> str:
    """The node's text, with some of its descendants replaced, and moved to the margin."""
    source, pieces, position = node.text or b"", [], 0
    for cut, stand_in in sorted(cuts, key=lambda pair: pair[0].start_byte):
        pieces += [source[position : cut.start_byte - node.start_byte], stand_in.encode()]
        position = cut.end_byte - node.start_byte
    written = b"".join([*pieces, source[position:]]).decode(errors="replace")
    first, *rest = [line.rstrip() for line in written.split("\n") if line.strip()] or [""]
    indented = textwrap.dedent("\n".join(rest))
    if rest and not re.match(r"[)\]}>]", indented.rpartition("\n")[2]):
        indented = textwrap.indent(indented, "  ")
    written = _BUNDLER_SUFFIX.sub("", f"{first.strip()}\n{indented}").rstrip(";, \n")
    return written if len(written) <= MAX_SIGNATURE else written[:MAX_SIGNATURE] + " …"
