"""What an API entry defines, and which of a section's anchors to cite."""

import re
from collections.abc import Iterable, Sequence

from indexer.content.documents import Section
from indexer.extract.outline import identifier_names

_GENERATED = re.compile(r"(?:id|index|idm|idp)-?[\d.]+$|__|[:_«][rR]\w*[:_»]$")
_NAME = r"[^\W\d][\w$]*(?:(?:\.|::|->|-)[\w$]+)*"
_CALL = re.compile(rf"({_NAME}) ?\(")
_FIRST_WORD = re.compile(rf"[@$.]?{_NAME}")
_BACKSLASH_COMMAND = re.compile(r"\\\w+")
_QUALIFIED = re.compile(r"[^\W\d]\w*(?:(?:\.|::)\w+)*")
_DOMAIN = re.compile(r"^(?:c|cpp|method|tymethod|variant)\.(?=\w)")
_DECLARATION = re.compile(
    r"^(?:(?!return |new )(?:\w+[ *]+){1,5}(\w+)\([^;{}=\"']{0,2000}\);|#define +(\w+))", re.MULTILINE
)
_NUMBER = re.compile(r"^(?:\(\d+\)|(?:[A-Z]\.)?[\d.]+) (?=\S)")
_KIND = re.compile(
    r"^(?:(?:static|class|instance) )?"
    r"(?:class|interface|struct|enum|type|event|method|function|property|constructor|module):? ",
    re.IGNORECASE,
)
_SUBSCRIPT_OR_VARIABLE = re.compile(r"[\w.]+\[[\w.]+\](?=\(|$)|[A-Z][A-Z\d_]+(?==)")
_FLAG = re.compile(r"(?:^|(?<=[\s,|/]))(?:--?[^\W\d][\w.-]*(?<![.-])|-\d\b)")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\*")
_SETTING = re.compile(r"[^\W\d](?:[\w.*-]|<[\w -]+>){1,100}")
_USAGE = re.compile(r"([a-z][a-z-]+)(?: [-<\[(]|$)")
_ARGUMENTS = re.compile(r" [<\[].*|=.*")
_MANUAL_TITLE = re.compile(r"([\w.+-]+) ?\([1-8]\w{0,4}\)(?: Manual Page| [—–-] |$)")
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


def heading_names(fragment: str, heading: str, code: str) -> tuple[str, ...]:
    """Return what a heading defines: a name that its anchor repeats, or its text.

    `code` is the first part of it that is set as code. A kind may come before that: "Class: `kit.Reader`".
    """
    name = qualified_name(fragment, heading)
    if name and ("." in fragment or identifier_names(name)):
        return (name,)
    text = unnumbered(heading).replace(" ()", "()")
    if text.startswith("-"):
        return option_names(text)
    if not code or _KIND.sub("", text) != code:
        return identifier_names(text)
    code = _KIND.sub("", code).removeprefix("new ").partition(" extends ")[0].strip("'\"")
    if match := _SUBSCRIPT_OR_VARIABLE.match(code):
        return (match[0],)
    return identifier_names(code, is_code=True)


def option_names(term: str) -> tuple[str, ...]:
    """Return the flags that a term lists, or the setting that it is: `core.editor`, `remote.<name>.url`."""
    if not term.startswith("-"):
        term = _ARGUMENTS.sub("", term)
        is_setting = _SETTING.fullmatch(term) and identifier_names(_PLACEHOLDER.sub("x", term))
        return (term,) if is_setting else ()
    spellings = dict.fromkeys([term.replace("[no-]", ""), term.replace("[no-]", "no-")])
    return tuple(dict.fromkeys(flag for text in spellings for flag in _FLAG.findall(text)))


def command_of(title: str) -> str:
    """Return the command that a manual page's title names: `git-add` for "git-add(1) Manual Page"."""
    match = _MANUAL_TITLE.match(title)
    return match[1] if match else ""


def command_names(command: str, names: Iterable[str], term: str) -> list[str]:
    """Qualify a term's flags, or the subcommand that it shows, by the command of its manual page.

    The page `git-add` may itself be that of the subcommand `git add`.
    """
    usage = _USAGE.match(term)
    words = [name for name in names if name.startswith("-")] or (usage.groups() if usage else ())
    spellings = dict.fromkeys([command, command.replace("-", " ", 1)])
    return [f"{spelling} {word}" for word in words for spelling in spellings]


def member_names(owner: Section, heading: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Under "Class: http.Server", `server.close()` is `http.Server.close` too. So is an event qualified."""
    if not (names and owner.names and owner.headings and owner.headings[-1].startswith("Class: ")):
        return names
    if heading.startswith("Event: "):
        return (*names, f"{owner.names[0]} {names[0]}")
    member = names[0].partition(".")[2]
    is_member = member.isidentifier() and names[0] != owner.names[0]
    return tuple(dict.fromkeys([*names, f"{owner.names[0]}.{member}"])) if is_member else names


def called_name(signature: str) -> str | None:
    match = _CALL.match(signature)
    return match[1] if match else None


def entry_names(fragment: str, signature: str) -> tuple[str, ...]:
    """Return the names that a term defines: from its id where that is a name, else from its text."""
    if signature.startswith("-"):
        return option_names(signature)
    if command := _BACKSLASH_COMMAND.match(signature):
        return (command[0],)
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
