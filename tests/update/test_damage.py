"""An update never calls a damaged index unchanged, and the remedy that a search names works."""

import shlex
import shutil

import pytest

from tests.support.docs import active, write
from tests.support.modern_bert import make_tokenizer, write_modern_bert


def flip(path):
    """Change a byte near the end, in place, so that every hard link to the file has the damage."""
    with path.open("r+b") as file:
        file.seek(-40, 2)
        byte = file.read(1)[0]
        file.seek(-40, 2)
        file.write(bytes([byte ^ 0xFF]))


def remedy_in(message):
    return shlex.split(message.split("`")[1])[1:]


def follow_the_remedy(docdelta):
    docdelta(*remedy_in(docdelta("search", "pool", status=1).err))


def newest_data_file(generation):
    return min(generation.path.glob("chunks.lance/data/*"), key=lambda path: path.stat().st_nlink)


@pytest.fixture(params=["a file", "a folder", "a folder, converted by release 0.2"])
def own_model(request, tmp_path, tiny, home):
    if request.param == "a file":
        return shutil.copy(tiny, tmp_path / "own.gguf")
    from indexer.embedding.models import obtain

    folder = write_modern_bert(tmp_path / "model", make_tokenizer())
    if "0.2" in request.param:
        obtain(str(folder)).with_suffix(".sha256").unlink(missing_ok=True)
    return folder


@pytest.mark.parametrize("harm", [flip, lambda path: path.unlink()], ids=["altered", "missing"])
def test_an_update_repairs_the_model_in_every_generation(docdelta, docs, own_model, harm):
    docdelta("update", docs, "--model", own_model)
    write(docs, {"new.md": "# New\n\nA page."})
    docdelta("update", docs)
    before = active("docs")
    harm(before.path / "model.gguf")

    follow_the_remedy(docdelta)

    assert docdelta("search", "pool", "--json").json["hits"]
    assert active("docs").id == before.id
    docdelta("rollback")
    docdelta("verify")


def test_without_a_sound_copy_the_update_fails_until_one_is_named(docdelta, docs, tiny, tmp_path):
    docdelta("update", docs, "--model", shutil.copy(tiny, tmp_path / "own.gguf"))
    (tmp_path / "own.gguf").unlink()
    flip(active("docs").path / "model.gguf")

    assert "no sound copy of own.gguf" in docdelta("update", docs, status=1).err
    assert docdelta("update", docs, "--model", tiny, "--json").json["chunks"]["embedded"] == 0
    docdelta("verify")


def test_a_new_index_is_not_built_from_a_damaged_conversion(docdelta, docs, tmp_path):
    folder = write_modern_bert(tmp_path / "model", make_tokenizer())
    docdelta("update", docs, "--model", folder)
    first = active("docs")
    flip(first.path / "model.gguf")

    docdelta("update", docs, "--model", folder, "--index", "second")

    assert active("second").manifest.files["model.gguf"] == first.manifest.files["model.gguf"]


@pytest.mark.parametrize("name", ["rows", "cache.json", "manifest.json"])
@pytest.mark.parametrize("way_out", ["rollback", "download", "delete"])
def test_every_command_names_the_one_remedy_that_works(docdelta, docs, tiny, tmp_path, way_out, name):
    docdelta("update", docs, "--model", tiny)
    if way_out == "rollback":
        write(docs, {"new.md": "# New\n\nA page."})
        docdelta("update", docs)
    if way_out == "download":
        docdelta("publish", tmp_path / "remote")
    flip(newest_data_file(active("docs")) if name == "rows" else active("docs").path / name)

    remedy = remedy_in(docdelta("verify", status=1).out)
    assert remedy[0] == way_out
    for command in (["update", docs], ["search", "pool"], ["publish", tmp_path / "remote"]):
        assert remedy_in(docdelta(*command, "--index", "docs", status=1).err) == remedy
    docdelta(*remedy)

    docdelta("update", docs, "--model", tiny)
    assert docdelta("search", "pool", "--json").json["hits"]


def test_an_index_is_not_given_up_for_a_stray_file_or_its_pointer(docdelta, docs, tiny, home):
    docdelta("update", docs, "--model", tiny)
    stray = write(active("docs").path, {"mine.txt": "Mine."}) / "mine.txt"
    assert f"move mine.txt out of {stray.parent}" in docdelta("update", docs, status=1).err
    stray.unlink()
    (home / "docs/current.json").write_text("{")
    docdelta(*remedy_in(docdelta("verify", "--index", "docs", status=1).out))
    docdelta("verify", "--index", "docs")


@pytest.mark.parametrize(
    "last_step", ["update", "update of a download", "rollback", "rollback undone", "rollback to a download"]
)
def test_a_damaged_pointer_is_put_back_as_it_was(docdelta, docs, tiny, home, tmp_path, last_step):
    docdelta("update", docs, "--model", tiny, "--index", "x")
    if last_step.endswith("a download"):
        docdelta("publish", tmp_path / "remote", "--index", "x")
        shutil.rmtree(home / "x")
        docdelta("download", tmp_path / "remote", "--index", "x")
    docdelta("update", write(docs, {"new.md": "# New\n\nA page."}), "--index", "x")
    newest = active("x").id
    if last_step.startswith("rollback"):
        docdelta("rollback", "--index", "x")
    if last_step == "rollback undone":
        docdelta("rollback", newest, "--index", "x")
    before = active("x").id
    (home / "x/current.json").write_text("{")

    docdelta(*remedy_in(docdelta("verify", "--index", "x", status=1).out))

    assert active("x").id == before
    docdelta("update", docs, "--index", "x")
    docdelta("publish", tmp_path / "remote", "--index", "x")


def test_a_repaired_model_is_still_stored_once(docdelta, docs, tiny, home):
    for name in ("one", "two"):
        docdelta("update", docs, "--model", tiny, "--index", name)
    flip(active("one").path / "model.gguf")
    for name in ("one", "two"):
        docdelta("update", docs, "--index", name)
    assert (active("one").path / "model.gguf").samefile(active("two").path / "model.gguf")
