"""The commands that move and look after generations: publish, download, rollback, gc and verify."""

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from indexer.api.choosing import Origin
from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome, size
from indexer.cli.terminal import Terminal
from indexer.errors import DocdeltaError, UsageError
from indexer.generations import maintenance
from indexer.generations.files import disk_usage
from indexer.text.lines import join_lines

if TYPE_CHECKING:
    from indexer.remotes.transfer import Transfer

_REMOTE = (
    "owner/name on the Hub, s3://…, a path from / or ., or https://… (default: DOCDELTA_REMOTE, the config's)"
)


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

    parser = add("rollback", "undo the last update, download or publish", _rollback)
    parser.add_argument("generation", nargs="?", metavar="ID", help="default: the one before the active one")

    parser = add("gc", "delete old generations and what interrupted runs left", _gc)
    parser.add_argument(
        "--keep", type=int, metavar="N", help="generations to keep (default: 2, or 1 with --compact)"
    )
    parser.add_argument("--compact", action="store_true", help="first rewrite the table without deleted rows")
    parser.add_argument("--packages", action="store_true", help="delete the package downloads instead")

    add("verify", "check an index's files against their hashes", _verify)


def _moved(transfer: "Transfer") -> str:
    count = transfer.files_transferred
    return f"{count:,} {'file' if count == 1 else 'files'}, {size(transfer.bytes_transferred)}"


def _publish(docs: Docs, args: Namespace) -> Outcome:
    transfer = docs.publish(
        args.remote, public=args.public, allow_partial=args.allow_partial, force=args.force
    )
    text = f"{transfer.remote} already has generation {transfer.generation}."
    if transfer.changed or transfer.files_transferred:
        text = f"Published generation {transfer.generation} to {transfer.remote}: sent {_moved(transfer)}."
    return Outcome(transfer, text)


def _download(docs: Docs, args: Namespace) -> Outcome:
    origins = docs.choice.for_download(args.remote)
    if len(origins) > 1:
        if args.generation or args.force:
            raise UsageError("--generation and --force are for one index", "choose it with --index")
        return _refresh(origins, args.allow_missing)
    transfer = docs.download(
        args.remote, generation=args.generation, allow_missing=args.allow_missing, force=args.force
    )
    return Outcome(transfer, describe_download(transfer))


def _refresh(origins: list[Origin], allow_missing: bool) -> Outcome:
    """One remote's failure does not stop the others."""
    transfers, lines, failures = [], [], []
    for origin in origins:
        try:
            with Docs(origin.index, observer=Terminal()) as docs:
                transfers.append(docs.download(origin.remote, allow_missing=allow_missing))
            lines.append(describe_download(transfers[-1]))
        except DocdeltaError as error:
            failures.append({"index": origin.index.name, "error": str(error)})
            lines.append(f"{origin.index.name} was not refreshed: {error}")
    data = {
        "generation": None,
        "files_transferred": sum(transfer.files_transferred for transfer in transfers),
        "bytes_transferred": sum(transfer.bytes_transferred for transfer in transfers),
        "indexes": [*transfers, *failures],
    }
    return Outcome(data, join_lines(lines), 1 if failures else 0)


def describe_download(transfer: "Transfer") -> str:
    if transfer.missing:
        return f"Nothing is published at {transfer.remote} yet."
    at = f"generation {transfer.generation}"
    if transfer.skipped:
        return f"{transfer.index} stays at {at}: {transfer.skipped} was rolled back here (--force takes it)."
    if transfer.changed:
        return f"{transfer.index} is now at {at}: fetched {_moved(transfer)}."
    if transfer.files_transferred:
        return f"Repaired {at} of {transfer.index}: fetched {_moved(transfer)}."
    return f"{transfer.index} is up to date, at {at}."


def _rollback(docs: Docs, args: Namespace) -> Outcome:
    index = docs.choice.one_index()
    generation = index.generation(docs.rollback(args.generation))
    text = f"{index.name} is now at generation {generation.id}, of {generation.manifest.created}."
    return Outcome({"index": index.name, "generation": generation.id}, text)


def _gc(docs: Docs, args: Namespace) -> Outcome:
    if args.packages:
        if args.keep is not None or args.compact or args.index or args.config:
            raise UsageError("--packages is for the downloads that all indexes share", "give it alone")
        freed = docs.clear_packages()
        return Outcome({"bytes_freed": freed}, f"Deleted the package downloads, which freed {size(freed)}.")
    keep = (1 if args.compact else 2) if args.keep is None else args.keep
    if keep < 1:
        raise UsageError("--keep counts the active generation; give 1 or more")
    index = docs.choice.one_index()
    before = disk_usage(index.path)
    if args.compact:
        from indexer.update.pipeline import compact

        compact(index, Terminal())
    removed = maintenance.gc(index, keep)
    kept, freed = index.held(), max(before - disk_usage(index.path), 0)
    data = {"index": index.name, "kept": kept, "removed": removed, "bytes_freed": freed}
    return Outcome(data, f"{index.name}: freed {size(freed)}; generations kept: {len(kept)}.")


def _verify(docs: Docs, args: Namespace) -> Outcome:
    indexes = docs.choice.some_indexes()
    verdicts, lines = {}, []
    for index in indexes:
        try:
            verdict = maintenance.verify(index)
            remedy = verdict.damaged and maintenance.remedy(index, verdict.generation, verdict.damaged)
        except (DocdeltaError, OSError) as error:
            if len(indexes) == 1:
                raise
            verdict, remedy = maintenance.Verdict(None, 0, {".": str(error)}), "it cannot be read"
        verdicts[index] = verdict
        subject = f"{index.name}: generation {verdict.generation}" if verdict.generation else index.name
        if verdict.damaged:
            lines.append(f"{subject} is damaged; {remedy}")
            lines += [f"  {name}: {problem}" for name, problem in verdict.damaged.items()]
        else:
            lines.append(f"{subject} is whole ({verdict.files:,} files).")
    ok = not any(verdict.damaged for verdict in verdicts.values())
    reports = [{"index": index.name, **asdict(verdict)} for index, verdict in verdicts.items()]
    return Outcome({"ok": ok, "indexes": reports}, join_lines(lines), 0 if ok else 1)
