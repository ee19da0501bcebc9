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


def follow_the_remedy(docdelta, *options):
    error = docdelta("search", "pool", *options, status=1).err
    docdelta(*shlex.split(error.split("`")[1])[1:])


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


@pytest.mark.parametrize("way_out", ["rollback", "download", "delete"])
def test_damaged_rows_fail_an_update_and_the_named_remedy_works(docdelta, docs, tiny, tmp_path, way_out):
    docdelta("update", docs, "--model", tiny)
    if way_out == "rollback":
        write(docs, {"new.md": "# New\n\nA page."})
        docdelta("update", docs)
    if way_out == "download":
        docdelta("publish", tmp_path / "remote")
    flip(newest_data_file(active("docs")))

    assert f"`docdelta {way_out} " in docdelta("update", docs, status=1).err
    follow_the_remedy(docdelta)

    docdelta("update", docs, "--model", tiny)
    assert docdelta("search", "pool", "--json").json["hits"]
