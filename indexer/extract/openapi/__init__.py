"""OpenAPI 3 and Swagger 2 specs, with a section for each operation and schema."""

from typing import Any

from indexer.content.documents import Document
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
    return SpecPage(Spec(root, bundle), page.key, redoc=False).document()


def render_spec(spec: Any, key: str, *, redoc: bool = False) -> Document:
    """The document for a parsed spec. With `redoc`, its anchors are those of Redoc's page.

    Raises `Unreadable` if it is not a spec.
    """
    return SpecPage(Spec(spec, Bundle(key, {})), key, redoc).document()
