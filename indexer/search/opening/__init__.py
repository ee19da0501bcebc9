"""Following indexes from one whole generation to the next, and loading what a search needs of them."""
