"""`rollback` and `publish` return a remote to what it published before, and send nothing that is withheld."""

import json
import shlex

import pytest

from indexer.generations.home import locate
from tests.support.docs import active, contents, write
from tests.support.forensics import MARK, marks_in

FIRST = {"zq0x", "zq1x", "zq2x", "zq3x"}


class Publisher:
    """Four pages, with the words in `FIRST`, indexed as `notes` and published."""

    def __init__(self, docdelta, root, model):
        self.docdelta, self.remote = docdelta, root / "remote"
        self.folder = write(root / "notes", {f"{n}.md": f"# Page\n\nzq{n}x" for n in range(4)})
        self.update({}, "--model", model)
        self.first = self.publish()

    def run(self, *arguments, index="notes", status=0):
        return self.docdelta(*arguments, "--index", index, status=status)

    def update(self, pages, *options):
        self.run("update", write(self.folder, pages), *options)

    def publish(self, *options, index="notes"):
        return json.loads(self.run("publish", self.remote, "--json", *options, index=index).out)["generation"]

    def take_back(self, index="notes"):
        self.run("rollback", index=index)
        return self.publish(index=index)

    def follow(self, refusal):
        self.docdelta(*shlex.split(refusal.err.split("`")[1])[1:])

    def live(self):
        """The words that a reader who follows the remote has."""
        self.run("download", self.remote, index="reader")
        return set(MARK.findall(repr(contents("reader")[:2])))


@pytest.fixture
def notes(docdelta, tmp_path, tiny):
    return Publisher(docdelta, tmp_path, tiny)


def test_a_page_that_no_remote_had_is_not_sent(notes):
    notes.update({"pay.md": "# Pay\n\nzq50x"})
    notes.update({}, "--exclude", "pay.md")
    notes.publish()
    assert notes.take_back() == notes.first
    assert "zq50x" not in marks_in(notes.remote)


def test_every_update_since_the_publish_before_is_taken_back(notes, store):
    notes.remote = store.write_to
    first = notes.publish()
    notes.update({"bad.md": "# Bad\n\nzq50x"})
    notes.update({"0.md": "# Page\n\nzq51x"})
    notes.publish()
    assert first not in locate("notes").held()
    assert notes.live() > {"zq50x", "zq51x"}
    assert notes.take_back() == first
    assert notes.live() == FIRST


def test_publishes_are_taken_back_one_by_one_and_a_withdrawn_one_is_passed_over(notes):
    def release(word):
        notes.update({"0.md": "# Page\n\nA draft."})
        notes.update({"0.md": f"# Page\n\n{word}"})
        return notes.publish()

    second = release("zq50x")
    release("zq51x")
    assert notes.take_back() == second
    release("zq52x")
    assert notes.take_back() == second
    assert notes.live() == FIRST - {"zq0x"} | {"zq50x"}


def test_a_machine_that_has_only_downloaded_can_take_a_publish_back(notes):
    notes.update({"bad.md": "# Bad\n\nzq50x"})
    notes.publish()
    notes.run("download", notes.remote, index="job")
    assert notes.take_back("job") == notes.first


def test_an_unpublished_update_is_undone_without_the_remote(notes, tmp_path):
    notes.update({"0.md": "# Page\n\nzq50x"})
    second = active("notes").id
    notes.update({"new.md": "# New\n\nzq51x"})
    notes.remote.rename(tmp_path / "away")
    notes.run("rollback")
    assert active("notes").id == second
    (tmp_path / "away").rename(notes.remote)
    notes.publish()
    assert notes.live() == FIRST - {"zq0x"} | {"zq50x"}


def test_a_remote_that_cannot_be_read_leaves_the_index_as_it_is(notes):
    notes.update({"0.md": "# Page\n\nzq50x"})
    notes.update({"0.md": "# Page\n\nzq51x"})
    bad = notes.publish()
    (notes.remote / "current.json").write_text("{")
    assert str(notes.remote) in notes.run("rollback", status=1).err
    assert active("notes").id == bad


@pytest.mark.parametrize("how", ["edit", "exclude", "remove"])
def test_text_that_went_before_it_was_published_is_never_sent(notes, tmp_path, how):
    if how == "remove":
        notes.run("update", write(tmp_path / "diary", {"a.md": "# Diary\n\nzq50x"}))
        notes.run("remove", "diary")
    else:
        notes.update({"pay.md": "# Pay\n\nzq50x"})
        notes.update({"pay.md": "# Pay\n\nzq51x"}, *["--exclude", "pay.md"] * (how == "exclude"))
    notes.run("rollback")
    # An update of another source does not make it fit to send, and neither does force.
    notes.run("update", write(tmp_path / "other", {"a.md": "# Other"}))
    refusal = notes.run("publish", notes.remote, "--force", status=1)
    if how == "remove":
        notes.run("remove", "diary")
    else:
        notes.follow(refusal)
    notes.publish()
    assert "zq50x" not in marks_in(notes.remote)


def test_an_update_that_cannot_read_a_page_does_not_clear_its_old_text(notes):
    notes.update({"pay.ipynb": '{"cells": [{"cell_type": "markdown", "source": "# Pay\\n\\nzq50x"}]}'})
    notes.update({"pay.ipynb": '{"cells": [{"cell_type": "markdown", "source": "# Pay"}]}'})
    notes.run("rollback")
    notes.run("update", write(notes.folder, {"pay.ipynb": "{"}), status=3)
    notes.run("publish", notes.remote, "--allow-partial", status=1)
    assert "zq50x" not in marks_in(notes.remote)


