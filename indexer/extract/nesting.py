"""Lists, quotes and admonitions, which hold other blocks. Every format writes them with these functions."""

import re
from collections.abc import Iterable, Sequence

from indexer.content.documents import Block

_LIST_OR_QUOTE = re.compile(r"[->] |\d+\. ")
_ADMONITION = re.compile(
    r"abstract|admonition|alert|aside|attention|bug|callout|caution|danger|deprecated|error|example|failure"
    r"|hint|important|info|note|notice|question|quote|see-?also|success|tip|todo|warn|warning",
    re.IGNORECASE,
)


def join(blocks: Iterable[Block]) -> str:
    """Join the blocks of a list item or quote. A bullet list follows its paragraph with no blank line."""
    parts = []
    for block in blocks:
        parts += ["\n" if block.text.startswith("- ") else "\n\n", block.text]
    return "".join(parts[1:])


def with_lead(lead: str, blocks: Sequence[Block]) -> list[Block]:
    """Put a term or label before the blocks. It shares its line with an opening paragraph."""
    if blocks and blocks[0].kind in ("prose", "links") and not _LIST_OR_QUOTE.match(blocks[0].text):
        return [Block(blocks[0].kind, f"{lead} {blocks[0].text}"), *blocks[1:]]
    return [Block("prose", lead), *blocks]


def lead_in(lead: str, blocks: Sequence[Block]) -> str:
    return join(with_lead(lead, blocks))


def list_item(text: str, number: int | None = None) -> str:
    """Put a bullet or a number before the text, and indent its other lines to match."""
    marker = "- " if number is None else f"{number}. "
    if "\n" in text:
        text = re.sub(r"\n(?=.)", "\n" + " " * len(marker), text)
    return marker + text


def listing(items: Iterable[str], start: int | None = None) -> str:
    """Write a list, numbered if it has a `start`. Empty items are left out."""
    lines = []
    for place, text in enumerate(filter(None, items)):
        number = None if start is None else start + place
        if text.startswith("```"):
            # A fence is easier to find again when it starts its own line.
            lines.append(list_item(f"\n{text}", number).replace(" \n", "\n", 1))
        else:
            lines.append(list_item(text, number))
    return "\n".join(lines)


def quote(text: str) -> Block:
    lines = text.split("\n") if text else []
    return Block("prose", "\n".join(f"> {line}" if line else ">" for line in lines))


def is_admonition(kind: str) -> bool:
    return bool(_ADMONITION.fullmatch(kind))


def admonition_label(kind: str, title: str) -> str:
    """Return what stands before an admonition's text: "Warning", or "Warning: Data loss"."""
    if title and (kind == "admonition" or title.lower().startswith(kind)):
        return title.rstrip(":")
    return f"{kind.capitalize()}: {title.rstrip(':')}" if title else kind.capitalize()


def admonition(label: str, blocks: Sequence[Block]) -> Block:
    return quote(lead_in(f"**{label}:**", blocks))
