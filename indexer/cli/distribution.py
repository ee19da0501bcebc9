"""The commands that move and look after generations: publish, download, rollback, gc and verify."""

import os
from argparse import Namespace
from dataclasses import asdict

from indexer import remotes
from indexer.cli.common import AddCommand, Outcome, indexes_of, one_index, progress_bar, size
from indexer.config import Project, find_project
from indexer.errors import DocdeltaError, UsageError
from indexer.generations import maintenance
from indexer.generations.files import disk_usage
from indexer.generations.home import all_indexes, index_of, locate
from indexer.generations.index import Index
from indexer.generations.ownership import owner_for
from indexer.generations.state import Owner

_REMOTE = (
    "owner/name on the Hub, s3://…, a path from / or ., or https://… (default: DOCDELTA_REMOTE, the config's)"
)
_NO_REMOTE = "name a REMOTE, set DOCDELTA_REMOTE, or put `remote` in the config"


def register(add: AddCommand) -> None:
    parser = add("publish", "send the active generation to a remote", _publish)
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help=_REMOTE)
    parser.add_argument("--public", action="store_true", help="create, or publish to, a public Hub dataset")
    parser.add_argument("--allow-partial", action="store_true", help="publish although some pages failed")
    parser.add_argument("--force", action="store_true", help="replace a generation that is no ancestor")

    parser = add("download", "fetch, refresh or repair an index from a remote", _download)
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help=_REMOTE)
    parser.add_argument("--generation", metavar="ID", help="fetch this generation, not the newest")
    parser.add_argument("--allow-missing", action="store_true", help="succeed if nothing is published yet")
    parser.add_argument(
        "--force", action="store_true", help="replace another origin, unpublished work or a rollback"
    )

    parser = add("rollback", "activate an earlier generation", _rollback)
    parser.add_argument("generation", nargs="?", metavar="ID", help="default: the one before the active one")

    parser = add("gc", "delete old generations and what interrupted runs left", _gc)
    parser.add_argument(
        "--keep", type=int, metavar="N", help="generations to keep (default: 2, or 1 with --compact)"
    )
    parser.add_argument("--compact", action="store_true", help="first rewrite the table without deleted rows")

    add("verify", "check every file of the active generation against its SHA-256", _verify)


def _remote_of(args: Namespace, project: Project | None) -> str | None:
    return _named_remote(args) or (project.config.remote if project else None)


def _named_remote(args: Namespace) -> str | None:
    return args.remote or os.environ.get("DOCDELTA_REMOTE")


def _moved(transfer: remotes.Transfer) -> str:
    count = transfer.files_transferred
    return f"{count:,} file{'s' * (count != 1)}, {size(transfer.bytes_transferred)}"


def _publish(args: Namespace) -> Outcome:
    project = find_project(args.config)
    if not (remote := _remote_of(args, project)):
        raise UsageError(f"there is nowhere to publish to; {_NO_REMOTE}")
    with progress_bar("publishing", "B") as progress:
        transfer = remotes.publish(
            one_index(args),
            remote,
            chosen_by=None if _named_remote(args) else project,
            public=args.public,
            allow_partial=args.allow_partial,
            max_failed_pages=project.config.max_failed_pages if project else 0,
            force=args.force,
            progress=progress,
        )
    text = f"{remote} already has generation {transfer.generation}."
    if transfer.changed or transfer.files_transferred:
        text = f"Published generation {transfer.generation} to {remote}: sent {_moved(transfer)}."
    return Outcome(asdict(transfer), text)


def _download(args: Namespace) -> Outcome:
    project = find_project(args.config)
    if remote := _remote_of(args, project):
        # A config in the working directory names the index, unless it is about another remote.
        is_about_it = project and (args.config or project.config.remote in (None, remote) or not args.remote)
        if project and is_about_it and not args.index:
            return _download_one(args, index_of(project), remote, owner_for(project))
        return _download_one(args, locate(args.index or remotes.index_name(remote)), remote)

    indexes = indexes_of(args) if args.index or args.config else all_indexes()
    origins = {index: origin for index in indexes if (origin := index.state().remote)}
    if not origins:
        raise UsageError(f"there is no downloaded index to refresh; {_NO_REMOTE}")
    if len(origins) == 1:
        return _download_one(args, *origins.popitem())
    if args.generation or args.force:
        raise UsageError("--generation and --force are for one index; choose it with --index")
    return _refresh(args, origins)


