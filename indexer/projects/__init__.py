"""Docs projects: a repository's pages as their generator would publish them. Nothing in them is run."""
