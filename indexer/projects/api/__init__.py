"""Python API references, from the source beside the docs. Nothing is imported or run.

Reading: `modules` parses one file into `definitions`, `finding` says which file holds a module, and `tree`
follows names across files. Describing: `entries` and `docstrings` say what a reference shows of a definition,
and `writing` puts that in Markdown or reStructuredText. None of these knows of a directive. `autodoc`,
`mkdocstrings` and `mkautodoc` choose entries as their generators would, each through a page's `reference`.
"""

VERSION = 3
"""Raise it when the same files would give other text, so that updates resolve their pages again."""
