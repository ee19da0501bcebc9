from types import SimpleNamespace

from benchmarks import references
from benchmarks.extraction import Kind, measure

PAGE = "<main><h1>T</h1><p>Our newsletter</p><h2 id=a>A</h2><pre>x\n  y</pre><p>Text.</main>"


def counts(tmp_path, kind, sources=None):
    (tmp_path / "page.html").write_text(PAGE)
    found, _ = measure(kind, tmp_path, sources, print)
    return {name: found[name] for name in ("code", "damaged", "leaks", "anchors", "dead")}


def test_a_clean_page_has_no_faults(tmp_path):
    assert counts(tmp_path, Kind("main", "nav")) == {
        "code": 1,
        "damaged": 0,
        "leaks": 0,
        "anchors": 1,
        "dead": 0,
    }


def test_it_sees_navigation_and_changed_indentation(tmp_path):
    found = counts(tmp_path, Kind("main", "h1 + p"), {"page": ["x\n y"]})
    assert (found["leaks"], found["damaged"]) == (1, 1)


def test_the_references_benchmark_tells_an_entry_alone_from_one_with_its_neighbour(tmp_path):
    terms = {
        "--force": "Overwrites whatever is there.",
        "--quiet": "Prints nothing at all, whatever happens.",
    }
    page = "".join(f'<dt class="hdlist1">{term}<dd><p>{text}' for term, text in terms.items())
    (tmp_path / "git-put.html").write_text(f"<dl>{page}</dl>")
    force, quiet = references.list_entries("asciidoc", tmp_path)
    assert (force.name, quiet.name) == ("git put --force", "git put --quiet")

    def is_alone(*names):
        text = " ".join(f"`{name}` {terms[name]}" for name in names)
        return references.reads_alone(SimpleNamespace(read=lambda _: SimpleNamespace(text=text)), force)

    assert is_alone("--force")
    assert not is_alone("--force", "--quiet")
    assert not is_alone("--quiet")
