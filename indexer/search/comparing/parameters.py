"""What differs between two signatures, as opposed to how they are spelled."""

import re
from itertools import pairwise

from indexer.search.results import GAP
from indexer.text.lines import one_line

SHORT_SIGNATURE = 100
"""Of a longer one, only the parameters that differ are shown."""

_TYPING = re.compile(r"\b(?:typing|typing_extensions|t|te|collections\.abc|cabc)\.(?=[A-Z])")
_TRAILING = re.compile(r"[,;]\s*(?=[)\]}>]|\Z)")
_TOKEN = re.compile(r"(?:Optional|Union)\[|[\w$]+|[^\s'\"]")
_BUILT_IN = {name: name.lower() for name in ("Dict", "FrozenSet", "List", "Set", "Tuple", "Type")}
_MARK = re.compile(r"""[-=]>|"[^"]*"|'[^']*'|[()\[\]{}<>,]""")


def meaning(signature: str) -> tuple[str, ...]:
    """`Optional[List[str]]` has the meaning of `list[str] | None`. Spacing and quotes have none."""
    tokens: list[str] = []
    opened: list[str] = []
    for token in _TOKEN.findall(_TRAILING.sub("", _TYPING.sub("", signature))):
        if token.endswith("["):
            opened.append(token)
        inside = opened[-1] if opened else "["
        if token == "]" and opened:
            tokens += {"[": ["]"], "Optional[": ["|", "None"], "Union[": []}[opened.pop()]
        elif token == "," and inside == "Union[":
            tokens.append("|")
        elif token not in ("Optional[", "Union["):
            tokens.append(_BUILT_IN.get(token, token))
    return tuple(tokens)


def parameter_names(signature: str) -> set[str]:
    return {found[0] for part in _parts(signature)[1] if (found := re.search(r"[\w$]+", part))}


def differing_parts(old: str, new: str) -> tuple[str, str]:
    """Return both on one line each, and if they are long, with a gap for the parameters that both have."""
    old, new = one_line(old), one_line(new)
    if max(len(old), len(new)) <= SHORT_SIGNATURE:
        return old, new
    shared = set(map(meaning, _parts(old)[1])) & set(map(meaning, _parts(new)[1]))

    def shortened(signature: str) -> str:
        head, parameters, tail = _parts(signature)
        kept: list[str] = []
        for parameter in parameters:
            if meaning(parameter) not in shared:
                kept.append(parameter)
            elif kept[-1:] != [GAP]:
                kept.append(GAP)
        return head + ", ".join(kept) + tail

    before, after = shortened(old), shortened(new)
    # If only their order changed, the gaps would hide it.
    return (old, new) if meaning(before) == meaning(after) else (before, after)


def _parts(signature: str) -> tuple[str, list[str], str]:
    """Cut a signature into what comes before its parameters, each of them, and the rest."""
    start = signature.find("(") + 1
    depth, cuts = 0, [start - 1]
    for mark in _MARK.finditer(signature, start) if start else ():
        if depth == 0 and mark[0] in (",", ")"):
            cuts.append(mark.start())
            if mark[0] == ")":
                parameters = [signature[after + 1 : end].strip() for after, end in pairwise(cuts)]
                return signature[:start], list(filter(None, parameters)), signature[mark.start() :]
        elif mark[0] in ("(", "[", "{", "<"):
            depth += 1
        elif mark[0] in (")", "]", "}", ">"):
            depth -= 1
    return signature, [], ""
