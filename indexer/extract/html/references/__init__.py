"""Generated API references: each entry becomes a heading with an anchor, a qualified name and a signature.

A generator's module rewrites what only that generator writes, and is chosen by its markup. `members` then
applies the rules that hold for any page about one type.
"""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import holds
from indexer.extract.html.references import asciidoc, doxygen, javadoc, members, rustdoc, typedoc
from indexer.extract.html.references.reference import Entries, Reference

_GENERATORS: dict[str, Callable[[Reference], None]] = {
    ".code-header, .structfield, .item-decl, rustdoc-toolbar": rustdoc.rewrite,
    ".headertitle, .memproto": doxygen.rewrite,
    ".tsd-page-title, .tsd-signature": typedoc.rewrite,
    ".type-signature, .member-signature, .memberSummary, .summary-table": javadoc.rewrite,
    ".sectionbody, .admonitionblock": asciidoc.rewrite,
}
_ANY_GENERATOR = ", ".join(_GENERATORS)


def find_entries(tree: LexborHTMLParser, body: Node) -> Entries:
    """Rewrite the page, and return what its headings define."""
    reference = Reference(tree, body)
    if holds(body, _ANY_GENERATOR):
        for markup, rewrite in _GENERATORS.items():
            if holds(body, markup):
                rewrite(reference)
                break
    members.mark(reference)
    return reference.entries
