"""Parse one module's text. griffe only visits its syntax tree: its loader, which can import, is not used."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import griffe

from indexer.projects.api import expressions
from indexer.projects.api.definitions import Base, Definition, Import, Parameter, Signature
from indexer.projects.api.extensions import extensions_for
from indexer.text.lines import printable

_DATACLASS_DECORATORS = re.compile(r"(.*\.)?dataclass|attrs?\.(s|attrs|define|frozen|mutable)")
_NESTED_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]"
_NEW_SYNTAX = re.compile(
    rf"""^(?P<indent>[ \t]*+)(?:type[ ](?P<alias>\w++)(?:{_NESTED_BRACKETS})?(?=[ ]*+=)
    |(?P<head>(?:async[ ]def|def|class)[ ]\w++){_NESTED_BRACKETS})""",
    re.MULTILINE | re.VERBOSE,
)
_STRING_OR_COMMENT = (
    r"""\#.*|(?P<quote>\"{3}|'{3}|["'])(?:\\[\s\S]?|(?!(?P=quote))[^\\])*+(?:(?P=quote)|\Z)"""
)


class Unparsable(Exception):
    """The text is not Python that this interpreter can read."""


def parse_module(name: str, is_package: bool, source: str | None, stub: str | None) -> Definition:
    """Parse a module from its `.py` file, its `.pyi` file or both. Raises `Unparsable`."""
    module = _parse_once(name, is_package, source, stub)
    if module is None:
        raise Unparsable(name)
    return module


@lru_cache(maxsize=2000)
def _parse_once(name: str, is_package: bool, source: str | None, stub: str | None) -> Definition | None:
    try:
        # griffe logs what it cannot read, and Python warns of odd escapes. Neither concerns our user.
        with griffe.logger.disable(), warnings.catch_warnings(action="ignore"):
            found = [_define(_visit(name, is_package, text)) for text in (source, stub) if text is not None]
    except (SyntaxError, ValueError, RecursionError, MemoryError, griffe.GriffeError):
        return None
    return _with_stub(*found) if len(found) == 2 else found[0]


def _visit(name: str, is_package: bool, text: str) -> griffe.Module:
    text = _without_type_parameters(re.sub(r"\r\n?", "\n", text))
    # A relative import needs only the names of the packages above.
    collection = griffe.ModulesCollection()
    *packages, last = name.split(".")
    parent = None
    for package in packages:
        parent = griffe.Module(package, filepath=Path("__init__.py"), parent=parent)
    return griffe.visit(
        last,
        Path("__init__.py" if is_package else f"{last}.py"),
        text,
        parent=parent,
        modules_collection=collection,
        extensions=extensions_for(text),
    )


def _without_type_parameters(text: str) -> str:
    """The syntax of Python 3.12 goes, so that every version reads a module, and reads it alike."""

    def plain(found: re.Match[str]) -> str:
        return found[0] if found["indent"] is None else found["indent"] + (found["alias"] or found["head"])

    if not _NEW_SYNTAX.search(text):
        return text
    return re.sub(f"{_STRING_OR_COMMENT}|{_NEW_SYNTAX.pattern}", plain, text, flags=_NEW_SYNTAX.flags)


def _define(found: griffe.Object) -> Definition:
    common = Definition(
        "attribute",
        found.path,
        line=found.lineno or 0,
        docstring=printable(found.docstring.value) if found.docstring else "",
        labels=frozenset(found.labels),
    )
    if isinstance(found, griffe.Class | griffe.Function):
        common = _decorated(common, found.decorators)
    match found:
        case griffe.Module():
            return _module(found, common)
        case griffe.Class():
            bases = tuple(Base(str(base), expressions.path_of(base)) for base in found.bases)
            return replace(common, kind="class", bases=bases, members=dict(_members(found)))
        case griffe.Function() if "property" in common.labels:
            return replace(common, annotation=expressions.annotated(found.returns).annotation)
        case griffe.Function():
            overloads = tuple(map(_signature, found.overloads or ()))
            return replace(common, kind="function", signature=_signature(found), overloads=overloads)
        case griffe.Attribute():
            return _attribute(found, common)
    return common


def _decorated(definition: Definition, decorators: list[griffe.Decorator]) -> Definition:
    labels, deprecation = set(definition.labels), ""
    for decorator in decorators:
        if decorator.callable_path.lower().endswith("property"):
            labels.add("property")
        if _DATACLASS_DECORATORS.fullmatch(decorator.callable_path):
            labels.add("dataclass")
        if expressions.keyword(decorator.value, "kw_only") == "True":
            labels.add("keyword-only")
        deprecation = deprecation or expressions.text_given_to("deprecated", decorator.value)
    return replace(definition, labels=frozenset(labels), deprecation=deprecation)


