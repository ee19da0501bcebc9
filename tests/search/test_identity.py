"""A hit's URL, source and version name it among everything that is served."""

import random
import re
import unicodedata

import pytest

from indexer.errors import DocdeltaError, NotFound
from indexer.search.presenting.answers import citation
from indexer.search.results import GAP
from indexer.text.versions import newest
from tests.support.docs import library, write
from tests.support.tiny_model import write_tiny_model

DECOMPOSED = unicodedata.normalize("NFD", "café.md")
NAMES = ["a.md", "A.txt", "colon.md", "n:colon.md", "n@1:a.md", " lead.md", "lead.md", "a%20b.md", "a b.md"]
NAMES += [DECOMPOSED, "c#.md", "q?.md", "x/index.md", "x.md", "p.html", "p.html#b.md", "m.py", "n:m.py"]
ANCHORS = ["a", "A", "b.md", "50%", "x y", "é", "#", ""]


@pytest.fixture
def add(docdelta, tmp_path):
    """Index pages as one version of one source."""
    model = tmp_path / "tiny.gguf"
    write_tiny_model(model)

    def add(index, name, version, pages, *options):
        folder = write(tmp_path / "folders" / index / f"{name}-{version}", pages)
        versioned = ["--version", version] if version else []
        path = tmp_path / "indexes" / index
        docdelta("update", folder, "--index", path, "--name", name, "--model", model, *versioned, *options)
        return path

    return add


def random_page(name, mark, chance):
    """Each section has a word that nothing else has."""
    if name.endswith(".py"):
        return "\n\n".join(f"def same():\n    return '{mark}x{number}'\n" for number in range(2))
    if not name.endswith(".html"):
        first = f'<a id="same-1"></a>\n\n## Same\n\n{mark}y.'
        return f"# Page\n\n{mark}x.\n\n{first}\n\n## Same\n\n{mark}z."
    parts = [f'<h1>Page</h1><p>{mark}x.</p><h2 id="b.md">First</h2><p>{mark}y.</p>']
    for number in range(25):
        level, anchor = chance.choice([2, 2, 3, 4]), chance.choice(ANCHORS)
        parts.append(f'<h{level} id="{anchor}">{chance.choice(["Usage", "Notes"])}</h{level}>')
        if number == 24 or chance.random() < 0.8:
            parts.append(f"<p>The word is {mark}x{number}.</p>")
    return f"<main>{''.join(parts)}</main>"


@pytest.mark.parametrize("seed", range(2))
def test_every_hit_reads_back_from_what_it_cites(add, seed):
    chance, marks = random.Random(seed), {}
    for index in ("one/index", "two@2/index", "three"):
        labels = [("n", ""), *chance.sample([("n", "1"), ("n", "v1"), ("n", "2-rc"), ("docs", "1")], 2)]
        for name, version in labels:
            mark = f"w{len(marks)}m"
            names = ["p.html", *chance.sample(NAMES, 12)]
            pages = {page: random_page(page, f"{mark}{number}", chance) for number, page in enumerate(names)}
            marks[add(index, name, version, pages, "--code"), name, version] = mark
    served = library(*dict.fromkeys(path for path, _, _ in marks))
    cited = set()
    for (path, name, version), mark in marks.items():
        for code in (False, True):
            hits = served.search(
                "word", f"{path.parent.name}/{path.name}/{name}", version, 100, code=code
            ).hits
            assert hits or code
            for hit in hits:
                assert set(re.findall(r"w\d+m", hit.text)) <= {mark}
                reading = served.read(hit.url, hit.source, hit.version)
                assert (reading.url, reading.source, reading.version) == (hit.url, hit.source, version)
                assert all(part.strip() in reading.text for part in hit.text.split(GAP))
                if code:
                    assert hit.text in served.read(citation(hit)).text
                cited.add(hit.url)
    assert {"p.html#%62%2e%6d%64", "a.md#same-1", "n:colon.md", " lead.md"} <= cited


