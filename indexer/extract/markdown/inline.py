"""Inline Markdown in one pass: links, images, HTML and entities are rewritten, and the rest is left alone."""

import html
import re
from urllib.parse import urlsplit

from markdown_it.common.utils import normalizeReference, unescapeAll
from markdown_it.token import Token

from indexer.extract.markdown.attributes import ATTRIBUTE_LIST
from indexer.extract.markdown.icons import ICON, icon_text
from indexer.extract.markdown.parser import References, parser
from indexer.extract.outline import MAX_URL, code_span, is_internal

CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?P<code>(?:[^`]++|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)"
_FORMULA = (
    r"<math\b(?:(?!</?math\b).)*?<annotation\b[^<>]*>(?P<tex>[^<]*+)</annotation\s*>"
    r"\s*(?:</semantics\s*>\s*)?</math\s*>"
)
_TOKEN = re.compile(
    rf"""(?=[\\`!\[\]<&{{:])(?:
      \\(?P<escaped>[!-/:-@\[-`{{-~\n])
    | {CODE_SPAN}
    | (?P<opener>!?\[) | (?P<closer>\])
    | (?P<comment><!--(?:(?!<!--).)*?-->)
    | <code>(?P<html_code>[^<]*+)</code>
    | {_FORMULA}
    | (?P<reading><r[pt]\b[^<>]*+>(?:(?!</?(?:r[bpt]|ruby)\b).)*+(?=<)(?:</r[pt]\s*>)?)
    | (?P<icon>{ICON})
    | (?<![\w`$}}{{\\])\{{(?P<role>[a-z][\w:+.-]*+)\}}(?=`)
    | (?P<attribute_list>{ATTRIBUTE_LIST})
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
_CODE_SPAN = re.compile(CODE_SPAN)
_SPAN_ATTRIBUTES = re.compile(ATTRIBUTE_LIST)
_MARKUP = re.compile(r"(?:<[^<>]{0,300}+>|\{[^{}]{0,300}+\}|\s){0,8}+")
_NAME = re.compile(r"`?(?P<name>[^\W\d][\w-]*+(?P<members>(?:[.:/]{1,2}[\w-]++)*+))(?:\(\))?`?")
_ONLY_HERE = re.compile(r"\]\[|\}`|\{[.:]|<r[pt]\b|<svg\b|:[a-z]++-")
"""This hints at syntax that `rewrite` knows, and CommonMark doesn't."""
_ALT = re.compile(r"""\balt=(?:"([^"]*)"|'([^']*)')""")
_LINE_START = re.compile(r"\n[ \t]+")
_KEPT_ESCAPES = "\\`*|#~"
_LONGEST_HEADING = 2000
"""A full inline parse can take quadratic time, so a longer heading keeps its marks."""
_LONGEST_LABEL = 50
"""Bracketed text of more pieces than this is not looked up as a link label."""

# HTML tags leave these marks, or nothing. Any other is text, as in `List<int>`.
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "tt": "`", "samp": "`"}
_MARKS |= dict.fromkeys(("del", "s", "strike"), "~~")
_PREFIXES = {"sup": "^", "sub": "_"}
_SILENT_TAG = re.compile(
    r"a|abbr|big|center|cite|d[dlt]|details|dfn|div|font|ins|kbd|li|mark|math|m(frac|[ino]|row|sqrt|sub"
    r"|sup|text)|[ou]l|p|picture|q|semantics|small|source|span|summary|u|var|wbr"
    r"|acronym|bd[io]|button|data|label|nobr|output|r(b|tc|uby)|time"
)
_END_TAG = re.compile(r"</([a-zA-Z]+)")
_HREF = re.compile(r"""\bhref=["']([^"']*)""")


class Inline:
    """This rewrites the inline text of one page, and collects its links."""

    def __init__(self, url: str, *, is_extended: bool = False, has_autorefs: bool = False) -> None:
        """Only extended Markdown has attribute lists, roles, and references that no link defines."""
        self._is_extended = is_extended
        self._has_autorefs = has_autorefs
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
        link_end = -1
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
                    link_end = position
                    continue
                if self._is_extended and (end := self._end_of_marked(source, start, position, label)):
                    out[index] = ""
                    openers.clear()
                    position = link_end = end
                    continue
            elif match["role"] and self._is_extended and (span := _CODE_SPAN.match(source, position)):
                from indexer.extract.rst.blocks import role_text

                out.append(role_text(match["role"], span["code"], self.links))
                position = span.end()
                continue
            elif match["icon"] and not self._is_extended and match[0].startswith("<input"):
                out.append(match[0])  # MDN's macros write out the tags that they name.
                continue
            elif match["attribute_list"] and self._is_extended and _is_attached(match, link_end):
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
        is_long = len(source) > _LONGEST_HEADING
        if is_long or (self._is_extended and _ONLY_HERE.search(source)):
            links = len(self.links)
            source = self.rewrite(source)
            del self.links[links:]
        if not is_long and re.search(r"[\\`*_~\[<&]", source):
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

    def _end_of_marked(self, source: str, start: int, position: int, text: str) -> int | None:
        """Find the end of bracketed text that is no link: `[text]{.class}`, or a reference to a name.

        mkdocstrings has `[text][kit.Pool]` and `[kit.Pool][]`. `rows[i][j]` and `[a-z][0-9]` are not such.
        """
        if source[start - 2 : start - 1].isalnum() or source[start - 2 : start - 1] == "]" or not text:
            return None
        if attributes := _SPAN_ATTRIBUTES.match(source, position):
            return attributes.end()
        label = _LABEL.match(source, position)
        name = label and _NAME.fullmatch(label[1] or text)
        if not label or not name:
            return None
        is_word = self._has_autorefs and re.search(r"\w{3}", name["name"])
        return label.end() if name["members"] or text.startswith("`") or is_word else None


def _is_attached(attributes: re.Match[str], link_end: int) -> bool:
    """Say whether braces are an attribute list: they follow a link or other markup, or end a line."""
    source, start, end = attributes.string, attributes.start(), attributes.end()
    before = source[start - 1] if start else "\n"
    ends_line = source[end : end + 1] in ("", "\n")
    if start == link_end or before == "`" or (before == "\n" and ends_line):
        return True
    # Elsewhere it must have a class, since TeX has `\sum_{i=0}`.
    has_class = attributes[0][1:].lstrip().startswith((".", ":"))
    return has_class and (before in "*_:>" or (before == " " and ends_line))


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
        return _TOKEN.sub(lambda tag: _replacement(tag, closed), token.content).strip("*`~")
    return " " if token.type.endswith("break") else token.content


def _replacement(match: re.Match[str], closed: set[str]) -> str:
    """Return what stands for anything but a link. A tag never `closed` is a placeholder, and stays."""
    if character := match["escaped"]:
        return match[0] if character in _KEPT_ESCAPES else character
    if match["entity"]:
        return html.unescape(match[0])
    if match["comment"] or match["reading"]:
        return ""
    if match["icon"]:
        is_alone = _MARKUP.fullmatch(match.string, 0, match.start()) and _MARKUP.fullmatch(
            match.string, match.end()
        )
        return icon_text(match["icon"], is_alone=bool(is_alone))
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
