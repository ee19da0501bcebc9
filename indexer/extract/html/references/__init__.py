"""Generated API references: each entry becomes a heading with an anchor, a qualified name and a signature.

A generator's module rewrites what only that generator writes, and is chosen by its markup. `members` then
applies the rules that hold for any page about one type.
"""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import classes
from indexer.extract.html.references import asciidoc, doxygen, javadoc, members, rustdoc, typedoc
from indexer.extract.html.references.reference import Entries, Reference

_GENERATORS: dict[tuple[str, ...], Callable[[Reference], None]] = {
    ("code-header", "structfield", "rustdoc-breadcrumbs", "docblock"): rustdoc.rewrite,
    ("headertitle", "memproto"): doxygen.rewrite,
    ("tsd-page-title", "tsd-signature"): typedoc.rewrite,
    ("type-signature", "member-signature", "memberSummary", "summary-table"): javadoc.rewrite,
    ("admonitionblock",): asciidoc.rewrite,
}
"""A page with one of these classes is that generator's."""
_TELLING = "div, h4, table, .structfield"
"""Only these elements are asked for their classes, since most elements are `<span>` in code."""


def find_entries(tree: LexborHTMLParser, body: Node) -> Entries:
    """Rewrite the page, and return what its headings define."""
    reference = Reference(tree, body)
    present = {name for names in set(map(classes, body.css(_TELLING))) for name in names.split()}
    for names, rewrite in _GENERATORS.items():
        if not present.isdisjoint(names):
            rewrite(reference)
            break
    members.mark(reference)
    return reference.entries
