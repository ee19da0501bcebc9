"""What changed between two versions, in an upgrade and in an ordinary update."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from indexer import Docs
from indexer.generations.home import locate
from indexer.search.comparing.edits import hunks
from indexer.search.comparing.parameters import differing_parts, meaning
from indexer.search.presenting.changes import changes_answer
from tests.search.test_overview import rewrite
from tests.support.docs import active, write
from tests.support.package_api import read_python


def prose(topic, words=60):
    return " ".join(f"{topic}{number}" for number in range(words)) + "."


OLD_CODE = '''
class Client:
    """A client."""
    retries: int = 3
    def send(self, request, proxies=None):
        """Send it."""
    def close(self): ...
    def flush(self, wait=True): ...

class Legacy:
    """It is going."""
    def run(self):
        """Run."""

def get(url):
    """Get it."""
'''
NEW_CODE = '''
class Client:
    """A client."""
    retries: int = 3
    def send(self, request, proxy=None):
        """Send it."""
    def flush(self, wait=False): ...

def get(url):
    """Get it, and quickly."""
'''
OLDER_ENTRIES = "## 1.0.0\n\n### Fixed\n\n- The first release.\n"
OLD = {
    "v1/same.md": "# Same\n\nSee [the code](https://example.org/tree/1.0.0/a.py).",
    "v1/pool.md": f"# Pool\n\n## Sizing\n\n{prose('a')} Ten sockets stay open. {prose('b')}\n\n"
    f"## Closing\n\n{prose('c', 20)}\n\n## Tunnels\n\n{prose('t', 30)}\n\n## Logs\n\nThey go to a file.",
    "v1/old-name.md": f"# Wombats\n\n{prose('w')}\n\nThey dig.",
    "v1/gone.md": f"# Gone\n\n{prose('g')}",
    "CHANGELOG.md": f"# Changelog\n\n{OLDER_ENTRIES}",
}
NEW = {
    "v2/same.md": "# Same\n\nSee [the code](https://example.org/tree/2.0.0/a.py).",
    "v2/pool.md": f"# Pool\n\n## Sizing\n\n{prose('a')} Twenty sockets stay open. {prose('b')}\n\n"
    f"## Ending\n\n{prose('c', 20)}\n\n## Logs\n\nThey go to stderr.",
    "v2/animals/new-name.md": f"# Marsupials\n\n{prose('w')}\n\nThey burrow.",
    "v2/fresh.md": f"# Fresh\n\nAn okapi.\n\n## Tunnels\n\n{prose('t', 30)}",
    "CHANGELOG.md": "# Changelog\n\n## 3.0.0\n\n- Planned.\n\n## 2.0.0\n\n### Drop Python 0.9\n\n"
    "- The `proxies` argument is gone.\n- Faster starts.\n\n"
    f"## Version 1.1.0 (2024-01-02)\n\n### Fixed\n\n- A leak.\n\n{OLDER_ENTRIES}",
}


def with_api(pages, code):
    return pages | read_python({"kit/__init__.py": code}).pages


@pytest.fixture(scope="module")
def kit(tmp_path_factory, tiny):
    root = tmp_path_factory.mktemp("kit")
    with Docs(root / "index") as docs:
        for version, pages in (("1.0.0", with_api(OLD, OLD_CODE)), ("2.0.0", with_api(NEW, NEW_CODE))):
            folder = write(root / version, pages)
            docs.update(folder, name="kit", version=version, model=tiny, include=["*.md", "_api/"])
        yield docs


def diffs(changes):
    return {page.url: page.diff for page in changes.pages if page.kind == "changed"}


def test_pages_are_paired_across_versioned_folders_and_moves(kit):
    pages = kit.changes("Kit", "1", "2.x").pages
    assert {(page.kind, page.url, page.moved_from) for page in pages if "_api" not in page.url} == {
        ("changed", "CHANGELOG.md", ""),
        ("changed", "v2/pool.md", ""),
        ("changed", "v2/animals/new-name.md", "v1/old-name.md"),
        ("added", "v2/fresh.md", ""),
        ("removed", "v1/gone.md", ""),
    }


def test_a_diff_is_short_and_follows_sections(kit):
    diff = diffs(kit.changes("kit", "1", "2"))["v2/pool.md"]
    assert diff.split("\n") == [
        "@@ Sizing",
        "- … a52 a53 a54 a55 a56 a57 a58 a59. Ten sockets stay open. b0 b1 b2 b3 b4 …",
        "+ … a52 a53 a54 a55 a56 a57 a58 a59. Twenty sockets stay open. b0 b1 b2 b3 b4 …",
        "@@ Ending",
        "- ## Closing",
        "+ ## Ending",
        "@@ Logs",
        "- They go to a file.",
        "+ They go to stderr.",
        "@@ Tunnels (moved to v2/fresh.md)",
    ]


def test_signatures_come_first_and_then_the_releases_between(kit):
    changes = kit.changes("kit", "1", "2")
    assert [(change.kind, change.name) for change in changes.api] == [
        ("removed", "kit.Legacy"),
        ("removed", "kit.Client.close"),
        ("changed", "kit.Client.send"),
        ("changed", "kit.Client.flush"),
    ]
    assert [release.version for release in changes.changelog] == ["1.1.0", "2.0.0"]
    text = changes_answer(changes, 4000, 0).text
    marks = ["kit.Legacy", "proxy=None", "A leak", "Faster starts", "Twenty sockets"]
    assert sorted(marks, key=text.index) == marks
    back = kit.changes("kit", "2", "1")
    assert ([release.version for release in back.changelog], back.api[0].kind) == (
        ["1.1.0", "2.0.0"],
        "changed",
    )


def test_an_inherited_member_and_an_alias_are_named_as_removed(tmp_path, tiny):
    classes = "class Base:\n    def __init__(self): ...\n{}\nclass Archer(Base): ...\n"
    with Docs(tmp_path / "index") as docs:
        codes = {"1": classes.format("    def aim(self): ...") + "Bowman = Archer\n", "2": classes.format("")}
        for version, code in codes.items():
            folder = write(tmp_path / version, with_api({}, code))
            docs.update(folder, name="kit", version=version, model=tiny, include=["_api/"])
        assert [(change.name, change.aliases, change.now) for change in docs.changes().api] == [
            ("kit.Base.aim", ("kit.Archer.aim",), ""),
            ("kit.Bowman", (), "kit.Archer"),
        ]


def test_a_query_keeps_only_what_bears_on_it(kit):
    changes = kit.changes("kit", "1", "2", "what changed about proxies")
    assert [change.name for change in changes.api] == ["kit.Client.send"]
    assert [release.text for release in changes.changelog] == ["- The `proxies` argument is gone."]
    assert set(diffs(changes)) == {"CHANGELOG.md", "_api/kit/Client.md"}
    assert "stderr" not in diffs(kit.changes("kit", "1", "2", "sockets"))["v2/pool.md"]
    assert [page.url for page in kit.changes(query="okapi").pages] == ["v2/fresh.md"]
    assert "kit.Legacy.run" in [change.name for change in kit.changes(query="Legacy.run").api]
    nothing = kit.changes(query="zebra")
    assert (nothing.api, nothing.changelog, nothing.pages) == ([], [], [])


@pytest.mark.parametrize("budget", [90, 150, 400])
def test_every_change_is_reached_within_the_budget(kit, budget):
    changes, offset, lines = kit.changes(), 0, []
    while offset is not None:
        answer = changes_answer(changes, budget, offset)
        assert answer.size <= 4 * budget
        lines += [text.split("\n")[0] for text in answer.data["changes"]]
        offset = answer.data.get("next_offset")
    assert lines == [text.split("\n")[0] for text in changes_answer(changes, 9000, 0).data["changes"]]


def test_a_version_that_is_left_out_is_implied(kit, docdelta):
    assert kit.changes() == kit.changes("kit", "1") == kit.changes(to_version="latest")
    assert kit.changes("kit", "2", "2").pages == []
    index = ("--index", kit.status().indexes[0].path)
    assert "kit@1.0.0, kit@2.0.0" in docdelta("changes", "--from", "5", *index, status=1).err
    assert "no version before" in docdelta("changes", "--to", "1", *index, status=1).err


def test_an_upgrade_that_replaces_a_version_shows_all_but_withheld_pages(docdelta, tmp_path, tiny):
    def update(version, pages, more=""):
        write(tmp_path / version, pages)
        source = f'name = "kit"\nversion = "{version}"\nfolder = "{version}"\n{more}'
        (tmp_path / "docdelta.toml").write_text(f'name = "app"\n[[sources]]\n{source}')
        docdelta("update", "--model", tiny)

    update("1.0", {"a.md": "# A\n\nOne.", "b.md": "# B", "salaries.md": f"# Pay\n\n{prose('s')} Okapi."})
    update(
        "2.0", {"a.md": "# A\n\nTwo.", "b.md": "# B", "c.md": f"# C\n\n{prose('s')}"}, 'exclude = ["sal*"]'
    )
    out = docdelta("changes").out
    assert "kit from 1.0 to 2.0: 1 page added, 1 changed, 1 removed (1 not named)" in out
    assert ("- One.\n    + Two." in out, "salaries" in out, "Okapi" in out) == (True, False, False)
    assert "One." not in docdelta("changes", "--markdown").out
    assert "kit" not in docdelta("changes", "--markdown", "--no-pages").out


def test_a_return_to_the_previous_version_is_shown(docdelta, tmp_path, tiny):
    for version in ("1.0", "2.0"):
        folder = write(tmp_path / version, {"a.md": f"# A\n\nIt is {version}."})
        docdelta("update", folder, "--index", "kit", "--name", "kit", "--version", version, "--model", tiny)
    low, high = active("kit").manifest.sources
    for sources in ((replace(low, previous=True), high), (low, replace(high, previous=True))):
        rewrite("kit", sources=sources, ancestors=(active("kit").id,), pages=[])
    assert (
        docdelta("changes", "--json").json["pages"][0]["diff"] == "@@ the opening\n- It is 2.0.\n+ It is 1.0."
    )


@pytest.fixture
def edited(docdelta, tmp_path, tiny):
    folder = write(tmp_path / "zoo", {"a.md": "# A\n\nAn okapi.\n\n## B\n\nThe same."})
    docdelta("update", folder, "--model", tiny)
    write(folder, {"a.md": "# A\n\nA zebra.\n\n## B\n\nThe same."})
    docdelta("update", folder)
    return locate("zoo")


def test_an_update_has_diffs_that_are_neither_stored_nor_reported(docdelta, edited):
    (page,) = docdelta("changes", "--json").json["pages"]
    assert page["diff"] == "@@ the opening\n- An okapi.\n+ A zebra."
    assert "zebra" not in docdelta("changes", "--markdown").out
    assert "zebra" not in (edited.active().path / "changes.json").read_text()


@pytest.mark.parametrize("fate", ["collected", "damaged", "withdrawn"])
def test_without_a_sound_parent_the_pages_are_still_named(docdelta, edited, fate):
    parent = edited.generation(edited.active().manifest.ancestors[0])
    if fate == "collected":
        docdelta("gc", "--keep", "1")
    elif fate == "damaged":
        (parent.path / "pages.parquet").write_bytes(b"x")
    else:
        edited.save_state(replace(edited.state(), withdrawals={"remote": {parent.id: 1}}))
    out = docdelta("changes").out
    assert ("changed a.md" in out, "No diffs" in out, "okapi" in out) == (True, True, False)


def test_text_from_a_file_that_is_now_excluded_is_in_no_diff(docdelta, tmp_path, tiny):
    pages = {"a.rst": "A\n=\n\nOpen.\n\n.. include:: inner.inc\n", "inner.inc": "An okapi.\n"}
    folder = write(tmp_path / "zoo", pages)
    docdelta("update", folder, "--model", tiny)
    assert "okapi" in docdelta("read", "a.rst").out
    docdelta("update", folder, "--exclude", "inner.inc")
    out = docdelta("changes").out
    assert ("changed a.rst" in out, "may be private" in out, "okapi" in out) == (True, True, False)


def test_page_text_stays_text_in_a_report(docdelta, tmp_path, tiny):
    for version, text in (
        ("1", "Plain."),
        ("2", "``\x07``\n\n````html\n```\n<img src=x>\n````\n\n[a](http://b)"),
    ):
        folder = write(tmp_path / version, {"a.md": f"# A\n\n{text}"})
        docdelta("update", folder, "--index", "kit", "--name", "kit", "--version", version, "--model", tiny)
    html = MarkdownIt().render(docdelta("changes", "--from", "1", "--markdown").out)
    assert ("&lt;img" in html, "<img" in html, "<a " in html) == (True, False, False)


def test_with_nothing_to_diff_no_table_is_opened(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    script = "import sys, indexer.cli; indexer.cli.main(['changes']); print({'pyarrow'} & set(sys.modules))"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert ("4 pages added" in out, out.endswith("set()\n")) == (True, True)


def test_a_signature_that_is_only_spelled_otherwise_is_the_same():
    old = "f(a: t.Optional[t.Dict[str, t.Union[int, bytes]]] = None, b='x')"
    assert meaning(old) == meaning('f(\n  a: dict[str, int | bytes] | None = None,\n  b="x",\n)')
    assert meaning(old) != meaning(old.replace("str, t.Union[int", "int, t.Union[str"))
    assert meaning("f(a: T[])") != meaning("f(a: T)")


def test_a_long_signature_shows_only_the_parameters_that_differ():
    first, last = (
        "first: Callable[[int, str], None] = None, mark=')'",
        "done: (a, b) => Map<A, B>, z: int = 0",
    )
    assert differing_parts(
        f"get({first}, proxies: dict = None, {last}) -> R", f"get({first}, {last}) -> R"
    ) == (
        "get(…, proxies: dict = None, …) -> R",
        "get(…) -> R",
    )


@settings(max_examples=60)
@given(*[st.lists(st.sampled_from("abcd"), max_size=12)] * 2)
def test_hunks_account_for_every_line(old, new):
    found = hunks("\n".join(old), "\n".join(new))
    went, came = ([line for hunk in found for line in hunk[side]] for side in (0, 1))
    assert sorted(old + came) == sorted(new + went)
    assert bool(found) == (old != new)