def test_sources_are_qualified_when_their_names_clash_and_only_then(add):
    alpha = add("alpha", "docs", "", {"a.md": "# A\n\nAlpha.", "only.md": "# Only"})
    beta = add("beta", "docs", "2.0", {"a.md": "# A\n\nBeta."})
    add("beta", "other", "", {"b.md": "# B"})
    both, names = library(alpha, beta), ["alpha/docs", "beta/docs", "other"]
    assert sorted({hit.source for hit in both.search("a", limit=10).hits}) == names
    assert sorted({hit.source for hit in both.search("a", "docs").hits}) == names[:2]
    assert [source.name for index in both.status().indexes for source in index.sources] == names
    assert {page.source for page in both.changes("alpha/docs").pages} == {"alpha/docs"}
    assert both.sql("SELECT source, text FROM pages WHERE path = 'a.md' ORDER BY 1").rows == [
        ["alpha/docs", "# A\n\nAlpha."],
        ["beta/docs", "# A\n\nBeta."],
    ]
    with pytest.raises(DocdeltaError, match="name one of: alpha/docs, beta/docs"):
        both.read("a.md", "docs")
    assert both.read("only.md", "docs").source == "alpha/docs"
    assert both.read("b.md", "beta/other").source == "other"
    assert library(beta).read("a.md", "beta/docs@2.0").source == "docs"
    with pytest.raises(NotFound):
        both.read("b.md", "alpha/other")


def test_a_removed_source_is_not_taken_for_its_namesake(add, docdelta):
    alpha, beta = (add(index, "docs", "", {f"{index}.md": "# A"}) for index in ("alpha", "beta"))
    add("alpha", "other", "", {"b.md": "# B"})
    docdelta("remove", "docs", "--index", alpha)
    changes = library(alpha, beta).changes()
    assert [(page.kind, page.url) for page in changes.pages] == [("added", "beta.md")]
    assert changes.unnamed == 1


def test_pages_with_one_url_are_told_apart(add):
    page = "---\ntitle: Page\nslug: Web/Same\n---\n\nIt is the {}."
    pages = {f"{word}/index.md": page.format(word) for word in ("first", "second")}
    served = library(add("index", "one", "", pages, "--preset", "mdn"))
    add("index", "two", "", {"index.md": page.format("third")}, "--preset", "mdn")
    hits = served.search("page").hits
    assert len(hits) == 3
    assert all(served.read(hit.url, hit.source, hit.version).text == hit.text for hit in hits)


def test_another_spelling_reads_a_page_only_if_one_fits(add):
    served = library(add("index", "n", "", {DECOMPOSED: "# Café", "x.md": "# One", "x/index.md": "# Two"}))
    assert served.read(" café.md\n").url == served.read("CAFÉ").url == DECOMPOSED
    with pytest.raises(DocdeltaError, match=r"x\.md, x/index\.md"):
        served.read("x")


@pytest.mark.parametrize(
    "early",
    [
        "21-ea",
        "21-ea+5",
        "2.0-unstable",
        "2.1-unstable",
        "3.0.0-insiders",
        "3.0-zeta.1",
        "5.0.0.M1",
        "3.0.0-0.3",
    ],
)
def test_a_prerelease_is_not_the_default(early):
    assert newest(["2.0", early]) == "2.0"
    assert newest(["1.0-ea", early]) == early


@pytest.mark.parametrize(
    "stable",
    ["4.x", "3.0.Final", "3.0-GA", "22-lts", "3.0.0+build-x7", "2025-01-15", "8u202", "15_2", "3.0-p1"],
)
def test_a_release_with_a_suffix_is_the_default(stable):
    assert newest(["2.0", stable]) == stable


def test_labels_without_a_number_can_be_unstable_too():
    assert newest(["stable", "unstable"]) == "stable"
    assert newest(["jdk-17", "jdk-21-ea"]) == "jdk-17"
