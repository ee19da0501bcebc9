"""Which files of a folder or repository are pages."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from indexer.errors import DocdeltaError
from indexer.sources import fetch_page
from tests.support.git import Repo, write_files
from tests.support.scans import Scans


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture(params=["folder", "git"])
def scan(request, root):
    def scan(*names, **settings):
        write_files(root, dict.fromkeys(names, "text"))
        if request.param == "git":
            Repo(root).commit({})
        return Scans(**{request.param: str(root)}, **settings).run()

    return scan


def test_a_skipped_directory_is_one_event_and_images_are_none(scan):
    found = scan(
        "a.md", "a.png", "a.epub", ".cache/b.md", ".cache/c.md", "x/node_modules/p/a.md", "vendor/a.md"
    )
    assert found.pages.keys() == {"a.md"}
    assert found.skipped == {
        ".cache/": "hidden",
        "x/node_modules/": "vendored",
        "vendor/": "vendored",
        "a.epub": "unsupported format",
    }


def test_include_can_name_a_directory_that_is_otherwise_skipped(scan):
    found = scan(".github/a.md", ".cache/a.md", "vendor/a.md", include=(".github/", "./vendor/**", "*.md"))
    assert found.pages.keys() == {".github/a.md", "vendor/a.md"}


def test_secrets_are_never_indexed(scan):
    names = (
        ".env",
        ".env.txt",
        "secrets.py",
        "app/local_settings.py",
        "db-passwords.txt",
        "API_KEYS.TXT",
        "id_rsa",
    )
    assert scan(*names, "app.py", code=True, include=(*names, "app.py")).pages.keys() == {"app.py"}


def test_chapters_are_not_taken_for_secrets_or_vendored_code(scan):
    names = {
        "secrets.md",
        "auth/index.txt",
        "auth/passwords.txt",
        "nav/index.md",
        "nav/vendor/a.md",
        "README",
    }
    assert scan(*names).pages.keys() == names


def test_code_is_indexed_on_request_without_what_is_generated(scan, root):
    write_files(root, {"table.c": "0," * 600_000})
    found = scan("a.PY", "b.min.js", "c_pb2.py", "requirements-dev.txt", code=True)
    assert found.pages.keys() == {"a.PY"}
    assert found.skipped["table.c"] == "larger than 1 MB"
    assert found.run(code=False).pages == {}


def test_a_pointer_to_git_lfs_is_no_page(scan, root):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"
    write_files(root, {"large.html": pointer, "about.md": f"```\n{pointer}```"})
    found = scan()
    assert (found.pages.keys(), found.skipped) == ({"about.md"}, {"large.html": "stored in Git LFS"})


def test_links_are_not_followed_and_are_no_failure(scan, root, tmp_path):
    write_files(tmp_path, {"outside/private.md": "private"})
    links = {
        "b.md": "../outside/private.md",
        "out": "../outside",
        "c.js": "none",
        "d.md": "d.md",
        "loop": ".",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    found = scan("a.md")
    assert (found.pages.keys(), found.failed, found.skipped["b.md"]) == ({"a.md"}, {}, "symbolic link")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_gets_a_key_that_can_be_stored(scan):
    assert scan(os.fsdecode(b"caf\xe9.md")).pages.keys() == {"caf\\xe9.md"}


def test_a_malformed_glob_is_an_error(scan):
    with pytest.raises(DocdeltaError, match="`include`"):
        scan("a.md", include=("a\\",))


def test_the_root_may_be_a_link_and_a_pipe_is_not_read(root, tmp_path):
    write_files(root, {"a.md": "A"})
    os.mkfifo(root / "pipe.md")
    (tmp_path / "link").symlink_to(root)
    found = Scans(folder=str(tmp_path / "link")).run()
    assert (found.pages, found.skipped) == ({"a.md": "A"}, {"pipe.md": "not a regular file"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_gitignore_files_nest(root, encoding):
    rules = {
        ".gitignore": "draft*\r\n/build/\r\n!\r\nbad\\\r\n".encode(encoding),
        "a/.gitignore": "!draft-2.md\nx.md",
    }
    names = ("draft.md", "build/a.md", "x.md", "a/draft-1.md", "a/draft-2.md", "a/x.md", "a/build/b.md")
    write_files(root, rules | dict.fromkeys(names, "text"))
    found = Scans(folder=str(root)).run()
    assert found.pages.keys() == {"x.md", "a/draft-2.md", "a/build/b.md"}
    assert found.skipped["build/"] == "ignored by .gitignore"


def test_the_repository_around_a_folder_has_its_say_unless_it_ignores_the_folder(root):
    Repo(root)
    names = ("docs/a.md", "docs/private/b.md", "docs/mine.md", "site/html/a.html")
    rules = {".gitignore": "/docs/private\nsite/\n*.html", ".git/info/exclude": "mine.md"}
    write_files(root, rules | dict.fromkeys(names, "text"))
    assert Scans(folder=str(root / "docs")).run().pages.keys() == {"a.md"}
    assert Scans(folder=str(root / "site/html")).run().pages.keys() == {"a.html"}


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The home folder of someone who has no git settings yet."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for variable in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "user"


@pytest.mark.parametrize("place", ["default", "xdg", "setting"])
def test_global_excludes_apply_where_git_applies_them(root, user, monkeypatch, place):
    file = {"default": ".config/git/ignore", "xdg": "xdg/git/ignore", "setting": "mine"}[place]
    write_files(user, {file: "*.local.md\nscratch/\n"})
    if place == "xdg":
        monkeypatch.setenv("XDG_CONFIG_HOME", str(user / "xdg"))
    if place == "setting":
        write_files(user, {".gitconfig": "[core]\nexcludesFile = ~/mine\n", ".config/git/ignore": "a.md"})
    tracked = {"docs/a.md", "docs/shared.local.md", "docs/scratch/deep/shared.md"}
    Repo(root / "kit").commit(dict.fromkeys(tracked, "text") | {".gitignore": "!wanted.local.md"})
    others = ("docs/b.local.md", "docs/scratch/c.md", "docs/x/scratch/d.md", "docs/wanted.local.md")
    write_files(root / "kit", dict.fromkeys(others, "text"))
    write_files(root, {"loose.local.md": "in no repository"})

    expected = tracked | {"docs/wanted.local.md"}
    assert Scans(folder=str(root / "kit")).run().pages.keys() == expected
    assert {f"docs/{key}" for key in Scans(folder=str(root / "kit/docs")).run().pages} == expected
    assert Scans("kit/", folder=str(root)).run().pages.keys() == expected | {"loose.local.md"}


def test_a_linked_work_tree_has_the_rules_and_the_letter_case_of_its_repository(root, tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"a.md": "A"})
    repo.git("worktree", "add", "--quiet", str(root))
    write_files(repo.path, {".git/info/exclude": "mine.md"})
    write_files(root, {"mine.md": "text", "x/Mine.md": "text"})
    assert Scans(folder=str(root)).run().pages.keys() == {"a.md", "x/Mine.md"}
    repo.git("config", "core.ignoreCase", "true")
    assert Scans(folder=str(root)).run().pages.keys() == {"a.md"}


def test_what_is_ignored_or_may_hold_secrets_is_private(root):
    private = {"notes.md", "plan.pdf", "hr/", "vendor/", "passwords.txt", "Recovery codes.docx", ".env.txt"}
    names = {name + "a.md" if name.endswith("/") else name for name in private} | {"b.epub", ".cache/a.md"}
    write_files(root, dict.fromkeys(names, "text") | {".gitignore": "notes.md\nplan.pdf\nhr/\nvendor/"})
    events = Scans(folder=str(root)).run().events
    assert {event.key for event in events if event.private} == private
    assert {event.key for event in events if not event.private} == {"b.epub", ".cache/"}


def test_what_cannot_be_read_keeps_its_pages_and_no_others(root, monkeypatch):
    write_files(root, {"a.md": "A", "gone.md": "G", "locked/b.md": "B"})
    scans = Scans(folder=str(root)).run()
    write_files(root, {"gone.md": None})

    def refusing(real, name):  # File modes do not stop root.
        def call(path, *arguments, **options):
            if str(path).endswith(name):
                raise PermissionError(13, "Permission denied", str(path))
            return real(path, *arguments, **options)

        return call

    monkeypatch.setattr(os, "scandir", refusing(os.scandir, "locked"))
    monkeypatch.setattr("builtins.open", refusing(open, "a.md"))
    assert scans.run().pages == {"a.md": "A", "locked/b.md": "B"}
    assert scans.failed == dict.fromkeys(("a.md", "locked/b.md"), "cannot be read: Permission denied")
    assert scans.fresh().failed.keys() == {"a.md", "locked/"}


def test_one_file_can_be_previewed(root):
    write_files(root, {"a.md": "# A", "b.png": ""})
    page = fetch_page(str(root / "a.md"), None)
    assert (page.key, page.format, page.load()) == ("a.md", "markdown", b"# A")
    for name in ("b.png", "absent.md", ""):
        with pytest.raises(DocdeltaError):
            fetch_page(str(root / name), None)


def test_a_folder_does_not_pay_for_the_crawler():
    program = "import sys, indexer.sources.folder; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("name", ["pool.md", "the [old] pool.md"])
def test_a_page_given_as_a_folder_is_refused_with_a_remedy_that_works(root, name):
    write_files(root, dict.fromkeys([name, "other.md", f"guide/{name}"], "text"))
    with pytest.raises(DocdeltaError, match="is a file, not a folder") as caught:
        Scans(folder=str(root / name)).run()
    [include] = shlex.split(re.search("`--include (.*)`", caught.value.remedy)[1])
    assert list(Scans(folder=str(root), include=(include,)).run().pages) == [name]


@pytest.mark.parametrize(("name", "remedy"), [("httpx", "pypi: or npm:"), ("setup.py", "pyproject.toml")])
def test_what_is_no_folder_is_told_how_other_sources_are_written(root, name, remedy):
    write_files(root, {"setup.py": "text"})
    with pytest.raises(DocdeltaError, match=remedy):
        Scans(folder=str(root / name)).run()