def _refresh(args: Namespace, origins: dict[Index, str]) -> Outcome:
    """One remote's failure does not stop the others."""
    reports, lines, failures = [], [], []
    for index, remote in origins.items():
        try:
            transfer = _transfer(args, index, remote)
            reports.append({"index": index.name, **asdict(transfer)})
            lines.append(_describe(index, remote, transfer))
        except DocdeltaError as error:
            failures.append({"index": index.name, "error": str(error)})
            lines.append(f"{index.name} was not refreshed: {error}")
    totals = {
        key: sum(report[key] for report in reports) for key in ("files_transferred", "bytes_transferred")
    }
    data = {"generation": None, **totals, "indexes": [*reports, *failures]}
    return Outcome(data, "\n".join(lines), 1 if failures else 0)


def _download_one(args: Namespace, index: Index, remote: str, owner: Owner | None = None) -> Outcome:
    transfer = _transfer(args, index, remote, owner)
    return Outcome({"index": index.name, **asdict(transfer)}, _describe(index, remote, transfer))


def _transfer(args: Namespace, index: Index, remote: str, owner: Owner | None = None) -> remotes.Transfer:
    with progress_bar(f"downloading {index.name}", "B") as progress:
        return remotes.download(
            index,
            remote,
            owner=owner,
            generation=args.generation,
            allow_missing=args.allow_missing,
            force=args.force,
            progress=progress,
        )


def _describe(index: Index, remote: str, transfer: remotes.Transfer) -> str:
    if transfer.missing:
        return f"Nothing is published at {remote} yet."
    at = f"generation {transfer.generation}"
    if transfer.skipped:
        return f"{index.name} stays at {at}: {transfer.skipped} was rolled back here (--force takes it)."
    if transfer.changed:
        return f"{index.name} is now at {at}: fetched {_moved(transfer)}."
    if transfer.files_transferred:
        return f"Repaired {at} of {index.name}: fetched {_moved(transfer)}."
    return f"{index.name} is up to date, at {at}."


def _rollback(args: Namespace) -> Outcome:
    index = one_index(args)
    generation = maintenance.rollback(index, args.generation)
    text = f"{index.name} is now at generation {generation.id}, of {generation.manifest.created}."
    return Outcome({"index": index.name, "generation": generation.id}, text)


def _gc(args: Namespace) -> Outcome:
    keep = (1 if args.compact else 2) if args.keep is None else args.keep
    if keep < 1:
        raise UsageError("--keep counts the active generation; give 1 or more")
    index = one_index(args)
    before = disk_usage(index.path)
    if args.compact:
        from indexer.update import compact

        compact(index)
    removed = maintenance.gc(index, keep)
    kept, freed = index.held(), max(before - disk_usage(index.path), 0)
    data = {"index": index.name, "kept": kept, "removed": removed, "bytes_freed": freed}
    return Outcome(data, f"{index.name}: freed {size(freed)}; generations kept: {len(kept)}.")


def _verify(args: Namespace) -> Outcome:
    indexes = indexes_of(args)
    verdicts, lines = {}, []
    for index in indexes:
        try:
            verdict = maintenance.verify(index)
        except (DocdeltaError, OSError) as error:
            if len(indexes) == 1:
                raise
            verdict = maintenance.Verdict(None, 0, {".": str(error)})
        verdicts[index] = verdict
        subject = f"{index.name}: generation {verdict.generation}" if verdict.generation else index.name
        if verdict.damaged:
            lines.append(f"{subject} is damaged; run `docdelta download` or `docdelta rollback`")
            lines += [f"  {name}: {problem}" for name, problem in verdict.damaged.items()]
        else:
            lines.append(f"{subject} is whole ({verdict.files:,} files).")
    ok = not any(verdict.damaged for verdict in verdicts.values())
    reports = [{"index": index.name, **asdict(verdict)} for index, verdict in verdicts.items()]
    return Outcome({"ok": ok, "indexes": reports}, "\n".join(lines), 0 if ok else 1)
