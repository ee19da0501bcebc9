from indexer.projects.context import Context


def expand(text: str, context: Context) -> str:
    return text
