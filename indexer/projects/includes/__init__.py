"""Includes, a module for each generator: `expand` gives a page's text with what it includes in place."""

VERSION = 2
"""Raise it when the same files would give other text, so that updates resolve their pages again."""
