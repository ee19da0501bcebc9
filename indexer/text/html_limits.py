"""Refuse HTML on which the parser would spend quadratic time or memory, by a scan of its tags."""

import re
from collections import Counter, defaultdict

from indexer.errors import Unreadable

MAX_DEPTH = 200
MAX_TAGS = 2_000_000
MAX_ATTRIBUTES = 5_000
MAX_COPIED_BYTES = 300_000_000

_FEW_TAGS = 20_000
"""However this many tags nest, the parser is through them in about a second."""
_FEW_LEFT_OPEN = 1000
_ELEMENT_BYTES = 200
"""This is about what the parser allocates for an element, apart from its attributes."""

_NOT_MARKUP = rb"!--.*?(?:-->|\Z)|(?P<raw>script|style|textarea)[\s>].*?(?:</(?P=raw)|\Z)"
_TAG = re.compile(rb"<(?:%b|(/?)([a-z][^\s/<>]*+))" % _NOT_MARKUP, re.DOTALL)
_FORMATTING_OR_CELL = re.compile(
    rb"<(?:%b|(/?)(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u|table|td|th)(?=[\s/>])([^>]*+))"
    % _NOT_MARKUP,
    re.DOTALL,
)
_LONG_TAG = re.compile(rb"<(?:%b|([a-z][^<>]{%d}[^>]*+))" % (_NOT_MARKUP, 2 * MAX_ATTRIBUTES), re.DOTALL)
_ROOT_TAG = re.compile(rb"<(?:html|body)\s([^<>]*+)")
_ATTRIBUTE = re.compile(rb"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|\S*+))?""")


def _names(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


_VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
_INLINE = _names("a b big code em font i nobr s small span strike strong sub sup tt u")
_ENDS = {
    b"a": _names("a"),
    b"p": _names("p"),
    b"li": _names("li p"),
    b"option": _names("option"),
    b"tr": _names("tr td th p"),
    **dict.fromkeys(_names("dd dt"), _names("dd dt p")),
    **dict.fromkeys(_names("td th"), _names("td th p")),
}
"""A start tag ends these elements, whose end tags may be left out."""


def too_deep() -> Unreadable:
    return Unreadable(f"its elements nest over {MAX_DEPTH} deep; close its tags, or exclude the page")


def check_limits(html: bytes, *, is_isolated: bool) -> None:
    """Raise `Unreadable` for a page past a limit. A scan runs only where the worst case would be costly.

    In an isolated process, which has limits of its own, a page that seems to close its tags is trusted.
    """
    tags = html.count(b"<")
    if tags > MAX_TAGS:
        raise Unreadable(f"it has over {MAX_TAGS:,} tags; split it, or exclude the page")
    if tags > _FEW_TAGS:
        _check_depth(html.lower())
    if is_isolated and tags - 2 * html.count(b"</") < _FEW_LEFT_OPEN:
        return
    # At worst, one half of the tags is copied into each of the other half.
    if tags * (len(html) + tags // 4 * _ELEMENT_BYTES) > MAX_COPIED_BYTES:
        _check_copies(html.lower())
    if len(html) > 40 * MAX_ATTRIBUTES:
        _check_attributes(html.lower())


def _check_depth(html: bytes) -> None:
    """For many a tag, the parser looks through every open element. This estimates how many there are."""
    stack: list[bytes] = []
    for _, closes, name in _TAG.findall(html):
        if not name or name in _VOID:
            continue
        if not closes:
            if name in _ENDS:
                _end(stack, _ENDS[name])
            stack.append(name)
            if len(stack) > 5 * MAX_DEPTH:
                raise too_deep()
        elif stack and stack[-1] == name:
            stack.pop()
        elif name in _INLINE:
            _end(stack, frozenset([name]))
        elif name in stack:
            del stack[-1 - stack[::-1].index(name) :]


def _end(stack: list[bytes], names: frozenset[bytes]) -> None:
    """Close the innermost elements that have these names, with the inline elements left open in them."""
    for place in reversed(range(max(0, len(stack) - 20), len(stack))):
        if stack[place] in names:
            del stack[place:]
        elif stack[place] not in _INLINE:
            return


class _OpenFormatting:
    """This tracks the formatting elements, such as `<b>`, that are open in the page or in one table cell."""

    def __init__(self) -> None:
        self.size = 0
        self._attributes: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._alike: Counter[bytes] = Counter()

    def open(self, name: bytes, attributes: bytes) -> None:
        if name == b"a":  # Links do not nest.
            self.close(name)
        if self._alike[name + attributes] < 3:  # The parser keeps no more that are alike.
            self._alike[name + attributes] += 1
            self._attributes[name].append(attributes)
            self.size += _ELEMENT_BYTES + len(attributes)

    def close(self, name: bytes) -> None:
        if self._attributes[name]:
            attributes = self._attributes[name].pop()
            self._alike[name + attributes] -= 1
            self.size -= _ELEMENT_BYTES + len(attributes)


def _check_copies(html: bytes) -> None:
    """The parser copies a formatting element that is left open into each later block of its table cell."""
    cells = [_OpenFormatting()]
    copied = position = 0
    for tag in _FORMATTING_OR_CELL.finditer(html + b"</a>"):
        if cells[-1].size > 3 * _ELEMENT_BYTES:
            copied += cells[-1].size * html.count(b"<", position, tag.end())
            if copied > MAX_COPIED_BYTES:
                raise Unreadable("it leaves too many tags such as <b> open; close them, or exclude the page")
        position = tag.end()
        _, closes, name, attributes = tag.groups()
        if name == b"table" and not closes:
            cells.append(_OpenFormatting())
        elif name in (b"table", b"td", b"th"):
            if len(cells) > 1:
                cells[-1:] = [] if name == b"table" else [_OpenFormatting()]
        elif closes:
            cells[-1].close(name)
        elif name:
            cells[-1].open(name, attributes)


def _check_attributes(html: bytes) -> None:
    """The parser compares each attribute with the element's others. All `<body>` tags make one element."""
    tags = [tag for _, tag in _LONG_TAG.findall(html)]
    for tag in (*tags, b" ".join(_ROOT_TAG.findall(html))):
        if len(set(_ATTRIBUTE.findall(tag))) > MAX_ATTRIBUTES:
            raise Unreadable(f"an element has over {MAX_ATTRIBUTES:,} attributes; exclude the page")
