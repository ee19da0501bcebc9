"""How results look on a terminal. Pipes get plain text instead, and never import this package."""
