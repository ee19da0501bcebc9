"""Python API references, from the source beside the docs. Nothing is imported or run.

`modules` parses one file into the `definitions` that it holds, and `tree` follows names across files.
`entries` and `docstrings` say what the reference shows of a definition, and `as_markdown` and `as_rst` write
that. `autodoc`, `mkdocstrings` and `mkautodoc` each choose entries as their generator's directives would.
"""
