"""Names whose marks matter, keywords, and errors that were pasted with their values."""

import random

import pytest

from indexer import Docs
from indexer.search.opening.names import Names, _Tables
from indexer.search.query import parse_query
from tests.support.docs import write

PAGES = {
    "copy.md": "# COPY\n\nUse copy to copy a table. A copy is quick.",
    "shell.md": "# Shell\n\nIts commands.\n\n## Files\n\n- `\\copy table from file`: Loads rows.",
    "except.md": "# except\n\nAn `except` clause catches an exception, except when it is raised again.",
    "groups.md": "# Groups\n\nSeveral errors at once are handled by `except*`, one type at a time.",
    "operators.md": "# Operators\n\n| Operator | Meaning |\n|---|---|\n| `jsonb @> jsonb` | Contains |\n"
    "| `jsonb ? text` | Has the key |",
    "shapes.md": "# Shapes\n\n`@>>` is another operator, and so is `?|`.",
    "conflicts.md": "# Update conflicts\n\nA conflict on update: what to do. Do update again on a conflict.",
    "insert.md": "# INSERT\n\nAdds rows.\n\n## Upserts\n\n`ON CONFLICT DO UPDATE` changes the old row.",
    "scopes.md": "# Scopes\n\nAn assignment makes a variable local, so it cannot be referenced before that.",
    "server.md": "# Server\n\nThe main module of a shop app starts its handler in the home of the user.",
}


@pytest.fixture(scope="module")
def manual(tmp_path_factory, model):
    root = tmp_path_factory.mktemp("names")
    with Docs(root / "index") as docs:
        docs.update(write(root / "manual", PAGES), model=model)
        yield docs


@pytest.mark.parametrize(
    ("query", "url"),
    [
        ("\\copy", "shell.md#files"),
        ("copy", "copy.md"),
        ("except*", "groups.md"),
        ("`except*`", "groups.md"),
        ("except", "except.md"),
        ("@>", "operators.md"),
        ("?", "operators.md"),
        ("ON CONFLICT DO UPDATE", "insert.md#upserts"),
    ],
)
def test_a_name_is_found_as_it_is_written(manual, query, url):
    results = manual.search(query)
    assert (results.hits[0].url, results.confident) == (url, True)


def test_a_traceback_is_searched_by_its_message(manual):
    frame = '  File "/home/user/shop/app/main.py", line 7, in handler\n    server.start(shop)\n    ^^^^^^\n'
    message = "UnboundLocalError: local variable 'total' referenced before assignment"
    results = manual.search(f"Traceback (most recent call last):\n{frame * 20}{message}")
    assert results == manual.search(message)
    assert results.hits[0].url == "scopes.md"


@pytest.mark.parametrize(
    ("pasted", "kept"),
    [
        ("TypeError: x is null\n    at run (/a/b.js:3:14)\n    at /a/c.js:1:2", "TypeError: x is null"),
        ("ERROR:  no such column\nLINE 1: SELECT a FROM b\n               ^", "ERROR: no such column"),
        ("OSError: cannot open '/home/me/a.txt' at 0x7f3a9c2b10", "OSError: cannot open at"),
        ("what is /etc/ssl/certs for", "what is /etc/ssl/certs for"),
    ],
)
def test_only_an_error_loses_its_stack_paths_and_addresses(pasted, kept):
    assert parse_query(pasted).text == kept


def test_a_passage_comes_before_a_stub_of_its_page_that_only_has_the_words(tmp_path, model):
    passage = (
        "A job that fails is put back in the queue, and a worker takes it again after a pause. The pause "
        "doubles each time, up to an hour. After `max_attempts` failures the job moves to the dead queue, "
        "where it stays until someone looks at it. To retry a failed job by hand, run this:"
        "\n\n```sh\njobs requeue ID\n```"
    )
    page = f"# Jobs\n\nBackground work.\n\n## Retry a job\n\nSee below.\n\n## Failures\n\n{passage}"
    with Docs(tmp_path / "index") as docs:
        docs.update(write(tmp_path / "jobs", {"jobs.md": page}), model=model)
        assert docs.search("how do I retry a failed job").hits[0].url == "jobs.md#failures"


def test_names_that_are_sorted_by_last_word_are_found_as_in_tables_of_them_all():
    chance = random.Random(1)
    pieces = [*"é$_.# <>-`K\u212a", "Array", "at", "prototype", "::", "()"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(2000)]
    names, tables = Names(range(len(texts)), texts), _Tables(enumerate(texts))
    for form, rows in tables.whole.items():
        assert names._tables_for(form).whole[form] == rows
    for form, rows in tables.endings.items():
        assert names._tables_for(form).endings[form] == rows
    for form, rows in tables.spelled.items():
        assert names._tables_for(form).spelled[form] == rows
    forms = "".join(names.forms_by_length.values()).split("\n")[:-1]
    assert sorted(forms) == sorted({*tables.whole, *tables.endings})
