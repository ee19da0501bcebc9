"""Read a project's files into typed values. Whatever is wrong with one becomes a single line."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli

from indexer.errors import DocdeltaError, NotFound
from indexer.text.decoding import decode_unicode
from indexer.text.lines import one_line

MAX_BYTES = 50_000_000
MAX_YAML_DEPTH = 50

_T = TypeVar("_T")
_CONFLICT = re.compile(r"^<{7}(?: |$)", re.MULTILINE)


def damaged(path: Path, reason: str) -> DocdeltaError:
    return DocdeltaError(f"{path} is damaged: {one_line(reason)[:200]}", "mend it, or restore it")


def find_file(folder: Path, name: str) -> Path | None:
    """Find a file whatever the case of its name, as the file systems of macOS and Windows do."""
    if (folder / name).is_file():
        return folder / name
    others = sorted(folder.glob(f"[{name[0]}{name[0].upper()}]*"))
    return next((path for path in others if path.name.lower() == name and path.is_file()), None)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise NotFound(f"there is no file {path}", "check the path")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DocdeltaError(
                f"{path} is over {MAX_BYTES // 1_000_000} MB", "check that it is the right file"
            )
        text = decode_unicode(path.read_bytes())
    except OSError as error:
        raise DocdeltaError(f"cannot read {path}: {error.strerror}", "check its permissions") from error
    if "\0" in text:
        raise damaged(path, "it is not text")
    if _CONFLICT.search(text):
        raise damaged(path, "it has a merge conflict")
    return text


def read_toml(path: Path, kind: type[_T]) -> _T:
    return read_as(path, kind, tomli.loads)


def read_json(path: Path, kind: type[_T]) -> _T:
    return read_as(path, kind, msgspec.json.decode)


def read_yaml(path: Path, kind: type[_T]) -> _T:
    return read_as(path, kind, parse_yaml)


def read_as(path: Path, kind: type[_T], parse: Callable[[str], object]) -> _T:
    text = read_text(path)
    try:
        return msgspec.convert(parse(text), kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise damaged(path, str(error) if text.strip() else "it is empty") from error


def parse_yaml(text: str) -> object:
    """Return the last document, with every scalar as text and without the keys that have no value.

    Building it from events takes a fraction of the time of `yaml.load`, and cannot overflow the stack.
    """
    import yaml

    open_nodes: list[tuple[list[Any], str | None]] = [([], None)]
    anchors: dict[str | None, object] = {}
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            value: object
            if isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append(([], event.anchor))
                if len(open_nodes) > MAX_YAML_DEPTH:
                    raise ValueError("it is nested too deeply")
                continue
            if isinstance(event, yaml.ScalarEvent):
                value, anchor = event.value, event.anchor
            elif isinstance(event, yaml.AliasEvent):
                value, anchor = anchors.get(event.anchor, ""), None
            elif isinstance(event, yaml.CollectionEndEvent):
                items, anchor = open_nodes.pop()
                value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
            else:
                continue
            anchors[anchor] = value
            open_nodes[-1][0].append(value)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"it is not valid YAML{f', at line {mark.line + 1}' if mark else ''}") from error
    documents = [document for document in open_nodes[0][0] if document]
    return documents[-1] if documents else {}


def _mapping(items: list[Any]) -> dict[str, Any]:
    pairs = zip(items[::2], items[1::2], strict=True)
    return {key: value for key, value in pairs if isinstance(key, str) and value != ""}
