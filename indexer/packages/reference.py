"""Read a package's API in a worker process, and keep the result for the next project."""

import logging
import re
from collections.abc import Callable, Collection
from contextlib import closing

from msgspec import Struct

from indexer.packages import api
from indexer.packages.bundle import Bundle
from indexer.packages.companions import Companions
from indexer.packages.fetching import Package
from indexer.packages.names import Registry
from indexer.projects import api as python_api
from indexer.projects.context import Files
from indexer.system.isolation import Call, Stopped, Worker, ask

log = logging.getLogger(__name__)

MAX_SECONDS = 180
MAX_MEMORY = 1_500_000_000
VERSIONS = (api.VERSION, python_api.VERSION)

_INPUTS = re.compile(r".*\.(?:pyi?|[cm]?[jt]sx?)|(?:.*/)?package\.json")
_LIMITS = {"time": f"{MAX_SECONDS} seconds", "memory": f"{MAX_MEMORY / 1e9:g} GB of memory"}


class Reference(Struct):
    pages: dict[str, str] = {}
    """Each key has its Markdown."""
    unresolved: list[str] = []
    """Each says what could not be read, and why."""
    companions: dict[str, str] = {}
    """These are the versions of the other packages that it asked for."""
    problem: str = ""


def read_reference(
    package: Package, companions: Companions, guides_hash: str, shown: Callable[[], Collection[str]]
) -> Reference:
    """`shown` gives the names that the guides have entries for, which `guides_hash` stands for."""
    wanted, store = package.wanted, package.store
    key = ("references", repr(VERSIONS), str(wanted), package.files.digest(_INPUTS), guides_hash)
    if (kept := store.load(key, Reference)) and _has_same_companions(kept, companions):
        return kept

    def answer(name: str) -> tuple[Bundle | None, float]:
        found = companions.get(name)
        return found.files if found else None, MAX_SECONDS

    arguments = (wanted.registry, wanted.name, package.files, frozenset(shown()))
    with closing(Worker(__name__)) as worker:
        [outcome] = worker.run([Call(_read, arguments, MAX_SECONDS, MAX_MEMORY, answer)])
    if isinstance(outcome, Stopped):
        log.info("Could not read the API of %s\n%s", wanted, outcome.traceback.rstrip())
        if outcome.cause in _LIMITS:
            return Reference(problem=f"reading it takes over {_LIMITS[outcome.cause]}")
        return Reference(problem=f"it could not be parsed ({outcome.detail}); report what --verbose prints")
    reference: Reference = outcome
    reference.companions = companions.versions()
    if not companions.unreachable:
        store.save(key, reference)
    return reference


def _has_same_companions(kept: Reference, companions: Companions) -> bool:
    found = list(filter(None, map(companions.get, kept.companions)))
    # A workspace's package may have been edited, although its version is the same.
    is_editable = any(each.installed and each.installed.is_direct for each in found)
    return companions.versions() == kept.companions and not companions.unreachable and not is_editable


def _read(registry: Registry, name: str, bundle: Bundle, shown: Collection[str]) -> Reference:
    """This runs in the worker."""
    if registry == "pypi":
        from indexer.packages.api import python

        found = python.read_api(name, bundle.files(), shown)
    else:
        from indexer.packages.api import typescript

        found = typescript.read_api(name, bundle.files(), _companion, shown)
    return Reference(dict(found.pages), [f"{each.target} ({each.kind})" for each in found.unresolved])


def _companion(name: str) -> Files | None:
    bundle: Bundle | None = ask(name)
    return bundle.files() if bundle else None
