"""Markdown as styled lines.

rich has a renderer of its own, but it drops what looks like HTML and cuts wide tables short. Here, whatever
cannot be drawn is shown as it was written.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.style import Style
from rich.text import Text

from indexer.api.linking import is_safe_link
from indexer.cli.views import canvas
from indexer.cli.views.canvas import indented, styled, wrapped
from indexer.cli.views.code import highlighted
from indexer.cli.views.tables import table_lines
from indexer.text.lines import printable

MAX_NESTING = 20
SHORT_LINE = 40
"""An author who wraps prose fills the lines further than this, so a break after a shorter one was meant."""
_MARKS = {"em": Style(italic=True), "strong": Style(bold=True), "s": Style(strike=True)}
_CELL_BORDER = re.compile(r"(?<!\\)\|")

Mark = Callable[[Text], None]
"""It adds styles to a paragraph, a cell or a block of code, before that is broken into lines."""


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link that is refused stays as it was written, and so does `handlers[name](event)`."""
        return is_safe_link(url)


_PARSER = _Parser("commonmark", {"html": False, "maxNesting": MAX_NESTING})
_PARSER.enable(["table", "strikethrough"]).disable(["reference", "image"])


def markdown_lines(markdown: str, width: int, mark: Mark | None = None, spaced: bool = True) -> list[Text]:
    """Without `spaced`, no empty line is put between blocks."""
    markdown = printable(markdown)
    tokens = _PARSER.parse(markdown)
    drawing = _Drawing(markdown.split("\n"), mark or (lambda text: None), spaced)
    # The parser drops blocks that lie deeper than its limit, and a tree of emphasis could exhaust the stack.
    if any(each.level >= MAX_NESTING - 1 for token in tokens for each in (token, *(token.children or ()))):
        return drawing.as_written(0, None)
    return drawing.blocks(SyntaxTreeNode(tokens).children, width)


def code_lines(code: str, language: str, mark: Mark | None = None) -> list[Text]:
    """Long lines are left whole for the terminal to wrap, so that they are copied as they are."""
    text = highlighted(printable(code).removesuffix("\n").expandtabs(4), language)
    if mark:
        mark(text)
    return list(text.split(allow_blank=True))


class _Drawing:
    def __init__(self, source: list[str], mark: Mark, spaced: bool) -> None:
        self._source, self._mark, self._spaced = source, mark, spaced

    def blocks(self, nodes: Sequence[SyntaxTreeNode], width: int) -> list[Text]:
        lines: list[Text] = []
        for place, node in enumerate(nodes):
            # The paragraphs of a list that was written without empty lines are hidden.
            if place and self._spaced and not (nodes[place - 1].hidden or node.hidden):
                lines.append(Text())
            lines += self._block(node, width)
        return lines

    def as_written(self, start: int, end: int | None) -> list[Text]:
        return code_lines("\n".join(self._source[start:end]), "", self._mark)

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        match node.type:
            case "paragraph":
                return wrapped(self._text(node), width)
            case "heading":
                text = self._text(node)
                text.stylize_before(canvas.HEADING)
                level = styled("#" * int(node.tag[1]) + " ", canvas.QUIET)
                return indented(wrapped(text, width - len(level)), level)
            case "fence" | "code_block":
                return self._code(node, width)
            case "blockquote":
                bar = styled("│ ", canvas.QUIET)
                return indented(self.blocks(node.children, width - 2) or [Text()], bar, bar)
            case "bullet_list" | "ordered_list":
                return self._list(node, width)
            case "table":
                return self._table(node, width)
        return [styled("─" * width, canvas.QUIET)]

    def _code(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        """What follows a fence's language, such as a file's name, is shown above the code."""
        language, _, caption = node.info.strip().partition(" ")
        above = wrapped(styled(caption, canvas.QUIET), width - 2) if caption else []
        return indented([*above, *code_lines(node.content, language, self._mark)], "  ")

    def _list(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        lines: list[Text] = []
        is_tight = any(child.hidden for item in node.children for child in item.children)
        for item in node.children:
            if lines and self._spaced and not is_tight:
                lines.append(Text())
            bullet = f"{item.info}{item.markup} " if item.info else "• "
            lines += indented(self.blocks(item.children, width - len(bullet)) or [Text()], bullet)
        return lines

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        rows = [
            [self._text(cell) for cell in row.children] for part in node.children for row in part.children
        ]
        start, end = node.map or (0, 0)
        # The parser drops the cells of a row that has more of them than the header.
        written = (_CELL_BORDER.split(line.strip(" >").removeprefix("|")) for line in self._source[start:end])
        if any("".join(cells[len(rows[0]) :]).strip() for cells in written):
            return self.as_written(start, end)
        return table_lines(rows[0], rows[1:], width)

    def _text(self, node: SyntaxTreeNode) -> Text:
        inline = node.children[0].token
        text = Text()
        for piece, style in _pieces((inline and inline.children) or []):
            text.append(printable(piece), style)
        self._mark(text)
        return text


def _pieces(tokens: list[Token]) -> Iterator[tuple[str, Style]]:
    """Yield the text of a paragraph, each piece with its style."""
    styles, closings, line_length = [Style()], [], 0
    for place, token in enumerate(tokens):
        piece, style = "", styles[-1]
        if token.type == "link_open":
            url = str(token.attrs["href"])
            styles.append(style + canvas.LINK + Style(link=url))
            closings.append(f" ({token.attrs['title']})" if "title" in token.attrs else "")
            if tokens[place + 1].type == "link_close":
                piece, style = url, styles[-1]
        elif token.nesting == 1:
            piece = token.markup if _is_no_emphasis(tokens, place) else ""
            styles.append(style if piece else style + _MARKS[token.tag])
            closings.append(piece)
        elif token.nesting == -1:
            styles.pop()
            piece, style = closings.pop(), styles[-1]
        elif token.type == "code_inline":
            piece, style = token.content, style + canvas.CODE
        elif token.type in ("softbreak", "hardbreak"):
            # An excerpt may start inside a table, whose rows then have no header to make them one.
            is_row = any(following.content.startswith("|") for following in tokens[place + 1 : place + 2])
            piece = "\n" if token.type == "hardbreak" or line_length < SHORT_LINE or is_row else " "
        else:
            piece = token.content
        line_length = 0 if token.type.endswith("break") else line_length + len(piece) + _hidden_length(token)
        yield piece, style


def _hidden_length(token: Token) -> int:
    return len(token.markup) + len(str(token.attrs.get("href", "")))


def _is_no_emphasis(tokens: list[Token], place: int) -> bool:
    """Plain text has marks that only look like emphasis, as in `__init__`, `2*x*y` and `src/**/*.md`."""
    before = tokens[place - 1].content[-1:] if place and tokens[place - 1].type == "text" else ""
    inside = tokens[place + 1].content
    is_dunder = tokens[place].markup == "__" and inside.isidentifier()
    return is_dunder or bool(re.fullmatch(r"[A-Za-z0-9/.]", before)) or inside[:1] in ("/", ",")
