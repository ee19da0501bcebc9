"""YAML as generators write it, with tags that name Python objects and environment variables."""

from functools import lru_cache
from typing import Any

import yaml


class _Loader(yaml.SafeLoader):
    """The parser that is written in Python, since a deep document makes the one in C end the process."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Merge keys repeat their pairs, which would otherwise double with each level.
        node.value = list({id(pair): pair for pair in node.value}.values())


def _tagged(loader: _Loader, tag: str, node: yaml.Node) -> Any:
    """The environment is never read: `!ENV [NAME, default]` is its default. Other tags are only data."""
    if isinstance(node, yaml.SequenceNode):
        values = loader.construct_sequence(node, deep=True)
        if tag == "!ENV":
            return values[-1] if len(values) > 1 else None
        return values
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    return None if tag == "!ENV" else node.value or tag.rpartition(":")[2]


_Loader.add_multi_constructor("", _tagged)


@lru_cache(maxsize=4)  # The projects of a site's translations inherit one file.
def parse(source: str) -> object:
    try:
        return yaml.load(source, _Loader)
    except (yaml.YAMLError, LookupError, AttributeError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"it is not valid YAML{f', at line {mark.line + 1}' if mark else ''}") from error
