"""Blank the secrets that can be told by their form: private keys, and tokens with a well-known prefix.

A reader calls this before it cuts text short or makes an anchor of it, after which a secret can no longer be
recognised. `finishing` calls it once more on the whole document.
"""

from indexer.extract.private_keys import blank_private_keys
from indexer.text.tokens import blank_tokens


def blank_secrets(text: str) -> str:
    """Return the text with the same lines."""
    return blank_tokens(blank_private_keys(text))
