"""What the indexes of one home share."""

import shutil

from tests.support.docs import active


def test_a_home_stores_a_model_once_and_never_links_to_the_users_file(docdelta, docs, tiny, tmp_path):
    own = shutil.copy(tiny, tmp_path / "own.gguf")
    for name in ("first", "second", tmp_path / "elsewhere"):
        docdelta("update", docs, "--index", name, "--model", own)
    docdelta("publish", "./remote", "--index", tmp_path / "elsewhere")
    report = docdelta("download", "./remote", "--index", "third", "--json").json
    assert report["bytes_transferred"] < own.stat().st_size
    inodes = {(active(name).path / "model.gguf").stat().st_ino for name in ("first", "second", "third")}
    assert len(inodes) == 1
    assert own.stat().st_nlink == 1


def test_a_damaged_model_is_not_shared(docdelta, docs, tiny):
    docdelta("update", docs, "--index", "first", "--model", tiny)
    (active("first").path / "model.gguf").write_bytes(tiny.read_bytes()[::-1])
    docdelta("update", docs, "--index", "second", "--model", tiny)
    docdelta("verify", "--index", "second")
