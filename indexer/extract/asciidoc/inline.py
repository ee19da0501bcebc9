"""AsciiDoc's inline markup as Markdown."""

import html
import re
from itertools import pairwise

from indexer.extract.asciidoc.preprocessor import Attributes, read_options
from indexer.extract.markdown.inline import Inline as MarkdownInline
from indexer.extract.outline import code_span

# Every span is bounded, so that a paragraph of unclosed marks takes linear time.
_BRACKETS = r"\[((?:[^\]\\]|\\.){0,1000}+)\]"
_PASSED = re.compile(
    rf"""(?=[+`$plsa\\])(?:
      \\(?P<escaped>[`+])
    | `\+(?P<literal>[^\n]{{1,500}}?)\+`(?!\w)
    | (?P<pluses>\+\+\+|(?<![\w+])\+\+|\$\$)(?P<passed>.{{1,1000}}?)(?P=pluses)
    | (?<![\w+`;:}}])\+(?P<word>[^\s+](?:[^+\n]{{0,500}}[^\s+])?)\+(?![\w+])
    | \b(?P<macro>pass|stem|latexmath|asciimath):[a-z,]*+{_BRACKETS.replace("[(", "[(?P<content>", 1)}
    )""",
    re.VERBOSE | re.DOTALL,
)
_CODE = re.compile(r"``(.{1,500}?)``|(?<![\w`])`([^\s`](?:[^`]{0,500}[^\s`])?)`(?![\w`])", re.DOTALL)
_CURLY_QUOTES = re.compile(r"""(?<![\w`])(["'])`(\S(?:[^`]{0,500}\S)??)`\1|``(\w[^`\n]{0,200}?)''""")
_MACRO = re.compile(
    r"(\\?)\b(?:(link|xref|mailto|image|icon|kbd|btn|menu|footnote|footnoteref|anchor|indexterm2?|link[a-z]+)"
    rf":(?!:)|(?=(?:https?|ftp|irc)://))([^\s\[\]]{{0,2000}}+){_BRACKETS}",
    re.DOTALL,
)
_CROSS_REFERENCE = re.compile(r"(?<!\\)<<([\w#/.:\ue000][^,<>\n]{0,300}+)(?:,([^<]{0,500}?))?>>")
ANCHOR = re.compile(r"\[\[([\w:][\w:.-]*+)(?:,[^\]\n]{0,300}+)?\]\]")
_INDEX_TERM = re.compile(
    r"\(\(\([^()]{1,300}+(?:\([^()]{0,99}+\)[^()]{0,99}+)?\)\)\)|\(\((\w[^()]{0,99}+)\)\)"
)
_ROLE = re.compile(r"(?<![\w\]])\[[\w.#%][\w .#%-]{0,60}+\](?=[*_`#\ue000])")
_HIGHLIGHT = re.compile(r"##(.{1,500}?)##|(?<![\w#&\\/])#([^\s#](?:[^#]{0,500}[^\s#])?)#(?![\w#])", re.DOTALL)
_BOLD = re.compile(r"(?<![\w*\\;:}/])\*([^\s*](?:[^*]{0,500}[^\s*])?)\*(?![\w*])")
_ITALIC = re.compile(r"__([^_]{1,500})__(?=\w)|(?<![\w\\;:}/])_([^\s_](?:[^_]{0,500}[^\s_])?)_(?!\w)")
_ESCAPE = re.compile(r"\\(?=[_\[<(]|--|->|=>|\.\.\.|https?:)")
_ENTITY = re.compile(r"&#?\w{1,32};")
_HELD = re.compile("\ue000(\\d+)\ue001")
_LABELLED = re.compile(r"\[(?:\[([\w:.-]++)(?:, *+([^\]]++))?\]|#([\w:-]++)[^\]]*+)\]")
_TITLE = re.compile(r"=++ ++(.+)|\.([^\s.].*)")


