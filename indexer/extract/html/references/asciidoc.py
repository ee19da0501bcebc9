"""The pages of AsciiDoc and Asciidoctor."""

from indexer.extract.html.nodes import children, element, replace, text_of
from indexer.extract.html.references.reference import Reference


def rewrite(reference: Reference) -> None:
    tree = reference.tree
    for box in reference.body.css(".admonitionblock"):
        # It is a table with the kind in one cell and the text in the other.
        icon, content = box.css_first("td.icon"), box.css_first("td.content")
        if icon is None or content is None:
            continue
        picture = icon.css_first("[title], [alt]")
        kind = picture and (picture.attrs.get("title") or picture.attrs.get("alt"))
        title = element(tree, "h6", text_of(icon) or kind or "Note")
        note = element(tree, "div", title, *children(content), id=box.id)
        note.attrs["class"] = "admonition"
        replace(box, note)
