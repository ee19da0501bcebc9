"""Results as text and data for a terminal or an agent. Nothing here reads an index."""
