"""No file of an index or a remote holds a token."""

import pytest

from indexer.generations.table import ChunkTable
from tests.support.docs import write
from tests.support.documents import code_cell, notebook
from tests.support.site import Site, page
from tests.support.tokens import ALNUM, make_token, shows, stored_text, tokens_unrecognised

TOKEN, SECRET = make_token()


def test_a_token_is_in_no_text_name_or_address(docdelta, docs, tiny, home):
    pages = {
        "tour.ipynb": notebook("# Tour", code_cell("key", {"output_type": "stream", "text": TOKEN})),
        f"{TOKEN}.md": "# Named\n\nText.",
        "docusaurus.config.js": "export default {url: 'https://example.org', baseUrl: '/'}",
        "docs/slug.md": f"---\nslug: /{TOKEN}\n---\n# Slug\n\nText.",
        "docs/part.mdx": f"import Part from './{TOKEN}.mdx'\n\n# Part\n\n<Part />",
        f"docs/{TOKEN}.mdx": "A partial.",
        "openapi.yaml": f"openapi: 3.0.0\ninfo: *{TOKEN}\n",
    }
    run = docdelta("update", write(docs, pages), "--model", tiny, status=3)
    assert not shows(stored_text(home / "docs") + run.out + run.err, SECRET)
    assert "ghp_…" in docdelta("read", "tour.ipynb").out


def test_a_crawl_stores_no_address_with_a_token(docdelta, tiny, home):
    links = [f"a?t={TOKEN}", f"hooks/{TOKEN}"]
    routes = {
        "/docs/": page("Home", *links, head=f'<link rel="canonical" href="/docs/?t={TOKEN}">'),
        "/docs/a": page("Apples"),
        f"/docs/hooks/{TOKEN}": page("Hook"),
    }
    with Site(routes) as site:
        docdelta("update", site.url("/docs/"), "--name", "kit", "--model", tiny)
        assert not shows(stored_text(home / "kit"), SECRET)
        assert "Apples" in docdelta("read", site.url("/docs/a")).out
        refused = docdelta("update", site.url(f"/docs/?t={TOKEN}"), "--name", "b", "--model", tiny, status=1)
    assert "holds a token" in refused.err
    assert not shows(refused.err, SECRET)


def test_an_earlier_index_loses_a_token_and_does_not_publish_it(docdelta, docs, tiny, home, tmp_path):
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", tmp_path / "earlier")
    write(docs, {"keys.md": f"# Keys\n\nAsk for one.\n\n## Mine is {TOKEN}\n\nIt is {TOKEN}.\n"})
    with tokens_unrecognised():
        docdelta("update", docs)
    assert shows(stored_text(home / "docs"), SECRET)

    report = docdelta("update", docs, "--json").json
    assert (report["pages"]["changed"], report["chunks"]["embedded"]) == (1, 1)
    assert "It is ghp_…" in docdelta("read", "keys.md").out
    assert not shows(docdelta("changes").out + docdelta("changes", "--json").out, SECRET)
    for remote in (tmp_path / "earlier", tmp_path / "new"):
        docdelta("publish", remote)
        assert not shows(stored_text(remote), SECRET)


def test_pages_that_are_not_read_again_lose_their_tokens_too(docdelta, docs, tiny, home, tmp_path):
    google, google_secret = make_token(("AIza", ALNUM, 35))
    table = f"| Key {TOKEN} | Use |\n|---|---|\n" + "".join(
        f"| row {n} | {'word ' * 20}|\n" for n in range(60)
    )
    pages = {
        "keys.md": f"# Keys\n\nAsk for one.\n\n## Mine is {google}\n\nIt is mine.\n",
        "table.md": f"# Table\n\n{table}",
        f"{TOKEN}.md": "# Named\n\nText.",
    }
    with tokens_unrecognised():
        docdelta("update", write(docs, pages), "--index", "all", "--model", tiny)
        docdelta("publish", tmp_path / "remote", "--index", "all")
    before = docdelta("read", "table.md").out
    assert TOKEN in before

    other = write(tmp_path / "other", {"a.md": "# Apples"})
    report = docdelta("update", other, "--index", "all", "--json").json
    assert (report["pages"]["changed"], report["pages"]["removed"]) == (2, 1)
    assert report["chunks"]["reused"] >= 7
    assert docdelta("read", "table.md").out == before.replace(SECRET, "…")
    assert not docdelta("update", other, "--index", "all", "--json").json["changed"]

    docdelta("gc", "--keep", "1", "--index", "all")
    docdelta("publish", tmp_path / "remote", "--index", "all")
    docdelta("download", tmp_path / "remote", "--index", "copy")
    for index in ("all", "copy"):
        assert not any(shows(stored_text(home / index), secret) for secret in (SECRET, google_secret))


def test_a_package_s_api_pages_hold_no_token(docdelta, tiny, home, tmp_path, monkeypatch):
    from tests.support.registries import Registry, isolate

    isolate(monkeypatch, tmp_path / "user")
    source = f'KEY = "{TOKEN}"\n"""The key."""\n\ndef greet(key="{TOKEN}"):\n    """Use {TOKEN}."""\n'
    with Registry() as registry:
        registry.make_default(monkeypatch)
        registry.add_python("kit", "1.0", {"kit/__init__.py": source})
        docdelta("update", "pypi:kit", "--index", "kit", "--model", tiny)
    stored = stored_text(home / "kit")
    assert "def greet" in stored or "greet(key=" in stored
    assert not shows(stored, SECRET)


def test_stored_pages_are_looked_through_only_once(docdelta, docs, tiny, tmp_path, monkeypatch):
    other = write(tmp_path / "other", {"a.md": "# Apples"})
    with tokens_unrecognised():
        docdelta("update", docs, "--index", "all", "--model", tiny)
        docdelta("update", other, "--index", "all")
    assert not docdelta("update", other, "--index", "all", "--json").json["changed"]
    monkeypatch.setattr(ChunkTable, "__init__", lambda *_: pytest.fail("the table was opened"))
    docdelta("update", other, "--index", "all")
