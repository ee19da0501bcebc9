import pytest

from indexer.config.settings import SourceConfig
from indexer.extract.html import extract_html


@pytest.fixture(scope="session")
def read():
    """Extracts a page given as text or bytes."""

    def read(html, key="guide/page.html", charset=None, **settings):
        body = html if isinstance(html, bytes) else html.encode()
        return extract_html(body, key, charset, SourceConfig(name="docs", folder=".", **settings))

    return read


@pytest.fixture(scope="session")
def markdown(read):
    """A page's whole text."""

    def markdown(html, **options):
        return "\n\n".join(b.text for section in read(html, **options).sections for b in section.blocks)

    return markdown


@pytest.fixture(scope="session")
def article(markdown):
    """The text of what an article holds under its title."""
    return lambda html, **options: markdown(f"<article><h1>T</h1>{html}</article>", **options)[
        len("# T\n\n") :
    ]
