"""rustdoc's pages. An entry's id gives its kind and its name, as `method.drain` does."""

import re

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import ancestors, classes, drop, drop_all, element, holds, replace, text_of
from indexer.extract.html.references.members import find_title
from indexer.extract.html.references.reference import Entry, Reference, one_line

_MEMBER = re.compile(
    r"(?:method|tymethod|structfield|variant|associatedtype|associatedconstant)\.(\w+)(?:\.field\.(\w+))?(?:-\d+)?"
)
_CONTROLS = "summary.hideme, a.tooltip, a.src, a.srclink, a.anchor, #copy-path, .notable-traits"


def rewrite(reference: Reference) -> None:
    body = reference.body
    if not holds(body, ".code-header, .structfield, .main-heading"):
        return  # Other generators have a `docblock` too.
    reference.separator, reference.is_generated = "::", True
    reference.namespace = [text_of(link) for link in body.css(".rustdoc-breadcrumbs a")]
    drop_all(body, f"{_CONTROLS}, .rustdoc-breadcrumbs")
    title = find_title(reference)
    owner = title[1]["name"] if title else ""
    is_trait = title is not None and title[1]["type"] == "Trait"

    for node in body.css(".rightside, .sub-heading, .out-of-band"):
        _say_since(reference, node)
    for description in body.css(".impl-items .docblock, .methods .docblock, .variants .docblock"):
        reference.keep_in_one_section(description)
    for code in body.css("pre.rust"):
        code.attrs["data-language"] = "rust"
    for where in body.css("pre div.where"):
        where.insert_before("\n")
    for heading in body.css(".code-header"):
        if (holder := heading.parent) is not None:
            # On a trait's page, what other types implement repeats the trait's own members.
            is_repeat = is_trait and any("impl-items" in classes(node) for node in ancestors(holder, 3))
            reference.entries[heading.mem_id] = _entry(reference, owner, holder.id, heading, is_repeat)
    for field in body.css("span.structfield[id], .sub-variant-field > span[id]"):
        tag = "h3" if "structfield" in classes(field) else "h5"
        replace(field, reference.heading(tag, field.id, _entry(reference, owner, field.id, field, False)))


def _say_since(reference: Reference, corner: Node) -> None:
    """The corner beside a signature has the release that added it, as a bare number."""
    since = corner.css_first(".since")
    if since is not None and text_of(since) and corner.parent is not None:
        corner.parent.insert_child(element(reference.tree, "p", f"Since {text_of(since)}"), move=True)
    drop(corner)


def _entry(reference: Reference, owner: str, anchor: str | None, node: Node, is_repeat: bool) -> Entry:
    signature = one_line(node)
    member = _MEMBER.fullmatch(anchor or "")
    if member is None:
        return Entry(signature.partition(" where ")[0], (), signature)
    names = () if is_repeat else (reference.qualified(owner, member[1], member[2]),)
    return Entry(member[2] or member[1], names, signature)
