"""Includes, a module for each generator: `expand` gives a page's text with what it includes in place."""
