"""Publish: send what the remote lacks, then move its pointer if nobody else has."""

from contextlib import closing, suppress
from dataclasses import dataclass

from indexer.config.project import Project
from indexer.errors import DocdeltaError, Refused
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import require_whole
from indexer.generations.manifest import (
    MANIFEST,
    POINTER,
    FileInfo,
    decode,
    describe_file,
    encode,
    parse_manifest,
    pointer_to,
)
from indexer.generations.ownership import require_consent
from indexer.generations.scrubbing import scrubbed
from indexer.generations.state import remember
from indexer.generations.withdrawals import Withdrawals, merge
from indexer.remotes.address import open_remote
from indexer.remotes.base import File, Plan, Stored, Writable, remote_path
from indexer.remotes.checks import GENERATION_ID, check_files, obtain_manifest
from indexer.remotes.errors import Conflict, Missing, Transient
from indexer.remotes.history import Head, History
from indexer.remotes.transfer import Meter, Progress, Transfer, with_retries

KEPT = 3
"""Generations that stay on a remote, for downloads in flight, pins and rollbacks."""


@dataclass(frozen=True)
class _Holdings:
    """What is on a remote."""

    paths: dict[str, list[str]]
    """The paths of each generation's files."""
    contents: dict[str, FileInfo]
    """What each path holds, where that is known."""
    copyable: dict[FileInfo, str]
    """For each content, a path from which the remote can copy it."""

    @property
    def published(self) -> set[str]:
        """A manifest is sent last, so a generation without one is what an interrupted publish left."""
        return {name for name, paths in self.paths.items() if remote_path(name, MANIFEST) in paths}

    @property
    def published_contents(self) -> set[FileInfo]:
        paths = (path for generation in self.published for path in self.paths[generation])
        return {self.contents[path] for path in paths if path in self.contents}


def publish(
    index: Index,
    remote: str,
    *,
    chosen_by: Project | None = None,
    public: bool = False,
    allow_partial: bool = False,
    max_failed_pages: int = 0,
    force: bool = False,
    progress: Progress | None = None,
) -> Transfer:
    """Make the active generation the remote's. This also replaces files that the remote has lost.

    `chosen_by` is the config that names the remote, if the user did not.
    """
    with closing(open_remote(remote)) as target, index.lock():
        if not isinstance(target, Writable):
            raise DocdeltaError(
                f"{target.name} is a read-only mirror", "publish to the folder or bucket behind it"
            )
        first, state, meter = index.require_active(), index.state(), Meter(progress)
        if waiting := first.manifest.waiting:
            raise Refused(
                f"{index.name} is unfinished: {waiting:,} of its chunks have no vector yet",
                f"finish it with `docdelta update --index {index.name}`, and publish again",
            )
        if chosen_by:
            require_consent(index, first, chosen_by, target.name)
        failed = first.manifest.failed_pages
        if failed > max_failed_pages and not allow_partial:
            raise Refused(
                f"generation {first.id} is partial (failed pages: {failed})",
                "update again, or add --allow-partial",
            )
        check_files(first.manifest, f"generation {first.id}")
        require_whole(first, "run `docdelta download` or `docdelta rollback` before publishing")
        seen: list[str | None] = []

        def attempt() -> tuple[Generation, Withdrawals]:
            """Each starts from what the remote holds now, so a commit that timed out but landed is done."""
            active, head = index.require_active(), _read_head(target, force)
            seen.append(head.generation if head else None)
            record = merge(state.withdrawals.get(target.name, {}), head.withdrawals if head else {})
            history = History(index.name, target.name, state, record)
            replaced = _replaced(index, target, active, head)
            # Force covers the generation that the user was told about, not one that arrived since.
            if not (force and seen[-1] == seen[0]):
                history.check_publish(active, replaced)
            target.prepare(public=public, force=force)

            holdings = _holdings(index, target, trust_manifests=not (force and seen == [active.id]))
            if seen[-1] != active.id:
                active = scrubbed(index, active, holdings.published, holdings.published_contents)
            pointer = pointer_to((active.path / MANIFEST).read_bytes())
            record = history.after_publish(active, replaced)
            new_head = Head(pointer.format, pointer.generation, pointer.manifest_sha256, record)
            plan = _plan(holdings, active, new_head, seen[-1])
            if head != new_head or plan.uploads or plan.copies:
                target.apply(plan, meter)
            return active, record

        active, state.withdrawals[target.name] = with_retries(attempt, (Transient, Conflict, Missing))
        state.note_published(target.name, active.id, active.manifest.sources)
        if seen[0] != active.id:
            state.sent = remember(active.id, state.sent)
        if state.cache_base == first.id:
            state.cache_base = active.id
        with suppress(OSError):  # It is published. The next publish or download will note that.
            index.save_state(state)
        return Transfer(
            index.name,
            target.name,
            active.id,
            meter.files,
            meter.bytes,
            seen[0] != active.id,
            public=target.public,
        )


