"""What a spec says of one operation: its parameters, body, responses and examples."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from indexer.content.documents import Block
from indexer.extract.nesting import join, lead_in, listing
from indexer.extract.openapi.prose import Prose, example
from indexer.extract.openapi.references import Node, Place
from indexer.extract.openapi.schemas import Schemas
from indexer.extract.outline import bold, code_span, fence

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")


def operations_of(path_item: Node) -> Iterator[tuple[str, Node]]:
    for name, operation in path_item.fields():
        if name in METHODS:
            yield name.upper(), operation.resolved()
    for name, operation in path_item["additionalOperations"].fields():
        yield name, operation.resolved()


def security_line(requirements: Node) -> Block:
    """Any one requirement will do, and it needs all of its schemes."""
    choices = []
    for requirement in requirements.items():
        schemes = []
        for name, scopes in requirement.fields():
            needed = ", ".join(code_span(str(scope.value)) for scope in scopes.items())
            schemes.append(f"{code_span(name)} ({needed})" if needed else code_span(name))
        choices.append(" and ".join(schemes) or "none")
    return Block("prose", f"Authentication: {' or '.join(choices) or 'none'}")


@dataclass
class Described:
    """What the operations of a page have described so far, where the page describes each thing once."""

    schemas: set[Place] = field(default_factory=set)
    parts: dict[int, str] = field(default_factory=dict)
    """The first operation to use each parameter, body, response or example, by the ID of its value."""


class Operation:
    def __init__(
        self,
        request: str,
        operation: Node,
        path_item: Node,
        schemas: Schemas,
        prose: Prose,
        earlier: Described | None,
    ) -> None:
        """`request` is its method and path. What is in `earlier` is named, and not described again."""
        self._request, self._operation, self._path_item = request, operation, path_item
        self._schemas, self._prose, self._earlier = schemas, prose, earlier
        self._shown: set[Place] = earlier.schemas if earlier else set()

    def blocks(self) -> Iterator[Block]:
        operation = self._operation
        if operation.flag("deprecated"):
            yield Block("prose", "> **Deprecated.**")
        yield from self._prose.blocks(operation.text("description") or self._path_item.text("description"))
        if name := operation.line("operationId"):
            yield Block("prose", f"Operation ID: {code_span(name)}")
        if "security" in operation:
            yield security_line(operation["security"])
        servers = (operation["servers"] or self._path_item["servers"]).items()
        if servers:
            yield Block("prose", "Server: " + ", ".join(code_span(server.line("url")) for server in servers))

        parameters = self._parameters()
        bodies = [parameter for parameter in parameters if parameter.resolved().text("in") == "body"]
        if others := [parameter for parameter in parameters if parameter.resolved().text("in") != "body"]:
            yield bold("Parameters")
            yield Block(
                "prose", listing(self._parameter(each.resolved().line("name"), each) for each in others)
            )
        for body in (*bodies, operation["requestBody"]):
            if body.resolved():
                label = "Request body, required" if body.resolved().flag("required") else "Request body"
                yield from self._message(label, body, "consumes")
        for status, response in operation["responses"].resolved().fields():
            if not status.startswith("x-"):
                yield from self._message(f"Response {status}", response, "produces")
        for name, callback in operation["callbacks"].fields():
            for address, path_item in callback.resolved().fields():
                for method, called in operations_of(path_item.resolved()):
                    yield Block("prose", f"**Callback {name}:** {code_span(f'{method} {address}')}")
                    yield from self._prose.blocks(called.text("description") or called.text("summary"))
                    yield from self._message("Its body", called["requestBody"], "consumes")
        for sample in (operation["x-codeSamples"] or operation["x-code-samples"]).items():
            sample = sample.resolved()
            if source := sample.text("source"):
                yield bold(f"Example: {sample.line('label') or sample.line('lang')}")
                yield fence(source, "".join(sample.line("lang").lower().split()))

    def _parameters(self) -> list[Node]:
        """An operation's parameter replaces its path's of the same name and location."""
        declared = (*self._path_item["parameters"].items(), *self._operation["parameters"].items())
        by_identity = {}
        for written in declared:
            if "name" in (parameter := written.resolved()):
                by_identity[parameter.text("name"), parameter.text("in")] = written
        return list(by_identity.values())

    def _described_at(self, written: Node) -> str:
        """Name the earlier operation that describes a shared part, if it is not to be described again."""
        target = written.target()
        value = target[1].value if target else written.value
        if self._earlier is None or not isinstance(value, dict):
            return ""
        first = self._earlier.parts.setdefault(id(value), self._request)
        return "" if first == self._request else code_span(first)

    def _parameter(self, name: str, written: Node, *, is_brief: bool = False) -> str:
        parameter = written.resolved()
        # In Swagger 2, a parameter is its own schema.
        holders = (parameter, *(media for _, media in parameter["content"].fields()))
        schema = next((holder["schema"] for holder in holders if "schema" in holder), parameter)
        notes = [f"in {parameter.line('in')}"] if "in" in parameter else []
        notes += [word for word in ("required", "deprecated") if parameter.flag(word)]
        if first := self._described_at(written):
            return f"{code_span(name)} ({', '.join([*notes, f'as in {first}'])})"
        summary = self._schemas.summary(schema, *notes)
        lead = f"{code_span(name)} ({summary})" if summary else code_span(name)
        render = self._prose.first_sentence if is_brief else self._prose.blocks
        blocks = render(parameter.text("description") or self._schemas.description(schema))
        text = lead_in(f"{lead}:", blocks) if blocks else lead
        return join([Block("prose", text), *self._schemas.fields(schema, self._shown)])

    def _message(self, label: str, written: Node, media_field: str) -> Iterator[Block]:
        """A request's body, or a response."""
        message, first = written.resolved(), self._described_at(written)
        if first:
            named = (self._schemas.name(media["schema"]) for _, media in self._contents(message, media_field))
            facts = [*map(code_span, dict.fromkeys(filter(None, named))), f"as in {first}"]
            yield Block("prose", f"**{label}:** {', '.join(facts)}.")
            return
        yield Block("prose", lead_in(f"**{label}:**", self._prose.blocks(message.text("description"))))
        # An error's fields would be repeated in every operation, and are in the section of its schema.
        is_error = label.startswith(("Response 4", "Response 5"))
        for types, media in self._contents(message, media_field):
            schema = media["schema"] or media["itemSchema"]
            facts = [", ".join(map(code_span, types)), self._schemas.summary(schema)]
            yield Block("prose", ": ".join(filter(None, facts)))
            if not message.text("description") and not schema.reference:
                yield from self._prose.blocks(self._schemas.description(schema))
            yield from self._schemas.fields(schema, self._shown, nested=not is_error)
            if not is_error:
                yield from self._examples(media)
        if headers := list(message["headers"].fields()):
            if is_error and all(header.reference for _, header in headers):
                yield Block("prose", "Headers: " + ", ".join(code_span(name) for name, _ in headers))
            else:
                items = (self._parameter(name, each, is_brief=bool(each.reference)) for name, each in headers)
                yield Block("prose", f"Headers:\n{listing(items)}")

    def _contents(self, message: Node, media_field: str) -> list[tuple[list[str], Node]]:
        """Each different content, with the media types that share it."""
        if "content" not in message:
            declared = self._operation[media_field] or message.spec.root[media_field]
            types = [str(media_type.value) for media_type in declared.items()]
            return [(types, message)] if "schema" in message or "examples" in message else []
        contents: list[tuple[list[str], Node]] = []
        for media_type, media in message["content"].fields():
            media = media.resolved()
            if contents and contents[-1][1]["schema"].value == media["schema"].value:
                contents[-1][0].append(media_type)
            else:
                contents.append(([media_type], media))
        return contents

    def _examples(self, media: Node) -> Iterator[Block]:
        sample = media["example"] or media["schema"]["example"]
        if sample.value is not None and not self._described_at(sample):
            yield from (Block("prose", "Example:"), example(sample.resolved().value))
        for name, sample in media["examples"].fields():
            if self._described_at(sample):
                continue
            sample = sample.resolved()
            is_swagger = "swagger" in media.spec.root  # There an example is the value itself.
            if is_swagger or "value" in sample:
                title = name if is_swagger else sample.line("summary") or name
                yield Block("prose", f"Example, {title}:")
                yield example(sample.value if is_swagger else sample["value"].value)
