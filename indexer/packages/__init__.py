"""Packages of PyPI and npm: where their files come from, and what they declare. Nothing in them is run."""
