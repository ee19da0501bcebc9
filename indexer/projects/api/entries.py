"""What a reference shows of one definition, whichever generator asked for it and in whichever markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from indexer.projects.api.definitions import Definition, Parameter, Signature
from indexer.projects.api.docstrings import PARAMETERS, Code, Listing, Part, Text, read_docstring
from indexer.projects.api.tree import Tree

LONG_SIGNATURE = 400
"""A longer signature leaves out the types that the list of parameters gives."""
_EXCEPTION = re.compile(r"Error$|Exception$|Warning$|^(Stop\w*Iteration|SystemExit|KeyboardInterrupt)$")
_HIDDEN_VALUE = ":meta hide-value:"


@dataclass(slots=True)
class Entry:
    names: tuple[str, ...]
    """The first is the dotted name that the docs give it. It can be imported under the others too."""
    kind: str
    """It is "module", "class", "exception", "function", "method", "property", "attribute" or "data"."""
    signature: str
    """It follows the name, as `(size: int = 1) -> Pool` or `: int = 1` does."""
    labels: list[str] = field(default_factory=list)
    """They are among "abstractmethod", "async", "classmethod" and "staticmethod"."""
    parts: list[Part] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.names[0]

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class Style:
    docstrings: Sequence[str] = ()
    """These are the styles in which sections such as "Args:" are read."""
    class_content: str = "both"
    """A class shows the docstring of the "class", of "init" or of "both"."""
    inherit_docstrings: bool = True
    show_values: bool = True


def describe(
    tree: Tree, definition: Definition, names: tuple[str, ...], owner: Definition | None, style: Style
) -> Entry:
    """Return the entry for a definition, without its members.

    `owner` is the class that it is shown in, if any.
    """
    docstring = docstring_of(tree, definition, owner if style.inherit_docstrings else None)
    if definition.kind == "module":
        return Entry(names, "module", "", parts=read_docstring(docstring, style.docstrings))
    if definition.kind == "attribute":
        return _attribute(definition, names, owner, docstring, style)

    docstrings, function = [docstring], definition
    labels = sorted(definition.labels & {"abstractmethod", "async", "classmethod", "staticmethod"})
    kind = "method" if owner else "function"
    if definition.kind == "class":
        kind = "exception" if _is_exception(tree, definition) else "class"
        function = _constructor(tree, definition)
        docstrings = _class_docstrings(docstring, function.docstring, style.class_content)
    parts = [part for text in docstrings for part in read_docstring(text, style.docstrings)]
    if definition.deprecation:
        parts.insert(0, Text(definition.deprecation, "Deprecated"))

    is_bound = definition.kind == "class" or (owner is not None and "staticmethod" not in labels)
    own = [function.signature] if function.signature else []
    signatures = [
        _as_called(one, is_bound, definition.kind == "class") for one in (*own, *function.overloads)
    ]
    if signatures:
        parts = _with_parameters(parts, signatures[0])
    written = [_write(signature, parts) for signature in signatures]
    if len(written) > 1:
        # They follow the text, which they could otherwise keep out of the entry's first chunk.
        name = names[0].rpartition(".")[2]
        parts += [Text("", "Overloads"), Code("\n".join(name + one for one in written[len(own) :]), "python")]
    return Entry(names, kind, written[0] if written else "", labels, parts)


def docstring_of(tree: Tree, definition: Definition, owner: Definition | None) -> str:
    """Return its own docstring, that of what it overrides in `owner`, or that of a property's getter."""
    if definition.docstring:
        return definition.docstring
    for base in tree.lineage(owner) if owner and definition.kind != "class" else ():
        overridden = base.members.get(definition.name)
        if isinstance(overridden, Definition) and overridden.docstring:
            return overridden.docstring
    getter = tree.find(definition.same_as) if definition.same_as and "property" in definition.labels else None
    return getter.docstring if getter else ""


def bases_of(definition: Definition) -> list[Part]:
    """Return a class's bases, for a generator that shows them."""
    bases = tuple(Parameter("", base.text) for base in definition.bases)
    return [Listing("Bases", bases)] if bases else []


