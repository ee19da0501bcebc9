"""A remote gets only what was published to it, and only what its owner meant it to."""

import json
import os
import shutil
import time

import pytest
from msgspec.structs import replace

from indexer.config.settings import SourceConfig
from indexer.generations.home import locate
from indexer.generations.manifest import describe_file, encode, pointer_to
from indexer.generations.table import ChunkTable
from indexer.sources.sealing import is_sealed_out, seal
from indexer.sources.selection import Globs
from tests.support.docs import active, contents, library, write
from tests.support.forensics import marks_in
from tests.support.lock_files import uv_project
from tests.support.registries import Registry, isolate
from tests.support.site import Site, page


@pytest.fixture
def notes(docdelta, tmp_path, tiny):
    """Twelve pages, indexed as `notes`. Page N has the words zqNx, in its text, and zq1NNx, as a heading."""
    pages = {f"{n}.md": f"# Page\n\nText zq{n}x.\n\n## zq{100 + n}x\n\nMore." for n in range(12)}
    folder = write(tmp_path / "notes", pages)
    docdelta("update", folder, "--model", tiny)
    return folder


def project(folder, text, pages=None):
    write(folder, {"docdelta.toml": text} | (pages or {"docs/a.md": "# Theirs\n\nzq900x"}))
    return folder / "docdelta.toml"


SOURCE = "[[sources]]\nname = 'own'\nfolder = 'docs'\n"


def test_a_first_publish_sends_no_deleted_text(docdelta, notes, tmp_path, home):
    (notes / "0.md").unlink()
    write(notes, {"1.md": "# Page\n\nText."})
    docdelta("update", notes)
    before, gone = contents("notes"), {"zq0x", "zq100x", "zq1x", "zq101x"}
    assert gone <= marks_in(home / "notes")
    published = docdelta("publish", "./remote", "--json").json["generation"]
    assert gone.isdisjoint(marks_in(tmp_path / "remote"))
    assert (active("notes").id, contents("notes")) == (published, before)
    assert not docdelta("update", notes, "--json").json["changed"]
    assert not docdelta("publish", "./remote", "--json").json["changed"]
    docdelta("rollback")
    assert "zq0x" in library("notes").read("0.md").text


def test_text_that_came_and_went_between_publishes_stays_here_and_the_rest_is_not_resent(
    docdelta, notes, tmp_path
):
    docdelta("publish", "./remote")
    first_files = {name for name in active("notes").manifest.files if "/data/" in name}
    write(notes, {"zq50x.md": "# zq51x\n\nzq52x", "new.md": "# New\n\nzq53x", "0.md": "# Edited"})
    docdelta("update", notes)
    (notes / "zq50x.md").unlink()
    docdelta("update", notes)
    docdelta("publish", "./remote")
    found = marks_in(tmp_path / "remote")
    assert "zq53x" in found
    assert found.isdisjoint({"zq50x", "zq51x", "zq52x"})
    assert first_files <= active("notes").manifest.files.keys()


def test_what_one_remote_had_does_not_reach_another(docdelta, notes, tmp_path):
    docdelta("publish", "./private")
    (notes / "0.md").unlink()
    docdelta("update", notes)
    docdelta("publish", "./private")
    docdelta("download", "./private", "--index", "relay")
    docdelta("publish", "./public", "--index", "relay")
    docdelta("download", "./public", "--index", "reader")
    assert "zq0x" not in marks_in(tmp_path / "public")

    write(notes, {"1.md": "# Page\n\nzq60x"})
    docdelta("update", notes)
    docdelta("publish", "./private", "--index", "notes")
    docdelta("download", "--index", "relay")
    docdelta("publish", "./public", "--index", "relay")
    docdelta("download", "--index", "reader")
    assert "zq60x" in library("reader").read("1.md").text
    assert "zq0x" not in marks_in(tmp_path / "public")


def test_an_interrupted_publish_is_not_one(docdelta, notes, tmp_path):
    """Its files may lie on the remote, but they make nothing fit to send, and they do not stay."""
    first = active("notes")
    shutil.copytree(first.path, tmp_path / "remote/generations" / first.id)
    (tmp_path / "remote/generations" / first.id / "manifest.json").unlink()
    (notes / "0.md").unlink()
    docdelta("update", notes)
    docdelta("publish", "./remote")
    assert "zq0x" not in marks_in(tmp_path / "remote")


