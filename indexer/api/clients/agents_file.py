"""The block in `AGENTS.md` that tells an agent what it can look up.

The file is shared, so the block has no paths, and no versions that an upgrade would make wrong.
"""

import re
from pathlib import Path

from indexer.api.clients.entries import Change
from indexer.api.clients.files import TextFile
from indexer.api.clients.naming import as_name, listed
from indexer.errors import Refused
from indexer.text.markdown import backticks

FILE_NAME = "AGENTS.md"
MAX_LIST_BYTES = 1200
_BEGIN, _END = "<!-- docdelta:begin -->", "<!-- docdelta:end -->"
_MARK = re.compile(rf"^[ \t]*({_BEGIN}|{_END})[ \t\r]*$\n?", re.MULTILINE)


def add_block(path: Path, names: list[str]) -> Change:
    file = _read(path)
    text, block = file.text, _block(names)
    if place := _place(file):
        start, end = place
        edited = text[:start] + block + text[end:]
    else:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        edited = text + gap + block
    if edited == text:
        return "unchanged"
    file.write(edited, new_mode=0o666)
    return "updated" if place else "added"


def remove_block(path: Path) -> Change:
    file = _read(path)
    place = _place(file)
    if place is None:
        return "absent"
    before, after = file.text[: place[0]], file.text[place[1] :]
    if before.endswith("\n\n") and after[:1] in ("", "\n"):
        before = before.removesuffix("\n")
    if before or after or path.is_symlink():
        file.write(before + after, new_mode=0o666)
    else:
        path.unlink()
    return "removed"


def _read(path: Path) -> TextFile:
    """The repository may be a stranger's, and its link must not send our text into some other file."""
    if not path.resolve().is_relative_to(path.parent.resolve()):
        raise Refused(f"{path} is a link that leaves the project", "make it a file, and run this again")
    return TextFile.read(path)


def _place(file: TextFile) -> tuple[int, int] | None:
    marks = list(_MARK.finditer(file.text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != [_BEGIN, _END]:
        raise Refused(
            f"{file.path} does not have one {_BEGIN} and then one {_END}, and was left as it is",
            "correct or delete those lines, and run this again",
        )
    return marks[0].start(), marks[1].end()


def _block(names: list[str]) -> str:
    spans = [_code_span(as_name(name)) for name in names]
    subject = listed(spans, MAX_LIST_BYTES) or "the sources that `list_sources` names"
    return (
        f"{_BEGIN}\n"
        "## Documentation\n\n"
        f"The `docdelta` MCP server has current documentation for {subject}.\n"
        "Before you write or explain code that this covers, call its `search_docs` tool, and prefer\n"
        'what it says to what you remember. Without the tool, run `docdelta search "QUERY"`.\n'
        f"{_END}\n"
    )


def _code_span(name: str) -> str:
    """A name with a backtick in it is in quotes, so none touches the delimiters."""
    ticks = backticks(name, 1)
    return f"{ticks}{name}{ticks}"
