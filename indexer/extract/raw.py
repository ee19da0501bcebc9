"""A page as a format's reader gets it."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cached_property

from indexer.config.settings import SourceConfig
from indexer.content.documents import Document
from indexer.content.formats import FORMATS
from indexer.content.pages import Format
from indexer.errors import NotIndexable
from indexer.extract.secrets import blank_secrets
from indexer.text.decoding import decode

_OPENS_WITH_METADATA = re.compile(r"\s*+(?:---|\+\+\+|\{)")


@dataclass
class RawPage:
    body: bytes
    key: str
    charset: str | None
    config: SourceConfig
    generator: str = ""
    """This names the site generator that publishes the page, if there is one."""
    title: str = ""
    """This is the page's title in that site's navigation."""

    def read_as(self, format: Format) -> Document:
        """Hand the page to a format's reader, which is imported on first use."""
        row = FORMATS[format]
        reader = row.presets.get(self.config.preset or "", row.reader)
        document: Document = pkgutil.resolve_name(reader)(self)
        return document

    @cached_property
    def exact_text(self) -> str:
        """Decode the page, and blank its secrets. Raises `NotIndexable` if it is empty or binary."""
        text = blank_secrets(decode(self.body, self.charset))
        if not text.strip():
            raise NotIndexable("empty page")
        return text

    @cached_property
    def text(self) -> str:
        """Return `exact_text` without stray NULs. Raises `NotIndexable` for a draft too."""
        text = self.exact_text.replace("\0", "")
        refuse_draft(text)
        return text


def refuse_draft(text: str) -> None:
    """Site generators read front matter in any format."""
    if _OPENS_WITH_METADATA.match(text):
        from indexer.extract.front_matter import is_draft

        if is_draft(text):
            raise NotIndexable("draft")
