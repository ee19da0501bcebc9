"""Pages from a folder. Links inside it are never followed."""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from indexer.config.dependency_files import EXAMPLES
from indexer.config.settings import SourceConfig, to_name
from indexer.content.formats import format_of
from indexer.content.pages import Event, Failed, Format, Known, Page, Skipped, Source, Workspace, content_hash
from indexer.errors import DocdeltaError, NotFound
from indexer.projects import paths
from indexer.projects.discovery import SITE_FOLDERS
from indexer.projects.generators import MARKERS, read_projects
from indexer.projects.settings import Settings
from indexer.projects.tree import TreeFiles
from indexer.sources.folder_tree import FolderTree, tree_around
from indexer.sources.gitignore import Ignores
from indexer.sources.locations import literal_glob, local_path
from indexer.sources.selection import Selection, lfs_pointer, to_key, too_large
from indexer.sources.specs import file_is_spec, may_be_spec
from indexer.sources.trees import TreePages

log = logging.getLogger(__name__)

_IGNORED = "ignored by .gitignore"
_OUTPUT_FOLDERS = frozenset({"html", "_build", "build", "site", "_site", "public", "dist", "out"})


def describe(location: str) -> SourceConfig:
    """Name a source after its folder, or after the project above if the folder only holds built output."""
    folder = local_path(location)
    names = [name for name in folder.parts[1:] if name not in _OUTPUT_FOLDERS]
    return SourceConfig(name=to_name(names[-1] if names else folder.name), folder=str(folder))


def public_location(location: str) -> str:
    """A path on this machine is never published."""
    return ""


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace) -> Iterator[list[Source]]:
    yield [FolderSource(config)]


def read_page(location: str, config: SourceConfig | None) -> Page:
    """Read one file. Its key is its path inside the config's folder if it is there, or else its name."""
    path = local_path(location)
    if not path.is_file():
        raise NotFound(f"{location} is not a file", "give the path or URL of one page")
    format = format_of(path.name, code=True)
    if format is None and may_be_spec(path.name) and file_is_spec(str(path)):
        format = "openapi"
    if format is None:
        raise DocdeltaError(
            f"{location} is not of a format that is indexed",
            "choose HTML, Markdown, reStructuredText, AsciiDoc, text, a notebook, an OpenAPI spec, PDF, "
            "Word or source code",
        )
    if not (config and config.folder and path.is_relative_to(config.folder)):
        path = path.parent.resolve() / path.name
        config = SourceConfig(name="preview", folder=str(_project_around(path.parent)))
    key = to_key(os.fsencode(path.relative_to(config.location).as_posix()))
    page = _read_file(str(path), key, format)
    if not isinstance(page, Page):
        raise DocdeltaError(f"{location}: {page.reason}", "choose another page")
    tree, inside, is_repository = tree_around(Path(os.path.realpath(config.location)))
    above = paths.upwards(paths.parent(key))
    pages = TreePages(config, tree, {key: format}, above, is_repository=is_repository, folder=inside)
    return pages.place(page, None)


def _project_around(folder: Path) -> Path:
    """Guess the source of a file in `folder`: outside a repository, the nearest docs project above it."""
    if tree_around(folder)[2]:
        return folder
    for above in (folder, *folder.parents):
        files = TreeFiles(FolderTree(above), lambda path: "")
        if any(os.path.lexists(above / marker) for marker in MARKERS) and read_projects(
            Settings(files, files.prefetch), ""
        ):
            # What the pages of such a folder include is usually beside it.
            return above.parent if above.name in SITE_FOLDERS else above
    return folder


def _no_folder(location: str, error: OSError) -> DocdeltaError:
    """Whatever is no other kind of source is taken for a folder, so the remedies name the other kinds."""
    path = Path(location)
    if isinstance(error, FileNotFoundError):
        return NotFound(
            f"cannot read the folder {location}: it does not exist",
            "check the path, or write a site or repository with https:// and a package with pypi: or npm:",
        )
    if not (isinstance(error, NotADirectoryError) and path.is_file()):
        return DocdeltaError(
            f"cannot read the folder {location}: {error.strerror}", f"check {error.filename}"
        )
    if format_of(path.name, code=False) or (may_be_spec(path.name) and file_is_spec(location)):
        glob = literal_glob(path.name)
        remedy = f"give its folder, with `--include {shlex.quote(glob)}` for this file alone"
    else:
        remedy = f"give a folder, or for a project's dependencies {EXAMPLES}"
    return DocdeltaError(f"{location} is a file, not a folder", remedy)


def _unreadable(key: str, error: OSError) -> Failed:
    """The reason is published, so it leaves out the path that the error's own message has."""
    return Failed(key, f"cannot be read: {error.strerror or type(error).__name__}")


