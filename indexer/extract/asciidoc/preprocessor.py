"""AsciiDoc's preprocessor: attributes, conditions and the places where files are included."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

MAX_SUBSTITUTED = 5_000_000
"""Past this many characters, references stay as written. Attributes that refer to each other can multiply."""

DIRECTIVE = re.compile(r"(include|ifdef|ifndef|ifeval|endif)::([^\[]*+)\[(.*)\]\s*+")
ENTRY = re.compile(r":(!?)(\w[\w-]*+)(!?):(?:[ \t]++(.*))?")
VERBATIM = re.compile(r"-{4,}+|\.{4,}+|\+{4,}+|/{4,}+|```(?=[^`]*+$)")
"""This matches the delimiter of a block in which an attribute entry is only text."""

_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]*+)\}")
_COMPARISON = re.compile(r"([^=!<>]*+)(==|!=|<=|>=|<|>)(.*)")
_OPERATORS = {"==": "eq", "!=": "ne", "<=": "le", ">=": "ge", "<": "lt", ">": "gt"}
_OPTION = re.compile(r"""\s*+(?:([\w-]++)\s*+=\s*+)?+(?:"([^"]*+)"|'([^']*+)'|([^,]*+))[^,]*+,?""")
_UNDERLINED = re.compile(r"(?![.\[:/=+\s]).*\w.*")
_BUILT_IN = {
    "asciidoctor": "", "backend-html5": "", "basebackend-html": "", "backend": "html5", "basebackend": "html",
    "idprefix": "_", "idseparator": "_", "blank": "", "empty": "", "zwsp": "", "wj": "", "sp": " ",
    "nbsp": " ", "amp": "&", "lt": "<", "gt": ">", "plus": "+", "vbar": "|", "brvbar": "¦", "startsb": "[",
    "endsb": "]", "caret": "^", "asterisk": "*", "tilde": "~", "backslash": "\\", "backtick": "`",
    "apos": "'", "quot": '"', "lsquo": "‘", "rsquo": "’", "ldquo": "“", "rdquo": "”", "deg": "°",
    "cpp": "C++", "cxx": "C++", "pp": "++", "two-colons": "::", "two-semicolons": ";;",
}  # fmt: skip


class Attributes(dict[str, str]):
    """A document's attributes at one point in it. They start as they do when it is built as HTML."""

    def __init__(self) -> None:
        super().__init__(_BUILT_IN)
        self._substituted = 0

    def substitute(self, text: str) -> str:
        """A reference to an attribute that is not set stays as written."""
        return _REFERENCE.sub(self._value, text) if "{" in text else text

    def _value(self, reference: re.Match[str]) -> str:
        if reference[1]:
            return reference[0][1:]
        value = self.get(reference[2].lower(), reference[0])
        self._substituted += len(value)
        return value if self._substituted <= MAX_SUBSTITUTED else reference[0]

    def assign(self, entry: re.Match[str]) -> None:
        """Apply a match of `ENTRY`."""
        name, value = entry[2].lower(), self.substitute(entry[4] or "").strip()
        if entry[1] or entry[3]:
            self.pop(name, None)
        elif name == "leveloffset" and re.fullmatch(r"[+-]\d", value):
            self[name] = str(self.level_offset + int(value))
        else:
            self[name] = value

    @property
    def level_offset(self) -> int:
        value = self.get("leveloffset", "")
        return int(value) if re.fullmatch(r"-?\d{1,3}", value) else 0


def read_options(text: str) -> dict[str, str]:
    """What stands in a macro's or a block's brackets. Options with no name are "1", "2" and so on."""
    found = {}
    for number, option in enumerate(_OPTION.finditer(text), 1):
        if value := (option[2] or option[3] or option[4] or "").strip():
            found[option[1] or str(number)] = value
    return found


def is_underline(title: str, line: str) -> bool:
    """Whether the two lines are a heading in the older style."""
    is_rule = len(line) > 1 and line[0] in "=-~^+" and not line.strip(line[0])
    return (
        is_rule and abs(len(title) - len(line)) <= 1 and line != "--" and bool(_UNDERLINED.fullmatch(title))
    )


class Preprocessor:
    def __init__(self, include: Callable[[str, str], Iterator[str]]) -> None:
        """`include` takes a directive's target and options, and gives the lines that replace it."""
        self.attributes = Attributes()
        self._include = include
        self._delimiter = ""
        self._previous = ""

    def lines(self, text: str) -> Iterator[str]:
        """The lines whose conditions hold. An attribute entry stays, on one line."""
        skipping = 0  # How many conditions are open since one failed.
        source = iter(text.removesuffix("\n").split("\n"))
        for line in source:
            directive = DIRECTIVE.fullmatch(line) if "::" in line else None
            if directive and directive[1] != "include":
                kind, names, content = directive.groups()
                if kind == "endif":
                    skipping = max(skipping - 1, 0)
                    continue
                holds = not skipping and self._holds(kind, names, content)
                if kind == "ifeval" or not content:
                    skipping += not holds
                    continue
                if not holds:
                    continue
                line, directive = content, DIRECTIVE.fullmatch(content)
            if skipping:
                continue
            if not directive:
                yield self._note(line, source)
            elif not self._delimiter.startswith("/"):
                yield from self._include(*map(self.attributes.substitute, (directive[2], directive[3])))

    def _note(self, line: str, following: Iterator[str]) -> str:
        bare = line.rstrip()
        delimiter = VERBATIM.match(bare)
        if self._delimiter:
            self._delimiter = "" if bare == self._delimiter else self._delimiter
        elif delimiter and delimiter[0] in (bare, "```") and not is_underline(self._previous, bare):
            self._delimiter = delimiter[0]
        elif ENTRY.fullmatch(bare):
            parts = [bare]
            while parts[-1].endswith(" \\"):
                parts[-1:] = [parts[-1][:-1], next(following, "").strip()]
            line = "".join(parts)
            if entry := ENTRY.fullmatch(line):
                self.attributes.assign(entry)
        self._previous = bare
        return line

    def _holds(self, kind: str, names: str, expression: str) -> bool:
        if kind == "ifeval":
            return self._compare(expression)
        are_set = [name in self.attributes for name in re.split("[,+]", names.lower())]
        return (all(are_set) if "+" in names else any(are_set)) == (kind == "ifdef")

    def _compare(self, expression: str) -> bool:
        if not (comparison := _COMPARISON.fullmatch(expression)):
            return False
        left, right = (
            _REFERENCE.sub("", self.attributes.substitute(side)).strip().strip("\"'")
            for side in (comparison[1], comparison[3])
        )
        compare = getattr(operator, _OPERATORS[comparison[2]])
        with suppress(ValueError):
            return bool(compare(float(left), float(right)))
        return bool(compare(left, right))
