"""OpenAPI 3 and Swagger 2 specs, with a section for each operation and schema."""

import json
from typing import Any

from indexer.content.documents import Document
from indexer.extract.openapi.allowance import Allowance, TooRepetitive
from indexer.extract.openapi.bundles import Bundle
from indexer.extract.openapi.loading import load
from indexer.extract.openapi.page import SpecPage
from indexer.extract.openapi.references import Spec
from indexer.extract.raw import RawPage
from indexer.text.decoding import decode
from indexer.text.tokens import blank_tokens


def read(page: RawPage) -> Document:
    """The page is a spec in JSON or YAML, or a bundle of its files."""
    bundle = Bundle.from_text(blank_tokens(decode(page.body, page.charset)), page.key)
    root = load(bundle.files[bundle.root] or "")
    size = sum(len(text) for text in bundle.files.values() if text)
    return _render(root, bundle, page.key, size, redoc=False)


def render_spec(spec: Any, key: str, *, redoc: bool = False) -> Document:
    """The document for a parsed spec. With `redoc`, its anchors are those of Redoc's page.

    Raises `Unreadable` if it is not a spec.
    """
    return _render(spec, Bundle(key, {}), key, len(json.dumps(spec, ensure_ascii=False)), redoc=redoc)


def _render(root: Any, bundle: Bundle, key: str, size: int, *, redoc: bool) -> Document:
    spec = Spec(root, bundle)
    try:
        return SpecPage(spec, key, redoc, Allowance.for_spec(size, is_sparing=False)).document()
    except TooRepetitive:
        return SpecPage(spec, key, redoc, Allowance.for_spec(size, is_sparing=True)).document()
