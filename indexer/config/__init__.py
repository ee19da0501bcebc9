"""`docdelta.toml`: its settings, and the project that it describes."""
