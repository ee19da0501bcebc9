"""Doxygen's pages. They list their members first, and then describe those that have more than a line."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    children,
    classes,
    drop,
    drop_all,
    element,
    following,
    preceding,
    replace,
    text_of,
)
from indexer.extract.html.references.reference import Entry, Reference, one_line
from indexer.extract.html.tables import rows

_TITLE = re.compile(
    r"([\w:.]+)(?:<.*>)? "
    r"(?:Class|Struct|Union|Interface|Namespace|Protocol|Exception)(?: Template)? Reference"
)
_ANCHOR = "a[id], a[name]"
_BEFORE_PARAMETERS = re.compile(r"(?<=\w) (?=\()")
_AFTER_POINTER = re.compile(r"(?<= [*&]) (?=\w)|(?<= \*\*) (?=\w)|(?<= &&) (?=\w+[,)])")
_LAST_NAME = re.compile(r"(operator\W+?|~?\w+)\W*$")
_OVERLOAD = re.compile(r"(?:\(\))? ?(?:\[\d+/\d+\])?$")


def rewrite(reference: Reference) -> None:
    body = reference.body
    reference.separator = "::"
    drop_all(body, "#titlearea, .ingroups, .permalink, .dynheader, .dyncontent")
    for link in body.css("a[href*='#']"):
        if link.text() == "More...":
            drop(link)
    _drop_provenance(body)
    owner = _take_title(reference)
    enumerations: dict[str, str] = {}
    described = {_anchor_before(item) for item in body.css("div.memitem")}
    for table in body.css("table.memberdecls"):
        _rewrite_list(reference, table, owner, described, enumerations)
    for item in body.css("div.memitem"):
        _rewrite_description(reference, item, owner, enumerations)


def _drop_provenance(body: Node) -> None:
    """A type's page ends with a rule, a sentence and the list of the files that it was generated from."""
    for rule in body.css("div.contents > hr")[-1:]:
        rest = list(following(rule))
        if [node.tag for node in rest] == ["ul"] and rule.next is not None and rule.next.is_text_node:
            drop(rule.next)
            drop(rest[0])


def _take_title(reference: Reference) -> str:
    """Put the title at the top of the content, and return the type that it names, if any."""
    title, content = reference.body.css_first(".headertitle .title"), reference.body.css_first("div.contents")
    if title is None or content is None or content.first_child is None:
        return ""
    drop_all(title, ".mlabels")
    match = _TITLE.fullmatch(text_of(title))
    entry = Entry(text_of(title), (match[1],) if match else ())
    content.first_child.insert_before(reference.heading("h1", None, entry), move=True)
    content.attrs["role"] = "main"
    drop(title)
    return match[1] if match else ""


def _signature(node: Node) -> str:
    """Doxygen puts a type and its name in two cells, and so a space after each `*`."""
    text = _AFTER_POINTER.sub("", one_line(node))
    is_constant = text.startswith("#define") and len(node.css("td.paramname, td.paramtype")) == 0
    return text if is_constant or node.tag == "tr" else _BEFORE_PARAMETERS.sub("", text, 1)


def _name_of(anchor: Node | None) -> str:
    return (anchor.id or anchor.attrs.get("name") or "") if anchor is not None else ""


def _anchor_before(item: Node) -> str:
    return _name_of(next((node for node in islice(preceding(item), 2) if node.tag == "a"), None))


def _rewrite_list(
    reference: Reference, table: Node, owner: str, described: set[str], enumerations: dict[str, str]
) -> None:
    """A member that is described below leaves the list. One that has its anchor here is an entry."""
    tree = reference.tree
    headings: list[Node] = []
    others: list[Node] = []
    entries: list[Node] = []
    target = others
    template = ""
    for row in table.css("tr"):
        kind, _, member = classes(row).partition(" ")[0].partition(":")
        cells = row.css("td")
        if kind == "heading":
            headings += row.css("h2")
        elif row.css_first(".memTemplParams") is not None:
            template = f"{one_line(row)} "
        elif kind == "memitem" and cells:
            anchor, name = _name_of(row.css_first(_ANCHOR)), cells[-1].css_first("a.el, b")
            signature, template = template + _signature(row), ""
            if member and member in described:
                target = []
                if signature.startswith("enum"):
                    enumerations[member] = signature  # Only the list has the values.
            elif anchor and name is not None:
                target = entries
                entry = Entry(text_of(name), (reference.qualified(owner, text_of(name)),), signature)
                entries.append(reference.heading("h3", anchor, entry))
            else:
                target = others
                others.append(element(tree, "p", element(tree, "code", signature)))
        elif kind != "separator" and cells:
            into = target if kind == "memdesc" else others
            into.append(element(tree, "div", *children(cells[-1])))
    replace(table, *(headings + others + entries if others or entries else ()))


def _rewrite_description(reference: Reference, item: Node, owner: str, enumerations: dict[str, str]) -> None:
    prototype, anchor = item.css_first(".memproto"), _anchor_before(item)
    declared = item.css_first("td.memname")
    if prototype is None or declared is None:
        return
    title = next((node for node in islice(preceding(item), 1) if "memtitle" in classes(node)), None)
    if title is not None:
        name = _OVERLOAD.sub("", text_of(title), 1)
        drop(title)
    else:
        last = _LAST_NAME.search(text_of(declared)[-200:])
        name = last[1] if last else text_of(declared)
    scope = re.search(rf"([\w:.]{{1,200}})(?:::|\.){re.escape(name)}(?!\w)", text_of(declared))
    owner = scope[1] if scope else owner
    labels = ", ".join(map(text_of, prototype.css(".mlabel")))
    drop_all(prototype, ".mlabel")
    entry = Entry(
        name, (reference.qualified(owner, name),), enumerations.get(anchor) or _signature(prototype)
    )

    reference.keep_in_one_section(item)
    note = element(reference.tree, "p", element(reference.tree, "i", labels))
    replace(prototype, reference.heading("h3", None, entry), note)
    for table in item.css("table.params, table.retval, table.tparams, table.exception"):
        _rewrite_parameters(reference, table)
    for table in item.css("table.fieldtable"):
        _rewrite_enumerators(reference, item, table, owner)


def _rewrite_parameters(reference: Reference, table: Node) -> None:
    """The last cell of a row describes what those before it name: "[in]" and "size"."""
    items = []
    for row in rows(table):
        *names, meaning = row.cells
        name = element(reference.tree, "code", " ".join(map(text_of, names)))
        items.append(element(reference.tree, "li", name, ": ", *children(meaning)))
    replace(table, element(reference.tree, "ul", *items))


def _rewrite_enumerators(reference: Reference, item: Node, table: Node, owner: str) -> None:
    """Each becomes an entry at the end of its enumeration."""
    cells = table.css("td.fieldname")
    if not all(cell.css_first(_ANCHOR) for cell in cells):
        return
    for cell in cells:
        name = text_of(cell)
        entry = Entry(name, (reference.qualified(owner, name),), name)
        item.insert_child(reference.heading("h4", _name_of(cell.css_first(_ANCHOR)), entry), move=True)
        for other in list(following(cell)):
            item.insert_child(element(reference.tree, "div", *children(other)), move=True)
    drop(table)
