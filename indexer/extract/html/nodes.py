"""Small questions about elements."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.text import plain
from indexer.text.html_limits import MAX_DEPTH

HEADINGS = "h1, h2, h3, h4, h5, h6"
LEVELS = {f"h{level}": level for level in range(1, 7)}


def classes(node: Node) -> str:
    return node.attrs.get("class") or ""


def text_of(node: Node) -> str:
    return plain(node.text())


def size(node: Node) -> int:
    """Estimate how many characters a reader sees."""
    return len(node.text(strip=True))


def link_size(node: Node) -> int:
    return sum(map(size, node.css("a[href]")))


def own_size(node: Node) -> int:
    """Return the size of the text outside links."""
    return size(node) - link_size(node)


def holds(node: Node, selector: str) -> bool:
    """Say whether `node`, or anything in it, matches."""
    return node.css_first(selector) is not None


def first_element(node: Node) -> Node | None:
    return next((child for child in node.iter() if child.is_element_node), None)


def following(node: Node) -> Iterator[Node]:
    """Yield the elements after `node` that share its parent."""
    sibling = node.next
    while sibling is not None:
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.next


def ancestors(node: Node, most: int) -> Iterator[Node]:
    """Yield the nearest elements around `node`."""
    parent = node.parent
    while most and parent is not None and parent.is_element_node:
        yield parent
        parent, most = parent.parent, most - 1


def outermost(nodes: list[Node]) -> list[Node]:
    """Return those of `nodes` that are in none of the others, each once."""
    unique = {node.mem_id: node for node in nodes}
    return [n for n in unique.values() if not any(p.mem_id in unique for p in ancestors(n, MAX_DEPTH))]


def drop(node: Node) -> None:
    """Take `node` out of the page. Its subtree stays whole, so results of earlier queries remain usable."""
    node.decompose(recursive=False)


def preceding(node: Node) -> Iterator[Node]:
    """Yield the elements before `node` that share its parent, nearest first."""
    sibling = node.prev
    while sibling is not None:
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.prev


def drop_all(root: Node, selector: str) -> None:
    for node in root.css(selector):
        drop(node)


def element(tree: LexborHTMLParser, tag: str, *content: Node | str, id: str | None = None) -> Node:
    """Make an element. Nodes among its content move into it."""
    node = tree.create_node(tag)
    if id:
        node.attrs["id"] = id
    for part in content:
        if isinstance(part, str):
            node.insert_child(part)
        else:
            node.insert_child(part, move=True)
    return node


def children(node: Node) -> list[Node]:
    """Return the elements and texts directly in `node`."""
    return list(node.iter(include_text=True))


def replace(old: Node, *new: Node) -> None:
    for node in new:
        old.insert_before(node, move=True)
    drop(old)


def retag(tree: LexborHTMLParser, node: Node, tag: str) -> Node:
    """Put an element of another kind in the place of `node`, with its id and its content."""
    new = element(tree, tag, *children(node), id=node.id)
    replace(node, new)
    return new
