"""TypeDoc's pages."""

from indexer.extract.html.nodes import classes, drop_all, retag, text_of
from indexer.extract.html.references.reference import Reference

_DESCRIPTIONS = ".tsd-description, .tsd-member .tsd-comment, .tsd-type-declaration, .tsd-member .tsd-panel"


def rewrite(reference: Reference) -> None:
    body = reference.body
    reference.is_generated = True
    if (content := body.css_first(".col-content")) is not None and content.css_first("h1") is not None:
        content.attrs["role"] = "main"
    reference.namespace = [text_of(link) for link in body.css(".tsd-breadcrumb a")][:-1]
    # The index only links to the members below it.
    drop_all(body, ".tsd-breadcrumb, .tsd-index-group, .tsd-anchor-icon")
    for term in body.css("dt.tsd-member-summary[id]"):
        del term.attrs["id"]  # It only leads to the entry's own page.
    for description in body.css(_DESCRIPTIONS):
        reference.keep_in_one_section(description)
    for badge in body.css(".tsd-tag"):
        badge.insert_after(" ")
    for code in body.css("pre > code[class]"):
        if classes(code).isalpha():
            code.attrs["data-language"] = classes(code)
    # Overloads are the items of a list, and each is too long for a bullet.
    for node in body.css(".tsd-signatures > li, .tsd-descriptions > li"):
        names = classes(node)
        retag(reference.tree, node, "div").attrs["class"] = names
    for node in body.css("aside.tsd-sources"):
        retag(reference.tree, node, "div")
