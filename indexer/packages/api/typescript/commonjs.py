"""What JavaScript imports with `require`, and exports or adds to an object by assigning."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from indexer.packages.api.typescript.declaring import declaration, from_value, is_hidden
from indexer.packages.api.typescript.scopes import WHOLE, Declaration, Link, Scope, Symbol
from indexer.packages.api.typescript.syntax import children, dotted, name_of, part, text, with_comments

_EXPORTS = ("exports", "module.exports")
_REQUIRE = re.compile(r"""(?:_\w*[iI](?:nterop|mport)\w*\()?require\(["']([^"']+)["']\)\)?(?:\.([\w$.]+))?""")
_RETURNED = re.compile(r"return ([\w$.]+)|=> ([\w$.]+)")


def read_binding(declarator: Node, comment: str, scope: Scope) -> list[str]:
    """Take in `a = require("a")`, `{ a } = b` or `a = module.exports = c`, and return the names bound."""
    pattern, value = part(declarator, "name"), part(declarator, "value")
    name = dotted(pattern)
    if name and value and value.type == "assignment_expression":
        _assign(value, comment, scope, name)
        return [name]
    if not (link := _link(value)):
        return []
    if name:
        if link.specifier or not comment:
            scope.imports[name] = link
            return [name]
        return []
    prefix = "" if link.name == WHOLE else f"{link.name}."
    bound = {
        text(part(child, "value") or child): Link(
            link.specifier, prefix + name_of(part(child, "key") or child)
        )
        for child in children(pattern, "shorthand_property_identifier_pattern", "pair_pattern")
    }
    scope.imports |= bound
    return list(bound)


def read_expression(node: Node, comment: str, scope: Scope) -> Iterator[Node]:
    """Take in what it exports. Yield the bodies of the functions that it calls at once, as a wrapper does."""
    if node.type == "assignment_expression":
        _assign(node, comment, scope)
    elif node.type in (
        "binary_expression",
        "parenthesized_expression",
        "sequence_expression",
        "unary_expression",
    ):
        for child in children(node):
            yield from read_expression(child, comment, scope)
    elif node.type in ("function_expression", "arrow_function") and (body := part(node, "body")):
        yield body
    elif node.type == "call_expression" and (function := part(node, "function")):
        arguments = children(part(node, "arguments"))
        if name := dotted(function):
            _call(name, arguments, comment, scope)
        else:
            for child in (part(function, "object") or function, *arguments):
                yield from read_expression(child, comment, scope)


def _call(function: str, arguments: list[Node], comment: str, scope: Scope) -> None:
    """These are the calls that compilers write for `export`."""
    words = [dotted(argument) for argument in arguments]
    if function.endswith("__exportStar") and arguments and (link := _link(arguments[0])):
        scope.stars.append(link.specifier)
    elif function == "Object.defineProperty" and len(words) == 3 and words[0] in _EXPORTS:
        if returned := _RETURNED.search(text(arguments[2])):
            scope.exports[name_of(arguments[1])] = Link("", returned[1] or returned[2])
    elif function == "__export" and len(words) == 2:
        for pair in children(arguments[1], "pair"):
            if target := dotted(part(part(pair, "value"), "body")):
                scope.exports[name_of(part(pair, "key"))] = Link("", target)
    elif function == "Object.assign" and len(words) == 2 and words[0] in _EXPORTS:
        _export_all(arguments[1], scope)


def _assign(node: Node, comment: str, scope: Scope, variable: str = "") -> None:
    targets, value = [], node
    while value.type == "assignment_expression" and (right := part(value, "right")):
        targets.append(dotted(part(value, "left")))
        value = right
    if value.type == "undefined" or (value.type == "unary_expression" and text(value) == "void 0"):
        return
    for target in filter(None, targets):
        owner, _, name = target.removeprefix("module.").rpartition(".")
        if target == "module.exports":
            _export_whole(value, variable, comment, scope)
        elif owner == "exports" and name != "__esModule":
            scope.exports[name] = _declared(value, name, comment, scope)
        elif symbol := _symbol(owner.removesuffix(".prototype"), scope):
            first = symbol.declarations[0]
            if name == "prototype" and value.type == "object":
                first.members += from_value(value, name, "", scope, name).members
            elif name != "prototype" and not (name.startswith("_") or is_hidden(comment)):
                first.members.append(from_value(value, name, comment, scope, name))
    if variable and variable not in scope.symbols and variable not in scope.imports:
        scope.imports[variable] = _declared(value, variable, comment, scope)


def _export_whole(value: Node, variable: str, comment: str, scope: Scope) -> None:
    if value.type == "object" and not variable:
        _export_all(value, scope)
    elif not text(part(value, "function")).endswith("__toCommonJS"):
        name = variable or dotted(part(value, "name")) or "default"
        scope.assigned = _declared(value, name, comment, scope)


def _export_all(value: Node, scope: Scope) -> None:
    for node, comment in with_comments(value.children if value.type == "object" else (), any_style=True):
        name = name_of(part(node, "key") or part(node, "name") or node)
        if node.type == "shorthand_property_identifier":
            scope.exports[name] = Link("", name)
        elif node.type == "pair" and (inner := part(node, "value")):
            scope.exports[name] = _declared(inner, name, comment, scope)
        elif node.type == "method_definition":
            scope.exports[name] = _add(declaration(node, name, comment, scope), scope)
        elif node.type == "spread_element" and (link := _link(children(node)[0])):
            scope.stars += filter(None, [(scope.imports.get(link.name) or link).specifier])


def _declared(value: Node, name: str, comment: str, scope: Scope) -> Link:
    """Where a value leads, which is to a new declaration unless it is only a name."""
    link = _link(value)
    if link is None:
        return _add(from_value(value, name, comment, scope, name), scope)
    if not link.specifier and link.name in scope.symbols:
        first = scope.symbols[link.name].declarations[0]
        first.comment = first.comment or comment
    return link


def _add(found: Declaration, scope: Scope) -> Link:
    # A property of `exports` may have the name of an unrelated variable.
    key = f"exports:{found.name}"
    scope.symbols[key] = Symbol([found])
    return Link("", key)


def _symbol(name: str, scope: Scope) -> Symbol | None:
    return scope.symbols.get(name) or scope.symbols.get(f"exports:{name.removeprefix('exports.')}")


def _link(value: Node | None) -> Link | None:
    if value is None or value.type not in ("identifier", "member_expression", "call_expression"):
        return None
    if name := dotted(value):
        return Link("", name)
    required = _REQUIRE.fullmatch(text(value))
    return Link(required[1], required[2] or WHOLE) if required else None
