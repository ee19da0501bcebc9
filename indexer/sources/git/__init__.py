"""Pages from a git repository, at one ref or at each of its release tags."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from indexer.config.settings import SourceConfig
from indexer.content.pages import Event, Known, Note, Page, Skipped, Source, Workspace
from indexer.errors import NotFound
from indexer.sources.git.locations import browse_prefix, describe, public_location
from indexer.sources.git.repository import Entry, Repository, open_repository
from indexer.sources.git.tags import releases, tag_of_version
from indexer.sources.selection import Selection, lfs_pointer, to_key, too_large

log = logging.getLogger(__name__)


__all__ = ["describe", "open_sources", "public_location"]

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"

_Tree = dict[str, "_Tree | Entry"]


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace) -> Iterator[list[Source]]:
    with open_repository(config) as repository:
        if config.tags:
            yield _each_release(config, repository)
        elif config.version and not config.ref:
            yield [_at_version(config, repository)]
        else:
            [commit] = repository.fetch([config.ref or "HEAD"])
            yield [GitSource(config, repository, config.ref, commit)]


def _each_release(config: SourceConfig, repository: Repository) -> list[Source]:
    configs = releases(config, repository.tags())
    if not configs:
        raise NotFound(f"no tag of {config.name} matches {config.tags!r}", "correct `tags`")
    commits = repository.fetch([f"refs/tags/{release.ref}" for release in configs])
    return [
        GitSource(release, repository, release.ref, commit)
        for release, commit in zip(configs, commits, strict=True)
    ]


def _at_version(config: SourceConfig, repository: Repository) -> Source:
    """Read a version from its tag. Tell the user of any choice that is not the obvious one."""
    tag = tag_of_version(config, repository.tags())
    [commit] = repository.fetch([f"refs/tags/{tag}" if tag else "HEAD"])
    note = None
    if tag is None:
        note = Note(
            f"{config.name} has no tag for version {config.version}, so it is read from the default branch, "
            f"at commit {commit[:12]}; set `ref` to choose another"
        )
    elif tag.removeprefix("v") != config.version.removeprefix("v"):
        note = Note(f"version {config.version} of {config.name} is read from the tag {tag}")
    return GitSource(config, repository, tag, commit, note)


class GitSource:
    """A page's hash is its blob's ID, so a file that has not changed is neither downloaded nor read."""

    def __init__(
        self,
        config: SourceConfig,
        repository: Repository,
        ref: str | None,
        commit: str,
        note: Note | None = None,
    ) -> None:
        self.config = config
        self.ref = ref
        self.commit = commit
        self.permalink = browse_prefix(config.location.removeprefix("git+"), commit)
        self._repository = repository
        self._note = note
        self._selection = Selection(config)
        log.info("%s is at commit %s of %s", config.name, commit, ref or "the default branch")

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        if self._note:
            yield self._note
        events = list(self._walk())
        held = {entry.hash for entry in known.values() if entry.reusable}
        blobs = {event.hash for event in events if isinstance(event, Page)}
        self._repository.download(blobs - held)
        for event in events:
            if isinstance(event, Page) and (size := self._repository.size(event.hash)):
                key = event.key
                yield too_large(key, event.format, size) or lfs_pointer(key, size, event.load) or event
            else:
                yield event

    def _walk(self) -> Iterator[Page | Skipped]:
        stack = [("", self._tree())]
        while stack:
            prefix, tree = stack.pop()
            for name, node in tree.items():
                key = prefix + name
                if isinstance(node, Entry) and node.mode != _SUBMODULE_MODE:
                    if event := self._file(key, node, tree):
                        yield event
                elif isinstance(verdict := self._selection.directory(key + "/", tree), Skipped):
                    yield verdict
                elif verdict and isinstance(node, Entry):
                    yield Skipped(key + "/", "submodule")
                elif verdict and isinstance(node, dict):
                    stack.append((key + "/", node))

    def _file(self, key: str, entry: Entry, siblings: _Tree) -> Page | Skipped | None:
        format = self._selection.file(key, siblings)
        if not isinstance(format, str):
            return format
        if entry.mode == _LINK_MODE:
            return Skipped(key, "symbolic link")
        return Page(key, entry.id, format, partial(self._repository.read, entry.id))

    def _tree(self) -> _Tree:
        root: _Tree = {}
        for entry in self._repository.entries(self.commit):
            *parents, name = to_key(entry.path).split("/")
            tree = root
            for parent in parents:
                child = tree.setdefault(parent, {})
                tree = child if isinstance(child, dict) else {}
            tree[name] = entry
        return root
