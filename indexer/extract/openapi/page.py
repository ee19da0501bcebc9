"""A spec as a document: its introduction, its operations by tag, and then its schemas."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from indexer.content.documents import Block, Document
from indexer.errors import Unreadable
from indexer.extract.nesting import join, lead_in, listing
from indexer.extract.openapi.allowance import Allowance
from indexer.extract.openapi.operations import Described, Operation, operations_of, security_line
from indexer.extract.openapi.prose import Prose, example
from indexer.extract.openapi.references import Node, Spec
from indexer.extract.openapi.schemas import Schemas
from indexer.extract.outline import Anchors, Outline, code_span, file_title, github_slug

_SECURITY_FACTS = ("type", "scheme", "bearerFormat", "in", "name", "openIdConnectUrl")
_FLOW_URLS = ("authorizationUrl", "tokenUrl", "refreshUrl")


class _Endpoint(NamedTuple):
    group: str
    """It is "paths" or "webhooks"."""
    path: str
    method: str
    operation: Node
    path_item: Node


class SpecPage:
    def __init__(self, spec: Spec, key: str, redoc: bool, allowance: Allowance) -> None:
        self._spec, self._root, self._redoc = spec, spec.root, redoc
        if not any(name in self._root for name in ("openapi", "swagger")):
            raise Unreadable("it has no `openapi` or `swagger` field; add one, or exclude it")
        for name in ("info", "paths", "components", "definitions"):
            if not isinstance(self._root[name].value, dict | None):
                raise Unreadable(f"the spec's `{name}` is not a mapping; repair it, or exclude it")
        self._info = self._root["info"].resolved()
        self._title = self._info.line("title") or file_title(key)
        self._outline = Outline(self._title)
        self._anchors = Anchors()
        self._prose = Prose(key)
        self._schemas = Schemas(self._prose, allowance)
        self._allowance = allowance
        self._described = Described()

    def document(self) -> Document:
        components = self._root["components"].resolved()
        for usual_keys, schemas in (
            (("components", "schemas"), components["schemas"]),
            (("definitions",), self._root["definitions"]),
        ):
            target = schemas.target()
            file, keys = target[0] if target else (schemas.file, usual_keys)
            for name, schema in schemas.resolved().fields():
                self._schemas.declare(name, (file, (*keys, name)), schema)
        self._introduction()
        self._security(components["securitySchemes"] or self._root["securityDefinitions"])
        self._operations()
        self._named_schemas()
        sections = self._outline.sections(drop_empty=True)
        links = list(dict.fromkeys(self._prose.links))
        return Document(self._title, sections, links=links, oddities=list(self._spec.faults.values()))

    def _heading(
        self, level: int, text: str, anchor: str, redoc: str = "", names: Iterable[str] = (), line: str = ""
    ) -> None:
        """Open a section. Its anchor in Redoc's page leads to it too."""
        first, second = (redoc, anchor) if self._redoc and redoc else (anchor, redoc)
        self._outline.heading(
            level,
            text,
            self._anchors.unique(first),
            names,
            aliases=[second] if second and second != first else [],
            markdown=line and f"{'#' * level} {line}",
        )

    def _introduction(self) -> None:
        if version := self._info.line("version"):
            self._outline.add(Block("prose", f"API version {version}."))
        self._outline.add(Block("prose", listing(self._servers())))
        self._outline.add(*self._prose.blocks(self._info.text("summary")))
        self._description(self._info.text("description"), 1, "")

    def _servers(self) -> Iterable[str]:
        if address := self._root.line("host") + self._root.line("basePath"):
            schemes = self._root["schemes"].items() if "host" in self._root else []
            yield "Server: " + code_span(f"{schemes[0].value}://{address}" if schemes else address)
        for server in self._root["servers"].items():
            notes = [server.line("description")]
            for name, variable in server["variables"].fields():
                notes.append(f"{code_span(name)} is {code_span(variable.line('default'))} by default")
            note = "; ".join(filter(None, notes))
            yield f"Server: {code_span(server.line('url'))}" + (f" ({note})" if note else "")

    def _description(self, markdown: str, level: int, redoc_parent: str) -> None:
        """Add a description, whose headings open sections below `level`."""
        parts = self._prose.with_headings(markdown)
        top = min((part[0] for part in parts if isinstance(part, tuple)), default=0)
        parent = redoc_parent or "section"
        for part in parts:
            if isinstance(part, Block):
                self._outline.add(part)
                continue
            depth, text = part
            if depth == top:
                parent = redoc = f"{redoc_parent or 'section'}/{_redoc_slug(text)}"
            else:
                redoc = f"{parent}/{_redoc_slug(text)}"
            self._heading(level + 1 + depth - top, text, github_slug(text), redoc)

    def _security(self, schemes: Node) -> None:
        self._heading(2, "Security schemes", "security-schemes")
        if self._root["security"]:
            self._outline.add(security_line(self._root["security"]))
        items = []
        for name, scheme in schemes.resolved().fields():
            scheme = scheme.resolved()
            blocks = self._prose.blocks(scheme.text("description"))
            lead = f"{code_span(name)} ({_facts(scheme, _SECURITY_FACTS)})"
            details = []
            # In Swagger 2, a scheme is its own flow.
            flows = [(scheme.line("flow"), scheme)] if "flow" in scheme else scheme["flows"].fields()
            for kind, flow in flows:
                details.append(f"Flow {code_span(kind)}: {_facts(flow, _FLOW_URLS)}")
                scopes = flow["scopes"]
                details += [f"Scope {code_span(scope)}: {scopes.line(scope)}" for scope, _ in scopes.fields()]
            text = lead_in(f"{lead}:", blocks) if blocks else lead
            items.append(join(Block("prose", part) for part in (text, listing(details)) if part))
        self._outline.add(Block("prose", listing(items)))

    def _operations(self) -> None:
        tags = {tag.line("name"): tag for tag in self._root["tags"].items()}
        tagged: dict[str, list[_Endpoint]] = {name: [] for name in ("", *tags)}
        for endpoint in self._endpoints():
            first = "".join(str(tag.value) for tag in endpoint.operation["tags"].items()[:1])
            tagged.setdefault(" ".join(first.split()), []).append(endpoint)
        for name, endpoints in tagged.items():
            redoc = f"tag/{_redoc_slug(name)}" if name else ""
            if name:
                tag = tags.get(name, self._root["tags"])
                self._heading(2, tag.line("x-displayName") or name, f"tag-{github_slug(name)}", redoc)
                self._description(tag.text("description"), 2, redoc)
            for endpoint in endpoints:
                self._operation(endpoint, 3 if name else 2, redoc)

    def _endpoints(self) -> Iterable[_Endpoint]:
        for group in ("paths", "webhooks", "x-webhooks"):
            for path, path_item in self._root[group].resolved().fields():
                if not path.startswith("x-"):
                    path_item = path_item.resolved()
                    for method, operation in operations_of(path_item):
                        if operation.reference is None:  # One that is left has been reported.
                            yield _Endpoint(group.removeprefix("x-"), path, method, operation, path_item)

    def _operation(self, endpoint: _Endpoint, level: int, redoc_tag: str) -> None:
        group, path, method, operation, path_item = endpoint
        request = " ".join(f"{method} {path}".split())
        name = operation.line("operationId")
        pointer = f"{group}/{path.replace('~', '~0').replace('/', '~1')}/{method.lower()}"
        redoc = "/".join(filter(None, (redoc_tag, f"operation/{name}" if name else pointer)))
        anchor = name.replace(" ", "-") or "-".join(re.findall(r"\w+", f"{method.lower()} {path}"))
        summary = operation.line("summary") or path_item.line("summary")
        suffix = (" (webhook)" if group == "webhooks" else "") + (f": {summary}" if summary else "")
        names = filter(None, (name, request, path))
        self._heading(level, request + suffix, anchor, redoc, names, code_span(request) + suffix)
        earlier = self._described if self._allowance.is_sparing else None
        blocks = [*Operation(request, operation, path_item, self._schemas, self._prose, earlier).blocks()]
        # An operation with only a heading would be dropped as empty.
        self._outline.add(*blocks or [Block("prose", summary or code_span(request))])
        self._pay_for_section()

    def _pay_for_section(self) -> None:
        self._allowance.spend(sum(len(block.text) for block in self._outline.current.blocks))

    def _named_schemas(self) -> None:
        self._heading(2, "Schemas", "schemas")
        for name, schema in self._schemas.named():
            name = " ".join(name.split())
            self._heading(3, name, name.replace(" ", "-"), f"schema/{name}", [name], code_span(name))
            if schema.line("title") not in ("", name):
                self._outline.add(Block("prose", schema.line("title")))
            self._outline.add(*self._prose.blocks(self._schemas.description(schema)))
            self._outline.add(Block("prose", f"Type: {self._schemas.summary(schema) or 'any'}"))
            if chooser := schema["discriminator"].line("propertyName") or schema.line("discriminator"):
                self._outline.add(Block("prose", f"The field {code_span(chooser)} tells its kinds apart."))
            self._outline.add(*self._schemas.own_fields(schema))
            for sample in (schema["example"], *schema["examples"].items()[:1]):
                if sample.value is not None:
                    self._outline.add(Block("prose", "Example:"), example(sample.value))
            self._pay_for_section()


def _facts(node: Node, names: Iterable[str]) -> str:
    return ", ".join(f"{name} {code_span(node.line(name))}" for name in names if name in node)


def _redoc_slug(text: str) -> str:
    return "-".join(re.sub(r"""[^\w\s$*+~.()'"!:@-]""", "", text.replace("&", "and")).split())
