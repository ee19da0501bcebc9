"""A page that needs other files is as fresh, as cheap and as private as any other."""

import random

import pytest

from indexer.sources.git.repository import Repository
from indexer.update import budget
from tests.support.docs import active, contents, files_under
from tests.support.git import write_files
from tests.support.workers import before_building


def including(*paths):
    return "# Page\n\nOpening.\n\n" + "".join(f'```\n--8<-- "{path}"\n```\n\n' for path in paths)


def locate(repo, kind):
    return {"git": repo.url, "folder": repo.path, "subfolder": repo.path / "docs"}[kind]


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(["git", "folder", "subfolder"])))
def test_any_history_of_included_files_equals_a_fresh_build(repo, update, seed, kind):
    chance = random.Random(seed)
    parts = [f"{folder}/{number}.py" for folder in ("code", "code/deep", "other") for number in range(2)]
    pages = {f"docs/{number}.md": including(*chance.sample(parts, 2)) for number in range(6)}
    repo.commit(pages | {part: f"first = {part!r}" for part in parts[::2]})
    update(locate(repo, kind))
    changes = 0
    for step in range(6):
        files = {}
        for part in chance.sample(parts, 2):
            nested = f'\n--8<-- "{chance.choice(parts)}"' * chance.randrange(2)
            is_going = (repo.path / part).exists() and chance.random() < 0.4
            files[part] = None if is_going else f"value = {chance.randrange(3)}{nested}"
        if step % 3 == 1:
            files[".gitignore"] = chance.choice(["other/", "0.py", ""])
        if step == 3:
            files["mkdocs.yml"] = (repo.path / "mkdocs.yml").read_text() + "use_directory_urls: false"
        repo.commit(files)
        report = update(locate(repo, kind))
        fresh = update(locate(repo, kind), index=f"fresh{step}")
        assert contents("kit")[:2] == contents(f"fresh{step}")[:2]
        assert report["unresolved_items"] == fresh["unresolved_items"]
        changes += report["pages"]["changed"]
    assert changes > 6


@pytest.mark.parametrize("kind", ["git", "folder"])
def test_only_the_pages_that_use_a_file_are_chunked_again(repo, update, chunked, indexed, kind):
    pages = {"docs/a.md": including("code/a.py"), "docs/b.md": including("code/b.py", "code/late.py")}
    repo.commit(pages | {"docs/c.md": "# C\n\nPlain.", "code/a.py": "a = 1", "code/b.py": "b = 1"})
    source = locate(repo, kind)
    assert update(source, "--include", "docs/*.md")["unresolved"] == {"missing include": 1}
    for files, expected, unresolved in [
        ({}, [], 1),
        ({"code/a.py": "a = 2", "code/unused.py": ""}, ["docs/a.md"], 1),
        ({"code/late.py": "late = 1"}, ["docs/b.md"], 0),
        ({"code/a.py": None}, ["docs/a.md"], 1),
    ]:
        chunked.clear()
        repo.commit(files)
        assert sum(update(source)["unresolved"].values()) == unresolved
        assert chunked == expected
    assert "late = 1" in indexed()["docs/b.md"] and "a = " not in indexed()["docs/a.md"]


def test_a_page_that_is_the_same_in_several_tags_is_chunked_once(repo, update, chunked):
    repo.commit(
        {f"docs/{name}.md": including(f"{name}.py") for name in "ab"} | {"a.py": "1", "b.py": "1"}, "v1"
    )
    repo.commit({"b.py": "2"}, "v2")
    update(repo.url, "--tags", "v*")
    assert chunked == ["docs/a.md", "docs/b.md", "docs/b.md"]


def test_what_holds_for_several_tags_is_said_once(repo, docdelta):
    languages = "plugins:\n  - i18n:\n      languages: [{locale: en, default: true}, {locale: fr}]\n"
    repo.commit(
        {
            "mkdocs.yml": f"site_url: https://kit.test/\n{languages}",
            "docs/start.md": "Begin.",
            "docs/start.fr.md": "Début.",
        }
    )
    repo.git("tag", "v1.0")
    repo.git("tag", "v2.0")
    run = docdelta("update", repo.url, "--tags", "v*", "--dry-run", "--json")
    assert run.err.count("as MkDocs publishes it") == 1
    assert (len(run.json["skipped"]), run.json["restorable"]) == (2, 1)


