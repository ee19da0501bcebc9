"""Attribute lists, such as `{#id .class key="value"}`, as Python-Markdown, kramdown and MyST write them."""

import re

_VALUE = r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}"']++)"""
_ITEM = rf"(?:\#[^\s{{}}]++|\.[a-zA-Z_-][\w:/.-]*+|[\w-]++={_VALUE})"
ATTRIBUTE_LIST = rf"\{{:?[ ]*+{_ITEM}(?:[ ]++(?:{_ITEM}|[\w-]++))*+[ ]*+\}}"
_ATTRIBUTE = re.compile(rf"(?<![\w-])([\w-]++)=({_VALUE})|\#([^\s{{}}]++)")


def read_attributes(source: str) -> dict[str, str]:
    """Return the values in a list, with `#id` under "id". Classes only say how something looks."""
    return {name or "id": value.strip("\"'") or anchor for name, value, anchor in _ATTRIBUTE.findall(source)}
