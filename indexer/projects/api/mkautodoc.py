"""mkautodoc's `::: name`, with `:docstring:` and `:members:` below it."""

import re

from indexer.projects.api.colons import Colons, replace_colons
from indexer.projects.api.entries import Style
from indexer.projects.api.reference import Reference
from indexer.projects.api.writing import as_markdown
from indexer.projects.context import Context


def expand(text: str, context: Context) -> str:
    if ":::" not in text:
        return text
    reference = Reference(context, ())
    style = Style(class_content="class", inherit_docstrings=False)

    def expand_one(block: Colons) -> str:
        with reference.directive(block.name):
            if not (found := reference.find(block.name, [block.name])):
                return ""
            path, definition = found
            entry = reference.entry(path, definition, style)
            if ":docstring:" not in block.body:
                entry.parts = []
            if listed := re.search(r"^:members:(.*)", block.body, re.MULTILINE):
                public = sorted(name for name in reference.tree.members(definition) if name[0] != "_")
                reference.report_missing_members(path, definition, listed[1].split())
                for name in listed[1].split() or public:
                    if member := reference.tree.member(definition, name):
                        entry.members.append(reference.entry(f"{path}.{name}", member, style))
            return as_markdown(entry, block.level_above + 1)
        return ""

    return replace_colons(text, expand_one)
