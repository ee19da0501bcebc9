"""Finding and loading a config."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
import tomli
from msgspec.structs import replace

from indexer.config.mistakes import explain
from indexer.config.settings import Config, SourceConfig, is_local, to_name
from indexer.errors import DocdeltaError
from indexer.text.decoding import decode_unicode

CONFIG_NAME = "docdelta.toml"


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
        return index_names(self.config.name or "", self.path)

    def holds(self, path: Path) -> bool:
        return is_in_project(path, self.path)

    def cache_copy(self) -> Path | None:
        """Where `update` copies the page cache."""
        if not self.config.cache:
            return None
        if not _is_inside(Path(self.config.cache), self.path.parent):
            raise DocdeltaError(
                f"{self.path}: `cache` must stay inside the config's folder", "choose a path there"
            )
        return Path(self.config.cache).resolve()


def is_in_project(path: Path, config: Path) -> bool:
    """Whether a path is in a config's repository, or if it has none, in its folder."""
    folder = config.parent
    root = next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
    # Some people keep their home directory in git, and it is no project.
    return _is_inside(path, folder if root == Path.home().resolve() else root)


def _is_inside(path: Path, folder: Path) -> bool:
    path = path.resolve()
    return path.is_relative_to(folder) and ".git" not in map(str.lower, path.relative_to(folder).parts)


def index_names(name: str, config: Path) -> tuple[str, str]:
    """The name of a config's index, and the one that it takes if that is another's."""
    return name, f"{name}-{hashlib.sha256(os.fsencode(config)).hexdigest()[:6]}"


def load_config(path: Path) -> Config:
    return load_project(path).config


def load_project(path: Path) -> Project:
    try:
        config = msgspec.convert(tomli.loads(decode_unicode(path.read_bytes(), "strict")), Config)
    except OSError as error:
        raise DocdeltaError(f"cannot read {path}: {error.strerror}", "check the path") from error
    except (ValueError, msgspec.ValidationError) as error:
        cause, remedy = explain(str(error))
        raise DocdeltaError(f"{path}: {cause}", remedy) from error

    folder = path.resolve().parent

    def absolute(value: str) -> str:
        return os.path.normpath(folder / os.path.expanduser(value))  # noqa: PTH111 - Path's raises on `~x`

    def anchored(source: SourceConfig) -> SourceConfig:
        if source.folder is not None:
            return replace(source, folder=absolute(source.folder))
        if source.dependencies is not None:
            return replace(source, dependencies=absolute(source.dependencies))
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
