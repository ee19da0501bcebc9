"""Which API entries a package's guides have already, because their generator puts docstrings there."""

import re
from collections.abc import Iterable
from contextlib import closing

from indexer.config.settings import SourceConfig
from indexer.content.pages import Format, Page
from indexer.projects.context import Context
from indexer.projects.dependencies import AskedFiles, Question, Recorder
from indexer.projects.project import Site
from indexer.system.isolation import Call, Worker, ask
from indexer.text.decoding import decode

MAX_SECONDS = 60
MAX_MEMORY = 1_500_000_000

_DIRECTIVE = re.compile(rb"\.\. +auto\w+ ?::|\{auto\w+\}|^[ \t>]*::: ?[\w.]+", re.MULTILINE)
_BY_HAND = re.compile(r"(?:\.\. +|\{)(?:py:)?(?:class|exception|function|method|attribute|data|property)\b")
_GENERATORS = ("sphinx", "mkdocs")


def pages_with_entries(pages: Iterable[Page]) -> list[Page]:
    return [page for page in pages if _site_of(page) and _DIRECTIVE.search(page.load())]


def names_in(pages: list[Page], config: SourceConfig) -> set[str]:
    """A page that cannot be read shows nothing, so its entries stay in the reference."""
    if not pages:
        return set()
    with closing(Worker(__name__)) as worker:
        outcomes = worker.run([_call(page, config) for page in pages])
    return {name for names in outcomes if isinstance(names, set) for name in names}


def _site_of(page: Page) -> Site | None:
    site = page.dependent.placement.site if page.dependent else None
    return site if site and site.generator in _GENERATORS else None


def _call(page: Page, config: SourceConfig) -> Call:
    assert page.dependent
    recorder = Recorder(page.dependent)

    def answer(question: Question) -> tuple[object, float]:
        return recorder.answer(question), MAX_SECONDS

    arguments = (page.load(), page.dependent.placement.path, page.format, _site_of(page), config)
    return Call(_names, arguments, MAX_SECONDS, MAX_MEMORY, answer)


def _names(body: bytes, path: str, format: Format, site: Site, config: SourceConfig) -> set[str]:
    """This runs in the worker. An entry that was written by hand does not count: it is not the docstring."""
    from indexer.extract import extract
    from indexer.packages.api.pages import names_shown

    def names(text: str) -> set[str]:
        document = extract(text.encode(errors="replace"), path, format, None, config, site.dialect)
        return set(names_shown(document.sections))

    written = decode(body, None)
    expanded = site.add_reference(written, Context(path, AskedFiles(ask)))
    if expanded == written:
        return set()
    by_hand = names(written) if _BY_HAND.search(written) else set()
    return names(expanded) - by_hand