@pytest.mark.parametrize("how", ["exclude", "gitignore", "draft"])
def test_a_published_page_that_is_left_out_now_does_not_return(notes, how):
    hidden = {"gitignore": {".gitignore": "0.md"}, "draft": {"0.md": "---\ndraft: true\n---\n\nzq0x"}}
    (notes.folder / "1.md").unlink()
    notes.update(
        {"bad.md": "# Bad\n\nzq50x"} | hidden.get(how, {}), *["--exclude", "0.md"] * (how == "exclude")
    )
    notes.publish()
    assert notes.live() == {"zq2x", "zq3x", "zq50x"}
    notes.take_back()
    assert notes.live() == FIRST - {"zq0x"}


def test_a_removed_source_does_not_return_until_it_is_added_again(notes, tmp_path):
    notes.run("update", diary := write(tmp_path / "diary", {"a.md": "# Diary\n\nzq60x"}))
    notes.publish()
    notes.run("remove", "diary")
    notes.update({"bad.md": "# Bad\n\nzq50x"})
    notes.publish()
    notes.take_back()
    assert notes.live() == FIRST
    notes.run("update", diary)
    notes.publish()
    assert notes.live() == FIRST | {"zq60x"}


def test_a_renamed_source_is_not_taken_for_a_removed_one(notes):
    notes.update({"bad.md": "# Bad\n\nzq50x"}, "--name", "handbook")
    assert [info.name for info in active("notes").manifest.sources] == ["handbook"]
    notes.publish()
    assert notes.take_back() == notes.first


def test_a_colleagues_exclusion_holds_when_an_earlier_generation_is_downloaded(notes):
    notes.update({"bad.md": "# Bad\n\nzq50x"}, "--exclude", "0.md")
    notes.publish()
    notes.run("download", notes.remote, "--generation", notes.first, index="job")
    notes.follow(notes.run("publish", notes.remote, "--force", index="job", status=1))
    notes.publish("--force", index="job")
    assert notes.live() == FIRST - {"zq0x"}


def test_what_one_remote_is_taken_back_to_does_not_reach_another(notes, tmp_path):
    notes.update({"0.md": "# Page\n\nzq50x"})
    notes.publish()
    notes.run("publish", tmp_path / "public")
    notes.run("rollback")
    notes.run("publish", tmp_path / "public", status=1)
    assert "zq0x" not in marks_in(tmp_path / "public")
    notes.run("publish", tmp_path / "new", status=1)
    assert not (tmp_path / "new").exists()
    assert notes.publish() == notes.first


def test_a_remote_that_release_0_2_wrote_is_taken_back_too(notes):
    notes.update({"bad.md": "# Bad\n\nzq50x"})
    notes.update({"0.md": "# Page\n\nzq51x"})
    notes.publish()
    pointer = json.loads((notes.remote / "current.json").read_text())
    pointer.pop("previous", None)
    (notes.remote / "current.json").write_text(json.dumps(pointer))
    assert notes.take_back() == notes.first


@pytest.mark.parametrize("is_related", [True, False])
def test_undoing_a_forced_download_takes_no_colleagues_publish_back(notes, tmp_path, tiny, is_related):
    if is_related:
        notes.run("download", notes.remote, index="mine")
    folder = write(tmp_path / "mine", {"a.md": "# Mine\n\nzq60x"})
    notes.run("update", folder, "--model", tiny, index="mine")
    own = active("mine").id
    notes.update({"new.md": "# New\n\nzq50x"})
    notes.publish()
    notes.run("download", notes.remote, "--force", index="mine")
    notes.run("rollback", index="mine")
    assert active("mine").id == own
    notes.run("update", folder, index="mine")
    assert "does not descend" in notes.run("publish", notes.remote, index="mine", status=1).err
    assert notes.live() == FIRST | {"zq50x"}


def test_a_refusal_names_an_index_outside_the_home_by_its_path(notes, tmp_path):
    """The home has an index of the same name, whose work `download --force` would replace."""
    elsewhere = tmp_path / "my job/notes"
    notes.run("download", notes.remote, index=elsewhere)
    notes.update({"new.md": "# New\n\nzq50x"})
    second = notes.publish()
    notes.update({"new.md": "# New\n\nzq51x"})
    unpublished = active("notes").id
    notes.follow(notes.run("publish", notes.remote, index=elsewhere, status=1))
    assert (active(elsewhere).id, active("notes").id) == (second, unpublished)


def test_a_refusal_names_no_update_for_a_frozen_version(notes, tmp_path):
    for word in ("zq50x", "zq51x"):
        notes.run("update", write(tmp_path / "api", {"a.md": f"# API\n\n{word}"}), "--version", 1)
    notes.run("rollback")
    notes.run("update", tmp_path / "api", "--version", 2)
    notes.follow(notes.run("publish", notes.remote, status=1))
    notes.publish()
    assert notes.live() == FIRST | {"zq51x"}


@pytest.mark.parametrize("is_taken_back", [False, True])
def test_a_refusal_names_no_update_for_a_colleagues_source(notes, tmp_path, is_taken_back):
    notes.run("download", notes.remote, index="job")
    notes.update({"0.md": "# Page\n\nzq50x"})
    notes.publish()
    notes.run("download", index="job")
    notes.run("rollback", index="job")
    if is_taken_back:
        notes.publish(index="job")
    notes.follow(notes.run("publish", tmp_path / "public", index="job", status=1))
    notes.run("publish", tmp_path / "public", index="job")
    assert ("zq0x" in marks_in(tmp_path / "public")) == is_taken_back
