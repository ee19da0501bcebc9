"""Pages from a git repository, at one ref or at each of its release tags."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from indexer.config.settings import SourceConfig
from indexer.content.pages import Event, Known, Note, Page, Skipped, Source, Workspace
from indexer.errors import NotFound
from indexer.projects.dependencies import files_read
from indexer.projects.generators import MARKERS
from indexer.sources.git.locations import browse_prefix, describe, public_location
from indexer.sources.git.repository import Entry, Repository, open_repository
from indexer.sources.git.tags import releases, tag_of_version
from indexer.sources.git.tree import LINK_MODE, GitTree
from indexer.sources.selection import Selection, lfs_pointer, too_large
from indexer.sources.specs import HEAD_BYTES, is_opaque, is_spec, worth_fetching
from indexer.sources.trees import TreePages

log = logging.getLogger(__name__)

MAX_SNIFFED_BYTES = 100_000_000
"""A spec up to this size is reported as too large. A larger file is passed over unread."""

__all__ = ["describe", "open_sources", "public_location"]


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
    """A file's hash is its blob's ID, so a page that has not changed is neither downloaded nor read."""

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
        tree, configured = GitTree(self._repository, self.commit), list[str]()
        listed = self._without_other_data(list(self._walk(tree, configured)), tree, known)
        formats = {page.key: page.format for page in listed if isinstance(page, Page)}
        pages = TreePages(self.config, tree, formats, configured, is_repository=True)
        yield from pages.notes()
        events = [
            pages.left_out(found.key) or pages.place(found, known.get(found.key))
            if isinstance(found, Page)
            else found
            for found in listed
        ]
        tree.prefetch(_to_download(events, known))
        for event in events:
            if isinstance(event, Page) and (size := self._repository.size(tree.entries[event.key].id)):
                key = event.key
                yield too_large(key, event.format, size) or lfs_pointer(key, size, event.load) or event
            else:
                yield event

    def _walk(self, tree: GitTree, configured: list[str]) -> Iterator[Page | Skipped]:
        """List the commit. The directories that may configure a docs project are added to `configured`."""
        stack = [""]
        while stack:
            prefix = stack.pop()
            names = tree.names(prefix.rstrip("/"))
            siblings = {name.rstrip("/") for name in names}
            if not MARKERS.isdisjoint(siblings):
                configured.append(prefix.rstrip("/"))
            for key in (prefix + name for name in names):
                if not key.endswith("/"):
                    if event := self._file(key, tree.entries[key], siblings):
                        yield event
                elif isinstance(verdict := self._selection.directory(key, siblings), Skipped):
                    yield verdict
                elif verdict and key[:-1] in tree.entries:
                    yield Skipped(key, "submodule")
                elif verdict:
                    stack.append(key)

    def _without_other_data(
        self, listed: list[Page | Skipped], tree: GitTree, known: Mapping[str, Known]
    ) -> list[Page | Skipped]:
        """Drop the JSON and YAML files that are not specs. A spec's memo saves looking at it again."""
        candidates = {
            page.key: page for page in listed if isinstance(page, Page) and page.format == "openapi"
        }
        wanted = worth_fetching(candidates, self._selection.names)
        specs = {key for key in wanted if key in known and known[key].memo == candidates[key].memo}
        tree.prefetch(wanted - specs)
        for key in wanted - specs:
            page = candidates[key]
            size = self._repository.size(page.hash)
            data = page.load() if size <= MAX_SNIFFED_BYTES else b""
            # A spec that can no longer be read goes on, to fail and keep its rows.
            if (data and is_spec(data)) or (key in known and is_opaque(data[:HEAD_BYTES], size)):
                specs.add(key)
        return [event for event in listed if event.key in specs or event.key not in candidates]

    def _file(self, key: str, entry: Entry, siblings: set[str]) -> Page | Skipped | None:
        format = self._selection.file(key, siblings)
        if not isinstance(format, str):
            return format
        if entry.mode == LINK_MODE:
            return None if format == "openapi" else Skipped(key, "symbolic link")
        memo = {"spec": entry.id} if format == "openapi" else {}
        return Page(key, entry.id, format, partial(self._repository.read, entry.id), memo=memo)


def _to_download(events: list[Page | Skipped], known: Mapping[str, Known]) -> Iterator[str]:
    """Yield the paths of the pages that will be built, and of the files that they needed the last time."""
    for page in events:
        old = known.get(page.key)
        if isinstance(page, Page) and not (old and old.reusable and old.hash == page.hash):
            yield page.key
            yield from files_read(old.needs) if old else ()
