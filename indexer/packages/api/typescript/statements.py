"""Read a file's statements into a scope."""

import re

from tree_sitter import Node

from indexer.packages.api.typescript import commonjs
from indexer.packages.api.typescript.declaring import KINDS, declaration, from_value, variable
from indexer.packages.api.typescript.parsing import is_declarations, parse
from indexer.packages.api.typescript.scopes import WHOLE, Declaration, Link, Place, Scope
from indexer.packages.api.typescript.syntax import (
    children,
    dotted,
    has_word,
    name_of,
    part,
    text,
    with_comments,
)

GLOBAL = "globalThis"

_MAX_PARTS = 20
_REFERENCE = re.compile(r"""^///\s*+<reference\s++path=["']([^"'\n]++)""", re.MULTILINE)
_ABOUT_THE_FILE = re.compile(r"@(?:packageDocumentation|module|fileoverview|file)\b")
_TYPEDEF = re.compile(r"@(?:typedef\s*+(\{(?!import)[^\n]*\})|callback)\s++([\w$]++)")


def read_file(source: str, place: Place) -> tuple[Scope, bool]:
    """Return its scope, and whether all of it could be parsed."""
    root = parse(source, place.path)
    scope = Scope(place, references=_REFERENCE.findall(source))
    for comment in map(text, children(root, "comment")):
        if comment.startswith("/**") and not scope.comment and _ABOUT_THE_FILE.search(comment):
            scope.comment = comment
        elif typedef := _TYPEDEF.search(comment):
            signature = f"typedef {typedef[1] or '{Function}'} {typedef[2]}"
            scope.declare(Declaration("type", typedef[2], scope, signature, comment))
            scope.exports[typedef[2]] = Link("", typedef[2])
    _Reader(scope, is_ambient=is_declarations(place.path)).read(root)
    return scope, not root.has_error