def _attribute(
    definition: Definition, names: tuple[str, ...], owner: Definition | None, docstring: str, style: Style
) -> Entry:
    kind = "property" if "property" in definition.labels else "attribute" if owner else "data"
    signature = f": {definition.annotation}" if definition.annotation else ""
    # What `__init__` assigns is seldom a default, and most often the name of a parameter.
    is_constant = not definition.labels.isdisjoint({"class-attribute", "module-attribute"})
    if definition.value and is_constant and style.show_values and _HIDDEN_VALUE not in docstring:
        signature += f" = {definition.value}"
    return Entry(names, kind, signature, parts=read_docstring(docstring, style.docstrings))


def _is_exception(tree: Tree, definition: Definition) -> bool:
    return any(_EXCEPTION.search(base.text) for one in tree.lineage(definition) for base in one.bases)


def _constructor(tree: Tree, definition: Definition) -> Definition:
    """Return the function that making an instance calls.

    It has no signature if that is not in the repository.
    """
    lineage = tree.lineage(definition)
    for name in ("__init__", "__new__"):
        for position, base in enumerate(lineage):
            if name in base.members and (found := tree.member(base, name)):
                return found
            if has_fields(base):
                return Definition("function", name, signature=_from_fields(lineage[position:]))
    return Definition("function", "__init__")


def has_fields(definition: Definition) -> bool:
    """Return whether Python writes the class's constructor from its attributes."""
    return "dataclass" in definition.labels or any(b.path.endswith("NamedTuple") for b in definition.bases)


def _from_fields(lineage: list[Definition]) -> Signature:
    fields = {"self": Parameter("self")}
    for base in filter(has_fields, reversed(lineage)):
        if "keyword-only" in base.labels:
            fields["*"] = Parameter("*")
        for member in base.members.values():
            if isinstance(member, Definition) and member.as_field:
                fields[member.as_field.name] = member.as_field
    return Signature(tuple(fields.values()))


def _class_docstrings(own: str, constructor: str, content: str) -> list[str]:
    if content == "init":
        return [constructor or own]
    return [own, constructor] if content == "both" else [own]


def _as_called(signature: Signature, is_bound: bool, is_class: bool) -> Signature:
    """Leave out `self`, and what `__init__` returns."""
    parameters = signature.parameters
    if is_bound and parameters and not parameters[0].name.startswith("*"):
        parameters = parameters[2:] if parameters[1:2] == (Parameter("/"),) else parameters[1:]
    return Signature(parameters, "" if is_class else signature.returns)


def _with_parameters(parts: list[Part], signature: Signature) -> list[Part]:
    """Give the docstring's parameters their types and defaults, and add those that annotations describe."""
    declared = {parameter.name.lstrip("*"): parameter for parameter in signature.parameters}
    completed: list[Part] = []
    for part in parts:
        if isinstance(part, Listing) and part.title == PARAMETERS:
            items = (_completed(item, declared.pop(item.name.lstrip("*\\"), item)) for item in part.items)
            part = Listing(PARAMETERS, tuple(items))
        completed.append(part)
    described = tuple(parameter for parameter in declared.values() if parameter.doc)
    return [*completed, Listing(PARAMETERS, described)] if described else completed


def _completed(item: Parameter, declared: Parameter) -> Parameter:
    annotation = declared.annotation or item.annotation
    return Parameter(declared.name, annotation, declared.default or item.default, item.doc)


def _write(signature: Signature, parts: list[Part]) -> str:
    parameters = signature.parameters
    if sum(len(str(parameter)) for parameter in parameters) > LONG_SIGNATURE:
        listed = {
            (item.name, item.annotation) for part in parts if isinstance(part, Listing) for item in part.items
        }
        parameters = tuple(
            replace(one, annotation="") if (one.name, one.annotation) in listed else one for one in parameters
        )
    return f"({', '.join(map(str, parameters))})" + (f" -> {signature.returns}" if signature.returns else "")
