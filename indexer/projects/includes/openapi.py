"""Gather the files of an OpenAPI spec that is spread over several.

References are found by their look, so that each file is parsed once, when the spec is extracted.
"""

import re

from indexer.extract.openapi.bundles import Bundle, is_remote, locate
from indexer.projects.context import Context, Unavailable, Unresolved

MAX_FILES = 10_000
MAX_CHARACTERS = 20_000_000

_FILE_REFERENCE = re.compile(
    r"""\$ref["']?\s*+:\s*+(?:[>|]-?\s++)?+(?:"([^"\#\n]++)|'([^'\#\n]++)|([^\s"'\#,{}\[\]]++))"""
)
_COMMENT = re.compile(r"^[ \t]*+#.*", re.MULTILINE)


def expand(text: str, context: Context) -> str:
    """Return a bundle of the spec and the files that it refers to, or `text` if it refers to none."""
    files: dict[str, str | None] = {context.path: text}
    waiting, size = [(context.path, text)], len(text)
    while waiting:
        path, source = waiting.pop()
        for target in _targets(source):
            if is_remote(target) or (other := locate(target, path)) in files:
                continue
            try:
                if other.startswith(("/", "../")):
                    raise Unavailable("outside")
                if len(files) >= MAX_FILES or size > MAX_CHARACTERS:
                    raise Unavailable("too large")
                content = files[other] = context.files.read(other)
            except Unavailable as error:
                files[other] = None
                context.unresolved.append(Unresolved(f"{error} $ref", target))
            else:
                size += len(content)
                waiting.append((other, content))
    return text if len(files) == 1 else Bundle(context.path, files).to_text()


def _targets(source: str) -> list[str]:
    if not _FILE_REFERENCE.search(source):
        return []
    return ["".join(found).replace("\\/", "/") for found in _FILE_REFERENCE.findall(_COMMENT.sub("", source))]
