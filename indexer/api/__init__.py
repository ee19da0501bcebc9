"""The Python API. The command line and the server are its callers, and `indexer` exports its names."""
