"""A package of PyPI or npm as a kind of source. `indexer.packages` finds its files and reads its API.

`source` is the scan. `gathering` collects the pages from each place, with `checkouts` for repositories and
`placing` for what all trees share. `memory` lets a version that is indexed already be passed over.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from indexer.config.settings import PACKAGE, SourceConfig, with_package_version
from indexer.content.pages import Source, Workspace
from indexer.errors import UsageError
from indexer.packages.names import Wanted, parse_location

if TYPE_CHECKING:
    from indexer.sources.package.source import PackageSource


def describe(location: str) -> SourceConfig | None:
    if not PACKAGE.fullmatch(location.strip()):
        return None
    wanted = parse_location(location)
    version = "" if wanted.version in ("", "latest") else f"@{wanted.version}"
    return with_package_version(SourceConfig(package=f"{wanted}{version}"))


def public_location(location: str) -> str:
    return location


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace) -> Iterator[list[Source]]:
    with closing(open_package(wanted_by(config), config, workspace)) as source:
        yield [source]


def wanted_by(config: SourceConfig) -> Wanted:
    wanted = parse_location(config.location)
    try:
        declared = with_package_version(config).version
    except ValueError as error:
        raise UsageError(f"{config.location} has its version already", "drop --version") from error
    if declared and wanted.version in ("", "latest"):
        return parse_location(f"{wanted}@{declared}")
    return wanted


def open_package(wanted: Wanted, config: SourceConfig, workspace: Workspace) -> "PackageSource":
    """Open a package under the name and globs of `config`. For an exact version, this costs nothing.

    Its temporary files go when it is closed, or else when it is no longer referred to.
    """
    from indexer.sources.package.source import PackageSource

    return PackageSource(wanted, config, workspace)
