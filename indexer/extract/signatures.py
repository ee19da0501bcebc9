"""Which API entries deserve a section although they have no text."""

import re

_CALL_WITH_PARAMETERS = re.compile(r"[^(=]*+(?<!__)\([^)]")


def is_telling(signature: str) -> bool:
    """Return whether it has parameters. Those of `__eq__` and its like tell nothing."""
    return bool(_CALL_WITH_PARAMETERS.match(signature))
