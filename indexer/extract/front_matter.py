"""The metadata at the top of a page."""

import json
import re
from typing import Any

import tomli
import yaml

_FENCED = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*(?:yaml|toml)?\n(.*?)^(?:\1-*|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_OPENS_WITH_KEY = re.compile(
    r"(?:[ \t]*(?:#.*)?\n)*+(?:\Z|\s*(?:[\[{]|[\"']?[\w.$-]++(?: \w++)?[\"']?[ \t]*[:=]))"
)
# The base loader leaves every scalar as written: `title: 404` and `title: no` are strings.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MAX_NESTING = 1000

_SIMPLE_FIELD = re.compile(
    r"""^["']?(\w+)["']?[ \t]*[:=][ \t]*["']?(\w+)["']?[ \t]*(?:#.*)?$""", re.MULTILINE
)
_YES = ("true", "yes", "on", "y", "1")
_NO = ("false", "no", "off", "n", "0")


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the metadata, empty if it is broken, and the rest. Prose between two rules is not metadata."""
    match = _FENCED.match(text)
    if not match or not _OPENS_WITH_KEY.match(match[2]):
        return {}, text
    try:
        data = tomli.loads(match[2]) if match[1] == "+++" else _load_yaml(match[2])
    except (yaml.YAMLError, ValueError, RecursionError):
        data = None
    fields = {str(name).lower(): value for name, value in data.items()} if isinstance(data, dict) else {}
    return fields, text[match.end() :]


def is_draft(text: str) -> bool:
    """Say whether the front matter keeps the page off its site, even if the rest of it is broken."""
    lowered = text.lower()
    if "draft" not in lowered and "publish" not in lowered:
        return False
    match = _FENCED.match(text)
    if match:
        fields, body = split_front_matter(text)
        if not fields and body != text:
            fields = dict(_SIMPLE_FIELD.findall(match[2].lower()))
    else:
        fields = _json_fields(text)
    draft, published, publish = (
        text_field(fields, name).lower() for name in ("draft", "published", "publish")
    )
    return draft in _YES or published in _NO or publish in _NO


def _json_fields(text: str) -> dict[str, Any]:
    """Hugo also takes a JSON object for front matter."""
    try:
        data = json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return {}
    return {name.lower(): value for name, value in data.items()} if isinstance(data, dict) else {}


def _load_yaml(source: str) -> object:
    # libyaml recurses in C, where too deep a document ends the process.
    shallow = sum(map(source.count, "[{-?:")) < MAX_NESTING
    return yaml.load(source, _LOADER if shallow else yaml.BaseLoader)


def text_field(fields: dict[str, Any], name: str) -> str:
    """Return a field as one line of text, or nothing if it is missing, or a list or table."""
    value = fields.get(name)
    if isinstance(value, dict | list) or value in (None, "null", "~"):
        return ""
    return " ".join(str(value).split())
