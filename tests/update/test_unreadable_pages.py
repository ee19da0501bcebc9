"""An indexed page whose text can no longer be had fails and keeps that text, in every kind of source."""

import json
from contextlib import ExitStack

import pytest

from indexer.content.pages import MAX_PAGE_BYTES
from tests.support.documents import notebook, pdf, saved, word
from tests.support.git import Repo, write_files
from tests.support.site import Answer, Site, page

TEXT = "Herons wait in the shallows."
PADDING = "x" * MAX_PAGE_BYTES
BINARY = bytes(range(256)) * 4
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
ENCRYPTED_WORD = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le")
OTHERS = {f"other{number}.md": f"# Other {number}\n\nIt stays." for number in range(12)}


def spec(**first):
    return json.dumps({**first, "info": {"title": "Kit", "description": TEXT}, "openapi": "3.1.0"})


def damages():
    """Each file as it is indexed, and as it then becomes."""
    return {
        "large.ipynb": (notebook(TEXT), notebook(TEXT, metadata={"picture": PADDING})),
        "large-api.json": (spec(), spec(components={"x-picture": PADDING})),
        "binary.md": (TEXT, BINARY),
        "binary-api.json": (spec(tags=[]), BINARY),
        "pointer.pdf": (pdf(TEXT, title="Pointer"), POINTER),
        "pointer-api.json": (spec(servers=[]), POINTER),
        "locked.pdf": (pdf(TEXT, title="Locked"), pdf(TEXT, encrypt="password")),
        "scan.pdf": (pdf(TEXT, title="Scan"), pdf("")),
        "locked.docx": (saved(word(TEXT)), ENCRYPTED_WORD),
    }


@pytest.fixture(params=["folder", "git", "site"])
def origin(request, tmp_path):
    """A source's location, what its keys start with, and a function that writes files to it."""
    with ExitStack() as stack:
        if request.param == "folder":
            yield tmp_path / "kit", "", lambda files: write_files(tmp_path / "kit", files)
        elif request.param == "git":
            repo = Repo(tmp_path / "kit")
            yield repo.url, "", repo.commit
        else:
            site, names = stack.enter_context(Site({})), {}

            def serve(files):
                for name, body in files.items():
                    data = body.encode() if isinstance(body, str) else body
                    site.routes[f"/docs/{name}"] = Answer(data, 200, "application/octet-stream")
                names.update(files)
                site.routes["/docs/"] = page("Home", *names)

            yield site.url("/docs/"), site.url("/docs/"), serve


def test_a_page_that_cannot_be_read_any_more_fails_and_keeps_its_text(docdelta, tiny, origin):
    location, start, write = origin
    cases = damages()

    def update(status):
        return docdelta("update", location, "--name", "kit", "--model", tiny, "--json", status=status).json

    write(OTHERS | {name: good for name, (good, _) in cases.items()})
    update(0)
    write({name: bad for name, (_, bad) in cases.items()})
    for _ in range(2):
        report = update(None)
        assert report["failures"].get("kit", {}).keys() == {start + name for name in cases}
    assert report["partial"]
    for name in cases:
        assert TEXT in docdelta("read", start + name).out

    write({name: good for name, (good, _) in cases.items()})
    assert not update(0)["partial"]


def test_such_a_file_that_was_never_indexed_is_only_skipped(docdelta, docs, tiny):
    write_files(docs, {name: bad for name, (_, bad) in damages().items()})
    for _ in range(2):
        assert "locked.pdf" in docdelta("update", docs, "--model", tiny).out