def test_what_may_not_be_included_leaves_neither_text_nor_name(repo, docdelta, tiny, tmp_path):
    barred = {
        "code/hushname.py": "ignored",
        "hushdir/a.py": "ignored",
        "code/hushleft.py": "excluded",
        ".env.hush": "secret",
        "hush-credentials.json": "secret",
        "keys/hush.pem": "secret",
        ".git/hush": "secret",
    }
    write_files(repo.path, dict.fromkeys(barred, "HUSHTEXT") | {".gitignore": "hushname.py\nhushdir/"})
    write_files(tmp_path, {"hushabove.py": "HUSHTEXT"})
    (repo.path / "hushlink.py").symlink_to(tmp_path / "hushabove.py")
    (repo.path / "hushway").symlink_to(tmp_path)
    barred |= {"hushlink.py": "linked", "hushway/hushabove.py": "linked", "../hushabove.py": "outside"}
    write_files(repo.path, {"docs/a.md": including(*barred, ".env.example"), ".env.example": "SAMPLE=1"})

    out = docdelta("update", repo.path, "--model", tiny, "--exclude", "hushleft.py").out
    for path, reason in barred.items():
        assert f"Unresolved in docs/a.md: {reason} include {path}\n" in out + "\n"
    assert "SAMPLE=1" in contents("kit")[0][0]["text"]
    published = b"".join(files_under(active("kit").path).values()) + repr(contents("kit")).encode()
    assert b"hush" not in published.lower() and str(tmp_path).encode() not in published


@pytest.mark.parametrize("how", ["ignore", "exclude"])
def test_a_file_that_becomes_private_leaves_every_version_and_no_trace(repo, update, how):
    pages = {f"docs/{name}.md": f"# {name}\n\nPlain." for name in "bcdefgh"}
    write_files(repo.path, pages | {"docs/a.md": including("code/a.py"), "code/a.py": "HUSHTEXT = 1"})
    update(repo.path / "docs", "--version", "1")
    update(repo.path / "docs", "--version", "2")
    assert b"HUSHTEXT" in b"".join(files_under(active("kit").path).values())
    write_files(repo.path, {".gitignore": "a.py"} if how == "ignore" else {})
    update(repo.path / "docs", "--version", "2", *(["--exclude", "../code/a.py"] if how == "exclude" else []))
    assert "HUSHTEXT" not in repr(contents("kit")) and "code/a.py" not in contents("kit")[2]
    assert b"HUSHTEXT" not in b"".join(files_under(active("kit").path).values())


def test_outside_a_repository_nothing_above_the_folder_is_included(update, tmp_path):
    write_files(tmp_path, {"docs/a.rst": "A\n=\n\nText.\n\n.. include:: ../b.rst\n", "b.rst": "Above."})
    assert update(tmp_path / "docs")["unresolved"] == {"outside include": 1}
    (tmp_path / ".git").mkdir()
    assert update(tmp_path / "docs")["unresolved"] == {}


def test_git_sends_included_files_in_few_requests(repo, update, indexed, monkeypatch):
    parts = {f"code/{number}/main.{('py', 'js')[number % 2]}": f"value = {number}" for number in range(300)}
    repo.commit(parts | {f"docs/{start}.md": including(*list(parts)[start::3]) for start in range(3)})
    requests, fetch = [], Repository._fetch
    monkeypatch.setattr(Repository, "_fetch", lambda *given: requests.append(given[1]) or fetch(*given))
    update(repo.url)
    assert "".join(indexed().values()).count("value = ") == 300
    assert len(requests) <= 7
    requests.clear()
    update(repo.url)
    assert list(map(len, requests)) == [1, 1]  # These are for the commit and for mkdocs.yml.


def test_a_repository_that_fails_while_a_page_waits_ends_the_update(repo, docdelta, tiny, monkeypatch):
    repo.commit({"docs/a.md": including("a.py"), "a.py": "value = 1"})
    blob, fetch = repo.git("rev-parse", "HEAD:a.py"), Repository._fetch

    def failing(self, wanted, *options):
        fetch(self, ["0" * 40] if blob in wanted else wanted, *options)

    monkeypatch.setattr(Repository, "_fetch", failing)
    assert "cannot read the repository" in docdelta("update", repo.url, "--model", tiny, status=1).err


def test_the_limit_on_output_grows_with_what_a_page_includes(repo, update, monkeypatch):
    before_building(monkeypatch, "indexer.update.budget.BASE_OUTPUT = 2000")
    repo.commit({"docs/a.md": including("a.py"), "a.py": "".join(f"x{n} = {n}\n" for n in range(2000))})
    assert budget.OUTPUT_PER_BYTE * len(including("a.py")) < 2000
    assert update(repo.path)["pages"]["added"] == 1


def test_preview_resolves_a_page(repo, docdelta, tmp_path):
    files = {"docs/guide/a.md": including("a.py", "gone.py"), "a.py": "value = 1"}
    repo.commit(files)
    write_files(tmp_path / "plain", files | {"mkdocs.yml": (repo.path / "mkdocs.yml").read_text()})
    for root in (repo.path, tmp_path / "plain"):
        shown = docdelta("preview", root / "docs/guide/a.md", "--json").json
        assert (shown["url"], shown["unresolved"]) == ("https://kit.test/guide/a/", {"missing include": 1})
        assert "value = 1" in shown["chunks"][0]["text"]
