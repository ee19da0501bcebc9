"""What every kind of source promises."""

from urllib.parse import quote, unquote

import pytest

from indexer.content.pages import MAX_PAGE_BYTES, Page
from indexer.errors import DocdeltaError
from tests.support.git import Repo, write_files
from tests.support.scans import Scans
from tests.support.site import Answer


@pytest.fixture(params=["folder", "git", "site"])
def origin(request, tmp_path, site):
    """A function that edits the origin's files and returns the pages then found, and its `Scans`."""
    files = {}

    def publish(changes):
        files.update(changes)
        live = {quote(name, safe="/'"): text for name, text in files.items() if text is not None}
        site.routes = {f"/docs/{name}": Answer(text, type="text/plain") for name, text in live.items()}
        site.routes["/docs/llms.txt"] = Answer("# Docs\n" + "".join(f"- [x]({name})\n" for name in live))

    if request.param == "folder":
        write, scans = lambda changes: write_files(tmp_path, changes), Scans(folder=str(tmp_path))
    elif request.param == "git":
        repo = Repo(tmp_path)
        write, scans = repo.commit, Scans(git=repo.url)
    else:
        write, scans = publish, Scans(site.url("/docs/"), site=site.url("/docs/llms.txt"))

    def edit(changes, **settings):
        write(changes)
        return {unquote(key): text for key, text in scans.run(**settings).pages.items()}

    return edit, scans


def test_pages_have_their_true_paths_and_bytes(origin):
    edit, scans = origin
    names = ["rate_limit.md", "rate-limit.md", "rate limit.md", "what's new.md", "ガイド/A.MD"]
    files = {name: f"\ufeff# {name}\r\n" for name in names}
    assert edit(files) == files
    assert edit({"what's new.md": "# New"}) == files | {"what's new.md": "# New"}
    assert list(map(unquote, scans.loaded)) == ["what's new.md"]


def test_formats_follow_extensions(origin):
    edit, scans = origin
    edit({name: f"Text of {name}" for name in ("a.md", "b.MDX", "c.rst", "d.txt", "e.Htm", "f.png", "g.py")})
    formats = {
        event.key[-5:].split("/")[-1]: event.format for event in scans.events if isinstance(event, Page)
    }
    assert formats == {"a.md": "markdown", "b.MDX": "mdx", "c.rst": "rst", "d.txt": "text", "e.Htm": "html"}


def test_an_unchanged_origin_loads_nothing_and_is_remembered_the_same(origin):
    edit, scans = origin
    edit({"a.md": "# A", "b/c.md": "# C"})
    known = scans.known
    assert (scans.run().loaded, scans.known) == ([], known)
    assert sorted(scans.outdate().run().loaded) == ["a.md", "b/c.md"]


def test_deleting_and_renaming_equal_a_fresh_scan(origin):
    edit, scans = origin
    edit({"a.md": "# A", "b.md": "# B", "c.md": "# C"})
    assert edit({"a.md": None, "b.md": None, "d/b.md": "# B"}) == {"c.md": "# C", "d/b.md": "# B"}
    assert scans.known == scans.fresh().known


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"include": ("guide/",)}, {"guide/a.md", "guide/old/b.md"}),
        ({"include": ("guide/*.md",)}, {"guide/a.md"}),
        ({"include": ("*.rst", "/top.md")}, {"api/c.rst", "top.md"}),
        ({"exclude": ("old/", "*.rst")}, {"top.md", "guide/a.md"}),
        ({"include": ("guide/**",), "exclude": ("guide/old",)}, {"guide/a.md"}),
        ({"exclude": ("*.md", "!a.md")}, {"guide/a.md", "api/c.rst"}),
    ],
)
def test_globs_narrow_and_widen(origin, settings, expected):
    edit, _ = origin
    files = {name: f"# {name}" for name in ("top.md", "guide/a.md", "guide/old/b.md", "api/c.rst")}
    edit(files)
    assert edit({}, **settings).keys() == expected
    assert edit({}, include=(), exclude=()) == files


def test_generated_copies_and_oversized_files_are_left_out(origin):
    edit, scans = origin
    assert edit({"a.md": "# A", "_sources/a.rst.txt": "A", "big.md": "x" * (MAX_PAGE_BYTES + 1)}).keys() == {
        "a.md"
    }
    assert (scans.skipped["big.md"], scans.failed) == ("larger than 20 MB", {})


@pytest.mark.parametrize("kind", ["folder", "git", "site"])
def test_a_missing_origin_is_one_line(kind, tmp_path, site):
    location = site.url("/absent/") if kind == "site" else str(tmp_path / "absent")
    with pytest.raises(DocdeltaError, match=r"^cannot read .*absent.*; check[^\n]*$"):
        Scans(**{kind: location}).run()
