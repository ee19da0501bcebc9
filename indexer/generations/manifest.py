"""The pointer and the manifest: what a generation holds, and the hashes that prove it."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from indexer.errors import Damaged, DocdeltaError
from indexer.generations.layout import Layout
from indexer.generations.parts import Part

FORMAT = 2
"""What this release writes. It reads every format up to this one."""
POINTER = "current.json"
MANIFEST = "manifest.json"
CACHE = "cache.json"
CHANGES = "changes.json"
PAGES = "pages.parquet"
MODEL = "model.gguf"
TABLE = "chunks.lance"
MAX_ANCESTORS = 5000
REPAIR = "run `docdelta download` or `docdelta rollback`, or delete the index and build it again"

GenerationId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Pointer(Struct, frozen=True):
    format: int
    """That of the generation, so that an earlier release can follow a rollback to one that it reads."""
    generation: GenerationId
    manifest_sha256: Sha256


class FileInfo(Struct, frozen=True):
    size: Annotated[int, Meta(ge=0)]
    sha256: Sha256


class ModelInfo(Struct, frozen=True, kw_only=True):
    name: str
    """The Hub name, or a local file's base name."""
    dimensions: int
    unrelated: float = 0.0
    """The cosine of texts that have nothing in common, which makes models' scores comparable."""
    query_prefix: str = ""
    document_prefix: str = ""
    prompts: tuple[str, str] = ("", "")
    """The prefixes that the model itself declares, for a query and for a document."""
    input_rule: str = ""
    license: str | None = None


class SourceInfo(Struct, frozen=True, kw_only=True):
    name: str
    version: str
    config: dict[str, Any]
    """The settings as declared, without paths and credentials. With `tags`, many sources share them.

    They are plain data, since a later release may write settings that this one does not know.
    """
    from_config: bool = False
    frozen: bool = False
    """Its origin has moved on to a later version, so it is not read again."""
    previous: bool = False
    """An upgrade or a downgrade left it behind. It is never read again, and is never the default version."""
    ref: str | None = None
    commit: str | None = None
    permalink: str | None = None
    package: str = ""
    """A package's registry and name, such as `pypi:httpx`."""
    parts: tuple[Part, ...] = ()
    """Where a package's pages came from."""
    pages: int = 0
    code_pages: int = 0
    chunks: int = 0
    skipped: dict[str, int] = {}
    """Counts by reason. The page cache names the pages, but not ignored files, whose names may be private."""
    failed: dict[str, str] = {}
    """Reasons by key."""

    @property
    def label(self) -> str:
        return label(self.name, self.version)

    @property
    def declared_name(self) -> str:
        """The name in its settings. With `tags`, its own name may come from a tag instead."""
        return self.setting("name")

    @property
    def declared(self) -> str:
        return label(self.declared_name, self.setting("version"))

    @property
    def address(self) -> str:
        """Where anyone can read it; empty for a path on its writer's machine."""
        return self.setting("site") or self.setting("git") or self.setting("package")

    def setting(self, key: str) -> str:
        """A setting whose value is text; empty if it is not set."""
        return str(self.config.get(key) or "")


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    created: str
    ancestors: tuple[GenerationId, ...] = ()
    """The parent first."""
    copy_of: GenerationId | None = None
    """The generation whose pages it repeats, if it was made only to leave deleted text behind."""
    sources: tuple[SourceInfo, ...]
    model: ModelInfo
    terms: str = "2"
    """The `terms.identity()` of its search terms. Format 1 has only the default."""
    chunks: int
    waiting: int = 0
    """How many of the chunks have no vector yet, and hold zeros in its place. If any do, it is unfinished."""
    writer: dict[str, str]
    """Versions of the packages that wrote it."""
    min_lancedb: str
    files: dict[str, FileInfo] = {}
    """Every file but the manifest, by its path in the generation, with forward slashes."""
    layout: Layout | None = None
    """Format 1 has none: its side files are whole, and its full-text indexes are in its table."""

    @property
    def is_current(self) -> bool:
        """Whether it is stored as this release stores it. If not, the next update migrates it."""
        return self.format == FORMAT and self.layout is not None

    @property
    def table_files(self) -> dict[str, FileInfo]:
        return {name: info for name, info in self.files.items() if name.startswith(f"{TABLE}/")}

    @property
    def failed_pages(self) -> int:
        return sum(len(source.failed) for source in self.sources)

    @property
    def size(self) -> int:
        return sum(info.size for info in self.files.values())

    def read(self, folder: Path, name: str) -> bytes:
        """A file of the generation in `folder`, checked against its hash."""
        path = folder / name
        data = path.read_bytes() if name in self.files and path.is_file() else b""
        if name not in self.files or hashlib.sha256(data).hexdigest() != self.files[name].sha256:
            raise damaged(path)
        return data


class _Versioned(Struct):
    format: int


_T = TypeVar("_T")
_MALFORMED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def label(name: str, version: str) -> str:
    return f"{name}@{version}" if version else name


def damaged(path: Path) -> Damaged:
    return Damaged(f"{path} does not match the manifest", REPAIR)


def encode(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, order="deterministic"), indent=1) + b"\n"


def parse(data: bytes, kind: type[_T], where: object) -> _T:
    try:
        return msgspec.json.decode(data, type=kind)
    except _MALFORMED as error:
        raise malformed(where, error) from error


def malformed(where: object, problem: object) -> Damaged:
    return Damaged(f"{where} is malformed ({problem})", "download or build the index again")


def decode(data: bytes, kind: type[_T], where: object) -> _T:
    """Parse a versioned file, refusing an unknown format by name."""
    found = parse(data, _Versioned, where).format
    if not 1 <= found <= FORMAT:
        raise DocdeltaError(
            f"{where} has format {found}, and this release reads up to {FORMAT}", "upgrade docdelta"
        )
    return parse(data, kind, where)


def pointer_to(manifest: bytes) -> Pointer:
    digest = hashlib.sha256(manifest).hexdigest()
    try:
        format = msgspec.json.decode(manifest, type=_Versioned).format
    except _MALFORMED:
        format = FORMAT  # A damaged manifest has a hash too, by which it is found out.
    return Pointer(format, digest[:16], digest)


def parse_manifest(data: bytes, generation: str, where: object) -> Manifest:
    """Parse a manifest, which must be the one that the ID was made from."""
    if pointer_to(data).generation != generation:
        raise Damaged(f"{where} does not match its SHA-256", "download or build the index again")
    return decode(data, Manifest, where)


def describe_file(path: Path) -> FileInfo:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        # A reader hashes in a thread while it imports, and each read must wait for the interpreter's lock.
        while block := file.read(8 << 20):
            digest.update(block)
        return FileInfo(file.tell(), digest.hexdigest())
