"""The includes of MkDocs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from indexer.projects.context import Context


@dataclass(frozen=True, slots=True)
class Options:
    root: str
    docs: str
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def expand(text: str, context: Context, options: Options) -> str:
    return text
