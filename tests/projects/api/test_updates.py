"""API pages follow their source from one update to the next."""

from tests.support.docs import contents


def test_only_the_pages_that_read_a_module_are_built_again(repo, update, chunked, indexed):
    pages = {f"docs/{name}.md": f"# {name}\n\nText.\n\n::: kit.{name}\n" for name in ("fill", "drain")}
    repo.commit(
        {
            "mkdocs.yml": "plugins: [mkdocstrings]",
            "src/kit/__init__.py": "from ._fill import fill\nfrom ._drain import drain",
            "src/kit/_fill.py": "def fill(): 'Fills it.'",
            **pages,
        }
    )
    assert update(repo.url)["unresolved"] == {"missing API entry": 1}
    for files, expected, unresolved in [
        ({"src/kit/unused.py": ""}, [], 1),
        ({"src/kit/_drain.py": "def drain(): 'Drains it.'"}, ["docs/drain.md"], 0),
        ({"src/kit/_fill.py": "def fill(): 'Tops it up.'"}, ["docs/fill.md"], 0),
        ({"src/kit/_drain.py": None}, ["docs/drain.md"], 1),
    ]:
        chunked.clear()
        repo.commit(files)
        assert sum(update(repo.url)["unresolved"].values()) == unresolved
        assert chunked == expected
    update(repo.url, index="fresh")
    assert contents("kit")[:2] == contents("fresh")[:2]
    assert "Tops it up." in indexed()["docs/fill.md"] and "Drains" not in indexed()["docs/drain.md"]


def test_an_excluded_module_is_not_read(repo, update, indexed):
    files = {"docs/api.md": "Text.\n\n::: kit.key", "kit.py": "key = 'private'\n'Of the kit.'"}
    repo.commit({"mkdocs.yml": "plugins: [mkdocstrings]", **files})
    assert update(repo.url, "--exclude", "kit.py")["unresolved"] == {"API outside the repository": 1}
    assert "private" not in indexed()["docs/api.md"]
