"""Tell OpenAPI and Swagger specs from other JSON and YAML files, which are passed over in silence."""

import os
import re
from collections.abc import Callable, Iterable

import msgspec

from indexer.content.formats import extension_of
from indexer.content.pages import MAX_PAGE_BYTES
from indexer.text.decoding import decode_unicode

HEAD_BYTES = 4096
MAX_UNLIKELY_FILES = 200
"""A repository's files must be downloaded to be looked at, and some hold thousands of data files."""

MEDIA_TYPE = re.compile(r"(?:application|text)/(?:x-)?(?:json|ya?ml|(?:vnd\.oai\.)?openapi(?:\+\w+)?)")

_LFS_START = b"version https://git-lfs"
_EXTENSIONS = ("json", "yaml", "yml")
_NEVER_A_SPEC = re.compile(
    r"\..*|.*[.-](?:lock|shrinkwrap)\.\w+|(?:package|composer|[jt]sconfig(?:\..+)?|_category_)\.\w+", re.I
)
_LIKELY_PATH = re.compile(r"openapi|swagger|(?<![a-z])(?:apis?|oas\d?|rest)(?![a-z])|(?<![a-z.])spec\.", re.I)
_DATA_FOLDER = re.compile(
    r"(?:^|/)_*(?:(?:test[_-]?)?data(?:sets?)?|tests?|fixtures?|snapshots|bench\w*|locales?|i18n|translations)_*/",
    re.I,
)
_FIRST_KEY = re.compile(
    r"""(?:\s++|\#.*+|%.*+|<<<<<<<.*+|---|\{)*+(?:\Z|["']?+(?:
      openapi|swagger|info|paths|components|definitions|webhooks|servers|tags|security|securityDefinitions
    | externalDocs|host|basePath|schemes|consumes|produces|parameters|responses|jsonSchemaDialect
    | \$\w++|x-[\w.-]++)["']?+\s*+:)""",
    re.VERBOSE,
)
_JSON_START = re.compile(r"\s*+\{")
_VERSION = r"""["']?(?:openapi|swagger)["']?\s*+:\s*+["']?[23]\b"""
_CONTENT = r"""["']?(?:info|paths|components|definitions|webhooks)["']?\s*+:"""


def may_be_spec(key: str) -> bool:
    """Tell whether a file is JSON or YAML, and is neither hidden nor a well-known file of another kind."""
    return extension_of(key) in _EXTENSIONS and not _NEVER_A_SPEC.fullmatch(key.rpartition("/")[2])


def is_spec(data: bytes) -> bool:
    """Whether the file says that it is a spec. A broken one does too, so that it can be reported."""
    if not _opens_like_spec(data[:HEAD_BYTES]):
        return False
    text = decode_unicode(data)
    if "openapi" not in text and "swagger" not in text:
        return False
    # YAML's outermost keys have the indent of its first key.
    first = re.search(r"^( *+)[\w\"'$]", text, re.MULTILINE)
    before_key = f"^{first[1]}" if first else "^"
    if _JSON_START.match(text):
        try:
            fields = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
            text = "\n".join(
                f"{name}: {bytes(memoryview(value)[:2]).decode(errors='ignore')}"
                for name, value in fields.items()
            )
            before_key = "^"
        except (msgspec.DecodeError, RecursionError):
            before_key = r"[{,\n][ \t]*+"
    has_version, has_content = (
        re.search(before_key + key, text, re.MULTILINE) for key in (_VERSION, _CONTENT)
    )
    return bool(has_version and (has_content or _is_broken(data)))


def _is_broken(data: bytes) -> bool:
    """A tool's settings may name a version of OpenAPI too, but they are well formed."""
    import yaml

    try:
        list(yaml.parse(data if len(data) <= HEAD_BYTES else b"", yaml.BaseLoader))
    except yaml.YAMLError:
        return True
    return False


def is_opaque(head: bytes, size: int) -> bool:
    """Whether a file cannot show what it is: it is too large, binary, or a pointer of Git LFS."""
    return size > MAX_PAGE_BYTES or "\0" in decode_unicode(head) or head.startswith(_LFS_START)


def file_is_spec(path: str) -> bool | None:
    """Only the start of most files is read. Return None if the file cannot be read, or cannot show it."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - making a Path costs as much as the read
            head = file.read(HEAD_BYTES)
            if _opens_like_spec(head) and is_spec(head + file.read(MAX_PAGE_BYTES)):
                return True
            return None if is_opaque(head, os.fstat(file.fileno()).st_size) else False
    except OSError:
        return None


def worth_fetching(keys: Iterable[str], named: Callable[[str], bool]) -> set[str]:
    """Which of a repository's JSON and YAML files to look at.

    These are the files that `include` has `named` or whose path speaks of an API, and of the rest those
    nearest to the root, outside folders of data.
    """
    likely, unlikely = set(), []
    for key in keys:
        if _LIKELY_PATH.search(key) or named(key):
            likely.add(key)
        elif not _DATA_FOLDER.search(key):
            unlikely.append(key)
    unlikely.sort(key=lambda key: (key.count("/"), key))
    return likely.union(unlikely[:MAX_UNLIKELY_FILES])


def _opens_like_spec(head: bytes) -> bool:
    """Whether the first key is one of a spec's. Tools that sort keys put the version near the end."""
    text = decode_unicode(head)
    if len(head) == HEAD_BYTES and "\n" in text and not _JSON_START.match(text):
        text = text.rpartition("\n")[0]  # After a long comment, the first key may be cut short.
    return bool(_FIRST_KEY.match(text))
