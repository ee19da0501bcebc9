"""`Docs`: everything that can be done with an index."""

import os
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from indexer.api.advising import AdvisingShelf
from indexer.api.choosing import Choice
from indexer.errors import DocdeltaError, UsageError, os_errors
from indexer.generations.home import IndexLike, locate_as_given
from indexer.generations.index import Index
from indexer.search.library import Library
from indexer.search.results import Hit, Status
from indexer.system.observer import Observer

if TYPE_CHECKING:
    from indexer.api.inventory import Inventory
    from indexer.api.refreshing import Refresh
    from indexer.generations.deleting import Deletion
    from indexer.remotes.transfer import Transfer
    from indexer.update.report import Report
    from indexer.update.request import Request

Location = str | os.PathLike[str]


class Docs(Library):
    """An index, or several, chosen as the command line chooses them.

    Each method does what the command of its name does. `search`, `read`, `changes`, `status` and `sql` come
    from `Library`. Nothing is opened until it is needed; `close`, or the end of a `with` block, releases it.
    """

    def __init__(
        self,
        index: IndexLike | Sequence[IndexLike] | None = None,
        *,
        config: Location | None = None,
        observer: Observer | None = None,
        idle_seconds: float = 0,
    ) -> None:
        """`index` is a name or a path. Without it, the working directory's project decides."""
        self.choice = Choice.of(index, config)
        self._observer = observer or Observer()
        self.last_updated: Index | None = None
        """This is the index that the last call of `update` or `watch` chose."""
        super().__init__(self.choice.indexes, idle_seconds)
        self.shelf: AdvisingShelf = AdvisingShelf(self.choice)

    def status(self, *, verify: bool = False, allow_empty: bool = False) -> Status:
        """Describe each index, and say what to run if the indexes of projects are left out."""
        status = super().status(verify=verify, allow_empty=allow_empty)
        self.shelf.advise(status.warnings)
        return status

    def inventory(self) -> "Inventory":
        """Give the status with each source's origin and age, the disk use, and any unfinished build."""
        from indexer.api.inventory import inventory_of

        inventory = self.shelf.consistently(inventory_of, verify=False)
        self.shelf.advise(inventory.warnings)
        return inventory

    def link(self, hit: Hit) -> str | None:
        """Return an address that opens a hit's page: on the web, or with `file:` on this machine."""
        from indexer.api.linking import link_to

        return link_to(hit, self.shelf.look(verify=False)[0])

    def update(
        self,
        source: Location | None = None,
        *,
        name: str | None = None,
        version: str | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        clear_exclude: bool = False,
        ref: str | None = None,
        tags: str | None = None,
        code: bool | None = None,
        base_url: str | None = None,
        urls: Mapping[str, str] | None = None,
        preset: Literal["mdn"] | None = None,
        content: str | None = None,
        model: Location | None = None,
        vector_chars: int | None = None,
        trust_config: bool = False,
        dry_run: bool = False,
        allow_shrink: bool = False,
        time_limit: float | None = None,
        cluster: str | None = None,
    ) -> "Report":
        """Add or refresh one source, or without one, those of the config or of the index.

        Settings that are left out keep their remembered values. `time_limit` is in minutes.
        """
        from indexer.api.updating import run_update

        index, request = self._request(
            source,
            name=name,
            version=version,
            include=include,
            exclude=exclude,
            clear_exclude=clear_exclude,
            ref=ref,
            tags=tags,
            code=code,
            base_url=base_url,
            urls=urls,
            preset=preset,
            content=content,
            model=model,
            vector_chars=vector_chars,
            trust_config=trust_config,
            dry_run=dry_run,
            allow_shrink=allow_shrink,
            time_limit=time_limit,
            cluster=cluster,
        )
        return run_update(index, request, self._observer)

    def update_all(
        self,
        *,
        dry_run: bool = False,
        allow_shrink: bool = False,
        time_limit: float | None = None,
        cluster: str | None = None,
        on_result: "Callable[[Refresh], object] | None" = None,
    ) -> "list[Refresh]":
        """Bring every index in the home up to date. One that fails raises nothing, and stops no other.

        `time_limit` is for them all together. `on_result` is called as each one ends.
        """
        from indexer.api.refreshing import refresh_all
        from indexer.api.updating import deadline_after
        from indexer.update.request import Request

        if self.choice.named or self.choice.config:
            raise UsageError("--all is for every index in the home", "leave out --index and --config")
        deadline = deadline_after(time_limit)
        request = Request(dry_run=dry_run, allow_shrink=allow_shrink, deadline=deadline, cluster=cluster)
        results = []
        for result in refresh_all(request, self._observer):
            results.append(result)
            if on_result:
                on_result(result)
        return results

    def watch(
        self, source: Location | None = None, *, stop: threading.Event | None = None, **options: Any
    ) -> "Generator[Report | DocdeltaError]":
        """Update now, and again whenever a folder or a file of dependencies changes, until `stop` is set.

        It takes the options of `update`, and yields each update's report, or the error that ended it.
        """
        from indexer.api.watching import watch

        if options.get("dry_run") or options.get("time_limit"):
            raise UsageError("--watch goes on until it is stopped", "leave out --dry-run and --time-limit")
        return watch(*self._request(source, **options), self._observer, stop or threading.Event())

    def _request(
        self,
        source: Location | None,
        *,
        clear_exclude: bool = False,
        model: Location | None = None,
        vector_chars: int | None = None,
        trust_config: bool = False,
        dry_run: bool = False,
        allow_shrink: bool = False,
        time_limit: float | None = None,
        cluster: str | None = None,
        **settings: Any,
    ) -> "tuple[Index, Request]":
        from indexer.api.updating import deadline_after
        from indexer.config.settings import VECTOR_CHARS_RANGE
        from indexer.sources import describe
        from indexer.update.request import Request

        deadline, overrides = deadline_after(time_limit), _overrides(settings)
        if source is None and (overrides or clear_exclude):
            option = next(iter(overrides), "clear_exclude").replace("_", "-")
            raise UsageError(f"--{option} needs a SOURCE", "a config has its own settings")
        least, most = VECTOR_CHARS_RANGE
        if vector_chars is not None and not least <= vector_chars <= most:
            raise UsageError(f"--vector-chars must be from {least} to {most}")

        with os_errors():
            given = None if source is None else describe(os.fspath(source))
            index, project = self.choice.for_update(given, overrides)
        self.last_updated = index
        return index, Request(
            project=project,
            source=given,
            overrides=overrides,
            clear_exclude=clear_exclude,
            named_after_source=not (self.choice.named or project or (given and given.dependencies)),
            model=os.fspath(model) if model else (project.config.model if project else None),
            vector_chars=vector_chars,
            trust_config=trust_config,
            dry_run=dry_run,
            allow_shrink=allow_shrink,
            deadline=deadline,
            cluster=cluster,
        )

    def delete(self, index: IndexLike) -> "Deletion":
        """Delete an index, given by name or path. Other files in its directory stay."""
        from indexer.generations.deleting import delete

        with os_errors():
            return delete(locate_as_given(index))

    def clear_packages(self) -> int:
        """Delete the package downloads that the indexes of the home share, and return the bytes freed."""
        from indexer.packages.store import clear_downloads

        with os_errors():
            return clear_downloads()

    def remove(self, name: str, version: str | None = None) -> "Report":
        """Remove a source, or one version of it."""
        from indexer.update import pipeline

        with os_errors():
            return pipeline.remove(self.choice.one_index(), name, version, self._observer)

    def publish(
        self,
        remote: Location | None = None,
        *,
        public: bool = False,
        allow_partial: bool = False,
        force: bool = False,
    ) -> "Transfer":
        """Send the active generation to a remote: by default DOCDELTA_REMOTE, or else the config's."""
        from indexer.remotes.publishing import publish

        with os_errors(), self._observer.progress("publishing", "B") as advance:
            target, chosen_by = self.choice.for_publish(_address(remote))
            project = self.choice.own_project()
            return publish(
                self.choice.one_index(),
                target,
                chosen_by=chosen_by,
                public=public,
                allow_partial=allow_partial,
                max_failed_pages=project.config.max_failed_pages if project else 0,
                force=force,
                progress=advance,
            )

    def download(
        self,
        remote: Location | None = None,
        *,
        generation: str | None = None,
        allow_missing: bool = False,
        force: bool = False,
    ) -> "Transfer":
        """Fetch, refresh or repair one index. With no remote anywhere, it is the one that it came from."""
        from indexer.remotes.downloading import download

        with os_errors():
            origin, *others = self.choice.for_download(_address(remote))
            if others:
                raise UsageError("several indexes were downloaded", "choose one with --index")
            with self._observer.progress(f"downloading {origin.index.name}", "B") as advance:
                return download(
                    origin.index,
                    origin.remote,
                    owner=origin.owner,
                    generation=generation,
                    allow_missing=allow_missing,
                    force=force,
                    progress=advance,
                )

    def rollback(self, generation: str | None = None) -> str:
        """Activate an earlier generation, by default the one before the active one, and return its ID."""
        from indexer.update.undoing import rollback

        with os_errors():
            return rollback(self.choice.one_index(), generation, self._observer).id


def _overrides(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that were given, in the types of a config. A lone string is one glob."""
    given = {key: value for key, value in settings.items() if value is not None}
    for key in given.keys() & {"include", "exclude"}:
        given[key] = (given[key],) if isinstance(given[key], str) else tuple(given[key])
    if "urls" in given:
        given["urls"] = dict(given["urls"])
    return given


def _address(remote: Location | None) -> str | None:
    """A path object is a folder even where its text, such as `team/docs`, would name a dataset."""
    if remote is None or isinstance(remote, str):
        return remote
    return os.path.abspath(remote)  # noqa: PTH100 - The caller has a PathLike, which need not be a Path.
