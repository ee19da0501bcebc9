"""The pipeline: sources, the page cache's diff, rows, vectors, and the next generation. See `pipeline`."""