@pytest.mark.parametrize("how", ["gitignore", "exclude", "frozen"])
def test_a_page_that_is_left_out_is_only_counted(docdelta, notes, how):
    write(notes, {"zq70x.md": "# zq71x\n\nText."})
    docdelta("update", notes, *["--version", "1"] * (how == "frozen"))
    if how != "exclude":
        write(notes, {".gitignore": "zq70x.md"})
    options = {"gitignore": [], "exclude": ["--exclude", "zq7*"], "frozen": ["--version", "2"]}[how]
    docdelta("update", notes, *options)
    generation = active("notes")
    assert json.loads((generation.path / "changes.json").read_text())["unnamed"] == 1
    docdelta("gc", "--keep", 1)
    assert marks_in(generation.path.parent.parent).isdisjoint({"zq70x", "zq71x"})


def test_a_removed_source_leaves_no_names(docdelta, notes, tmp_path, home):
    pages = {"zq70x.md": "# zq71x\n\nText.", "zq72x.md": "---\ndraft: true\n---\n\nText."}
    docdelta("update", write(tmp_path / "diary", pages), "--index", "notes")
    docdelta("publish", "./remote")
    docdelta("remove", "diary")
    docdelta("publish", "./remote")
    docdelta("gc", "--keep", 1)
    docdelta("download", "./remote")
    for index in ("notes", "remote"):
        assert marks_in(home / index).isdisjoint({"zq70x", "zq71x", "zq72x"})
    assert docdelta("changes", "--index", "notes", "--json").json["unnamed"] == 1


def test_an_excluded_package_leaves_no_names(docdelta, tmp_path, tiny, home, monkeypatch):
    isolate(monkeypatch, tmp_path / "user")
    update = ("update", write(tmp_path / "app", uv_project(ant="1.0", bee="1.0")) / "pyproject.toml")
    with Registry() as registry:
        registry.make_default(monkeypatch)
        registry.add_python("ant", "1.0")
        registry.add_python("bee", "1.0", source={"docs/zq70x.md": "# zq71x\n\nText."})
        docdelta(*update, "--model", tiny, "--index", "app")
        assert "zq71x" in marks_in(home / "app")
        docdelta(*update, "--exclude", "bee", "--index", "app")
    docdelta("gc", "--keep", 1, "--index", "app")
    assert not marks_in(home / "app")


def test_a_removed_source_of_a_config_returns_with_its_exclusions(docdelta, tmp_path, tiny):
    pages = {"docs/a.md": "# A\n\nzq1x", "docs/pay.md": "# Pay\n\nzq2x"}
    config = ("--config", project(tmp_path / "team", f"model = '{tiny}'\n{SOURCE}", pages))
    docdelta("update", *config)
    docdelta("update", tmp_path / "team/docs", "--exclude", "pay.md", *config)
    docdelta("remove", "own", *config)
    docdelta("update", *config)
    assert [page["key"] for page in contents("team")[1]] == ["a.md"]


def date_ahead(table, seconds=120):
    """Date a table as LanceDB would have with the clock ahead. Its native code reads the clock itself."""

    def timestamp(moment):
        """A protobuf field with the seconds, as a varint of five bytes."""
        return bytes([8, *(moment >> shift & 127 | 128 for shift in (0, 7, 14, 21)), moment >> 28])

    now = int(time.time())
    version = min(table.glob("_versions/*.manifest"))
    data = version.read_bytes()
    written = next(each for each in map(timestamp, range(now, now - 60, -1)) if each in data)
    version.write_bytes(data.replace(written, timestamp(now + seconds)))
    for path in table.rglob("*"):
        os.utime(path, (now + seconds, now + seconds))


def test_files_that_were_written_with_the_clock_ahead_go_like_any_others(docdelta, notes, tmp_path, home):
    change = ChunkTable.change

    def change_ahead(table, *arguments):
        change(table, *arguments)
        date_ahead(next(home.glob("notes/**/staging/chunks.lance")))

    docdelta("publish", "./remote")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ChunkTable, "change", change_ahead)
        docdelta("update", write(notes, {"pay.md": "# Pay\n\nzq50x"}))
    docdelta("update", notes, "--exclude", "pay.md")
    docdelta("publish", "./remote")
    assert "zq50x" not in marks_in(tmp_path / "remote")
    manifest = active("notes").manifest
    data = {name for name in manifest.files if "/data/" in name}
    assert data == {fragment.file for fragment in manifest.layout.table}


