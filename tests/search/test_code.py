"""Source code by release tag."""

import pytest

from indexer.errors import DocdeltaError, UsageError
from indexer.update import builder
from tests.support.docs import active, contents, library, write
from tests.support.git import Repo

CLIENT = '''"""A client."""


class Client:
    """Talks to the server."""

    def send_batch(self, items):
        return [encode(item) for item in items]

    def close(self):
        return None
'''
FILES = {
    "README.md": "# Client\n\nUse it to send things.",
    "src/client.py": CLIENT,
    "src/uses.py": "def run(client):\n    client.send_batch([])  # send_batch twice\n"
    "    client.send_batch([])\n",
    "web/client.ts": "export function sendBatch(items: string[]) {\n  return items;\n}\n",
    "src/broken.py": "def (((\nkumquat = [\n",
}


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "sdk")
    repo.commit(FILES, tag="v1.9.0")
    repo.commit(
        {"src/client.py": CLIENT.replace("\n\nclass", "\n\ndef encode(item):\n    return item\n\n\nclass")},
        tag="v1.10.0",
    )
    return repo


@pytest.fixture
def update(docdelta, repo, model):
    return lambda *options: (
        docdelta("update", repo.url, "--tags", "v*", "--code", "--model", model, "--json", *options).json
    )


def test_a_definition_comes_first_with_the_lines_of_its_version(docdelta, update):
    update()
    searched = library("sdk")
    for version, lines in ((None, (11, 12)), ("1.9.0", (7, 8))):
        hit = searched.search("send_batch", version=version, code=True).hits[0]
        assert (hit.url, hit.version) == ("src/client.py#Client.send_batch", version or "1.10.0")
        file = searched.read(f"sdk@{hit.version}:{hit.path}:{hit.lines[0]}-{hit.lines[1]}").text.split("\n")
        assert "\n".join(file[hit.lines[0] - 1 : hit.lines[1]]) == hit.text.rstrip("\n")
        assert hit.lines[0] <= lines[0] and hit.lines[1] == lines[1]
    assert searched.read("src/client.py", version="1.9.0").text == CLIENT
    assert "sdk@1.10.0:src/client.py:" in docdelta("search", "Client.close", "--code").out


def test_filters_and_the_line_between_code_and_docs(update):
    update()
    searched = library("sdk")

    def paths(query, **options):
        return [hit.path for hit in searched.search(query, code=True, **options).hits]

    assert set(paths("send batch", language="TypeScript")) == {"web/client.ts"}
    assert set(paths("send batch", path="src/u*.py")) == {"src/uses.py"}
    assert paths("kumquat")[0] == "src/broken.py"
    assert [hit.url for hit in searched.search("send_batch").hits] == ["README.md"]
    with pytest.raises(DocdeltaError, match=r"sdk@1\.10\.0, sdk@1\.9\.0"):
        paths("x", version="3")


def test_a_file_in_many_tags_is_built_and_stored_once(docdelta, update, repo, model, monkeypatch):
    seen, build = [], builder.build_in
    monkeypatch.setattr(
        builder, "build_in", lambda worker, jobs: seen.extend(job[1] for job in jobs) or build(worker, jobs)
    )
    before = update()["chunks"]["total"]
    assert sorted(seen) == sorted([*FILES, "src/client.py"])

    seen.clear()
    repo.commit({"src/client.py": CLIENT.replace("return None", "return self")}, tag="v2.0.0-rc.1")
    assert update()["chunks"] == {"total": before + 1, "embedded": 1, "reused": before}
    assert seen == ["src/client.py"]
    assert library("sdk").search("close", code=True).hits[0].version == "1.10.0"

    repo.git("tag", "--delete", "v1.9.0")
    update()
    update("--index", "fresh")
    assert [info.version for info in active("sdk").manifest.sources] == ["1.10.0", "2.0.0-rc.1"]
    assert contents("sdk") == contents("fresh")


def test_a_definition_stays_with_its_long_comment_and_build_output_is_skipped(update, repo):
    definition = "export function retry() {}\n"
    files = dict.fromkeys(("dist/retry.js", "build/retry.js"), definition)
    comment = "/**\n" + " * It tries again.\n" * 150 + " */\n"
    repo.commit(files | {"src/build/retry.ts": comment + definition}, tag="v2.0.0")
    assert update()["skipped"]["sdk@2.0.0"] == {"build/": "generated", "dist/": "generated"}
    hit = library("sdk").search("retry", code=True).hits[0]
    assert (hit.path, hit.lines) == ("src/build/retry.ts", (1, 153))


@pytest.mark.parametrize("glob", ["[z-a]", "!src", "#", "x" * 1001])
def test_a_path_that_is_no_pattern_is_refused(manual, glob):
    with pytest.raises(UsageError, match="pattern"):
        manual.search("pool", path=glob)


def test_no_path_pattern_takes_long(docdelta, tmp_path, model):
    name = "a b-é/" + "x" * 100 + ".md"
    docdelta("update", write(tmp_path / "long", {name: "# Long", "b.md": "# B"}), "--model", model)
    searched = library("long")
    assert searched.search("long", path="*?" * 30 + "Z").hits == []
    for glob in ("*?" * 30 + "d", "a b-é/", "/a*/**", "**/[v-y]*.md"):
        assert [hit.url for hit in searched.search("long", path=glob).hits] == [name]
