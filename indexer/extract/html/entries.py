"""What an API entry defines, and which of a section's anchors to cite."""

import re
from collections.abc import Sequence

from indexer.extract.outline import identifier_names

_GENERATED = re.compile(r"(?:id|index|idm|idp)-?[\d.]+$|__|[:_«][rR]\w*[:_»]$")
_NAME = r"[^\W\d][\w$]*(?:(?:\.|::|->|-)[\w$]+)*"
_CALL = re.compile(rf"({_NAME}) ?\(")
_FIRST_WORD = re.compile(rf"[@$.]?{_NAME}")
_QUALIFIED = re.compile(r"[^\W\d]\w*(?:(?:\.|::)\w+)*")
_DOMAIN = re.compile(r"^(?:c|cpp|method|tymethod|variant)\.(?=\w)")
_DECLARATION = re.compile(
    r"^(?:(?!return |new )(?:\w+[ *]+){1,5}(\w+)\([^;{}=\"']{0,2000}\);|#define +(\w+))", re.MULTILINE
)
_NUMBER = re.compile(r"^(?:\(\d+\)|(?:[A-Z]\.)?[\d.]+) (?=\S)")
_MAX_LABEL = 80


def is_generated(fragment: str) -> bool:
    """Say whether it is a serial number, which the site's next build may give to something else."""
    return _GENERATED.match(fragment) is not None and not fragment.endswith("__")


def best_anchor(candidates: Sequence[str], permalinks: Sequence[str] = ()) -> str:
    """Return the site's own choice, else the first that will last."""
    for fragment in permalinks:
        if fragment in candidates:
            return fragment
    return min(candidates, key=is_generated, default="")


def qualified_name(fragment: str, signature: str) -> str | None:
    """Return the id, if it is the signature's name with what qualifies it: `os.path.join` for `join(a)`."""
    name = _DOMAIN.sub("", fragment)
    if not _QUALIFIED.fullmatch(name):
        return None
    last = re.split(r"[.:]", name)[-1]
    return name if last in re.findall(r"\w+", signature) else None


def unnumbered(heading: str) -> str:
    return _NUMBER.sub("", heading)


def heading_names(fragment: str, heading: str, *, is_code: bool) -> tuple[str, ...]:
    """Return what a heading defines: a name that its anchor repeats, or its whole text."""
    name = qualified_name(fragment, heading)
    if name and ("." in fragment or identifier_names(name)):
        return (name,)
    return identifier_names(unnumbered(heading), is_code=is_code)


def called_name(signature: str) -> str | None:
    match = _CALL.match(signature)
    return match[1] if match else None


def entry_names(fragment: str, signature: str) -> tuple[str, ...]:
    """Return the names that a term defines: from its id where that is a name, else from its text."""
    if signature.startswith("-"):
        return identifier_names(signature)
    qualified = qualified_name(fragment, signature)
    if qualified and ("." in fragment or ":" in fragment):
        return (qualified,)
    if name := called_name(signature):
        return (name,)
    if _FIRST_WORD.fullmatch(signature):
        return (signature,)
    if qualified:
        return (qualified,)
    words = _CALL.findall(signature[:_MAX_LABEL])[:1] + _FIRST_WORD.findall(signature)[:4]
    return next((names for word in words if (names := identifier_names(word))), ())


def declared_names(code: str) -> tuple[str, ...]:
    """Return the functions and macros that a synopsis in C declares."""
    return tuple(dict.fromkeys(function or macro for function, macro in _DECLARATION.findall(code)))


def label(signature: str, names: Sequence[str]) -> str:
    """Return an entry's short heading."""
    if names:
        return ", ".join(names[:3])
    return signature if len(signature) <= _MAX_LABEL else signature[:_MAX_LABEL].rsplit(" ", 1)[0]
