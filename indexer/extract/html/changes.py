"""Code whose added and removed parts only colour tells apart, written as a diff."""

import re

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import classes

_CANDIDATES = "ins, del, .ins, .del, [class*=add], [class*=remove], [class*=diff-], [data-diff]"
_ADDED = re.compile(r"(?:^|\s|diff-)(?:ins|add|added|inserted|plus|\+)(?:-line)?(?:\s|$)")
_REMOVED = re.compile(r"(?:^|\s|diff-)(?:del|remove|removed|deleted|minus|-)(?:-line)?(?:\s|$)")
# These noncharacters go before each line of a text that is added or removed, and after it.
_NEW, _OLD, _END = "\ufdd3", "\ufdd4", "\ufdd5"
_NEW_PART = re.compile(f"{_NEW}[^{_END}]*{_END}?")
_OLD_PART = re.compile(f"{_OLD}[^{_END}]*{_END}?")
_WITHOUT_MARKS = str.maketrans("", "", _NEW + _OLD + _END)


def mark_changes(pre: Node) -> bool:
    """Mark the added and the removed text for `as_diff`, and say whether there is any."""
    found = False
    for node in pre.css(_CANDIDATES):
        names = f"{node.tag} {classes(node)} {node.attrs.get('data-diff') or ''}"
        mark = _NEW if _ADDED.search(names) else _OLD if _REMOVED.search(names) else ""
        if not mark or node.tag in ("pre", "code"):
            continue
        for part in [part for part in node.traverse(include_text=True) if part.is_text_node]:
            text = part.text()
            if text.strip() and _END not in text:
                part.replace_with("\n".join(line and mark + line + _END for line in text.split("\n")))
                found = True
    return found


def as_diff(marked: str) -> str:
    """A line with both old and new text becomes two. Lines that have their signs stay as they are."""
    lines = marked.strip("\n").split("\n")
    changed = [line.translate(_WITHOUT_MARKS) for line in lines if _END in line]
    signs = ["+" if _NEW in line else "-" for line in lines if _END in line]
    if all(line.startswith(sign) for line, sign in zip(changed, signs, strict=True)):
        return marked.translate(_WITHOUT_MARKS)
    diff = []
    for line in lines:
        if _OLD in line:
            diff.append("- " + _NEW_PART.sub("", line))
        if _NEW in line:
            diff.append("+ " + _OLD_PART.sub("", line))
        if _END not in line:
            diff.append(line and f"  {line}")
    return "\n".join(diff).translate(_WITHOUT_MARKS)