class Inline:
    """Rewrites the inline text of one page, and collects its links."""

    def __init__(self, key: str, attributes: Attributes) -> None:
        self.attributes = attributes
        self._markdown = MarkdownInline(key)
        self._titles: dict[str, str] = {}
        self._held: list[str] = []
        """Text that is finished. A placeholder stands for it while the rest is rewritten."""

    @property
    def links(self) -> list[str]:
        return self._markdown.links

    def learn_titles(self, lines: list[str]) -> None:
        """A cross-reference with no text of its own shows the title of what it leads to."""
        for line, following in pairwise(lines):
            if label := _LABELLED.fullmatch(line.rstrip()):
                title = _TITLE.fullmatch(following)
                self._titles[label[1] or label[3]] = label[2] or (title[1] or title[2] if title else "")

    def rewrite(self, source: str) -> str:
        self._held.clear()
        text = _PASSED.sub(self._passed, source.replace("\ue000", ""))
        text = self.attributes.substitute(text)
        text = _CROSS_REFERENCE.sub(lambda found: self._cross_reference(found[1], found[2] or ""), text)
        text = _CURLY_QUOTES.sub(lambda found: f"“{found[2] or found[3]}”", text).replace("`'s", "’s")
        text = _ROLE.sub("", text)
        text = _CODE.sub(self._code, text)
        text = _INDEX_TERM.sub(r"\1", ANCHOR.sub("", re.sub(r"\[(\[\[([\w:.-]++)\]\])\]", r"[\2]", text)))
        text = _MACRO.sub(self._macro, text)
        text = _HIGHLIGHT.sub(r"\1\2", text)
        text = _BOLD.sub(r"**\1**", text)
        text = _ITALIC.sub(r"*\1\2*", text)
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub("", text))
        text = re.sub(r" \+$", "", text, flags=re.MULTILINE)
        return self._released(text).strip()

    def plain(self, markdown: str) -> str:
        """The text that a reader sees, given what `rewrite` made."""
        return self._markdown.plain(markdown)

    def _hold(self, text: str) -> str:
        self._held.append(self._released(text))
        return f"\ue000{len(self._held) - 1}\ue001"

    def _released(self, text: str) -> str:
        return _HELD.sub(lambda held: self._held[int(held[1])], text) if self._held else text

    def _passed(self, found: re.Match[str]) -> str:
        if found["literal"]:
            return self._hold(code_span(found["literal"]))
        if found["macro"]:
            content = found["content"].replace("\\]", "]")
            if found["macro"] != "pass":
                return self._hold(f"${content}$")
            # With letters after its colon, the macro asks for some of the usual rewriting.
            return self._hold(html.unescape(content)) if found[0].startswith("pass:[") else content
        if found["pluses"] == "+++":
            return self._hold(self._markdown.rewrite(found["passed"]) or found["passed"].strip("<>"))
        return self._hold(found["escaped"] or found["passed"] or found["word"])

    def _code(self, found: re.Match[str]) -> str:
        code = " ".join((found[1] or found[2]).split("\n"))
        code = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub("", code))
        return self._hold(code_span(self._released(code)))

    def _cross_reference(self, target: str, text: str) -> str:
        page, _, anchor = self._released(target).partition("#")
        if "#" in target or page.endswith(".adoc"):
            path = page.rpartition(":")[2]  # Antora puts a module before the path.
            self._markdown.link(path if path.endswith(".adoc") or not path else f"{path}.adoc", "")
            fallback = anchor or path.removesuffix(".adoc")
        else:
            anchor = fallback = page
        return text.strip() or self._titles.get(anchor, "").replace("\ue000", "") or fallback

    def _macro(self, found: re.Match[str]) -> str:
        escape, name, target, content = found.groups()
        if escape:
            return self._hold(found[0][1:])
        content = content.replace("\\]", "]")
        has_options = re.search(r",\s*\w+=|^\w+=", content)
        label = read_options(content).get("1", "") if has_options else content
        match name:
            case "xref":
                return self._cross_reference(target, label)
            case "image" | "icon":
                options = read_options(content)
                return options.get("alt") or options.get("1", "") if name == "image" else ""
            case "kbd":
                return self._hold(code_span(self._released(content)))
            case "btn" | "indexterm2":
                return content
            case "menu":
                return " > ".join(filter(None, (target, content)))
            case "footnote" | "footnoteref":
                return f" ({content})" if content else ""
            case "anchor" | "indexterm":
                return ""
            case "link" | "mailto" | None:
                address = self._released(f"mailto:{target}" if name == "mailto" else target)
                label = label.removesuffix("^").strip() or self._hold(target)
                before, _, after = self._markdown.link(address, "\0").partition("\0")
                return before + label + self._hold(after)
        return f"{target}({content})"  # Projects define macros such as `linkgit` for manual pages.
