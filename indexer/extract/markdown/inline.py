"""Inline Markdown in one pass: links, images, HTML and entities are rewritten, and the rest is left alone."""

import html
import re
from urllib.parse import urlsplit

from markdown_it.common.utils import normalizeReference, unescapeAll
from markdown_it.token import Token

from indexer.extract.markdown.parser import References, parser
from indexer.extract.outline import MAX_URL, code_span, is_internal

CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?P<code>(?:[^`]++|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)"
_FORMULA = (
    r"<math\b(?:(?!</?math\b).)*?<annotation\b[^<>]*>(?P<tex>[^<]*+)</annotation\s*>"
    r"\s*(?:</semantics\s*>\s*)?</math\s*>"
)
_TOKEN = re.compile(
    rf"""(?=[\\`!\[\]<&])(?:
      \\(?P<escaped>[!-/:-@\[-`{{-~\n])
    | {CODE_SPAN}
    | (?P<opener>!?\[) | (?P<closer>\])
    | (?P<comment><!--(?:(?!<!--).)*?-->)
    | <code>(?P<html_code>[^<]*+)</code>
    | {_FORMULA}
    | <(?P<slash>/?)(?P<tag>[a-zA-Z][a-zA-Z0-9]*+)(?P<attributes>\s[^<>]*+|/?)>
    | (?P<entity>&\#?\w{{1,32}};)
    )""",
    re.VERBOSE | re.DOTALL,
)
_TARGET = re.compile(
    r"""\(\s*+(?:<(?P<angled>[^<>\n]*+)>|(?P<bare>(?:\\.|[^\s()]|\((?:[^\s()]|\([^\s()]*+\))*+\))*+))
    (?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?\s*+\)""",
    re.VERBOSE,
)
_LABEL = re.compile(r"\[([^\[\]]{0,999})\]")
_ALT = re.compile(r"""\balt=(?:"([^"]*)"|'([^']*)')""")
_LINE_START = re.compile(r"\n[ \t]+")
_KEPT_ESCAPES = "\\`*|#~"
_LONGEST_HEADING = 2000
"""A full inline parse can take quadratic time, so a longer heading keeps its marks."""
_LONGEST_LABEL = 50
"""Bracketed text of more pieces than this is not looked up as a link label."""

# HTML tags leave these marks, or nothing. Any other is text, as in `List<int>`.
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "tt": "`"}
_PREFIXES = {"sup": "^", "sub": "_"}
_SILENT_TAG = re.compile(
    r"a|abbr|big|center|cite|d[dlt]|del|details|dfn|div|font|ins|kbd|li|mark|math|m(frac|[ino]|row|sqrt|sub"
    r"|sup|text)|[ou]l|p|picture|q|s|samp|semantics|small|source|span|summary|u|var|wbr"
)
_END_TAG = re.compile(r"</([a-zA-Z]+)")
_HREF = re.compile(r"""\bhref=["']([^"']*)""")


class Inline:
    """This rewrites the inline text of one page, and collects its links."""

    def __init__(self, url: str) -> None:
        self.references: References = {}
        self.links: list[str] = []
        self.linked = 0
        """This many characters of the output so far are links."""
        parts = urlsplit(url) if url.startswith(("http://", "https://")) else None
        self._site = (f"{parts.scheme}://{parts.netloc}/",) if parts else ()

    def rewrite(self, source: str) -> str:
        source = _LINE_START.sub("\n", source) if "\n" in source else source
        out: list[str] = []
        openers: list[tuple[int, int]] = []
        closed = _closed_tags(source)
        anchor: tuple[int, str] | None = None
        position = 0
        while match := _TOKEN.search(source, position):
            out.append(source[position : match.start()])
            position = match.end()
            if match["opener"]:
                openers.append((len(out), position))
            elif match["closer"] and openers:
                index, start = openers.pop()
                label = source[start : match.start()] if len(out) - index < _LONGEST_LABEL else ""
                if found := self._target(source, position, label):
                    target, position = found
                    text = "".join(out[index + 1 :])
                    if out[index] == "[":
                        openers.clear()  # Links do not nest.
                    out[index:] = [text if out[index] == "![" else self.link(target, text)]
                    continue
            elif match["tag"] == "a":
                if href := _HREF.search(match["attributes"]):
                    anchor = len(out), html.unescape(href[1])
                elif match["slash"] and anchor:
                    index, target = anchor
                    out[index:], anchor = [self.link(target, "".join(out[index:]))], None
                    openers = []
            out.append(_replacement(match, closed))
        out.append(source[position:])
        return "".join(out).strip()

    def plain(self, source: str) -> str:
        """Return the text that a reader sees."""
        if len(source) > _LONGEST_HEADING:
            source = self.rewrite(source)
        elif re.search(r"[\\`*_~\[<&]", source):
            (inline,) = parser("github").parseInline(source, {"references": self.references})
            closed = _closed_tags(source)
            source = "".join(_seen(token, closed) for token in inline.children or ())
        return " ".join(source.split())

    def link(self, target: str, text: str) -> str:
        """Record a link within the docs and return its text; a link to another site stays a link."""
        if len(target) > MAX_URL:
            return text
        if is_internal(target) or target.startswith(self._site):
            if target and not target.startswith("#"):
                self.links.append(target)
        elif text.strip() and not target.lower().startswith(("data:", "file:", "javascript:")):
            text = f"[{text}]({target.replace(' ', '%20')})"
        self.linked += len(text)
        return text

    def _target(self, source: str, position: int, label: str) -> tuple[str, int] | None:
        """Return the destination that follows a link's text, and where it ends."""
        if match := _TARGET.match(source, position):
            return unescapeAll(match["angled"] or match["bare"] or ""), match.end()
        if not self.references:
            return None
        if match := _LABEL.match(source, position):
            label, position = match[1] or label, match.end()
        reference = self.references.get(normalizeReference(label))
        return (reference["href"], position) if reference else None


def formulas_as_tex(markup: str) -> str:
    """Return the HTML with each MathML formula replaced by the TeX that it was made from."""
    return re.sub(_FORMULA, r"$\g<tex>$", markup, flags=re.DOTALL)


def _closed_tags(source: str) -> set[str]:
    return {name.lower() for name in _END_TAG.findall(source)}


def _seen(token: Token, closed: set[str]) -> str:
    """A heading's images are logos and badges."""
    if token.type == "image" or (token.type == "html_inline" and token.content.startswith("<img ")):
        return ""
    if token.type == "html_inline":
        return _TOKEN.sub(lambda tag: _replacement(tag, closed), token.content).strip("*`")
    return " " if token.type.endswith("break") else token.content


def _replacement(match: re.Match[str], closed: set[str]) -> str:
    """Return what stands for anything but a link. A tag never `closed` is a placeholder, and stays."""
    if character := match["escaped"]:
        return match[0] if character in _KEPT_ESCAPES else character
    if match["entity"]:
        return html.unescape(match[0])
    if match["comment"]:
        return ""
    if match["html_code"] is not None:
        return code_span(html.unescape(match["html_code"]))
    if match["tex"]:
        return f"${' '.join(html.unescape(match['tex']).split())}$"
    tag = (match["tag"] or "").lower()
    if tag == "br":
        return " "
    if tag == "img" and "=" in match["attributes"]:
        alt = _ALT.search(match["attributes"])
        return html.unescape(alt[1] or alt[2] or "") if alt else ""
    if tag in closed or tag == "wbr" or (tag and "=" in match["attributes"]):
        if tag in _PREFIXES:
            return "" if match["slash"] else _PREFIXES[tag]
        if tag in _MARKS or _SILENT_TAG.fullmatch(tag):
            return _MARKS.get(tag, "")
    return match[0]
