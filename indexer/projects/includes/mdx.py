"""MDX partials."""

from dataclasses import dataclass

from indexer.projects.context import Context


@dataclass(frozen=True, slots=True)
class Options:
    site: str = ""


def expand(text: str, context: Context, options: Options) -> str:
    return text