class _Reader:
    def __init__(self, scope: Scope, *, is_ambient: bool) -> None:
        self._scope = scope
        self._is_ambient = is_ambient
        self._is_script = not scope.place.path.endswith(("ts", "tsx"))
        self._lists_exports = False

    def read(self, block: Node | None) -> None:
        self._statements(block)
        # Where only declarations stand, all of them are exported unless a statement says which.
        if self._is_ambient and not self._lists_exports:
            for name in self._scope.symbols:
                self._scope.exports.setdefault(name, Link("", name))

    def _statements(self, block: Node | None) -> None:
        for node, comment in with_comments(block.children if block else (), any_style=self._is_script):
            self._statement(node, "" if comment == self._scope.comment else comment)

    def _statement(self, node: Node, comment: str) -> list[str]:
        """Return the names that it declares."""
        scope = self._scope
        match node.type:
            case kind if kind in KINDS:
                name = text(part(node, "name")) or "default"
                scope.declare(declaration(node, name, comment, scope))
                return [name]
            case "lexical_declaration" | "variable_declaration":
                return self._variables(node, comment)
            case "internal_module" | "module":
                return self._namespace(node, comment)
            case "ambient_declaration" if has_word(node, "global"):
                self._block(GLOBAL, next(iter(children(node, "statement_block")), None), comment)
            case "expression_statement" if self._is_script:
                for expression in children(node):
                    for block in commonjs.read_expression(expression, comment, scope):
                        self._statements(block)
            case "ambient_declaration" | "expression_statement":
                return [name for child in children(node) for name in self._statement(child, comment)]
            case "export_statement":
                scope.is_module = True
                self._export(node, comment)
            case "import_statement":
                scope.is_module = True
                self._import(node)
            case "import_alias":
                name, target = map(text, children(node)[:2])
                scope.imports[name] = Link("", target)
                return [name]
            case "if_statement" | "else_clause" | "statement_block" | "ERROR":
                self._statements(node)
        return []

    def _variables(self, node: Node, comment: str) -> list[str]:
        names = []
        for declarator in children(node, "variable_declarator"):
            if self._is_script and (bound := commonjs.read_binding(declarator, comment, self._scope)):
                names += bound
            elif name := dotted(part(declarator, "name")):
                self._variable(declarator, name, node.children[0].type, comment)
                names.append(name)
        return names

    def _variable(self, declarator: Node, name: str, keyword: str, comment: str) -> None:
        queries = children(part(declarator, "type"), "type_query")
        same_as = dotted(children(queries[0])[0]) if queries and children(queries[0]) else ""
        # `const b: typeof a` is how bundlers give a second name.
        if same_as and same_as != name and not comment and name not in self._scope.symbols:
            self._scope.imports[name] = Link("", same_as)
            if self._is_ambient and self._scope.parent:
                self._scope.exports[name] = Link("", name)
        else:
            self._scope.declare(variable(declarator, keyword, comment, self._scope))

    def _namespace(self, node: Node, comment: str) -> list[str]:
        label, body = part(node, "name"), part(node, "body")
        if label is None or label.type == "string":
            self._block(name_of(label), body, comment)
            return []
        outer, names = self._scope, text(label).split(".")[:_MAX_PARTS]
        for name in names:
            earlier = outer.symbols[name].declarations if name in outer.symbols else []
            inner = next((one.inner for one in earlier if one.inner), None)
            if inner is None:
                inner = Scope(outer.place, outer)
                outer.declare(Declaration("namespace", name, outer, inner=inner))
            if outer is not self._scope:
                outer.exports[name] = Link("", name)
            outer = inner
        outer.comment = outer.comment or comment
        _Reader(outer, is_ambient=self._is_ambient).read(body)
        return names[:1]

    def _block(self, specifier: str, body: Node | None, comment: str) -> None:
        inner = Scope(self._scope.place, self._scope, comment)
        _Reader(inner, is_ambient=True).read(body)
        self._scope.blocks.append((specifier, inner))

    def _export(self, node: Node, comment: str) -> None:
        scope, specifier = self._scope, name_of(part(node, "source"))
        is_default = has_word(node, "default")
        if declared := part(node, "declaration"):
            for name in self._statement(declared, comment):
                scope.exports["default" if is_default else name] = Link("", name)
        elif is_default or has_word(node, "="):
            self._lists_exports = True
            link = self._link_to(part(node, "value") or children(node)[0], comment)
            if is_default:
                scope.exports["default"] = link
            else:
                scope.assigned = link
        elif clauses := children(node, "export_clause"):
            self._lists_exports = True
            for name, alias in _specifiers(clauses[0]):
                scope.exports[alias] = Link(specifier, name)
        elif namespaces := children(node, "namespace_export"):
            scope.exports[name_of(namespaces[0].children[-1])] = Link(specifier, WHOLE)
        elif specifier:
            scope.stars.append(specifier)

    def _link_to(self, value: Node, comment: str) -> Link:
        if name := dotted(value):
            return Link("", name)
        name = dotted(part(value, "name")) or "default"
        self._scope.declare(from_value(value, name, comment, self._scope, "export default"))
        return Link("", name)

    def _import(self, node: Node) -> None:
        imports, specifier = self._scope.imports, name_of(part(node, "source"))
        for clause in children(node, "import_require_clause"):
            imports[text(children(clause)[0])] = Link(name_of(part(clause, "source")), WHOLE)
        for clause in children(node, "import_clause"):
            for child in children(clause):
                if child.type == "identifier":
                    imports[text(child)] = Link(specifier, "default")
                elif child.type == "namespace_import":
                    imports[text(child.children[-1])] = Link(specifier, WHOLE)
                else:
                    imports |= {alias: Link(specifier, name) for name, alias in _specifiers(child)}
        if self._is_ambient and len(children(node)) == 1 and specifier.startswith("."):
            self._scope.references.append(specifier)  # It is imported for what it adds to others.


def _specifiers(clause: Node) -> list[tuple[str, str]]:
    """Each name in `{ a, b as c }`, with its new name."""
    found = children(clause, "export_specifier", "import_specifier")
    return [(name_of(part(one, "name")), name_of(part(one, "alias") or part(one, "name"))) for one in found]