def test_excluding_the_page_takes_its_text_out(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    write_files(docs, {"pool.md": BINARY})
    assert "Failed pool.md: it cannot be read now (binary file)" in docdelta("update", docs, status=3).out
    docdelta("update", docs, "--exclude", "pool.md")
    docdelta("read", "pool.md", status=1)


def test_what_another_version_skips_still_fails_where_it_had_text(docdelta, tiny, tmp_path):
    old = tmp_path / "old"
    new = tmp_path / "new"
    write_files(old, OTHERS | {"a.md": BINARY})
    write_files(new, OTHERS | {"a.md": TEXT})
    docdelta("update", old, "--name", "kit", "--version", "1", "--model", tiny)
    docdelta("update", new, "--name", "kit", "--version", "2")
    write_files(new, {"a.md": BINARY})
    docdelta("update", new, "--name", "kit", "--version", "2", status=3)


def test_a_page_fails_when_a_file_that_it_had_text_from_cannot_be_read(docdelta, docs, tiny):
    needing = {
        "a.rst": "A\n=\n\nText.\n\n.. literalinclude:: a.py\n",
        "openapi.yaml": "openapi: 3.1.0\ninfo: {title: Kit}\ncomponents: {schemas: {A: {$ref: part.yaml}}}",
    }
    never = "B\n=\n\nText.\n\n.. literalinclude:: b.py\n"
    parts = {"a.py": f"# {TEXT}", "part.yaml": f"description: {TEXT}", "b.py": BINARY}
    write_files(docs, needing | parts | {"b.rst": never})
    docdelta("update", docs, "--model", tiny)

    edited = never + "\n.. literalinclude:: missing.py\n"
    write_files(docs, {"a.py": PADDING + "x", "part.yaml": BINARY, "b.rst": edited})
    assert docdelta("update", docs, "--json", status=3).json["failures"]["docs"].keys() == needing.keys()
    assert all(TEXT in docdelta("read", name).out for name in needing)

    write_files(docs, {"a.py": None})
    docdelta("update", docs, "--exclude", "part.yaml")
    assert all(TEXT not in docdelta("read", name).out for name in needing)


def test_so_it_does_when_another_of_its_files_could_never_be_read(docdelta, docs, tiny):
    def page_with(*names):
        return "A\n=\n\nText.\n" + "".join(f"\n.. literalinclude:: {name}.py\n" for name in names)

    write_files(docs, {"a.rst": page_with("a", "b"), "a.py": BINARY, "b.py": f"# {TEXT}", "c.py": BINARY})
    docdelta("update", docs, "--model", tiny)
    write_files(docs, {"a.rst": page_with("a", "b", "c", "a")})
    docdelta("update", docs)

    write_files(docs, {"b.py": BINARY})
    for _ in range(2):
        assert "b.py" in docdelta("update", docs, status=3).out
    assert TEXT in docdelta("read", "a.rst").out


def test_an_api_page_fails_when_its_module_can_no_longer_be_parsed(docdelta, docs, tiny):
    def page_with(*names):
        return {"docs/api.md": "# API\n\nThe reference.\n" + "".join(f"\n::: {name}\n" for name in names)}

    modules = {"kit.py": f'def wait():\n    """{TEXT}"""\n', "never.py": "def a(:"}
    write_files(docs, modules | page_with("kit.wait") | {"mkdocs.yml": "plugins: [mkdocstrings]"})
    docdelta("update", docs, "--model", tiny)
    for names in (["never.a"], ["never.a", "never.b"]):
        write_files(docs, page_with("kit.wait", *names))
        assert "unreadable API source" in docdelta("update", docs).out

    write_files(docs, {"kit.py": "def wait(:"})
    assert "kit.wait" in docdelta("update", docs, status=3).out
    assert TEXT in docdelta("read", "docs/api.md").out
    docdelta("update", docs, "--exclude", "kit.py")
    assert TEXT not in docdelta("read", "docs/api.md").out


def test_a_generators_config_that_breaks_lets_no_unpublished_page_in(docdelta, tiny, tmp_path):
    config = "site_url: https://kit.example.org/\nexclude_docs: plans.md\n"
    files = {"mkdocs.yml": config, "docs/a.md": f"# A\n\n{TEXT}", "docs/plans.md": "# Plans\n\nA merger."}
    kit = tmp_path / "kit"
    write_files(kit, files)
    docdelta("update", kit, "--model", tiny)

    write_files(kit, {"mkdocs.yml": f"<<<<<<< HEAD\n{config}=======\n"})
    assert "mkdocs.yml" in docdelta("update", kit, status=1).err.splitlines()[-1]
    docdelta("read", "docs/plans.md", status=1)
    assert TEXT in docdelta("read", "https://kit.example.org/a/").out

    # Once the user has accepted the defaults, the same fault stops nothing.
    docdelta("update", kit, "--allow-shrink")
    write_files(kit, {"docs/a.md": "# A\n\nEdited."})
    assert docdelta("update", kit, "--json").json["pages"]["changed"] == 1
