"""How each site generator makes a heading's anchor from its text."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from indexer.extract.outline import github_slug


class AnchorRule(NamedTuple):
    slug: Callable[[str], str]
    repeats: str = "{anchor}-{repeat}"
    """This is how a repeated anchor is numbered, as `Anchors` takes it."""


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _python_markdown(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(text)).strip().lower())


def _pymdownx(text: str) -> str:
    return re.sub(r"[^\w -]", "", unicodedata.normalize("NFC", text).strip().lower()).replace(" ", "-")


def _docutils(text: str) -> str:
    from docutils.nodes import make_id

    return make_id(text)


def _vitepress(text: str) -> str:
    text = re.sub("[\x00-\x1f\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    slug = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", text).strip("-").lower()
    return re.sub(r"^(?=[0-9])", "_", slug)


def _hugo(text: str) -> str:
    return re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")


_GITHUB = AnchorRule(github_slug)
_RULES = {
    "hugo": AnchorRule(_hugo),
    "mkdocs": AnchorRule(_python_markdown, "{anchor}_{repeat}"),
    "mkdocs-unicode": AnchorRule(_pymdownx, "{anchor}_{repeat}"),
    "sphinx": AnchorRule(_docutils, "id{repeat}"),
    "vitepress": AnchorRule(_vitepress),
}


def anchor_rule(generator: str) -> AnchorRule:
    """Docusaurus and mdBook follow GitHub, and so does a page of no known generator."""
    return _RULES.get(generator, _GITHUB)
