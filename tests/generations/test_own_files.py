"""No command deletes a file that it cannot tell is ours, and a published folder is no index."""

import shutil

import pytest

from tests.support.docs import active, files_under, write

FOLDERS = ("pending", "incoming", "staging", "spool", "trash", "fulltext", "pending/source-code")


def users_files(folder, names):
    write(folder, dict.fromkeys(names, "Mine."))
    return {folder / name: b"Mine." for name in names}


def test_a_folder_with_only_the_users_own_pending_keeps_it(docdelta, docs, tiny, tmp_path):
    mine = users_files(tmp_path / "inbox", ["pending/invoice.txt", "pending/2026/notes.sqlite"])
    docdelta("update", docs, "--model", tiny, "--index", "./inbox")
    assert files_under(tmp_path / "inbox/pending") == mine


def test_no_command_deletes_the_users_files_from_an_indexs_folders(docdelta, docs, tiny, tmp_path):
    index = tmp_path / "index"
    docdelta("update", docs, "--model", tiny, "--index", index)
    names = [f"{folder}/{name}" for folder in FOLDERS for name in ("mine.txt", "manifest.json")]
    mine = users_files(index, [*names, f"generations/{'a' * 16}/mine.txt"])
    write(docs, {"new.md": "# New"})
    for command in (
        ["update"],
        ["publish", "./remote"],
        ["gc", "--compact"],
        ["download", "./remote", "--force"],
        ["rollback"],
        ["gc", "--keep", 1],
    ):
        docdelta(*command, "--index", index)
        assert mine.items() <= files_under(index).items(), command
    docdelta("delete", index)
    assert files_under(index) == mine


def test_a_repair_moves_a_stray_file_aside(docdelta, docs, tiny, home):
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", "./remote")
    users_files(active("docs").path, ["mine.txt"])
    docdelta("download", "./remote", "--index", "docs")
    docdelta("verify")
    assert [path.read_text() for path in home.rglob("mine.txt")] == ["Mine."]


def test_a_publish_expires_only_its_own_files(docdelta, docs, tiny, tmp_path):
    mine = users_files(tmp_path / "remote", [f"generations/{'a' * 16}/mine.txt"])
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", "./remote")
    assert mine.items() <= files_under(tmp_path / "remote").items()


def test_what_a_stopped_update_left_is_cleared_in_a_new_index(docdelta, docs, tiny, home, tmp_path):
    """A scheduled job unpacks `pending/` into an empty folder."""
    docdelta("update", docs, "--model", tiny, "--time-limit", "1e-9", status=4)
    restored = shutil.copytree(home / "docs/pending", tmp_path / "job/pending")
    (source,) = restored.glob("source-*")
    write(source, {"crawl.sqlite": "", "packages.begun": ""})
    report = docdelta("update", docs, "--model", tiny, "--index", "./job", "--json").json
    assert report["chunks"]["embedded"] < report["chunks"]["total"]
    assert not restored.exists()


@pytest.mark.parametrize("command", ["delete", "update", "download", "gc", "rollback", "remove"])
def test_only_publish_writes_to_a_published_folder(docdelta, docs, tiny, tmp_path, command):
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", remote := tmp_path / "remote")
    before = files_under(remote)
    arguments = {"update": [docs], "download": [remote], "remove": ["docs"]}.get(command, [])
    target = [remote] if command == "delete" else ["--index", remote]
    assert "published folder" in docdelta(command, *arguments, *target, status=1).err
    assert files_under(remote) == before


def test_delete_leaves_no_empty_folder_of_a_killed_run_of_release_0_2(docdelta, docs, tiny, home):
    docdelta("update", docs, "--model", tiny)
    for name in ("staging", "spool", "trash"):
        (home / "docs" / name).mkdir()
    docdelta("delete", "docs")
    assert not (home / "docs").exists()
