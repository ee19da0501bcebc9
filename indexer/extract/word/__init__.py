"""A Word document (.docx), as it reads with its tracked changes accepted."""

import re
import zipfile
import zlib
from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.opc.exceptions import OpcError
from lxml.etree import XMLSyntaxError

from indexer.content.documents import Block, Document
from indexer.errors import NotIndexable, Opaque, Unreadable
from indexer.extract.outline import Anchors, Outline, file_title, github_slug, identifier_names
from indexer.extract.raw import RawPage
from indexer.extract.secrets import blank_secrets
from indexer.extract.word.body import Body, Heading
from indexer.text.lines import one_line

MAX_UNPACKED_BYTES = 100_000_000

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
"""Word puts an encrypted document in the container of its older format."""
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OpcError,
    XMLSyntaxError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
)


def read(page: RawPage) -> Document:
    if page.key.rpartition("/")[2].startswith("~$"):
        raise NotIndexable("Word's lock file")
    file = _open(page.body)
    reader = Body(file, page.key)
    items = list(reader.items(file.element.body))
    if not items:
        raise NotIndexable("empty page")

    headings = [item for item in items if isinstance(item, Heading)]
    top = headings[0] if headings else None
    if top and top.level and (top is not items[0] or any(other.level <= top.level for other in headings[1:])):
        top = None
    # The title among the file's properties often comes from its template, so the text's own goes first.
    title = top.text if top else _stated_title(file) or file_title(page.key)
    outline, anchors = Outline(title), Anchors()
    for item in items:
        if isinstance(item, Block):
            outline.add(item)
        elif item is not top:
            anchor = anchors.unique(github_slug(blank_secrets(item.text)))
            names = identifier_names(re.sub(r"\A[\d.]+ ", "", item.text))
            outline.heading(max(item.level, 1) + 1, item.text, anchor, names)
    return Document(title, outline.sections(), links=reader.links)


def _open(body: bytes) -> WordFile:
    if not body:
        raise NotIndexable("empty page")
    if body.startswith(_OLD_CONTAINER):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in body
        raise Opaque("encrypted Word file" if is_encrypted else "unsupported format")
    try:
        # An entry never unpacks to more than the size that it declares.
        with zipfile.ZipFile(BytesIO(body)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 1_000_000
                raise Unreadable(f"it unpacks to over {limit} MB; split it, or exclude it")
        return docx.Document(BytesIO(body))
    except _DAMAGE:
        raise Unreadable(
            "it is not a Word document, or is damaged; save it again as .docx, or exclude it"
        ) from None


def _stated_title(file: WordFile) -> str:
    title = one_line(file.core_properties.title)
    return "" if title == "Word Document" else title  # python-docx gives this one to a file with none.
