"""MDN's cross-reference macros: what each shows, and the page that it leads to."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

DOCS = "https://developer.mozilla.org/en-US/docs/"

_JS_TOPICS = re.compile(
    r"(classes|errors|functions|global_objects|iteration_protocols|lexical_grammar|operators"
    r"|regular_expressions|statements|strict_mode|template_literals|trailing_commas)\b",
    re.IGNORECASE,
)
# MDN tells a type from a property by looking at the target page. One page alone can only go by the name.
_CSS_TYPES = re.compile(
    r"(\w+_value|(angle|length|time|frequency)(-percentage)?|(custom-|dashed-)?ident|basic-shape|blend-mode"
    r"|(easing|filter|transform)-function|dimension|gradient|hex-color|hue|image|integer|line-style"
    r"|named-color|number|percentage|ratio|resolution|string|system-color|[\w-]+-interpolation-method)\Z"
)
_CSS_KEYWORDS = re.compile(r"((fit|max|min)-content|inherit|initial|revert(-layer)?|unset)\Z")
_CSS_FUNCTIONS = re.compile(
    r"(a?(cos|sin|tan)|abs|atan2|attr|calc|clamp|env|exp|hypot|log|max|min|minmax|mod|pow|rem|repeat|round"
    r"|sign|sqrt|var)\Z"
)


class Reference(NamedTuple):
    text: str
    is_code: bool = False
    url: str = ""


def _api(name: str) -> tuple[str, str]:
    return _member_path(name.replace(" ", "_")), name


def _member_path(name: str) -> str:
    return name.replace("()", "").replace(".prototype.", ".").replace(".", "/")


def _javascript(name: str) -> tuple[str, str]:
    path = name.replace("()", "") if "/" in name else _member_path(name)
    return path if _JS_TOPICS.match(path) else f"Global_Objects/{path}", name


def _css(name: str) -> tuple[str, str]:
    path = name.strip("<>").replace("()", "")
    shown = name.rpartition("/")[2]
    if name.startswith(":"):
        return f"Selectors/{path}", shown
    if name.startswith("@"):
        return f"At-rules/{path}", shown
    if name.startswith("<") or _CSS_TYPES.match(name):
        suffix = "_value" if path in ("color", "flex", "overflow", "position", "url") else ""
        return f"Values/{path}{suffix}", f"<{path.removesuffix('_value')}>"
    if _CSS_FUNCTIONS.match(name):
        return f"Values/{path}", f"{name}()"
    if "/" in name or name.endswith(("()", "_function")) or _CSS_KEYWORDS.match(name):
        return f"Values/{path}", shown.replace("_function", "()")
    return f"Properties/{path}", shown


def _element(name: str) -> tuple[str, str]:
    return name, f"<{name}>"


def _as_named(name: str) -> tuple[str, str]:
    return name.replace(" ", "_"), name


# Each macro has its folder, and a rule for how its first argument gives a path there and a default text.
_KINDS: dict[str, tuple[str, Callable[[str], tuple[str, str]]]] = {
    "domxref": ("Web/API/", _api),
    "jsxref": ("Web/JavaScript/Reference/", _javascript),
    "cssxref": ("Web/CSS/Reference/", _css),
    "htmlelement": ("Web/HTML/Reference/Elements/", _element),
    "svgelement": ("Web/SVG/Reference/Element/", _element),
    "mathmlelement": ("Web/MathML/Reference/Element/", _element),
    "svgattr": ("Web/SVG/Reference/Attribute/", _as_named),
    "httpheader": ("Web/HTTP/Reference/Headers/", _as_named),
    "httpmethod": ("Web/HTTP/Reference/Methods/", _as_named),
    "httpstatus": ("Web/HTTP/Reference/Status/", _as_named),
    "csp": ("Web/HTTP/Reference/Headers/Content-Security-Policy/", _as_named),
    "webextapiref": ("Mozilla/Add-ons/WebExtensions/API/", _api),
    "glossary": ("Glossary/", _as_named),
}


def reference(macro: str, arguments: list[str]) -> Reference | None:
    """Resolve a macro, named in lower case, whose arguments are a name, a text, an anchor and "not code"."""
    if not arguments or (macro not in _KINDS and macro != "rfc"):
        return None
    name, text, anchor, not_code = [*map(html.unescape, arguments), "", "", ""][:4]
    if macro == "rfc":
        shown = f"RFC {name}" + (f", section {anchor}" if anchor else "") + (f": {text}" if text else "")
        return Reference(shown)
    folder, locate = _KINDS[macro]
    path, default = locate(name)
    is_words = macro == "glossary" or (locate is _element and " " in text)
    url = DOCS + folder + path + (f"#{anchor.lstrip('#')}" if anchor else "")
    text = re.sub(r"</?code>", "", text) if "</code>" in text else text
    return Reference(text or default, not is_words and not_code in ("", "0", "false"), url)