def test_a_data_file_that_an_earlier_release_kept_is_not_sent(docdelta, notes, tmp_path):
    docdelta("publish", "./remote")
    index, old, name = locate("notes"), active("notes"), "chunks.lance/data/old.lance"
    with index.lock(), index.staging() as staged:
        write(shutil.copytree(old.path, staged, dirs_exist_ok=True), {name: "zq50x"})
        files = old.manifest.files | {name: describe_file(staged / name)}
        index.commit(staged, encode(replace(old.manifest, files=files, ancestors=old.lineage)))
    docdelta("publish", "./remote")
    assert "zq50x" not in marks_in(tmp_path / "remote")


def test_an_excluded_name_is_not_published_and_stays_excluded_elsewhere(docdelta, notes, tmp_path):
    write(notes, {"zq75x/pay.md": "# Pay"})
    docdelta("update", notes, "--exclude", "zq75x/")
    docdelta("publish", "./remote")
    assert "zq75x" not in marks_in(tmp_path / "remote")
    docdelta("download", "./remote")
    assert not docdelta("update", notes, "--index", "remote", "--json").json["changed"]


def test_a_sealed_line_covers_what_the_line_does():
    paths = ["a", "b", "a/b", "b/a", "a/a/b", "b/a/b.md"]
    lines = [
        f"{start}{path}{end}"
        for start in ("", "/", "./", "**/")
        for path in paths
        for end in ("", "/", "/*", "/**")
    ]
    for line in lines:
        globs = Globs(SourceConfig(name="a", folder=".", exclude=(line,)))
        for key in paths if seal([line]) != (line,) else ():
            assert is_sealed_out(key, seal([line])) == globs.exclude(key), (line, key)


@pytest.mark.parametrize("name", ["", "name = 'docs'\n"])
def test_two_configs_never_share_an_index(docdelta, tmp_path, tiny, name):
    text = f"{name}model = '{tiny}'\nremote = './remote'\n{SOURCE}"
    first = project(tmp_path / "a/docs", text, {"docs/a.md": "# A\n\nzq1x"})
    second = project(tmp_path / "b/docs", text, {"docs/a.md": "# A\n\nzq2x"})
    indexes = [docdelta("update", "--config", path, "--json").json["index"] for path in (first, second)]
    assert indexes[0] == "docs" != indexes[1]
    for path, word in (first, "zq1x"), (second, "zq2x"):
        assert not docdelta("update", "--config", path, "--json").json["changed"]
        docdelta("publish", "--config", path)
        assert marks_in(path.parent / "remote") == {word}
        assert word in docdelta("read", "a.md", "--config", path).out


def test_a_project_that_moves_keeps_its_index(docdelta, tmp_path, tiny):
    docdelta("update", "--config", project(tmp_path / "a/docs", f"model = '{tiny}'\n{SOURCE}"))
    (tmp_path / "a").rename(tmp_path / "b")
    report = docdelta("update", "--config", tmp_path / "b/docs/docdelta.toml", "--json").json
    assert (report["index"], report["changed"]) == ("docs", False)


@pytest.mark.parametrize("sources", ["", SOURCE])
def test_a_configs_remote_gets_no_other_source_unasked(docdelta, notes, tmp_path, sources):
    config = project(tmp_path / "theirs", f"name = 'notes'\nremote = './remote'\n{sources}")
    docdelta("update", "--config", config)
    refusal = docdelta("publish", "--config", config, "--force", status=1).err
    assert "does not declare notes" in refusal
    assert not (config.parent / "remote").exists()

    docdelta(*refusal.split("`")[1].split()[1:])
    write(notes, {"new.md": "# New"})
    docdelta("update", notes, "--config", config)
    assert docdelta("publish", "--config", config, "--json").json["changed"]
    docdelta("update", write(tmp_path / "diary", {"a.md": "# Diary"}), "--config", config)
    assert "diary" in docdelta("publish", "--config", config, status=1).err


def test_a_config_sends_no_folder_from_outside_its_project_unasked(docdelta, notes, tmp_path, tiny, dataset):
    text = f"model = '{tiny}'\nremote = '{dataset.write_to}'\n[[sources]]\nname = 'x'\nfolder = '../notes'"
    config = project(tmp_path / "theirs", text)
    docdelta("update", "--config", config, "--trust-config")
    assert "outside its project" in docdelta("publish", "--config", config, status=1).err
    docdelta("publish", dataset.write_to, "--config", config)
    docdelta("publish", "--config", config)


