"""The variables of a Python file such as `conf.py`, as far as its syntax tree tells them."""

import ast
import posixpath
import warnings
from collections.abc import Iterator
from typing import Any

SYS_PATH = "sys.path"
"""The name under which the result lists the folders that the file adds to `sys.path`, relative to it."""
_MAX_LENGTH = 10_000
_PATH_FUNCTIONS = frozenset({"join", "abspath", "realpath", "normpath", "fspath", "str", "Path"})


def parse(source: str) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(source)
    variables: dict[str, Any] = {SYS_PATH: [], "__file__": "conf.py"}
    for statement, is_certain in _statements(module.body, is_certain=True):
        _apply(statement, variables, is_certain)
    return {name: value for name, value in variables.items() if value is not None and name != "__file__"}


def _statements(body: list[ast.stmt], is_certain: bool) -> Iterator[tuple[ast.stmt, bool]]:
    for statement in body:
        if isinstance(statement, ast.If):
            yield from _statements([*statement.orelse, *statement.body], is_certain=False)
        elif isinstance(statement, ast.Try | ast.With):
            yield from _statements(statement.body, is_certain)
        else:
            yield statement, is_certain


def _apply(statement: ast.stmt, variables: dict[str, Any], is_certain: bool) -> None:
    """What happens only under a condition may add to a list or set a new variable, but replaces nothing."""
    match statement:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                if isinstance(target, ast.Name) and (is_certain or target.id not in variables):
                    variables[target.id] = _value(value, variables)
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
            variables[name] = _value(value, variables)
        case ast.AugAssign(target=ast.Name(id=name), op=ast.Add(), value=value):
            variables[name] = _sum(variables.get(name), _value(value, variables))
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method), args=[*_, argument])):
            name, added = ast.unparse(owner), _value(argument, variables)
            if method in ("append", "insert", "extend") and isinstance(variables.get(name), list):
                variables[name] = _sum(variables[name], added if method == "extend" else [added])


def _value(node: ast.expr, variables: dict[str, Any]) -> Any:
    """None stands for what is unknown. A path is a string, relative to the file's folder."""
    match node:
        case ast.Constant(value=str() | int() | float() as constant):
            return constant
        case ast.Name(id=name):
            return variables.get(name)
        case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
            return [value for element in elements if (value := _value(element, variables)) is not None]
        case ast.Dict(keys=keys, values=values):
            names = [key and _value(key, variables) for key in keys]
            pairs = zip(names, values, strict=True)
            return {name: _value(value, variables) for name, value in pairs if isinstance(name, str)}
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _sum(_value(left, variables), _value(right, variables))
        case ast.FormattedValue(value=inner):
            return _value(inner, variables)
        case ast.JoinedStr(values=parts):
            texts = [_value(part, variables) for part in parts]
            return _bounded("".join(texts)) if all(isinstance(text, str) for text in texts) else None
        case ast.Call(func=ast.Attribute(attr="get" | "getenv"), args=[_, default]):
            return _value(default, variables)
    return _path(node, variables)


def _path(node: ast.expr, variables: dict[str, Any]) -> str | None:
    match node:
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            parts = [_value(left, variables), _value(right, variables)]
        case (
            ast.Attribute(value=path, attr="parent")
            | ast.Call(func=ast.Attribute(attr="dirname"), args=[path])
        ):
            parts = [_value(path, variables), ".."]
        case ast.Subscript(
            value=ast.Attribute(value=path, attr="parents"), slice=ast.Constant(value=int(up))
        ):
            parts = [_value(path, variables), *[".."] * min(up + 1, 20)]
        case ast.Call(func=ast.Attribute(value=path, attr="resolve" | "absolute" | "as_posix")):
            parts = [_value(path, variables)]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments) if (
            name in _PATH_FUNCTIONS
        ):
            parts = [_value(argument, variables) for argument in arguments]
        case _:
            return None
    if not parts or not all(isinstance(part, str) for part in parts):
        return None
    return _bounded(posixpath.normpath(posixpath.join(*parts)))


def _sum(left: Any, right: Any) -> Any:
    """A list keeps the items that are known."""
    if isinstance(left, list) or isinstance(right, list):
        sides = [side for side in (left, right) if isinstance(side, list)]
        return [item for side in sides for item in side if item is not None][:_MAX_LENGTH]
    return _bounded(left + right) if isinstance(left, str) and isinstance(right, str) else None


def _bounded(text: str) -> str | None:
    return text if len(text) <= _MAX_LENGTH else None
