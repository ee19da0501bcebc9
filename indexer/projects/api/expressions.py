"""What annotations, values and decorators say, read from griffe's expressions."""

import ast
import inspect
from dataclasses import replace

import griffe

from indexer.projects.api.definitions import Parameter
from indexer.text.lines import printable

MAX_CHARS = 1000
"""A longer value, such as a table of data, is cut short."""

Expression = str | griffe.Expr | None


def text(expression: Expression) -> str:
    written = "" if expression is None else str(expression)
    return written if len(written) <= MAX_CHARS else written[: MAX_CHARS - 3] + "..."


def path_of(expression: Expression) -> str:
    """Return the dotted name of a base class, without any type arguments."""
    return name_in(expression.left if isinstance(expression, griffe.ExprSubscript) else expression)


def name_in(expression: Expression) -> str:
    """Return the full dotted name, if the expression is only a name."""
    return expression.canonical_path if isinstance(expression, griffe.ExprName | griffe.ExprAttribute) else ""


def callee(expression: Expression) -> str:
    return name_in(expression.function) if isinstance(expression, griffe.ExprCall) else ""


def first_argument(call: Expression) -> Expression:
    if isinstance(call, griffe.ExprCall) and call.arguments:
        return None if isinstance(call.arguments[0], griffe.ExprKeyword) else call.arguments[0]
    return None


def keyword(call: Expression, name: str) -> Expression:
    for argument in call.arguments if isinstance(call, griffe.ExprCall) else ():
        if isinstance(argument, griffe.ExprKeyword) and argument.name == name:
            return argument.value
    return None


def string(expression: Expression) -> str:
    """Return the text of a string literal, which griffe keeps as its `repr`."""
    if isinstance(expression, str) and expression.startswith(("'", '"')):
        return inspect.cleandoc(printable(ast.literal_eval(expression))).strip()
    return ""


def text_given_to(function: str, call: Expression) -> str:
    return string(first_argument(call)) if callee(call).rpartition(".")[2] == function else ""


def annotated(annotation: Expression) -> Parameter:
    """Return a nameless parameter with this type, and with what any `Doc` and `deprecated` in it say."""
    if not (
        isinstance(annotation, griffe.ExprSubscript)
        and isinstance(annotation.slice, griffe.ExprTuple)
        and path_of(annotation).rpartition(".")[2] == "Annotated"
        and annotation.slice.elements
    ):
        return Parameter("", text(annotation))
    kind, *metadata = annotation.slice.elements
    paragraphs, kept = [], []
    for item in metadata:
        if doc := text_given_to("Doc", item):
            paragraphs.append(doc)
        elif deprecation := text_given_to("deprecated", item):
            paragraphs.append(f"**Deprecated:** {deprecation}")
        else:
            kept.append(str(item))
    shown = f"Annotated[{kind}, {', '.join(kept)}]" if kept else kind
    return Parameter("", text(shown), doc="\n\n".join(paragraphs))


def as_field(name: str, declared: Parameter, value: Expression) -> Parameter | None:
    """Return the parameter that `name: type = value` gives a dataclass, if it gives one."""
    if declared.annotation.endswith("KW_ONLY"):
        return Parameter("*")
    default = text(value)
    if callee(value).rpartition(".")[2] in ("field", "Field", "ib", "attrib"):
        if keyword(value, "init") == "False":
            return None
        factory = keyword(value, "default_factory") or keyword(value, "factory")
        default = text(keyword(value, "default") or first_argument(value))
        if factory:
            default = f"{factory}()" if name_in(factory) else "..."
    return replace(declared, name=name, default=default)
