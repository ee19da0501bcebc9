"""One search from start to end: choose the sources, score and compose in each index, and merge."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from indexer.content.formats import LANGUAGES
from indexer.errors import NotFound, UsageError
from indexer.search.aiming import Aim, aim
from indexer.search.composing.hits import compose
from indexer.search.composing.merging import Rated, likeliest_first, merge
from indexer.search.opening.models import Models
from indexer.search.opening.scope import Scope
from indexer.search.opening.shelf import Served
from indexer.search.query import Query
from indexer.search.ranking.scoring import score
from indexer.search.results import Fault, Results
from indexer.search.sources import Source, Sources
from indexer.text import terms

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Filters:
    """What the asker has limited a search to."""

    sources: tuple[str, ...] = ()
    version: str | None = None
    code: bool = False
    language: str | None = None
    path: str | None = None

    def __post_init__(self) -> None:
        if self.language and not self.code:
            raise UsageError("only a search of code has a language", "add --code, or `code=True`")
        if self.language and self.language.lower() not in LANGUAGES:
            raise UsageError(
                f"there is no language {self.language!r}", f"choose from: {', '.join(LANGUAGES)}"
            )

    def scope(self, versions: frozenset[tuple[str, str]]) -> Scope:
        return Scope(versions, self.code, self.language.lower() if self.language else None, self.path)


class Pipeline:
    def __init__(self, models: Models, pool: ThreadPoolExecutor) -> None:
        self._models, self._pool = models, pool
        self._terms_identity = terms.identity()

    def search(
        self, query: Query, filters: Filters, limit: int, room: int, served: list[Served], faults: list[Fault]
    ) -> Results:
        started = time.perf_counter()
        sources = Sources.of(served)
        if filters.code and not any(source.info.code_pages for source in sources):
            raise NotFound("no source code is indexed", "update a source with --code, or `code = true`")
        chosen = sources.narrow(filters.sources, filters.version).defaults()
        if len(filters.sources) > 1:
            _require_all_searched(filters, sources, chosen)
        chosen.sort(key=lambda source: served.index(source.served))
        # In code, a library's name is a word like any other.
        aimed = Aim(query, chosen, []) if filters.code else aim(query, chosen, sources.members)

        found = self._find(aimed.query, filters, limit, room, aimed.sources)
        if not _is_confident(found) and len(aimed.sources) < len(chosen):
            # The name may have been a detail of a question about another library.
            wider = self._find(query, filters, limit, room, chosen)
            found = wider if _is_confident(wider) or not found else found
        log.debug("found %d hits in %.1f ms", len(found), (time.perf_counter() - started) * 1000)

        warnings = [fault.warning for fault in faults]
        for index in dict.fromkeys(source.served for source in chosen):
            if index.generation.manifest.terms != self._terms_identity:
                warnings.append(_other_terms_warning(index))
        hits = [rated.hit for rated in found]
        is_name = bool(found) and found[0].is_name
        return Results(hits, _is_confident(found), warnings + aimed.notes, is_name, likeliest_first(found))

    def _find(
        self, query: Query, filters: Filters, limit: int, room: int, sources: list[Source]
    ) -> list[Rated]:
        by_index: dict[Served, dict[str, Source]] = {}
        for source in sources:
            by_index.setdefault(source.served, {})[source.info.name] = source
        scopes = {
            index: filters.scope(frozenset((name, source.version) for name, source in own.items()))
            for index, own in by_index.items()
        }
        hits_by_index = []
        for index, scored in score(query, scopes, self._models, self._pool):
            log.debug("scored %d chunks of %s", len(scored.rows), index.name)
            hits_by_index.append(compose(query, scored, by_index[index], limit, room, filters.code))
        return merge(hits_by_index, limit)


def _require_all_searched(filters: Filters, sources: Sources, chosen: list[Source]) -> None:
    """Refuse a list of sources of which one would silently go unsearched."""
    for name in filters.sources:
        for source in sources.narrow(name, filters.version).defaults():
            if source not in chosen:
                raise UsageError(
                    f"a search takes one version of each source, and several of {source.name} were named",
                    "search each version by itself",
                )


def _is_confident(found: list[Rated]) -> bool:
    return any(rated.confident for rated in found)


def _other_terms_warning(index: Served) -> str:
    return (
        f"Matches may be missing: the search terms of the index {index.name} were made in another way than "
        "this installation makes them. `docdelta update` makes them again, and embeds nothing; if the index "
        "was downloaded, download a newer one or upgrade docdelta."
    )
