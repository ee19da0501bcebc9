"""The parts of LanceDB that `table.py` never calls, and imports it without."""

UNUSED_MODULES = ("lance_namespace", "lancedb.namespace")
"""These are its client for tables on a server, which would be two thirds of its import."""
