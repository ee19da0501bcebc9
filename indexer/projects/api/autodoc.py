from indexer.projects.api.options import AutodocOptions
from indexer.projects.context import Context


def expand(text: str, context: Context, options: AutodocOptions) -> str:
    return text


def expand_myst(text: str, context: Context, options: AutodocOptions) -> str:
    return text
