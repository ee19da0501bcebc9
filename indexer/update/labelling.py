"""The name and version of a package, or of a file of dependencies, that is named on the command line."""

from dataclasses import replace
from pathlib import Path

from indexer.config.dependency_files import project_folder
from indexer.config.settings import SourceConfig, to_name
from indexer.errors import UsageError
from indexer.generations.index import Generation
from indexer.update.request import Request
from indexer.update.settings import Target, package_of, with_settings


def with_label(
    request: Request, given: SourceConfig, held: list[Target], parent: Generation | None
) -> tuple[Request, SourceConfig]:
    """Where the plain name is another source's, choose one that is free. Other kinds are left as they are."""
    if given.dependencies:
        return request, _for_file(given, Path(given.dependencies), held)
    if not given.package:
        return request, given

    package, version = package_of(given), request.overrides.get("version", given.version)
    if given.version not in ("", version):
        raise UsageError(f"{given.package} has its version already", "drop --version")
    given = with_settings(
        given, {"package": f"{package}@{version}" if version else package, "version": version}
    )
    infos = parent.manifest.sources if parent else ()
    own = [info.name for info in infos if info.package == package]
    is_taken = any(info.name == given.name for info in infos)
    name = own[0] if own else package if is_taken else given.name
    return replace(request, overrides={"name": name} | request.overrides | {"version": version}), given


def _for_file(given: SourceConfig, path: Path, held: list[Target]) -> SourceConfig:
    """A file that the index has already keeps its name, whatever this returns."""
    taken = [target for target in held if target.config.name == given.name and target.config.location]
    return (
        with_settings(given, {"name": to_name(f"{project_folder(path).name}-{given.name}")})
        if taken
        else given
    )