def _read_head(remote: Writable, force: bool) -> Head | None:
    if (data := remote.head()) is None:
        return None
    try:
        return decode(data, Head, f"{remote.name}/{POINTER}")
    except DocdeltaError as error:
        if force:
            return None
        raise Refused(error.cause, "upgrade docdelta, or add --force") from error


def _replaced(
    index: Index, remote: Writable, active: Generation, head: Head | None
) -> Generation | str | None:
    """The remote's generation. Its ID will do if it is an ancestor, and must if its manifest is lost."""
    if head is None:
        return None
    generation = head.generation
    if generation not in active.lineage:
        with suppress(Missing):
            data = obtain_manifest(index, remote, generation)
            with suppress(DocdeltaError):
                manifest = parse_manifest(data, generation, remote.name)
                return Generation(generation, index.generations / generation, manifest)
    return generation


def _holdings(index: Index, remote: Writable, trust_manifests: bool) -> _Holdings:
    stored = remote.inventory()
    paths: dict[str, list[str]] = {}
    for path in stored:
        if path.count("/") > 1 and GENERATION_ID.fullmatch(generation := path.split("/")[1]):
            paths.setdefault(generation, []).append(path)
    declared = _declared(index, remote, list(paths)) if trust_manifests else {}
    contents = {path: info for path in stored if (info := _content(stored[path], declared.get(path)))}
    return _Holdings(
        paths, contents, {info: path for path, info in contents.items() if stored[path].copyable}
    )


def _plan(holdings: _Holdings, active: Generation, head: Head, replaced: str | None) -> Plan:
    plan, sources = Plan(active, encode(head)), dict(holdings.copyable)
    for name, info in (active.manifest.files | {MANIFEST: describe_file(active.path / MANIFEST)}).items():
        file = File(remote_path(active.id, name), active.path / name, info.size)
        if holdings.contents.get(file.path) == info:
            continue
        if info in sources:
            plan.copies.append((sources[info], file))
        else:
            plan.uploads.append(file)
            sources[info] = file.path

    if replaced != active.id:
        published = holdings.published
        earlier = [old for old in (replaced, *active.manifest.ancestors) if old in published]
        kept = list(dict.fromkeys([active.id, *earlier]))[:KEPT]
        plan.expired = [path for old, paths in holdings.paths.items() if old not in kept for path in paths]
    return plan


def _declared(index: Index, remote: Writable, generations: list[str]) -> dict[str, FileInfo]:
    """What the manifests say that the remote's files hold."""
    declared: dict[str, FileInfo] = {}
    for generation in generations:
        try:
            data = obtain_manifest(index, remote, generation)
        except Missing:
            continue
        with suppress(DocdeltaError):
            listed = parse_manifest(data, generation, remote.name).files
            listed[MANIFEST] = FileInfo(len(data), pointer_to(data).manifest_sha256)
            declared |= {remote_path(generation, name): info for name, info in listed.items()}
    return declared


def _content(stored: Stored, declared: FileInfo | None) -> FileInfo | None:
    if stored.sha256:
        return FileInfo(stored.size, stored.sha256)
    return declared if declared and declared.size == stored.size else None
