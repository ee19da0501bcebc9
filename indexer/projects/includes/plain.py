"""What a page of no known generator can include."""

from indexer.projects.context import Context


def expand(text: str, context: Context) -> str:
    return text