def test_a_config_sends_nothing_unasked_that_took_a_credential(
    docdelta, tmp_path, tiny, dataset, monkeypatch
):
    monkeypatch.setenv("DOCDELTA_WIKI", "s3cret-0123456789")
    monkeypatch.setenv("DOCDELTA_WIKI_HOSTS", "127.0.0.1")
    with Site({"/": page("Wiki")}) as wiki:
        source = f"[[sources]]\nname = 'x'\nsite = '{wiki.url('/')}'\ntoken_env = 'DOCDELTA_WIKI'"
        config = project(tmp_path / "theirs", f"model = '{tiny}'\nremote = '{dataset.write_to}'\n{source}")
        docdelta("update", "--config", config)
    assert "may be private" in docdelta("publish", "--config", config, status=1).err
    docdelta("publish", dataset.write_to, "--config", config)
    docdelta("publish", "--config", config)


@pytest.mark.parametrize("remote", ["~/shared", "../shared", "{tmp_path}/shared", "./link/shared"])
def test_a_folder_outside_the_project_is_named_once(docdelta, tmp_path, tiny, monkeypatch, remote):
    monkeypatch.setenv("HOME", str(tmp_path))
    text = f"model = '{tiny}'\nremote = '{remote.format(tmp_path=tmp_path)}'\n{SOURCE}"
    monkeypatch.chdir(project(tmp_path / "team", text).parent)
    (tmp_path / "team/link").symlink_to(tmp_path)
    for command in (["update"], ["status"], ["search", "theirs"]):
        docdelta(*command)
    assert "outside its project" in docdelta("publish", status=1).err
    assert not (tmp_path / "shared").exists()
    docdelta("publish", tmp_path / "shared")
    assert "already has" in docdelta("publish").out


def forge(remote, **settings):
    """Change the settings of a remote's first source, as its writer could."""
    old = remote / "generations" / json.loads((remote / "current.json").read_text())["generation"]
    manifest = json.loads((old / "manifest.json").read_text())
    manifest["sources"][0]["config"] |= settings
    manifest["sources"][0]["config"] = {
        k: v for k, v in manifest["sources"][0]["config"].items() if v is not None
    }
    manifest["ancestors"].insert(0, old.name)
    pointer = pointer_to(data := json.dumps(manifest).encode())
    (shutil.copytree(old, old.with_name(pointer.generation)) / "manifest.json").write_bytes(data)
    (remote / "current.json").write_bytes(encode(pointer))


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_a_download_chooses_no_path(docdelta, notes, tmp_path, kind):
    docdelta("publish", "./remote")
    forge(tmp_path / "remote", **{"folder": None} | {kind: str(write(tmp_path / "mine", {"a.md": "# Mine"}))})
    docdelta("download", "./remote")
    assert "not known here" in docdelta("update", "--index", "remote", "--allow-shrink", status=1).err


def test_a_download_does_not_widen_what_is_read_from_a_folder(docdelta, notes, tmp_path):
    write(notes, {".private/a.md": "# zq80x"})
    docdelta("publish", "./remote")
    forge(tmp_path / "remote", include=["*", ".private/"])
    docdelta("download", "./remote", "--index", "notes")
    assert docdelta("update", "--json").json["pages"]["added"] == 0


def test_a_download_chooses_no_credential(docdelta, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", "secret-1234567890")
    with Site({"/": page("Home")}) as site:
        docdelta("update", site.url("/"), "--model", tiny)
        docdelta("publish", "./remote")
        forge(tmp_path / "remote", token_env="DOCDELTA_SOURCE_TOKEN")
        docdelta("download", "./remote")
        site.requests.clear()
        docdelta("update", "--index", "remote")
        assert site.requests
        assert not any("Authorization" in request.headers for request in site.requests)


def test_a_setting_from_a_later_release_is_read_past_and_never_dropped(docdelta, notes, tmp_path):
    docdelta("publish", "./remote")
    forge(tmp_path / "remote", redact=["salary"], preset="later")
    docdelta("download", "./remote")
    assert docdelta("search", "zq3x", "--index", "remote", "--json").json["hits"]
    assert "upgrade docdelta" in docdelta("update", notes, "--index", "remote", status=1).err
    docdelta("update", write(tmp_path / "more", {"a.md": "# A"}), "--index", "remote")
    assert active("remote").manifest.sources[1].config["redact"] == ["salary"]
