"""Which API entries a package's guides have already, because their generator puts docstrings there."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing

from indexer.content.pages import Page
from indexer.projects.context import Context
from indexer.projects.dependencies import AskedFiles, Question, Recorder
from indexer.projects.project import Site
from indexer.system.isolation import Call, Worker, ask
from indexer.text.decoding import decode

MAX_SECONDS = 60
MAX_MEMORY = 1_500_000_000

_DIRECTIVE = re.compile(rb"\.\. +auto\w+ ?::|\{auto\w+\}|^[ \t>]*::: ?[\w.]+", re.MULTILINE)
_RST_ENTRY = re.compile(r"\.\. py:\w+:: (?P<name>[\w.]+).*\n(?P<options>(?: +:[\w-]+:.*\n?)*)")
_OPTION = re.compile(r":([\w-]+): *(.*)")
_MARKDOWN_ENTRY = re.compile(r'# `[^`\n]+` \{#\S+ names="([^"]*)"')
_GENERATORS = ("sphinx", "mkdocs")


def pages_with_entries(pages: Iterable[Page]) -> list[Page]:
    return [page for page in pages if _site_of(page) and _DIRECTIVE.search(page.load())]


def names_in(pages: list[Page]) -> set[str]:
    """A page that cannot be read shows nothing, so its entries stay in the reference."""
    if not pages:
        return set()
    with closing(Worker(__name__)) as worker:
        outcomes = worker.run([_call(page) for page in pages])
    return {name for names in outcomes if isinstance(names, set) for name in names}


def _site_of(page: Page) -> Site | None:
    site = page.dependent.placement.site if page.dependent else None
    return site if site and site.generator in _GENERATORS else None


def _call(page: Page) -> Call:
    assert page.dependent
    recorder = Recorder(page.dependent)

    def answer(question: Question) -> tuple[object, float]:
        return recorder.answer(question), MAX_SECONDS

    arguments = (page.load(), page.dependent.placement.path, _site_of(page))
    return Call(_names, arguments, MAX_SECONDS, MAX_MEMORY, answer)


def _names(body: bytes, path: str, site: Site) -> set[str]:
    """This runs in the worker. An entry that was written by hand does not count: it is not the docstring."""
    written = decode(body, None)
    expanded = site.add_reference(written, Context(path, AskedFiles(ask)))
    return set(_entry_names(expanded)) - set(_entry_names(written))


def _entry_names(text: str) -> Iterator[str]:
    """Read the heads that `projects.api.writing` gives entries, which is far quicker than extracting them."""
    for entry in _RST_ENTRY.finditer(text):
        options = dict(_OPTION.findall(entry["options"]))
        yield f"{options.get('module', '')}.{entry['name']}".lstrip(".")
        yield from options.get("canonical", "").split()
    for names in _MARKDOWN_ENTRY.findall(text):
        yield from names.split()
