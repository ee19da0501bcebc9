"""MDN's `{{Macro("argument")}}` calls as readable text."""

import html
import re

from indexer.extract.markdown.inline import CODE_SPAN, Inline
from indexer.extract.mdn.references import Reference, reference
from indexer.extract.outline import code_span

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`"""
_CALL = (
    r"\\(?P<literal>\{\{)"
    rf"""|\{{\{{\s*+(?P<name>[A-Za-z][\w-]*+)\s*+(?P<arguments>\((?:{_STRING}|[^{{}}])*+)?\}}\}}"""
)
MACRO = re.compile(_CALL, re.DOTALL)
_MACRO_OR_CODE = re.compile(rf"(?=[\\{{`])(?:{_CALL}|\\.|{CODE_SPAN})", re.DOTALL)
_ARGUMENT = re.compile(rf"{_STRING}|[^\s,()]+")

STATUS = {"deprecated": "Deprecated.", "experimental": "Experimental.", "non-standard": "Non-standard."}
_NOTICES = {
    "deprecated_header": STATUS["deprecated"],
    "seecompattable": STATUS["experimental"],
    "non-standard_header": STATUS["non-standard"],
    "securecontext_header": "Only in secure contexts (HTTPS).",
}
_WORKERS = {
    "dedicated": "Only in dedicated workers.",
    "service": "Only in service workers.",
    "worker": "Only in workers.",
    "worker_except_service": "Only in workers, except service workers.",
    "window_and_dedicated": "Also in dedicated workers.",
    "window_and_service": "Also in service workers.",
    "window_and_worker_except_service": "Also in workers, except service workers.",
    "window_and_worker_except_shared": "Also in workers, except shared workers.",
}
_BADGES = {
    "deprecated_inline": "(deprecated)",
    "experimental_inline": "(experimental)",
    "non-standard_inline": "(non-standard)",
    "optional_inline": "(optional)",
    "readonlyinline": "(read-only)",
    "securecontext_inline": "(secure context)",
}
# These give navigation, demos, and tables that MDN builds from data outside the page.
_SILENT = re.compile(
    r"\w*sidebar|embed\w+|(previous|next|menu)+|\w*subpages\w*|(api|css|css_|html|js|mathml|svg)ref"
    r"|apilistalpha|compat|cssinfo|csssyntax|inheritancediagram|interactiveexample|listgroups"
    r"|specifications|svginfo"
)


def arguments_of(call: re.Match[str]) -> list[str]:
    return [
        re.sub(r"\\([\"'\\])", r"\1", word[1:-1]).strip() if word[0] in "\"'`" else word
        for word in _ARGUMENT.findall(call["arguments"] or "")
    ]


class Macros:
    """This expands the macros of one page."""

    def __init__(self, inline: Inline) -> None:
        self._inline = inline
        self.notices: list[str] = []
        """These banners were met since the caller last emptied the list."""
        self.unknown: list[str] = []

    def in_markdown(self, source: str) -> str:
        return _MACRO_OR_CODE.sub(self._as_markdown, source) if "{{" in source else source

    def in_html(self, source: str) -> str:
        return MACRO.sub(self._as_html, source)

    def in_code(self, code: str) -> str:
        """Code is exact, but for MDN's `\\{{` escape and the cross-references that MDN expands there."""

        def expand(call: re.Match[str]) -> str:
            found = call["name"] and reference(call["name"].lower(), arguments_of(call))
            return found.text if found else call["literal"] or call[0]

        return MACRO.sub(expand, code) if "{{" in code else code

    def _as_markdown(self, call: re.Match[str]) -> str:
        if not call["name"]:
            return call["literal"] or self.in_code(call[0])
        text, is_code, _ = self._expand(call)
        return code_span(text) if is_code else text

    def _as_html(self, call: re.Match[str]) -> str:
        if call["literal"]:
            return "{{"
        text, is_code, _ = self._expand(call)
        return f"<code>{html.escape(text)}</code>" if is_code else html.escape(text)

    def _expand(self, call: re.Match[str]) -> Reference:
        name, arguments = call["name"].lower(), arguments_of(call)
        if found := reference(name, arguments):
            self._inline.link(found.url, found.text)
            return found
        if name in _BADGES:
            spaced = call.string[call.start() - 1 : call.start()].isspace()
            return Reference(_BADGES[name] if spaced else f" {_BADGES[name]}")
        if name in _NOTICES:
            self.notices.append(_NOTICES[name])
        elif name == "availableinworkers":
            self.notices.append(_WORKERS.get("".join(arguments), "Also in workers."))
        elif name == "js_property_attributes":
            flags = zip(("Writable", "Enumerable", "Configurable"), arguments, strict=False)
            return Reference(" ".join(f"{flag}: {'yes' if on == '1' else 'no'}." for flag, on in flags))
        elif name == "csssyntaxraw":
            return Reference(" ".join(" ".join(arguments).split()), is_code=True)
        elif name == "livesamplelink":
            return Reference(_readable(arguments))
        elif not _SILENT.fullmatch(name):
            self.unknown.append(f"unknown macro {call['name']}")
            return Reference(_readable(arguments))
        return Reference("")


def _readable(arguments: list[str]) -> str:
    """By convention a macro's second argument is its text, and the first is its subject."""
    words = [word for word in arguments[:2] if not re.fullmatch(r"[\d.]*(%|px)?|true|false", word)]
    return words[-1] if words else "".join(arguments[:1])
