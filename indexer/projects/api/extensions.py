"""What griffe is taught as it visits a module."""

import ast
import re
from typing import Any

import griffe


def extensions_for(text: str) -> griffe.Extensions:
    return griffe.Extensions(_Comments(text), _Rebinding(), _OwnSubmodules(), _Unpacking(), _ShortBodies())


class _Comments(griffe.Extension):
    """This gives an attribute the `#:` comment that is beside or above it, and its `# type:` comment."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")

    def on_attribute_instance(self, *, node: Any, attr: griffe.Attribute, **_: Any) -> None:
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            return
        # Columns count bytes.
        beside = self._lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :].decode().strip()
        if comments := [beside] if beside.startswith("#:") else self._above(node):
            lines = [re.sub(r"^#: ?", "", comment) for comment in comments]
            attr.docstring = griffe.Docstring("\n" + "\n".join(lines))
        if declared := re.match(r"# type: (?!ignore)([^#]+)", beside):
            attr.annotation = attr.annotation or declared[1].strip()

    def _above(self, node: ast.stmt) -> list[str]:
        first = end = node.lineno - 1
        while first and self._lines[first - 1].lstrip().startswith("#:"):
            first -= 1
        return [line.strip() for line in self._lines[first:end]]


class _Rebinding(griffe.Extension):
    """This keeps a definition that `name = wrap(name)` or `self.name = value` would replace."""

    def __init__(self) -> None:
        self._defined: dict[str, griffe.Object] = {}

    def on_instance(self, *, node: Any, obj: griffe.Object, **_: Any) -> None:
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            self._defined[obj.path] = obj
        elif obj.path in self._defined and obj.parent and node.value:
            used = {name.id for name in ast.walk(node.value) if isinstance(name, ast.Name)}
            if obj.name in used or obj.labels.isdisjoint({"class-attribute", "module-attribute"}):
                self._defined[obj.path].labels |= used & {"classmethod", "property", "staticmethod"}
                obj.parent.set_member(obj.name, self._defined[obj.path])


class _OwnSubmodules(griffe.Extension):
    """This notes a package's `from . import module`, which griffe leaves to its loader."""

    def on_module_instance(self, *, node: Any, mod: griffe.Module, **_: Any) -> None:
        for statement in node.body if mod.is_init_module else ():
            if not isinstance(statement, ast.ImportFrom):
                continue
            if (statement.level, statement.module) in ((1, None), (0, mod.path)):
                for name in (imported.name for imported in statement.names if not imported.asname):
                    mod.members[name] = griffe.Alias(name, f"{mod.path}.{name}", parent=mod)


class _Unpacking(griffe.Extension):
    """This splits `A, B = 1, 2`, which griffe skips, into one assignment for each name."""

    def on_node(self, *, node: Any, **_: Any) -> None:
        if isinstance(node, ast.Module | ast.ClassDef):
            node.body = [single for statement in node.body for single in self._split(statement)]

    def _split(self, statement: ast.stmt) -> list[ast.stmt]:
        if not (isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Tuple)):
            return [statement]
        targets = statement.targets[0].elts
        values: list[ast.expr] = [ast.Constant(...) for _ in targets]
        if isinstance(statement.value, ast.Tuple) and len(statement.value.elts) == len(targets):
            values = statement.value.elts
        pairs = zip(targets, values, strict=True)
        return [ast.copy_location(ast.Assign([target], value), statement) for target, value in pairs]


class _ShortBodies(griffe.Extension):
    """This puts each assignment in a block of its own, with the docstring that follows it.

    griffe finds that docstring by walking the block from its start, which is quadratic for long modules.
    """

    def on_node(self, *, node: Any, **_: Any) -> None:
        if not isinstance(node, ast.Module | ast.ClassDef):
            return
        body: list[ast.stmt] = []
        block = None
        for statement in node.body:
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                block = ast.With(items=[], body=[statement])
                body.append(block)
            else:
                (block.body if block and isinstance(statement, ast.Expr) else body).append(statement)
                block = None
        node.body = body
