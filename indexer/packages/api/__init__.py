"""A package's public API as pages of Markdown. Its files are parsed, and nothing in them is run.

`python` and `typescript` each find what users can import, and describe it as the `items` that both share.
`inheriting` gives each member one home, `prose` keeps a comment's markup inside its own entry, and `pages`
lays the items out.
"""

VERSION = 4
"""Raise it when the same files would give other pages."""
