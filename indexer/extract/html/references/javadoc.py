"""javadoc's pages, from Java 8 on."""

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    ancestors,
    children,
    classes,
    drop,
    element,
    holds,
    replace,
    retag,
    text_of,
)
from indexer.extract.html.references.reference import Reference

_LAYOUT_LISTS = "ul.summary-list, ul.details-list, ul.member-list, ul.blockList, ul.blockListLast"
_COLUMNS = {"two-column-summary": 2, "three-column-summary": 3, "four-column-summary": 4}


def rewrite(reference: Reference) -> None:
    body = reference.body
    reference.is_generated = True
    for package in body.css(".header .sub-title, .header .subTitle")[-1:]:
        reference.namespace = text_of(package).split()[-1:]
    if not reference.namespace:  # From Java 23 on, only the breadcrumbs have the package.
        crumbs = body.css(".sub-nav-list a[href$='package-summary.html']:not(.current-selection)")
        reference.namespace = [text_of(link) for link in crumbs[-1:]]
    for title in body.css(".header h2.title"):
        retag(reference.tree, title, "h1")
    for node in body.css(_LAYOUT_LISTS):
        for item in [child for child in node.iter() if child.tag == "li"]:
            retag(reference.tree, item, "div")
        retag(reference.tree, node, "div")
    for description in body.css("section.detail .block"):
        reference.keep_in_one_section(description)
    for node in body.css(".table-tabs, div.caption"):
        drop(node)
    for summary in body.css(".summary-table, table.memberSummary"):
        _rewrite_summary(reference, summary)


def _rewrite_summary(reference: Reference, summary: Node) -> None:
    """A summary of the page's own members repeats their first sentences. Others are grids of `<div>`."""
    if holds(summary, "a.member-name-link[href^='#'], .memberNameLink a[href*='#']"):
        section = next((node for node in ancestors(summary, 3) if node.tag == "section"), None)
        drop(summary if section is None or holds(section, ".inherited-list, h3") else section)
        return
    width = next((count for name, count in _COLUMNS.items() if name in classes(summary)), 0)
    if not width:
        return
    tree = reference.tree
    cells = [
        element(tree, "th" if "table-header" in classes(cell) else "td", *children(cell))
        for cell in list(summary.iter())
        if cell.is_element_node
    ]
    rows = [element(tree, "tr", *cells[start : start + width]) for start in range(0, len(cells), width)]
    replace(summary, element(tree, "table", element(tree, "tbody", *rows)))