def _ignored(key: str, verdict: object) -> Skipped:
    """What is ignored is private, even if it would have been skipped for another reason."""
    return Skipped(key, verdict.reason if isinstance(verdict, Skipped) else _IGNORED, private=True)


def _read_file(path: str, key: str, format: Format) -> Page | Skipped | Failed:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - making a Path costs as much as the read
            if skipped := too_large(key, format, os.fstat(file.fileno()).st_size):
                return skipped
            data = file.readall()
    except OSError as error:
        return _unreadable(key, error)
    page = Page(key, content_hash(data), format, lambda: data)
    return lfs_pointer(key, len(data), page.load) or page


class _File(NamedTuple):
    """A page that has been listed, and not yet read."""

    key: str
    path: str
    format: Format


class _Directory:
    """A directory under way. Making one raises `OSError` if it or its rules cannot be read."""

    def __init__(self, path: str, key: str, ignores: Ignores) -> None:
        with os.scandir(path) as listing:
            self.entries = {entry.name: entry for entry in listing}
        self.key = key
        if ".git" in self.entries:
            ignores = ignores.with_repository(Path(path))
        if ".gitignore" in self.entries:
            ignores = ignores.with_gitignore(Path(path))
        self.ignores = ignores
        self.unvisited = sorted(self.entries, reverse=True)


class FolderSource:
    ref = commit = permalink = None

    def __init__(self, config: SourceConfig) -> None:
        self.config = config
        self._selection = Selection(config)

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        root = os.path.realpath(self.config.location)
        log.debug("Reading the folder %s", root)
        configured: list[str] = []
        listed = list(self._walk(root, known, configured))
        formats = {file.key: file.format for file in listed if isinstance(file, _File)}
        tree, inside, is_repository = tree_around(Path(root))
        pages = TreePages(self.config, tree, formats, configured, is_repository=is_repository, folder=inside)
        yield from pages.notes()
        for found in listed:
            if not isinstance(found, _File):
                yield found
                continue
            event = pages.left_out(found.key) or _read_file(found.path, found.key, found.format)
            yield pages.place(event, known.get(event.key)) if isinstance(event, Page) else event

    def _walk(self, root: str, known: Mapping[str, Known], configured: list[str]) -> Iterator[_File | Event]:
        """List the folder. The directories that may configure a docs project are added to `configured`."""
        try:
            stack = [_Directory(root, "", Ignores.above(Path(root)))]
        except OSError as error:
            raise _no_folder(self.config.location, error) from error
        while stack:
            parent = stack[-1]
            if not parent.unvisited:
                if not MARKERS.isdisjoint(stack.pop().entries):
                    configured.append(parent.key.rstrip("/"))
                continue
            entry = parent.entries[parent.unvisited.pop()]
            key = parent.key + (entry.name if entry.name.isascii() else to_key(os.fsencode(entry.name)))
            if not entry.is_dir(follow_symlinks=False):
                if event := self._file(entry, key, parent, key in known):
                    yield event
            elif isinstance(verdict := self._directory(entry, key + "/", parent), Skipped):
                yield verdict
            elif verdict:
                try:
                    stack.append(_Directory(entry.path, key + "/", parent.ignores))
                except OSError as error:
                    # Naming the pages inside lets those deleted elsewhere go.
                    inside = [page for page in known if page.startswith(key + "/")]
                    for page in inside or [key + "/"]:
                        yield _unreadable(page, error)

    def _directory(self, entry: os.DirEntry[str], key: str, parent: _Directory) -> Skipped | bool:
        verdict = self._selection.directory(key, parent.entries)
        if verdict and parent.ignores.match(entry.path + "/"):
            return _ignored(key, verdict)
        return verdict

    def _file(
        self, entry: os.DirEntry[str], key: str, parent: _Directory, is_known: bool
    ) -> _File | Skipped | None:
        if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112 - Path.is_dir can raise
            wanted = self._selection.directory(key + "/", parent.entries)
            return Skipped(key + "/", "symbolic link") if wanted else None
        format = self._selection.file(key, parent.entries)
        if format == "openapi":
            is_spec = entry.is_file(follow_symlinks=False) and file_is_spec(entry.path)
            # A spec that can no longer be read goes on, to fail and keep its rows.
            if not (is_known if is_spec is None else is_spec):
                return None
        if format and parent.ignores.match(entry.path):
            return _ignored(key, format)
        if not isinstance(format, str):
            return format
        if not entry.is_file(follow_symlinks=False):
            return Skipped(key, "symbolic link" if entry.is_symlink() else "not a regular file")
        return _File(key, entry.path, format)
