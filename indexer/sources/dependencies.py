"""A project's file of dependencies, which comes to one source for each package that it names."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.config.dependency_files import manifest_name
from indexer.config.settings import SourceConfig, to_name
from indexer.content.pages import Known, Source, Workspace
from indexer.errors import NotFound
from indexer.sources.locations import local_path

if TYPE_CHECKING:
    from indexer.packages.locks import Dependency
    from indexer.packages.names import Wanted


def describe(location: str) -> SourceConfig | None:
    name = None if "://" in location else manifest_name(Path(location).absolute())
    if name is None or (path := local_path(location)).is_dir():
        return None
    if not path.exists():
        raise NotFound(f"there is no file {path}", "check the path")
    return SourceConfig(name=to_name(name), dependencies=str(path.parent.resolve() / path.name))


def public_location(location: str) -> str:
    return ""


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace) -> Iterator[list[Source]]:
    """An update opens them one at a time instead, so that one failure does not stop the others."""
    from indexer.packages.locks import read_dependencies
    from indexer.packages.locks.settling import settle

    listed = chosen(config, read_dependencies(Path(config.location)))
    needs = [need for own in settle(listed, {}).values() for need in own if need.attempts]
    with ExitStack() as stack:
        opened = (open_dependency(need.attempts[0], need.dependency.name, workspace) for need in needs)
        yield [stack.enter_context(each) for each in opened]


def chosen(config: SourceConfig, dependencies: list["Dependency"]) -> list["Dependency"]:
    """The globs of this kind of source choose packages by their names, not pages."""
    from indexer.sources.excluding import excluded_keys

    names = {each.name for each in dependencies}
    excluded = excluded_keys(config, dict.fromkeys(names, Known("", {}, reusable=False)))
    return [each for each in dependencies if each.name not in excluded]


def open_dependency(wanted: "Wanted", name: str, workspace: Workspace) -> AbstractContextManager[Source]:
    from indexer.sources.package import open_package

    return closing(open_package(wanted, SourceConfig(name=name, package=str(wanted)), workspace))
