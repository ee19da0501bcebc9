"""The parts of LanceDB that `table.py` never calls, and imports it without."""

UNUSED_MODULES = (
    "lance_namespace",
    "lancedb.catalog",
    "lancedb.functions",
    "lancedb.namespace",
    "lancedb.remote.db",
    "lancedb.remote.table",
)
"""These are its clients for tables and functions on a server, which would be most of its import."""
