"""How many characters an answer may take."""

from indexer.errors import UsageError

CHARS_PER_TOKEN = 4
DEFAULT_TOKENS = 2000
MIN_TOKENS = 50
MAX_TOKENS = 250_000
"""A larger budget counts as this one."""
NAME_TOKENS = 800
NAME_TOKENS_PER_HIT = 160


def room_for(max_tokens: int) -> int:
    if max_tokens < MIN_TOKENS:
        raise UsageError(f"max_tokens must be at least {MIN_TOKENS}")
    return min(max_tokens, MAX_TOKENS) * CHARS_PER_TOKEN


def room_for_a_name(room: int, hits: int) -> int:
    """An exact name needs little more than its definition, unless many hits or tokens were asked for."""
    asked_beyond_default = room - room_for(DEFAULT_TOKENS)
    needed = max(NAME_TOKENS, NAME_TOKENS_PER_HIT * hits) * CHARS_PER_TOKEN
    return min(room, needed + max(asked_beyond_default, 0))
