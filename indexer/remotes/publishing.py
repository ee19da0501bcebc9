"""Publish: send what the remote lacks, then move its pointer if nobody else has."""

from contextlib import closing, suppress

from indexer.config.project import Project
from indexer.errors import Damaged, DocdeltaError, Refused
from indexer.generations import withholding
from indexer.generations.home import command_on
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import naming_the_remedy, require_undamaged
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
from indexer.generations.state import State, remember
from indexer.generations.withdrawals import Withdrawals, merge
from indexer.generations.withholding import Withheld
from indexer.remotes.address import open_remote
from indexer.remotes.base import File, Plan, Writable, remote_path
from indexer.remotes.checks import check_files, obtain_manifest
from indexer.remotes.contents import RemoteContents, versions_on
from indexer.remotes.errors import Conflict, Missing, Transient
from indexer.remotes.history import KEPT, Head, History
from indexer.remotes.transfer import Meter, Progress, Transfer, with_retries

MOST_NAMED = 3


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
        with naming_the_remedy(index):
            first = index.require_active()
        state, meter = index.state(), Meter(progress)
        if waiting := first.manifest.waiting:
            raise Refused(
                f"{index.name} is unfinished: {waiting:,} of its chunks have no vector yet",
                f"finish it with `{command_on(index, 'update')}`, and publish again",
            )
        if chosen_by:
            require_consent(index, first, chosen_by, target.name, command_on(index, "publish", target.name))
        failed = first.manifest.failed_pages
        if failed > max_failed_pages and not allow_partial:
            raise Refused(
                f"generation {first.id} is partial (failed pages: {failed})",
                "update again, or add --allow-partial",
            )
        check_files(first.manifest, f"generation {first.id}")
        require_undamaged(first)
        seen: list[str | None] = []

        def attempt() -> tuple[Generation, Withdrawals]:
            """Each starts from what the remote holds now, so a commit that timed out but landed is done."""
            active, head = index.require_active(), _read_head(target, force)
            seen.append(head.generation if head else None)
            record = merge(state.withdrawals.get(target.name, {}), head.withdrawals if head else {})
            history = History(index, target.name, state, record)
            replaced = _replaced(index, target, active, head)
            # Force covers the generation that the user was told about, not one that arrived since.
            if not (force and seen[-1] == seen[0]):
                history.check_publish(active, replaced)
            _check_pages(index, state, target, head)
            target.prepare(public=public, force=force)

            contents = RemoteContents(index, target)
            active = scrubbed(index, active, contents.published, contents.published_contents, seen[-1])
            pointer = pointer_to((active.path / MANIFEST).read_bytes())
            record = history.after_publish(active, replaced)
            previous = history.previous(active, head, contents.published)
            new_head = Head(pointer.format, pointer.generation, pointer.manifest_sha256, record, previous)
            plan = _plan(contents, active, new_head, seen[-1])
            if head != new_head or plan.uploads or plan.copies:
                target.apply(plan, meter)
            return active, record

        active, state.withdrawals[target.name] = with_retries(attempt, (Transient, Conflict, Missing))
        target.tidy()
        state.note_published(target.name, active.id, active.manifest.sources)
        if seen[0] != active.id:
            state.sent, state.last_published_to = remember(active.id, state.sent), target.name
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


def _check_pages(index: Index, state: State, remote: Writable, head: Head | None) -> None:
    """Refuse to send pages that a rollback or a download has brought back. No option overrides this."""
    active = index.require_active()
    withheld = withholding.withheld_pages(withholding.load(index, state), active)
    if not withheld:
        return

    def texts_on(generations: set[str]) -> set[str]:
        texts: set[str] = set()
        for generation in generations:
            with suppress(Damaged, Missing):
                texts |= withholding.texts_in(versions_on(index, remote, generation))
        return texts

    live = texts_on({head.generation} if head else set())
    withheld = [page for page in withheld if page.text not in live]
    if not withheld:
        return
    published = RemoteContents(index, remote).published if head else set()
    if taken_out := [page for page in withheld if page.is_taken_out or page.is_in_doubt]:
        raise Refused(
            f"{index.name} has gone back to {_count(taken_out)} that may be excluded or removed now",
            f"run `{command_on(index, 'rollback', active.id)}` to leave those out, and publish again"
            if active.id in published and all(page.is_outdated for page in taken_out)
            else f"{_way_forward(index, state, taken_out)}, or `remove` what you don't want",
        )
    held = texts_on(published)
    if unseen := [page for page in withheld if page.text not in held]:
        raise Refused(
            f"{index.name} has gone back to {_count(unseen)} whose text was replaced since, "
            f"and which {remote.name} does not have",
            _way_forward(index, state, unseen),
        )


def _way_forward(index: Index, state: State, pages: list[Withheld]) -> str:
    """Say how to bring these pages up to date. An update reads no colleague's source, nor a frozen one."""
    sources = [page.source for page in pages]
    if state.remote and any(info.declared not in state.settings for info in sources):
        return f"run `{command_on(index, 'download', state.remote, '--force')}` and repeat your updates"
    if frozen := next((info for info in sources if info.frozen and info.version), None):
        remove = command_on(index, "remove", frozen.name, "--version", frozen.version)
        return f"{frozen.label} is frozen, so update it with its --version, or run `{remove}`"
    return f"run `{command_on(index, 'update')}` to read the sources as they are now"


def _count(pages: list[Withheld]) -> str:
    names = sorted({page.source.label for page in pages})
    sources = ", ".join(names[:MOST_NAMED]) + (" and others" if len(names) > MOST_NAMED else "")
    return f"{len(pages):,} {'page' if len(pages) == 1 else 'pages'} of {sources}"


def _plan(contents: RemoteContents, active: Generation, head: Head, replaced: str | None) -> Plan:
    plan, uploaded = Plan(active, encode(head)), dict[FileInfo, str]()
    for name, info in (active.manifest.files | {MANIFEST: describe_file(active.path / MANIFEST)}).items():
        file = File(remote_path(active.id, name), active.path / name, info.size)
        if contents.holds(file.path, info, file.local):
            continue
        if source := uploaded.get(info) or contents.source_for(info, file.local):
            plan.copies.append((source, file))
        else:
            plan.uploads.append(file)
            uploaded[info] = file.path

    if replaced != active.id:
        published = contents.published
        earlier = (replaced, *(head.previous or ()), *active.manifest.ancestors)
        kept = list(dict.fromkeys([active.id, *(old for old in earlier if old in published)]))[:KEPT]
        plan.expired = [path for old, paths in contents.paths.items() if old not in kept for path in paths]
    return plan
