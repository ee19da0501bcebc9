"""An `exclude` line that spells out a file's name is published as a digest, since the name may be private.

Another machine that reads the same folder still leaves that file out: it compares digests.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator

_MARK = "#sha256:"
"""To a reader of globs, a sealed line is a comment."""
_NAME = r"[^*?\[\\/]*[^*?\[\\/\s]"
_LITERAL = re.compile(rf"(?![!#])(?:\*\*/{_NAME}/?|/?{_NAME}(?:/{_NAME})*(?:/\*{{0,2}})?)")


def seal(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(_digest(line) if _LITERAL.fullmatch(line) else line for line in lines)


def unseal(lines: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """Put back those of the lines that are among the `known` ones."""
    plain = {_digest(line): line for line in known}
    return tuple(plain.get(line, line) for line in lines)


def sealed_lines(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(line for line in lines if line.startswith(_MARK))


def is_sealed_out(key: str, sealed: Collection[str]) -> bool:
    return bool(sealed) and any(_digest(line) in sealed for line in _lines_covering(key))


def _lines_covering(key: str) -> Iterator[str]:
    """Every line that `seal` would take and that matches the file or one of its directories."""
    names = key.split("/")
    for depth, name in enumerate(names, 1):
        path = "/".join(names[:depth])
        anywhere, from_root = (name, f"**/{name}"), (path, f"/{path}", f"./{path}")
        yield from (*anywhere, *from_root)
        if depth < len(names):
            yield from (f"{start}/" for start in anywhere)
            yield from (start + end for start in from_root for end in ("/", "/*", "/**"))


def _digest(line: str) -> str:
    return _MARK + hashlib.sha256(line.encode(errors="replace")).hexdigest()[:16]
