"""docutils' nodes as Markdown blocks."""

import re
from collections.abc import Iterable, Iterator

from docutils import nodes

from indexer.content.documents import Block
from indexer.extract.nesting import admonition, admonition_label, is_admonition, join, lead_in, listing, quote
from indexer.extract.outline import MAX_URL, bold, code_span, fence, is_internal, table
from indexer.extract.rst.domains import signatures
from indexer.extract.rst.fields import field_blocks
from indexer.extract.rst.parser import ENTRY, LAYOUT, any_role, directive, split_title

_VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_DOCTEST_MARKS = re.compile(r"(?<! )[ ]*+#[ ]*+doctest:.*|^[ ]*+<BLANKLINE>$", re.MULTILINE)
_LANGUAGES = {
    "doctest": "pycon",
    "graphviz": "dot",
    "math": "math",
    "mermaid": "mermaid",
    "testcode": "python",
}


class Renderer:
    def __init__(self, links: list[str]) -> None:
        self.links = links
        self._language = ""
        """A `highlight` directive sets this for the literal blocks that follow it."""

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
            case nodes.problematic() if text.startswith("[") and text.endswith("]_"):
                # Several docstrings of one page may each have a footnote with this number.
                return text[:-1]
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
                yield _code(
                    node.astext(), "pycon" if isinstance(node, nodes.doctest_block) else self._language
                )
            case nodes.title():
                yield bold(self.text(node))
            case nodes.TextElement():
                yield Block("prose", self.text(node).strip())
            case nodes.bullet_list() | nodes.enumerated_list():
                start = node.get("start", 1) if isinstance(node, nodes.enumerated_list) else None
                yield Block("prose", listing((join(self.blocks(item.children)) for item in node), start))
            case nodes.field_list():
                fields = (field.children for field in node.children)
                yield from field_blocks(
                    (self.text(name), self.blocks(body.children)) for name, body in fields
                )
            case nodes.definition_list() | nodes.option_list():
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
        if name == "highlight":
            self._language = "".join(arguments[:1])
        elif name == "title" or is_unexpanded(node):
            return
        elif name == "raw":
            if "html" in " ".join(arguments).lower().split():
                from indexer.extract.html import fragment_blocks

                yield from fragment_blocks(node["text"], self.links)
        elif node["is_code"]:
            yield bold(options.get("caption", ""))
            if name == "math":
                yield fence("\n".join(filter(None, [*arguments, node["text"]])), "math")
            else:
                written = "".join(" ".join(arguments).split()[:1]) if "code" in name else ""
                language = _LANGUAGES.get(name) or written or self._language
                yield _code(node["text"], language) if node["text"] else Block("prose", "")
        elif name == "toctree":
            entries = [split_title(line.strip()) for line in node["text"].split("\n") if line.strip()]
            self.links += [target for _, target in entries if is_internal(target)]
            yield Block("links", listing(text or target for text, target in entries))
        elif name in _VERSIONS:
            version, _, text = title.partition(" ")
            label, body = f"{_VERSIONS[name]} {version}", [Block("prose", text), *body] if text else body
            yield admonition(label, body) if body else quote(bold(label).text)
        elif is_admonition(name):
            yield admonition(admonition_label(name, title), body)
        elif ENTRY.fullmatch(name) and arguments:
            yield Block("prose", "\n".join(map(code_span, signatures(node))))
            yield from body
        else:
            if name in ("figure", "image") or LAYOUT.fullmatch(name):
                yield Block("prose", options.get("alt") or options.get("synopsis", ""))
            else:
                yield bold(title) if body and len(arguments) == 1 else Block("prose", title)
            yield from body


def role_text(name: str, text: str, links: list[str]) -> str:
    """Return the Markdown for a role, which means the same in MyST. A link to a page is added to `links`."""
    return "".join(map(Renderer(links).text, any_role(name, text, text)[0]))


def is_unexpanded(node: directive) -> bool:
    """Return whether it asks autodoc for text, and has nothing of its own but names."""
    is_autodoc = node["name"].startswith("auto") and ENTRY.fullmatch(node["name"])
    has_only_a_name = not node["text"] and "(" not in "".join(node["arguments"])
    return node["name"] == "autosummary" or bool(is_autodoc and has_only_a_name)


def _code(code: str, language: str) -> Block:
    """Sphinx hides what only `doctest` needs."""
    if "doctest:" in code or "<BLANKLINE>" in code:
        code = _DOCTEST_MARKS.sub("", code) if code.startswith(">>>") else code
    return fence(code, language)
