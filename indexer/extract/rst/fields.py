"""The field lists of docstrings, such as `:param size:`, grouped as Sphinx shows them."""

from collections.abc import Iterable, Iterator

from indexer.content.documents import Block
from indexer.extract.nesting import join, lead_in, listing
from indexer.extract.outline import code_span

_TITLES = {
    **dict.fromkeys(("param", "parameter", "arg", "argument"), "Parameters"),
    **dict.fromkeys(("key", "keyword", "kwarg", "kwparam"), "Keyword arguments"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variables"),
    **dict.fromkeys(("raises", "raise", "except", "exception", "throws"), "Raises"),
    **dict.fromkeys(("returns", "return"), "Returns"),
    **dict.fromkeys(("yields", "yield"), "Yields"),
    "rtype": "Return type",
}
_TYPES = ("type", "kwtype", "paramtype", "vartype")
_UNSEEN = ("meta", "no-search", "nocomments", "nosearch", "orphan", "tocdepth")


def field_blocks(fields: Iterable[tuple[str, list[Block]]]) -> Iterator[Block]:
    """Each field is given as its name and its body."""
    listed = [(name.partition(" ")[0], name.split()[1:], blocks) for name, blocks in fields]
    described = {words[-1] for kind, words, _ in listed if kind in _TITLES and words}
    types = {words[0]: join(blocks) for kind, words, blocks in listed if kind in _TYPES and words}
    groups: dict[str, list[tuple[str, list[Block]]]] = {}
    for kind, words, blocks in listed:
        if kind in _UNSEEN or (kind in _TYPES and words and words[0] in described):
            continue
        if kind not in _TITLES:
            term = " ".join([kind, *words])
        elif words:
            declared = " ".join(words[:-1]) or types.get(words[-1], "")
            term = code_span(words[-1].strip("`")) + (f" ({declared})" if declared else "")
        else:
            term = ""
        if blocks or (words and kind in _TITLES):
            groups.setdefault(_TITLES.get(kind, ""), []).append((term, blocks))
    for title, items in groups.items():
        if title and len(items) == 1 and not items[0][0]:
            yield Block("prose", lead_in(f"**{title}:**", items[0][1]))
        else:
            lines = listing(_item(term, blocks) for term, blocks in items)
            yield Block("prose", f"**{title}:**\n{lines}" if title else lines)


def _item(term: str, blocks: list[Block]) -> str:
    return lead_in(f"{term.rstrip(':')}:", blocks) if term and blocks else term or join(blocks)
