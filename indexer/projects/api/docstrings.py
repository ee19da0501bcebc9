"""A docstring in any style, as parts that either markup can write."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import griffe

from indexer.projects.api.definitions import Parameter

PARAMETERS = "Parameters"
_TITLE = re.compile(r"^[\w ]+:[ ]*$|^[\w ]+\n-{3,}[ ]*$|^:\w+|#\s*doctest:.*|<BLANKLINE>", re.MULTILINE)
_WORD = re.compile(r"[^\W\d]+")
_ROLE = re.compile(r"(?<!\w):[\w:]{1,50}:(?=`)")
_OWN_COLON = re.compile(rf"{_ROLE.pattern}|://")
_HIDDEN_COLON = "\ue000"
_TIGHT_COLON = re.compile(r"^(\*{0,2}\w++): (?=.*+\n )", re.MULTILINE)
_UNDERLINED = re.compile(r"^(\w[\w ]*+)\n-{3,}+[ ]*+$", re.MULTILINE)
_MARKERS = {"default", "defaults", "optional"}


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    """It is in the markup of the docs around it."""
    title: str = ""


@dataclass(frozen=True, slots=True)
class Code:
    code: str
    language: str


@dataclass(frozen=True, slots=True)
class Listing:
    title: str
    items: tuple[Parameter, ...]
    """An exception or a returned value may have a type and no name."""


Part = Text | Code | Listing


def read_docstring(text: str, styles: Sequence[str]) -> list[Part]:
    """`styles` are among "google", "numpy" and "sphinx". With none, the text is one part."""
    # griffe ends a name or a type at the first colon, even at that of a role or a URL.
    hidden = _OWN_COLON.sub(lambda found: found[0].replace(":", _HIDDEN_COLON), text)
    for style in styles:
        parts = [_restored(part) for section in _sections(hidden, style) for part in _parts(section)]
        has_sections = any(not isinstance(part, Text) or part.title for part in parts)
        if has_sections and _has_every_word(parts, text):
            return parts
    if "numpy" in styles:
        text = _UNDERLINED.sub(r"**\1:**\n", text)
    return [Text(text)] if text.strip() else []


def _sections(text: str, style: str) -> list[griffe.DocstringSection]:
    # griffe skips a type of NumPy's style unless there is a space before its colon.
    docstring = griffe.Docstring("\n" + (_TIGHT_COLON.sub(r"\1 : ", text) if style == "numpy" else text))
    if style == "google":
        return griffe.parse_google(
            docstring,
            warnings=False,
            returns_multiple_items=False,
            returns_named_value=False,
            receives_multiple_items=False,
            receives_named_value=False,
        )
    return (griffe.parse_numpy if style == "numpy" else griffe.parse_sphinx)(docstring, warnings=False)


def _parts(section: griffe.DocstringSection) -> Iterator[Part]:
    title = section.kind.value.capitalize()
    match section:
        case griffe.DocstringSectionText():
            yield Text(section.value)
        case griffe.DocstringSectionAdmonition():
            kind, own = str(section.value.annotation).replace("-", " "), section.title or ""
            title = own if own.lower().startswith(kind) else f"{kind.capitalize()}: {own}"
            yield from _examples(title, section.value.description)
        case griffe.DocstringSectionDeprecated():
            yield Text(section.value.description, f"Deprecated since version {section.value.version}")
        case griffe.DocstringSectionExamples():
            yield Text("", section.title or title)
            for kind, text in section.value:
                yield Text(text) if kind is griffe.DocstringSectionKind.text else Code(text, "pycon")
        case _:
            if section.title:
                yield Text(section.title)
            yield Listing(title, tuple(map(_item, section.value)))


def _examples(title: str, text: str) -> Iterator[Part]:
    """Markdown would take a session that is not in a fence for a quotation."""
    if text.startswith(">>>") and "\n\n" not in text:
        yield from (Text("", title), Code(text, "pycon"))
    else:
        yield Text(text, title)


def _item(element: griffe.DocstringElement) -> Parameter:
    name, default = getattr(element, "name", ""), getattr(element, "value", "")
    return Parameter(name, str(element.annotation or ""), str(default or ""), element.description)


def _restored(part: Part) -> Part:
    def restore(text: str) -> str:
        return text.replace(_HIDDEN_COLON, ":")

    def as_code(text: str) -> str:
        return re.sub("[`~]", "", _ROLE.sub("", restore(text)))

    match part:
        case Text():
            return Text(restore(part.text), restore(part.title))
        case Code():
            return Code(restore(part.code), part.language)
        case Listing():
            items = (
                Parameter(
                    as_code(item.name), as_code(item.annotation), as_code(item.default), restore(item.doc)
                )
                for item in part.items
            )
            return Listing(part.title, tuple(items))


def _has_every_word(parts: list[Part], text: str) -> bool:
    """griffe drops a line that breaks the rules of its section. Such a docstring is better left as it is."""
    kept = []
    for part in parts:
        match part:
            case Text():
                kept += [part.title, part.text]
            case Code():
                kept.append(part.code)
            case Listing():
                kept += [f"{item} {item.doc}" for item in part.items]
    words = set(_WORD.findall(_TITLE.sub("", _ROLE.sub("", text)).lower())) - _MARKERS
    lost = words - set(_WORD.findall(" ".join(kept).lower()))
    # The word before a section's own title, as in "Args: of the call", may go.
    return all(re.search(rf"(?im)^[\w ]*\b{word}: .*\n ", text) for word in lost)
