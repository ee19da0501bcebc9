"""Recognising a shell: an HTML page whose content its scripts have yet to supply."""

import re

from selectolax.lexbor import LexborNode

from indexer.text.html_tree import APP_ROOTS

FURNITURE = ["nav", "footer", "aside", "dialog"]
"""These elements surround the content of every page of a site."""

_MOUNTS = f"{APP_ROOTS}, article, [role=main], #content"
_PLACEHOLDER = re.compile(
    r"\W*((loading|please wait)(\W+\w+){0,2}\W*|.{0,80}\b(enable|requires?) javascript\b.{0,80})?", re.I
)


def awaits_scripts(body: LexborNode) -> bool:
    """Whether a page that has scripts, little text and no code is a shell.

    Its scripts and styles must be out of `body`, which is left as it is.
    """
    body = body.clone()
    body.strip_tags(FURNITURE)
    if any(part.css_first("img") for part in body.css("main, article")[:20]):
        return False
    body.strip_tags(["header"])
    if body.css_first("input[type=password i]") is not None:
        return False
    body.strip_tags(["button"])
    if _is_placeholder(body.text(separator=" ")):
        return True
    has_empty_mount = any(_is_placeholder(node.text()) for node in body.css(_MOUNTS)[:20])
    return has_empty_mount and all(_is_placeholder(node.text()) for node in body.css("p, li, td, dd")[:200])


def _is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.fullmatch(" ".join(text.split())) is not None
