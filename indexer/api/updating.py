"""One update, whether it was asked for alone, as one of all, or by a change in a folder."""

import time

from indexer.api.cache_copy import CacheCopy
from indexer.errors import os_errors
from indexer.generations.index import Index
from indexer.generations.maintenance import verified_id
from indexer.packages.store import trim_downloads
from indexer.system.observer import Observer
from indexer.system.threads import in_own_thread
from indexer.update.report import Report
from indexer.update.request import Request


def deadline_after(minutes: float | None) -> float | None:
    return time.monotonic() + minutes * 60 if minutes else None


def run_update(index: Index, request: Request, observer: Observer) -> Report:
    # The index's files are hashed while the rest is imported and the sources are read.
    verified = in_own_thread(lambda: verified_id(index))

    from indexer.update import pipeline

    with os_errors():
        cache_copy = CacheCopy.of(request.project)
        report = pipeline.update(index, request, observer, verified)
        if not request.dry_run:
            trim_downloads()
        # The active generation may also show a stopped source, whose pages must not reach a committed file.
        if cache_copy and not request.dry_run and (finished := index.finished()):
            cache_copy.write(finished, index.state())
        return report
