"""What follows a fence's marks: a language, perhaps a label, and much that only concerns highlighting."""

import re

_LANGUAGE = re.compile(r"[\s{.]*+([\w+#-]*)")
_NAMED = re.compile(
    r"""\b(?:title|file-?name|tab|caption)=(?:"([^"]+)|'([^']+)|([^\s"'{}]+))""", re.IGNORECASE
)
_OPTIONS = re.compile(r"""\{.*\}|(?<![\w-])[\w-]++=(?:"[^"]*+"|'[^']*+'|\[[^\]]*+\]|\S*+)""")
# `[a.js]` is a label. `[1, 2]` and `[[1, 7, "count"]]` are what to highlight.
_BRACKETED = re.compile(r"[^\[/]*+\[(?!\[\s*\d|[\d\s,|-]*\])(.+)\]")
_FILE_NAME = re.compile(r"(?<![^\s:])[\w@~./\[\]()+$-]*\.[a-zA-Z]\w*+(?!\S)")
_LONGEST = 1000


def language_and_label(info: str) -> tuple[str, str]:
    language = _LANGUAGE.match(info)
    assert language
    rest = info[language.end() : _LONGEST]
    if named := _NAMED.search(rest):
        return language[1], named[named.lastindex or 0]
    rest = _OPTIONS.sub(" ", rest)
    if bracketed := _BRACKETED.match(rest):
        return language[1], bracketed[1]
    name = _FILE_NAME.search(rest, 1) if "{" not in language[0] else None
    return language[1], name[0] if name else ""
