"""docutils' nodes as Markdown blocks."""

import re
from collections.abc import Iterable, Iterator

from docutils import nodes

from indexer.content.documents import Block
from indexer.extract.nesting import admonition, admonition_label, is_admonition, join, lead_in, listing, quote
from indexer.extract.outline import MAX_URL, bold, code_span, fence, is_internal, table
from indexer.extract.rst.parser import VERBATIM, directive, split_title

ENTRY = re.compile(
    r"\w+:(?!(current)?module$|namespace)[\w:-]+|(auto)?(attribute|class|data|decorator|exception|function|method)"
    r"|(abstract|class|coroutine|static)(function|method)|(cmd)?option|confval|describe|envvar|property"
)
"""These directives describe an API, with a signature for each argument."""
_VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_LAYOUT = re.compile(
    r"class|(\w+:)?(current)?module|container|cssclass|grid\S*|hlist|ifconfig|only|program|rst-class"
)


class Renderer:
    def __init__(self) -> None:
        self.links: list[str] = []

    def text(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return node.astext()
        if isinstance(node, nodes.literal | nodes.title_reference | nodes.option):
            return code_span(" ".join(node.astext().split()))
        text = "".join(map(self.text, node.children))
        match node:
            case nodes.strong():
                return f"**{text}**"
            case nodes.emphasis():
                return f"*{text}*"
            case nodes.footnote_reference() | nodes.citation_reference():
                return f"[{text}]"
            case nodes.classifier():
                return f" ({text})"
            case nodes.reference() if (target := node.get("refuri")) and text not in ("", target):
                if len(target) > MAX_URL:
                    return text
                if not is_internal(target):
                    return f"[{text}]({target})"
                self.links.append(target)
        return text

    def blocks(self, children: Iterable[nodes.Node]) -> list[Block]:
        return [block for node in children for block in self._render(node) if block.text]

    def _render(self, node: nodes.Node) -> Iterator[Block]:
        match node:
            case nodes.Invisible():
                return
            case directive():
                yield from self._directive(node)
            case nodes.system_message():
                # What docutils could not parse is kept as it was written.
                yield from (fence(lost.astext()) for lost in node.findall(nodes.literal_block))
            case nodes.FixedTextElement():
                yield fence(node.astext(), "pycon" if isinstance(node, nodes.doctest_block) else "")
            case nodes.title():
                yield bold(self.text(node))
            case nodes.TextElement():
                yield Block("prose", self.text(node).strip())
            case nodes.bullet_list() | nodes.enumerated_list():
                start = node.get("start", 1) if isinstance(node, nodes.enumerated_list) else None
                yield Block("prose", listing((join(self.blocks(item.children)) for item in node), start))
            case nodes.definition_list() | nodes.field_list() | nodes.option_list():
                yield Block("prose", listing(map(self._definition, node.children)))
            case nodes.footnote() | nodes.citation() if node.children and isinstance(node[0], nodes.label):
                yield Block("prose", lead_in(f"[{node[0].astext()}]", self.blocks(node.children[1:])))
            case nodes.block_quote():
                blocks = self.blocks(node.children)
                is_prose = all(block.kind == "prose" for block in blocks)
                yield from [quote(join(blocks))] if is_prose else blocks
            case nodes.tgroup():
                yield from self._table(node)
            case nodes.Element():
                yield from self.blocks(node.children)

    def _definition(self, item: nodes.Node) -> str:
        *terms, definition = item.children
        parts = terms[0].children if isinstance(terms[0], nodes.option_group) else terms
        term = (", " if parts is not terms else "").join(map(self.text, parts))
        blocks = self.blocks(definition.children)
        return lead_in(f"{term.rstrip(':')}:", blocks) if blocks else ""

    def _table(self, group: nodes.tgroup) -> Iterator[Block]:
        rows = [row for part in group.children for row in part.children]
        cells = [[self.blocks(entry.children) for entry in row.children] for row in rows]
        if any("```" in block.text for row in cells for cell in row for block in cell):
            # A pipe table cannot hold a fence.
            yield from (block for row in cells for cell in row for block in cell)
        elif cells:
            yield table([[join(cell) for cell in row] for row in cells])

    def _directive(self, node: directive) -> Iterator[Block]:
        name, arguments, options = node["name"], node["arguments"], node["options"]
        title, body = self.text(node[0]), self.blocks(node.children[1:])
        if VERBATIM.fullmatch(name):
            yield bold(options.get("caption", ""))
            if name == "math":
                yield fence("\n".join(filter(None, [*arguments, node["text"]])), "math")
            else:
                yield fence(node["text"], "".join(" ".join(arguments).split()[:1]))
        elif name == "toctree":
            entries = [split_title(line.strip()) for line in node["text"].split("\n") if line.strip()]
            self.links += [target for _, target in entries if is_internal(target)]
            yield Block("links", listing(text or target for text, target in entries))
        elif name in _VERSIONS:
            version, _, text = title.partition(" ")
            if text:
                body.insert(0, Block("prose", text))
            yield admonition(f"{_VERSIONS[name]} {version}", body)
        elif is_admonition(name):
            yield admonition(admonition_label(name, title), body)
        elif ENTRY.fullmatch(name):
            yield Block("prose", "\n".join(map(code_span, signatures(node))))
            yield from body
        else:
            if name in ("figure", "image") or _LAYOUT.fullmatch(name):
                yield Block("prose", options.get("alt") or options.get("synopsis", ""))
            else:
                yield bold(title) if body and len(arguments) == 1 else Block("prose", title)
            yield from body


def signatures(entry: directive) -> list[str]:
    lines = "\n".join(entry["arguments"]).replace("\\\n", "").replace(",\n", ", ").split("\n")
    return [re.sub(r"\\(.)", r"\1", line) for line in lines if line]
