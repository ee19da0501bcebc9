"""What an update takes of a project, and the links that its hits have."""

import pytest

from indexer.errors import NotFound
from tests.support.docs import contents, library
from tests.support.git import write_files

ADDRESS = "https://github.com/example/kit"


def pages(names):
    return {name: f"# Page\n\nThis is {name}.\n\n## Retry limit\n\nThree tries." for name in names.split()}


@pytest.fixture
def hosted(repo, monkeypatch):
    """The repository, standing in for one on GitHub. Git reaches only the local copy."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{repo.path.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", ADDRESS)
    return repo


@pytest.mark.parametrize(
    ("include", "restored"),
    [
        (["docs/**", "*.md"], ""),
        (["*", "docs/fr"], "docs/fr/a.md"),
        (["docs", "*.ja.md", "v1"], "docs/a.ja.md docs/v1/a.md"),
        (["docs", "tests/**"], "tests/data/a.md"),
        (["**"], "docs/fr/a.md docs/a.ja.md docs/v1/a.md tests/data/a.md"),
    ],
)
def test_include_brings_back_what_it_names(repo, update, indexed, include, restored):
    repo.commit(pages("docs/a.md docs/fr/a.md docs/a.ja.md docs/v1/a.md tests/data/a.md"))
    update(repo.url, *(f"--include={line}" for line in include))
    assert indexed().keys() == {"docs/a.md", *restored.split()}


def test_a_plain_folder_loses_only_its_copies_and_that_is_no_shrinkage(docdelta, tiny, tmp_path, indexed):
    folder = tmp_path / "kit"
    write_files(folder, pages("de/a.md es/a.md fr/a.md tests/b.md templates/c.md"))
    docdelta("update", folder, "--model", tiny)
    write_files(folder, pages("en/a.md"))
    out = docdelta("update", folder).out
    assert indexed().keys() == {"en/a.md", "tests/b.md", "templates/c.md"}
    assert "Skipped 3 (translation): de/a.md" in out and "--include '**'" in out
    docdelta("update", folder, "--include", "*", "--include", "fr")
    assert indexed().keys() == {"en/a.md", "fr/a.md", "tests/b.md", "templates/c.md"}


def test_a_project_that_moves_does_not_shrink(repo, update):
    repo.commit(pages("docs/a.md docs/b.md"))
    update(repo.url)
    (repo.path / "docs").rename(repo.path / "manual")
    repo.commit({"mkdocs.yml": "docs_dir: manual"})
    assert update(repo.url)["pages"]["added"] == 2


def test_a_configuration_is_found_wherever_include_points(repo, update):
    config = "export default {url: 'https://kit.test', presets: [['classic', {docs: {path: '../d'}}]]}"
    repo.commit({"mkdocs.yml": None, "website/docusaurus.config.js": config, **pages("d/a.md")})
    for number, arguments in enumerate([(repo.url, "--include", "/d"), (repo.path / "d",)]):
        update(*arguments, index=f"kit{number}")
        assert [page["url"] for page in contents(f"kit{number}")[1]] == ["https://kit.test/docs/a"]


def test_a_hit_has_its_url_and_permalink_and_read_takes_them_all(hosted, update, docdelta):
    commit = hosted.commit(pages("docs/guide/a.md README.md"), tag="v1")
    update(ADDRESS, "--version", "1")
    hits = docdelta("search", "retry limit", "--index", "kit", "--json").json["hits"]
    blob = f"{ADDRESS}/blob/{commit}"
    assert {(hit["url"].partition("#")[0], hit["permalink"].partition("#")[0]) for hit in hits} == {
        ("https://kit.test/guide/a/", f"{blob}/docs/guide/a.md"),
        ("README.md", f"{blob}/README.md"),
    }
    assert f"{blob}/README.md" in docdelta("search", "retry limit", "--index", "kit").out

    hosted.commit({"docs/guide/a.md": "# Page\n\n## Retry limit\n\nFour tries."}, tag="v2")
    update(ADDRESS, "--version", "2")
    served = library("kit")
    for location in ["https://kit.test/guide/a/", "https://kit.test/en/stable/guide/a", "docs/guide/a"]:
        assert "Four tries" in served.read(f"{location}#retry-limit").text
    assert "Four tries" in served.read(f"{ADDRESS}/blob/main/docs/guide/a.md?plain=1#L3").text
    assert "Three tries" in served.read(f"{blob}/docs/guide/a.md#retry-limit").text
    with pytest.raises(NotFound):
        served.read(f"{ADDRESS}-other/blob/main/docs/guide/a.md")


def test_a_setting_maps_paths_to_urls(repo, update, docdelta):
    repo.commit(pages("docs/index.md docs/a.md docs/api/index.md README.md CHANGES.md"))
    rules = [
        "docs/*.md=https://a.test/*/",
        "docs/api/*.md=https://b.test/*.html",
        "README.md=https://c.test/",
    ]
    update(repo.path, *(f"--url={rule}" for rule in rules), "--base-url", "https://d.test")
    assert {page["key"]: page["url"] for page in contents("kit")[1]} == {
        "docs/index.md": "https://a.test/",
        "docs/a.md": "https://a.test/a/",
        "docs/api/index.md": "https://b.test/index.html",
        "README.md": "https://c.test/",
        "CHANGES.md": "https://d.test/CHANGES.md",
    }
    assert "one * in both" in docdelta("update", repo.path, "--url", "*.md=https://a.test/", status=2).err


@pytest.mark.parametrize("link", ["../b.md#x", "../../b/", "/b", "/base/b/"])
def test_links_to_files_and_to_published_pages_feed_the_graph(repo, update, link):
    files = {"mkdocs.yml": "site_url: https://kit.test/base", "docs/guide/a.md": f"# A\n\nSee [b]({link})."}
    write_files(repo.path, files | pages("docs/b.md"))
    update(repo.path)
    assert [(page["key"], page["links"]) for page in contents("kit")[1]] == [
        ("docs/b.md", []),
        ("docs/guide/a.md", [0]),
    ]


def test_a_page_has_its_generator_s_title_and_anchors_and_the_includes_of_its_docstrings(repo, update):
    config = "plugins: [mkdocstrings]\nmarkdown_extensions: [pymdownx.snippets]\nnav: [Reference: api.md]"
    source = 'def drain():\n    """Empty it.\n\n    --8<-- "note.txt"\n    """\n'
    page = "Opening.\n\n## Café & bar\n\nText.\n\n::: kit.drain\n"
    files = {"mkdocs.yml": config, "kit/__init__.py": source, "note.txt": "It blocks.", "docs/api.md": page}
    repo.commit(files | {"docs/other.md": "::: elsewhere.Thing\n"})
    report = update(repo.url, "--include", "docs")
    rows = contents("kit")[0]
    assert {row["title"] for row in rows} == {"Reference"}
    assert "cafe-bar" in {row["anchor"] for row in rows}
    assert any("It blocks." in row["text"] for row in rows)
    assert [item["page"] for item in report["unresolved_items"]] == ["docs/other.md"]


def test_the_shell_of_an_example_app_is_no_failure(update, tmp_path):
    shell = '<html><body><div id="root"></div><script src="main.js"></script></body></html>'
    apps = {"app/package.json": "{}", "app/index.html": shell, "app/public/a/b.html": shell}
    write_files(tmp_path / "kit", apps | {"manual/index.html": shell} | pages("a.md"))
    report = update(tmp_path / "kit", "--dry-run")
    assert list(report["failures"]["kit"]) == ["manual/index.html"]
