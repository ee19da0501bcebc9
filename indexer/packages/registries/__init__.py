"""PyPI and npm, through their standard APIs, at the addresses that the user's own tools are set up for."""
