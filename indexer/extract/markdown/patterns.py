"""Patterns for the parts of Markdown in which other syntax means nothing. Compile them with `FLAGS`."""

import re

FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE

LINE_LEAD = r"[ \t>]*+(?:[-*+][ ]++|\d++[.)][ ]++)?"
"""This may stand before a block on its first line: indentation, quote marks and a list marker."""
FENCE = rf"""(?P<fence>^(?P<lead>{LINE_LEAD})(?P<bar>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+)(?P<info>[^\n]*+)\n?
    (?P<body>.*?)(?:^[ \t>]*+(?P=bar)[`~]*+[ \t]*+$|\Z))"""
SPAN = r"(?<!`)(?P<ticks>`++)(?:[^`\n]++|(?!(?P=ticks)(?!`))`++)++(?P=ticks)"
"""This is inline code on one line."""


def _braces(depth: int) -> str:
    return r"\{(?:[^{}]++" + (f"|{_braces(depth - 1)}" if depth else "") + r")*+\}"


BRACES = _braces(8)
MODULE = rf"""(?P<module>^(?:import\s++(?:[\w\s{{}},*$]{{1,2000}}\bfrom\s*+)?["']
    |export\s++(?:(?:async|class|const|default|function|let|var)\s|[{{*]))
    (?:[^\n{{`]++|`[^`]*+`|{BRACES}|\n(?![ \t]*+\n|[\#<`]))*+)"""
"""This is a paragraph of MDX's imports and exports."""
PROPERTIES = rf"""(?:\s(?:[^<>{{}}=]++|="[^"]*+"|='[^']*+'|=|{BRACES}){{0,500}}+)?/?"""
"""This is all that follows the name in a component's tag."""
