"""One read-only SELECT over the pages and chunks of every version."""