def _module(found: griffe.Module, common: Definition) -> Definition:
    members = dict(_members(found))
    # griffe lists `from a.b import *` as the member "a/b/*".
    wildcards = [members.pop(name) for name in list(members) if name.endswith("*")]
    exports = None
    if found.exports is not None:
        exports = tuple(
            name if isinstance(name, str) else Import(name.canonical_path, 0) for name in found.exports
        )
    return replace(
        common,
        kind="module",
        members=members,
        wildcards=tuple(wildcard for wildcard in wildcards if isinstance(wildcard, Import)),
        exports=exports,
    )


def _members(owner: griffe.Module | griffe.Class) -> Iterator[tuple[str, Definition | Import]]:
    for name, member in owner.members.items():
        if isinstance(member, griffe.Alias):
            yield name, Import(member.target_path, member.alias_lineno or 0, member.runtime)
        else:
            yield name, _define(member)
    for name, overloads in owner.overloads.items():
        if overloads and name not in owner.members:
            first = next((overload for overload in overloads if overload.docstring), overloads[0])
            yield name, replace(_define(first), signature=None, overloads=tuple(map(_signature, overloads)))


def _attribute(found: griffe.Attribute, common: Definition) -> Definition:
    declared = expressions.annotated(found.annotation)
    is_property = expressions.callee(found.value) == "property"
    docstring = common.docstring or declared.doc
    if is_property:
        docstring = docstring or expressions.string(expressions.keyword(found.value, "doc"))
    is_field = found.annotation is not None and "instance-attribute" in found.labels
    return replace(
        common,
        docstring=docstring,
        labels=common.labels | {"property"} if is_property else common.labels,
        annotation=declared.annotation,
        value="" if is_property else expressions.text(found.value),
        same_as=expressions.name_in(expressions.first_argument(found.value) if is_property else found.value),
        made_by=expressions.callee(found.value),
        as_field=expressions.as_field(found.name, declared, found.value) if is_field else None,
    )


def _signature(function: griffe.Function) -> Signature:
    parameters: list[Parameter] = []
    kinds = griffe.ParameterKind
    previous = None
    for parameter in function.parameters:
        if previous is kinds.positional_only and parameter.kind is not previous:
            parameters.append(Parameter("/"))
        if parameter.kind is kinds.keyword_only and previous not in (parameter.kind, kinds.var_positional):
            parameters.append(Parameter("*"))
        previous = parameter.kind
        stars = "*" if previous is kinds.var_positional else "**" if previous is kinds.var_keyword else ""
        default = "" if stars else expressions.text(parameter.default)
        declared = expressions.annotated(parameter.annotation)
        parameters.append(replace(declared, name=stars + parameter.name, default=default))
    if previous is kinds.positional_only:
        parameters.append(Parameter("/"))
    return Signature(tuple(parameters), expressions.annotated(function.returns).annotation)


def _with_stub(source: Definition, stub: Definition) -> Definition:
    """The source has the last word on docstrings and values, and the stub on types."""
    if source.kind != stub.kind:
        is_opaque = source.kind == "attribute" and not source.same_as
        return replace(stub, docstring=source.docstring or stub.docstring) if is_opaque else source
    members = {**stub.members, **source.members}
    for name, own in source.members.items():
        if isinstance(declared := stub.members.get(name), Definition):
            members[name] = (
                replace(own, stub=declared) if isinstance(own, Import) else _with_stub(own, declared)
            )
    return replace(
        source,
        docstring=source.docstring or stub.docstring,
        signature=_with_defaults(stub.signature, source.signature),
        overloads=stub.overloads or source.overloads,
        annotation=stub.annotation or source.annotation,
        members=members,
        wildcards=(*source.wildcards, *stub.wildcards),
        exports=stub.exports if source.exports is None else source.exports,
    )


def _with_defaults(stub: Signature | None, source: Signature | None) -> Signature | None:
    """A stub writes each default as `...`."""
    if not (stub and source):
        return stub or source
    defaults = {parameter.name: parameter.default for parameter in source.parameters}
    parameters = (replace(one, default=defaults.get(one.name) or one.default) for one in stub.parameters)
    return Signature(tuple(parameters), stub.returns)
