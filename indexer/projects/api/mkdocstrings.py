from indexer.projects.api.options import MkdocstringsOptions
from indexer.projects.context import Context


def expand(text: str, context: Context, options: MkdocstringsOptions) -> str:
    return text
