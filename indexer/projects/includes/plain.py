"""What a page can include although no generator is known for it."""

from indexer.projects.context import Context
from indexer.projects.includes import mdx, references, sphinx


def expand(text: str, context: Context) -> str:
    if context.path.lower().endswith(".rst"):
        return sphinx.expand(text, context, sphinx.Options(source=None))
    return mdx.expand(references.expand(text, context), context, mdx.Options())
