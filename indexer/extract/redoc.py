"""Redoc's pages, which carry their whole OpenAPI description in a script.

Every HTML page comes here first, since the reader of descriptions itself builds on that of HTML.
"""

import json
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from indexer.content.documents import Document
from indexer.extract import html
from indexer.extract.raw import RawPage
from indexer.text.html_tree import parse
from indexer.text.tokens import blank_tokens

_STATE = re.compile(r"(?:__redoc_state|__redoc_spec|\bspec)\s*=\s*(?=\{)|Redoc\.init\(\s*(?=\{)")


def read_spec_or_html(page: RawPage) -> Document:
    if b"Redoc." in page.body and (spec := _embedded_spec(parse(page.body, page.charset, is_isolated=True))):
        from indexer.extract.openapi import render_spec

        return render_spec(spec, page.key, redoc=True)
    return html.read(page)


def _embedded_spec(tree: LexborHTMLParser) -> dict[str, Any] | None:
    """Return the description, if a script has it as JSON. The script is not run."""
    for script in tree.css("script:not([src])"):
        text = blank_tokens(script.text())
        if "Redoc." not in text or not (start := _STATE.search(text)):
            continue
        try:
            value, _ = json.JSONDecoder().raw_decode(text, start.end())
        except ValueError:
            continue
        spec = value["spec"].get("data") if isinstance(value.get("spec"), dict) else value
        if isinstance(spec, dict) and ("openapi" in spec or "swagger" in spec):
            return spec
    return None
