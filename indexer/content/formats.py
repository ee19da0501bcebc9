"""The table of formats. A new format is one module in `extract/` and one row here.

The table names its readers and does not import them, so sources can use it without loading a parser.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from indexer.content.pages import MAX_PAGE_BYTES, Format


@dataclass(frozen=True)
class FormatRow:
    reader: str
    """This names a function, as `module:function`, that turns a `RawPage` into a `Document`."""
    version: int
    """Raise it when the same bytes would give a different document. Updates then read those pages again."""
    extensions: tuple[str, ...]
    media_types: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    """These fields of a source's settings change what the reader gives."""
    presets: Mapping[str, str] = field(default_factory=dict)
    """A source with one of these presets uses that reader instead."""
    builds_on: tuple[Format, ...] = ()
    """The reader calls those formats' code, so their versions are part of its fingerprint."""
    max_bytes: int = MAX_PAGE_BYTES


_LANGUAGES = {
    **dict.fromkeys(("py", "pyi"), "python"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("c", "h"), "c"),
    **dict.fromkeys(("cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++"), "cpp"),
    "tsx": "tsx",
    "rs": "rust",
    "go": "go",
    "java": "java",
    "swift": "swift",
}
LANGUAGES = sorted(set(_LANGUAGES.values()))

FORMATS: dict[Format, FormatRow] = {
    "html": FormatRow(
        reader="indexer.extract.redoc:read_spec_or_html",
        version=4,
        extensions=("html", "htm", "xhtml"),
        media_types=("text/html", "application/xhtml+xml"),
        settings=("content", "remove"),
        builds_on=("openapi", "markdown"),
    ),
    "markdown": FormatRow(
        reader="indexer.extract.markdown.page:read",
        version=2,
        extensions=("md", "markdown", "mdown", "mkd"),
        media_types=("text/markdown", "text/x-markdown"),
        settings=("preset",),
        presets={"mdn": "indexer.extract.mdn.page:read"},
        builds_on=("html", "rst"),
    ),
    "mdx": FormatRow(
        reader="indexer.extract.markdown.page:read_mdx",
        version=1,
        extensions=("mdx",),
        media_types=("text/mdx",),
        builds_on=("markdown", "html", "rst"),
    ),
    "rst": FormatRow(
        reader="indexer.extract.rst.page:read",
        version=5,
        extensions=("rst", "rest"),
        media_types=("text/x-rst", "text/prs.fallenstein.rst"),
        builds_on=("html",),
    ),
    "text": FormatRow(
        reader="indexer.extract.plain_text:read",
        version=1,
        extensions=("txt", "text"),
        settings=("preset",),
        builds_on=("rst", "markdown", "html"),
    ),
    "asciidoc": FormatRow(
        reader="indexer.extract.asciidoc:read",
        version=1,
        extensions=("adoc", "asciidoc"),
        media_types=("text/asciidoc", "text/x-asciidoc"),
        builds_on=("markdown", "html"),
    ),
    "notebook": FormatRow(
        reader="indexer.extract.notebook:read",
        version=1,
        extensions=("ipynb",),
        media_types=("application/x-ipynb+json",),
        builds_on=("markdown", "html"),
    ),
    "openapi": FormatRow(
        reader="indexer.extract.openapi:read",
        version=2,
        # A name cannot tell a spec from other JSON or YAML, so `sources.specs` looks at the content.
        extensions=(),
        builds_on=("markdown", "html"),
    ),
    "pdf": FormatRow(
        reader="indexer.extract.pdf:read",
        version=1,
        extensions=("pdf",),
        media_types=("application/pdf", "application/x-pdf"),
    ),
    "docx": FormatRow(
        reader="indexer.extract.word:read",
        version=1,
        extensions=("docx",),
        media_types=("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
        builds_on=("markdown",),
    ),
    "code": FormatRow(
        reader="indexer.extract.code:read",
        version=1,
        extensions=tuple(_LANGUAGES),
        max_bytes=1_000_000,
    ),
}

_BY_EXTENSION = {extension: format for format, row in FORMATS.items() for extension in row.extensions}
_BY_MEDIA_TYPE = {media_type: format for format, row in FORMATS.items() for media_type in row.media_types}


def extension_of(key: str) -> str:
    """Return the extension in lower case and without its dot, or "" if there is none."""
    stem, _, extension = key.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""


def language_of(key: str) -> str | None:
    return _LANGUAGES.get(extension_of(key))


def format_of(key: str, code: bool) -> Format | None:
    """Return a file's format, or None if it is not indexed. Source files count only with `code`."""
    if key.rpartition("/")[2].upper() == "README":
        return "text"
    format = _BY_EXTENSION.get(extension_of(key))
    return None if format == "code" and not code else format


def format_of_media_type(media_type: str) -> Format | None:
    return _BY_MEDIA_TYPE.get(media_type)
