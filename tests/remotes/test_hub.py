"""The Hub remote, through the real client."""

import fnmatch
import io
import os
import re
import shlex
import subprocess
import sys
import time

import pyarrow.parquet as pq
import pytest
import yaml

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError
from indexer.generations.manifest import ModelInfo, SourceInfo
from indexer.remotes import download, publish
from indexer.remotes.hub_client import LOG_IN
from indexer.remotes.hub_models import fetch_model
from tests.support.docs import write
from tests.support.generations import advance, blob, whole
from tests.support.hub import ATTRIBUTES, Blob, Reply, Repo, answer, corrupt, cut_short, lose_reply

NAME = "team/docs"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    return waits


def test_one_commit_each_and_only_the_delta_on_the_wire(hub, writer, reader):
    advance(writer)
    publish(writer, NAME)
    download(reader, NAME)
    assert hub.take_traffic() > 480_000
    advance(writer, {"chunks.lance/new": blob("new"), "chunks.lance/twin": blob("new")})
    publish(writer, NAME)
    assert 20_000 < hub.take_traffic() < 40_000
    download(reader, NAME)
    assert 20_000 < hub.take_traffic() < 26_000
    publish(writer, NAME)
    assert len(hub.repos[NAME].commits) == 1 + 2


def test_public_needs_consent(hub, writer):
    advance(writer)
    assert not publish(writer, NAME).public
    assert hub.repos[NAME].private
    assert publish(writer, "team/open", public=True).public
    advance(writer)
    hub.take_traffic()
    with pytest.raises(DocdeltaError, match="--public"):
        publish(writer, "team/open", force=True)
    assert all(request.startswith("GET") for request in hub.requests)


def test_a_dataset_of_other_data_is_left_alone(hub, writer):
    hub.repos[NAME] = Repo()
    hub.repos[NAME].files["train.csv"] = Blob(b"a,b")
    advance(writer)
    with pytest.raises(DocdeltaError, match="holds other data"):
        publish(writer, NAME)
    publish(writer, NAME, force=True)
    assert "train.csv" in hub.repos[NAME].files


def test_the_viewer_lists_no_page_that_is_gone(hub, docdelta, docs, tiny, in_pieces):
    def viewed():
        docdelta("publish", NAME)
        files = hub.repos[NAME].files
        header = yaml.safe_load(files["README.md"].data.decode().split("---\n")[1])
        globs = [config["data_files"][0]["path"] for config in header.get("configs", ())]
        tables = [io.BytesIO(files[path].data) for glob in globs for path in fnmatch.filter(files, glob)]
        return {key for table in tables for key in pq.read_table(table)["key"].to_pylist()}

    docdelta("update", write(docs, {f"{n}.md": f"# Page {n}" for n in range(20)}), "--model", tiny)
    assert "0.md" in viewed()
    (docs / "0.md").unlink()
    docdelta("update")
    assert "0.md" not in viewed()


def test_card(hub, writer):
    configs = [
        SourceConfig(name="mdn", git="https://git.example/content.git", preset="mdn"),
        SourceConfig(name="ours", version="1|<b>", folder="", license="MIT\n# [x](y)"),
    ]
    advance(
        writer,
        {"pages.parquet": blob("pages")},
        sources=tuple(
            SourceInfo(config=config, name=config.name, version=config.version) for config in configs
        ),
        model=ModelInfo(name="owner/model", dimensions=4, license="apache-2.0"),
    )
    publish(writer, NAME)
    _, header, text = hub.repos[NAME].files["README.md"].data.decode().split("---\n", 2)
    assert yaml.safe_load(header)["configs"][0]["data_files"][0]["path"] in hub.repos[NAME].files
    for expected in ("Mozilla Contributors", "CC BY-SA 2.5", r"apache\-2\.0", f"docdelta download {NAME}"):
        assert expected in text
    assert r"| ours\@1\|\<b\> | a local folder | 0 | MIT \# \[x\]\(y\) |" in text


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("route", [f"GET /api/datasets/{NAME}$", "/tree/", "PUT ", "/commit/", "/resolve/"])
def test_passing_failures_are_retried(hub, writer, reader, waits, status, route):
    advance(writer)
    hub.fault(route, answer(status, Retry_After="7"), times=2)
    publish(writer, NAME)
    download(reader, NAME)
    assert whole(reader) == whole(writer)
    assert max(waits) >= 7


@pytest.mark.parametrize("route", ["PUT ", "/commit/"])
def test_a_lasting_failure_publishes_nothing(hub, writer, route):
    advance(writer)
    hub.fault(route, answer(503), times=10_000)
    with pytest.raises(DocdeltaError, match=r"\A.*answered 503.*\Z"):
        publish(writer, NAME)
    assert "current.json" not in hub.repos[NAME].files


