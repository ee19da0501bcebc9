"""Say what is wrong with a config in the words of its file, since msgspec speaks of JSON types and paths."""

import re
from difflib import get_close_matches
from typing import get_args, get_type_hints

from indexer.config.settings import VECTOR_CHARS_RANGE, Config, SourceConfig

_SEE_THE_MANUAL = "docs/configuration.md lists the settings"
_PLACE = re.compile(r" - at `\$(?:\.sources\[(?P<source>\d+)])?(?:\.(?P<setting>\w+))?(?P<item>[^`]*)`$")
_TYPES = {
    "str": "text in quotes",
    "array": 'a list, such as ["a", "b"]',
    "object": 'a table, such as { "a" = "b" }',
    "bool": "true or false, without quotes",
    "int": "a whole number, without quotes",
}


def explain(message: str) -> tuple[str, str]:
    """Return the cause and the remedy for a message of msgspec or of the TOML parser."""
    place = _PLACE.search(message)
    problem = message[: place.start()] if place else message
    source, setting, item = place.groups() if place else (None, None, None)
    where = f"in source {int(source) + 1}, " if source else ""
    subject = f"each item of `{setting}`" if item else f"`{setting}`"

    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        cause, remedy = _unknown_setting(unknown[1], is_in_source=bool(source))
        return where + cause, remedy
    if expected := re.match(r"Expected `(\w+)[^`]*`(?: [<>]= (\d+))?", problem):
        if setting in ("sources", None):
            return "`sources` must be a list of tables", "begin each source with the line [[sources]]"
        wanted = f"{expected[2]} or more" if expected[2] else _TYPES[expected[1]]
        if expected[2] and setting == "vector_chars":
            wanted = "from {} to {}".format(*VECTOR_CHARS_RANGE)
        return f"{where}{subject} must be {wanted}", _SEE_THE_MANUAL
    if problem.startswith("Invalid enum value") and setting:
        choices = ", ".join(f'"{choice}"' for choice in _choices(get_type_hints(SourceConfig)[setting]))
        value = problem.removeprefix("Invalid enum value ")
        return f"{where}{subject} cannot be {value}", f"it takes {choices}"
    return where + problem, _SEE_THE_MANUAL


def _unknown_setting(name: str, *, is_in_source: bool) -> tuple[str, str]:
    """TOML gives a line to the table above it, so a setting is often right but in the wrong place."""
    if is_in_source and name in Config.__struct_fields__:
        return f"`{name}` is a setting of the whole index", "move it above the first [[sources]]"
    if not is_in_source and name in SourceConfig.__struct_fields__:
        return f"`{name}` is a setting of a source", "put it under a line [[sources]]"
    known = SourceConfig.__struct_fields__ if is_in_source else Config.__struct_fields__
    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0.75)
    cause = f"there is no setting {name!r}" + (f", but there is `{nearest[0]}`" if nearest else "")
    return cause, _SEE_THE_MANUAL


def _choices(hint: object) -> list[str]:
    """Return the strings of a `Literal`, which may be inside a union with None."""
    if isinstance(hint, str):
        return [hint]
    return [choice for inner in get_args(hint) for choice in _choices(inner)]
