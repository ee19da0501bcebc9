"""`docdelta.toml` as typed settings."""

import hashlib
import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from indexer.decoding import decode_unicode
from indexer.errors import DocdeltaError

CONFIG_NAME = "docdelta.toml"
DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
NAME = re.compile(r"\w[\w.+-]*\Z")
VARIABLE_PREFIX = "DOCDELTA_"

Positive = Annotated[int, Meta(gt=0)]
SourceKind = Literal["folder", "git", "site"]
_KINDS: tuple[SourceKind, ...] = get_args(SourceKind)


class SourceConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One `[[sources]]` table. Exactly one of the settings that `SourceKind` names is set."""

    name: str
    version: str = ""
    folder: str | None = None
    git: str | None = None
    site: str | None = None
    ref: str | None = None
    tags: str | None = None
    keep_tags: Positive | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    base_url: str | None = None
    preset: Literal["mdn"] | None = None
    content: str | None = None
    remove: tuple[str, ...] = ()
    code: bool = False
    render: Literal["auto", "always", "never"] = "auto"
    max_pages: Positive = 200_000
    token_env: str | None = None
    headers_env: dict[str, str] = {}
    license: str | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"a source needs exactly one of {', '.join(f'`{kind}`' for kind in _KINDS)}")
        if not NAME.match(self.name):
            raise ValueError(f"the source name {self.name!r} may hold only letters, digits and . _ + -")
        if self.git is None and (self.ref or self.tags):
            raise ValueError("`ref` and `tags` are for git sources")
        if self.tags and (self.ref or self.version):
            raise ValueError("`tags` sets the ref and the version, so drop `ref` and `version`")
        if self.keep_tags and not self.tags:
            raise ValueError("`keep_tags` needs `tags`")
        if self.site is not None and (self.code or self.base_url):
            raise ValueError("`code` and `base_url` are for folder and git sources")
        for variable in (self.token_env, *self.headers_env.values()):
            if variable is not None and not variable.startswith(VARIABLE_PREFIX):
                raise ValueError(f"a config may read only variables that start with {VARIABLE_PREFIX}")

    @property
    def kind(self) -> SourceKind:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @property
    def location(self) -> str:
        return str(getattr(self, self.kind))


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str | None = None
    model: str | None = None
    query_prefix: str | None = None
    document_prefix: str | None = None
    remote: str | None = None
    cache: str | None = None
    max_failed_pages: Annotated[int, Meta(ge=0)] = 0
    sources: tuple[SourceConfig, ...] = ()

    def __post_init__(self) -> None:
        if self.name is not None and not NAME.match(self.name):
            raise ValueError(f"the index name {self.name!r} may hold only letters, digits and . _ + -")
        labels = [(source.name, source.version) for source in self.sources]
        if len(set(labels)) != len(labels):
            raise ValueError("two sources share a name and a version")


def to_name(text: str) -> str:
    """Make an index or source name of any text."""
    return re.sub(r"[^\w.+-]+", "-", text).strip(".+-") or "docs"


def is_local(location: str) -> bool:
    """Whether a git location is a path on this machine, which a generation must not record."""
    location = location.removeprefix("git+")
    return location.startswith("file:") or not re.match(r"[\w+.-]+://|[\w.-]+@[\w.-]+:", location)


@dataclass(frozen=True)
class Project:
    """A config, with where it is."""

    path: Path
    config: Config
    """Its name is filled in, and its paths are absolute."""
    is_named: bool
    """The config gives the name. Otherwise that is only its folder's, such as `docs`."""

    @property
    def index_names(self) -> tuple[str, str]:
        """The name of its index, and the one that it takes if that is another's."""
        name = self.config.name or ""
        return name, f"{name}-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:6]}"

    def holds(self, path: Path) -> bool:
        """Whether a path is in the config's repository, or if it has none, in its folder."""
        folder = self.path.parent
        root = next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
        # Some people keep their home directory in git, and it is no project.
        return _is_inside(path, folder if root == Path.home().resolve() else root)

    def cache_copy(self) -> Path | None:
        """Where `update` copies the page cache."""
        if not self.config.cache:
            return None
        if not _is_inside(Path(self.config.cache), self.path.parent):
            raise DocdeltaError(
                f"{self.path}: `cache` must stay inside the config's folder", "choose a path there"
            )
        return Path(self.config.cache).resolve()


def _is_inside(path: Path, folder: Path) -> bool:
    path = path.resolve()
    return path.is_relative_to(folder) and ".git" not in map(str.lower, path.relative_to(folder).parts)


def find_project(path: str | Path | None = None) -> Project | None:
    """The config that is named, or else the working directory's, if it has one."""
    if path is None and not Path(CONFIG_NAME).is_file():
        return None
    return load_project(Path(path or CONFIG_NAME))


def load_config(path: Path) -> Config:
    return load_project(path).config


def load_project(path: Path) -> Project:
    try:
        config = msgspec.convert(tomllib.loads(decode_unicode(path.read_bytes(), "strict")), Config)
    except OSError as error:
        raise DocdeltaError(f"cannot read {path}: {error.strerror}", "check the path") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise DocdeltaError(f"{path}: {error}", "docs/configuration.md lists the settings") from error

    folder = path.resolve().parent

    def absolute(value: str) -> str:
        return os.path.normpath(folder / os.path.expanduser(value))  # noqa: PTH111 - Path's raises on `~x`

    def anchored(source: SourceConfig) -> SourceConfig:
        if source.folder is not None:
            return replace(source, folder=absolute(source.folder))
        if source.git is not None and is_local(source.git) and "file:" not in source.git:
            return replace(source, git=absolute(source.git.removeprefix("git+")))
        return source

    model, remote = config.model, config.remote
    if model and Path(absolute(model)).exists():
        model = absolute(model)
    if remote and (remote.startswith((".", "/", "~")) or Path(remote).is_absolute()):
        remote = str(Path(absolute(remote)).resolve())
    resolved = replace(
        config,
        name=config.name or to_name(folder.name),
        model=model,
        remote=remote,
        cache=config.cache and absolute(config.cache),
        sources=tuple(map(anchored, config.sources)),
    )
    return Project(path.resolve(), resolved, is_named=config.name is not None)
