"""A docstring as Markdown. With no generator to ask, its markup is told from the text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from indexer.errors import Unreadable
from indexer.extract.nesting import join
from indexer.extract.rst.blocks import Renderer
from indexer.extract.rst.parser import parse
from indexer.projects.api.docstrings import Part, Text
from indexer.projects.api.writing import write_parts
from indexer.text.markdown import fenced

_RST = re.compile(r":[a-z]++:`|^ *+\.\. [\w:-]+::|::$|^ *+:\w[^:\n]*+:(?:\s|$)|`_\b", re.MULTILINE)
_FENCE = re.compile(r"^ *+```", re.MULTILINE)
_SESSION = re.compile(r"^( *+)>>> .*+(?:\n.++)*+", re.MULTILINE)


def as_markdown(parts: Sequence[Part]) -> str:
    text = write_parts(parts, "markdown")
    own = [part.text for part in parts if isinstance(part, Text)]
    if any(map(_FENCE.search, own)):
        return text
    if _RST.search(text):
        try:
            return join(Renderer([]).blocks(parse(write_parts(parts, "rst")).children))
        except (Unreadable, RecursionError):
            return fenced(text, "")
    return write_parts([_with_fenced_sessions(part) for part in parts], "markdown")


def _with_fenced_sessions(part: Part) -> Part:
    """Markdown would take `>>>` for a quotation. Indented by four or more, it is code already."""

    def fence(session: re.Match[str]) -> str:
        return session[0] if len(session[1]) >= 4 else f"\n{fenced(session[0], 'pycon')}"

    return replace(part, text=_SESSION.sub(fence, part.text)) if isinstance(part, Text) else part
