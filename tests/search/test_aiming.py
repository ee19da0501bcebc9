"""A library's name in a query chooses the source, and is not a search word."""

import pytest

from indexer import Docs
from tests.support.docs import write

TOPICS = ["vacuum", "indexes", "roles", "backups", "triggers", "views"]
SOURCES = {
    "vite": {
        "why.md": "# Why Vite\n\nVite is fast. Vite is small. Try Vite.",
        "server.md": "# Server options\n\n## Proxy\n\nForward `/api` requests to a backend with a proxy.",
        "plugins.md": "# Plugins\n\nThere is one for React. To see the overlay, click the badge.",
    },
    "react": {"events.md": "# Events\n\nA handler runs on a click of the button. Use a proxy for nothing."},
    "@tanstack/react-query": {"cache.md": "# Cache\n\nData goes stale after `staleTime`."}
    | {f"{n}.md": f"# Part {n}\n\nIn this Query version, each query has {n} keys." for n in range(6)},
    "click": {"options.md": "# Options\n\nA flag has a handler."},
    "html": {f"{topic}.md": f"# {topic}\n\nThis is how PostgreSQL treats {topic}." for topic in TOPICS}
    | {"app.md": "# postgres\n\nThe postgres program is the postgres server. It writes no html."},
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory, model):
    root = tmp_path_factory.mktemp("stack")
    with Docs(root / "index") as docs:
        for number, (name, pages) in enumerate(SOURCES.items()):
            docs.update(write(root / str(number), pages), name=name, model=model)
        yield docs


@pytest.mark.parametrize(
    ("query", "rest", "source"),
    [
        ("vite proxy /api", "proxy /api", "vite"),
        ("forward requests to a backend in Vite?", "forward requests to a backend", "vite"),
        ("Vite's proxy", "proxy", "vite"),
        ("React Query stale data", "stale data", "@tanstack/react-query"),
        ("stale data TanStack Query", "stale data", "@tanstack/react-query"),
        ("react button handler", "button handler", "react"),
        ("flag handler in Click", "flag handler", "click"),
    ],
)
def test_a_name_in_the_query_does_what_the_filter_does(stack, query, rest, source):
    assert stack.search(query) == stack.search(rest, source) == stack.search(query, source)


def test_a_name_alone_is_still_looked_for(stack):
    assert stack.search("vite").hits[0].url == "why.md"


def test_two_names_choose_both_sources(stack):
    assert {hit.source for hit in stack.search("vite react plugin", limit=20).hits} == {"vite", "react"}


@pytest.mark.parametrize("query", ["click handler of a button", "html handler of a button"])
def test_an_ordinary_word_chooses_no_source(stack, query):
    assert stack.search(query).hits[0].source == "react"


def test_a_subject_that_is_an_ordinary_word_too_stays_in_the_query(stack):
    assert stack.search("query keys", "React Query") != stack.search("keys", "React Query")
    assert len({hit.source for hit in stack.search("query a table", limit=30).hits}) > 1


def test_a_name_inside_an_error_chooses_no_source(stack):
    assert len({hit.source for hit in stack.search("Error: the React plugin failed").hits}) > 1


def test_other_sources_answer_if_the_named_one_cannot(stack):
    assert stack.search("data goes stale after staleTime with vite").hits[0].url == "cache.md"


def test_what_every_page_is_about_does_not_steer(stack):
    assert stack.search("postgres roles", "html") == stack.search("roles", "html")
    assert stack.search("postgres", "html").hits[0].url == "app.md"


@pytest.mark.parametrize(
    ("query", "package"),
    [
        ("django filter a queryset", "pypi:django"),
        ("middleware in Next.js", "npm:next"),
        ("sklearn pipeline", "pypi:scikit-learn"),
        ("express error middleware", "npm:express"),
        ("retry with pypi:stamina", "pypi:stamina"),
    ],
)
def test_a_library_that_is_not_indexed_is_said_to_be_so(stack, query, package):
    (warning,) = stack.search(query).warnings
    assert warning.endswith(f"is not indexed; `docdelta update {package}` adds it.")


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("express a date as text", None),
        ("next page of requests with angular velocity", None),
        ("vite plugin for vue", None),
        ("vite proxy", "react"),
        ("react.js events", None),
    ],
)
def test_there_is_no_false_alarm(stack, query, source):
    assert stack.search(query, source).warnings == []
