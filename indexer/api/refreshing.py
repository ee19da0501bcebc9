"""`update --all`: bring each index of the home up to date, in the way that it was last made."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from indexer.api.choosing import downloaded_from, owning_config
from indexer.api.updating import run_update
from indexer.errors import DocdeltaError, NotFound, TimeLimitReached, os_errors
from indexer.generations.home import all_indexes, home
from indexer.generations.index import Index
from indexer.remotes.transfer import Transfer
from indexer.system.observer import Observer
from indexer.update.report import Report
from indexer.update.request import Request


@dataclass(frozen=True)
class Refresh:
    """What became of one index."""

    index: str
    outcome: Literal["changed", "unchanged", "skipped", "stopped", "failed"]
    report: Report | None = None
    """An index that was read from its sources has this."""
    transfer: Transfer | None = None
    """An index that was downloaded has this."""
    reason: str = ""
    """This says why it was skipped, was stopped by the time limit, or failed."""


def refresh_all(request: Request, observer: Observer) -> Iterator[Refresh]:
    """The request has only the options that hold for every index."""
    indexes = all_indexes()
    if not indexes:
        raise NotFound(
            f"there is no index in {home()}", "run `docdelta update SOURCE` or `docdelta download`"
        )
    for index in indexes:
        try:
            with os_errors():
                refresh = _refresh(index, request, observer)
        except TimeLimitReached as error:
            refresh = Refresh(index.name, "stopped", reason=str(error))
        except DocdeltaError as error:
            refresh = Refresh(index.name, "failed", reason=str(error))
        yield refresh


def _refresh(index: Index, request: Request, observer: Observer) -> Refresh:
    if request.deadline is not None and time.monotonic() > request.deadline:
        raise TimeLimitReached("the time limit came before its turn")
    if remote := downloaded_from(index.state(), index.pointer()):
        if request.dry_run:
            return Refresh(index.name, "skipped", reason=f"it would be downloaded from {remote}")
        return _download(index, remote, observer)

    project = owning_config(index)
    if not (project or index.require_active().manifest.sources or index.state().followed):
        return Refresh(index.name, "skipped", reason="it has no sources")
    if project is None and (owner := index.state().owner):
        observer.note(f"{index.name} keeps its last settings, since {owner.path} is gone or does not apply")
    model = project.config.model if project else None
    report = run_update(index, replace(request, project=project, model=model, unattended=True), observer)
    return Refresh(index.name, "changed" if report.changed else "unchanged", report=report)


def _download(index: Index, remote: str, observer: Observer) -> Refresh:
    from indexer.remotes.downloading import download

    with observer.progress(f"downloading {index.name}", "B") as advance:
        transfer = download(index, remote, progress=advance)
    return Refresh(index.name, "changed" if transfer.changed else "unchanged", transfer=transfer)