def test_a_commit_that_times_out_but_lands(hub, writer):
    advance(writer)
    hub.fault("/commit/", lose_reply)
    assert publish(writer, NAME).changed
    assert len(hub.repos[NAME].commits) == 1 + 1


def test_allow_missing_accepts_no_failure(hub, writer, reader, monkeypatch, tmp_path):
    advance(writer)
    publish(writer, NAME)
    for route, status in ("/api/datasets/", 503), ("/api/datasets/", 404), ("current.json", 500):
        hub.fault(route, answer(status), times=100)
        with pytest.raises(DocdeltaError, match=f"answered {status}"):
            download(reader, NAME, allow_missing=True)
        hub.heal()
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(DocdeltaError, match=r"private.*HF_TOKEN"):
        download(reader, NAME, allow_missing=True)
    assert not reader.path.exists()


def test_an_unreachable_hub(hub, writer, reader):
    advance(writer)
    hub.__exit__()
    for action in (
        lambda: download(reader, NAME, allow_missing=True),
        lambda: publish(writer, NAME),
        lambda: fetch_model("team/model", ["*.json"]),
    ):
        with pytest.raises(DocdeltaError, match=r"\Acannot reach team/.*retry\Z"):
            action()


def test_a_broken_transfer_is_retried_and_finished_files_are_kept(hub, writer, reader):
    advance(writer)
    publish(writer, NAME)
    hub.fault("model.gguf", cut_short, times=2)
    hub.fault("model.gguf", corrupt)
    with pytest.raises(DocdeltaError, match="SHA-256"):
        download(reader, NAME)
    assert reader.active() is None
    hub.take_traffic()
    download(reader, NAME)
    fetched = [request.rpartition("/")[2] for request in hub.requests if "/resolve/" in request]
    assert fetched == ["current.json", "manifest.json", "model.gguf"]
    assert whole(reader) == whole(writer)
    assert not reader.incoming.exists()


def test_a_commit_stays_short_and_the_attributes_list_only_what_is_there(hub, writer):
    advance(writer, {f"chunks.lance/data/part-{number}.lance": blob(number, 100) for number in range(20)})
    for _ in range(5):
        newest = advance(writer, {})
        publish(writer, NAME)
    # Beside the files there are the manifest, the card, the pointer, the attributes and one deletion.
    assert hub.operations[-1] == len(newest.manifest.files) + 5
    files = hub.repos[NAME].files
    first, *others = files[".gitattributes"].data.splitlines(keepends=True)
    assert first == ATTRIBUTES
    assert {line.split()[0].decode() for line in others} == {path for path in files if files[path].lfs}


@pytest.mark.parametrize("page", [b"<html>Bad gateway</html>", b"<html>Passerelle erron\xe9e</html>"])
def test_an_error_page_in_place_of_json_is_retried(hub, writer, page):
    advance(writer)
    hub.fault("validate-yaml", lambda serve: Reply(502, page))
    assert publish(writer, NAME).changed


def test_the_limit_on_downloads_is_named_and_not_retried(hub, writer, reader):
    advance(writer)
    publish(writer, NAME)
    headers = {"X-Error-Code": "EgressLimitReached", "X-Error-Message": "You have downloaded 9 TB"}
    hub.fault("current.json", lambda serve: Reply(402, b"", headers))
    with pytest.raises(DocdeltaError, match=r"402 \(You have downloaded 9 TB\).*limit"):
        download(reader, NAME)


@pytest.mark.parametrize("refuser", ["hub", "storage"])
def test_a_full_quota_is_named_through_xet_and_not_retried(hub, writer, tmp_path, refuser):
    advance(writer)
    token = Reply(200, {"casUrl": hub.url, "exp": 2**33, "accessToken": "loopback"})
    full = Reply(403, {"error": "Private storage limit reached"})
    hub.fault("xet-write-token", lambda serve: full if refuser == "hub" else token, times=100)
    hub.fault("/v[12]/", lambda serve: full, times=100)
    done = subprocess.run(
        [sys.executable, "-m", "indexer", "publish", NAME, "--index", writer.path],
        env=os.environ | hub.environment(tmp_path / "client") | {"HF_HUB_DISABLE_XET": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert re.fullmatch(r".*answered 403.*storage quota.*\n", done.stderr)
    assert refuser == "storage" or "Private storage limit reached" in done.stderr
    assert sum("/preupload/" in request for request in hub.requests) == 1


def test_the_command_for_logging_in_needs_nothing_on_the_path(hub, tmp_path):
    command = [*shlex.split(LOG_IN.split("`")[1]), "--help"]
    environment = os.environ | hub.environment(tmp_path) | {"PATH": "", "HF_HUB_OFFLINE": "1"}
    assert "--token" in subprocess.check_output(command, env=environment, text=True)
