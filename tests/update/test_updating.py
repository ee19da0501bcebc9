import json
import shutil
import subprocess
import sys

import gguf
import pytest

from indexer.content import chunking
from indexer.embedding import workers
from indexer.embedding.engine import Engine
from indexer.generations.index import Index
from tests.support.docs import PAGES, active, contents, files_under, library, write
from tests.support.workers import before_building


def counts(report):
    return {kind: count for kind, count in report["pages"].items() if count}


def test_no_change_makes_no_generation_and_loads_nothing_heavy(built, docs):
    before = active("docs").id
    script = "import sys; from indexer.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script, "update", docs], capture_output=True, text=True, check=True
    )
    assert not {"llama_cpp", "lancedb", "httpx", "huggingface_hub"} & set(run.stdout.split())
    assert active("docs").id == before


def test_an_edit_embeds_one_chunk_and_leaves_the_parent_untouched(built, docs):
    parent = active("docs")
    write(docs, {"pool.md": PAGES["pool.md"].replace("stay open", "remain")})
    report = built()
    assert (counts(report), report["chunks"]["embedded"]) == ({"changed": 1, "unchanged": 3}, 1)
    assert not parent.damage()
    data = {name for name in parent.manifest.files if "/data/" in name}
    assert data < active("docs").manifest.files.keys()


def test_new_bytes_with_the_same_text_are_no_change(built, docs, home):
    before = active("docs").id
    (docs / "pool.md").write_bytes(b"\xef\xbb\xbf" + PAGES["pool.md"].replace("\n", "\r\n").encode())
    assert (counts(built()), active("docs").id) == ({"unchanged": 4}, before)
    assert list(json.loads((home / "docs/state.json").read_text())["cache_overlay"]["docs"]) == ["pool.md"]


def test_delete_rename_empty_and_remove(docdelta, built, docs):
    (docs / "cache.md").unlink()
    (docs / "pool.md").rename(docs / "moved.md")
    report = built()
    assert (counts(report), report["chunks"]["embedded"]) == ({"added": 1, "removed": 2, "unchanged": 2}, 0)

    before = active("docs").id
    shutil.rmtree(docs)
    assert str(docs) in docdelta("update", "--index", "docs", status=1).err
    docs.mkdir()
    assert "--allow-shrink" in docdelta("update", docs, status=1).err
    assert active("docs").id == before
    assert built("--allow-shrink")["chunks"]["total"] == 0
    assert docdelta("search", "pool", "--json").json["hits"] == []
    write(docs, PAGES)
    assert counts(built()) == {"added": 4}


def test_similar_names_are_different_pages(built, docs):
    names = ["rate_limit.md", "rate-limit.md", "rate limit.md", "what's new.md", "c#.md", "100%.md"]
    write(docs, {name: f"# Page {number}\n\nText {number}." for number, name in enumerate(names)})
    built()
    write(docs, {"what's new.md": "# Page 3\n\nEdited."})
    assert counts(built()) == {"changed": 1, "unchanged": 9}
    texts = [library("docs").read(name).text.split("\n")[-1] for name in names]
    assert texts == ["Text 0.", "Text 1.", "Text 2.", "Edited.", "Text 4.", "Text 5."]


def test_the_last_word_of_a_long_list_and_a_long_line_is_found(built, docs):
    items = "\n".join(f"- item number {number}" for number in range(400))
    write(
        docs,
        {"list.md": f"# List\n\n{items} quokka", "line.md": "# Line\n\n" + "some words " * 1900 + "axolotl"},
    )
    built()
    for word in ("quokka", "axolotl"):
        assert word in library("docs").search(word).hits[0].text


@pytest.mark.parametrize("stop", ["interrupt", "time limit"])
def test_a_stopped_run_finishes_nothing_and_the_next_embeds_the_rest(
    docdelta, tmp_path, model, monkeypatch, home, stop
):
    folder = write(tmp_path / "many", {f"{number}.md": f"# Page {number}" for number in range(60)})
    saved, stream = [], workers.stream

    def watched(*arguments):
        for batch in stream(*arguments):
            if stop == "interrupt" and len(saved) >= 20:
                raise KeyboardInterrupt
            saved.extend(batch[0])
            yield batch

    with monkeypatch.context() as patch:
        patch.setattr(workers, "stream", watched)
        limit = ["--time-limit", "0.00001"] * (stop == "time limit")
        docdelta("update", folder, "--model", model, *limit, status=4 if limit else 130)
    assert Index(home / "many").finished() is None
    assert 0 < len(saved) < 60
    assert docdelta("update", folder, "--model", model, "--json").json["chunks"]["embedded"] == 60 - len(
        saved
    )
    assert not (home / "many/pending").exists()


def test_a_dry_run_counts_and_writes_nothing(docdelta, built, docs, home):
    write(docs, {"new.md": "# New\n\nText."})
    before = files_under(home)
    report = built("--dry-run")
    assert (report["pages"]["added"], report["chunks"]["embedded"]) == (1, 1)
    assert docdelta("update", docs, "--index", "other", "--dry-run", "--json").json["pages"]["added"] == 5
    assert files_under(home) == before


def test_a_new_chunker_rechunks_unchanged_pages(built, monkeypatch):
    monkeypatch.setattr(chunking, "VERSION", 0)
    before_building(monkeypatch, "indexer.content.chunking.CHUNK_CHARS = 30")
    assert built()["pages"]["changed"] == 4


def test_another_model_embeds_every_source_again_from_stored_text(docdelta, built, docs, tmp_path, model):
    extra = write(tmp_path / "extra", {"a.md": "# Extra\n\nMore."})
    docdelta("update", extra, "--index", "docs")
    other = shutil.copy(model, tmp_path / model.name)
    field = gguf.GGUFReader(other, "r+").get_field("bert.pooling_type")
    field.parts[field.data[0]][0] = gguf.PoolingType.CLS
    docdelta("update", extra, "--index", "fresh", "--model", other)
    docdelta("update", docs, "--index", "fresh")
    shutil.rmtree(extra)
    assert built("--model", other)["chunks"] == {"total": 7, "embedded": 7, "reused": 0}
    assert contents("docs") == contents("fresh")


def test_prefixes_reach_the_model(docdelta, docs, tmp_path, model, monkeypatch):
    seen, embed = [], Engine.embed
    monkeypatch.setattr(Engine, "embed", lambda self, texts: seen.extend(texts) or embed(self, texts))
    settings = f"model = '{model}'\nquery_prefix = 'Q: '\ndocument_prefix = 'D: '\n"
    (tmp_path / "docdelta.toml").write_text(settings + "[[sources]]\nname = 'docs'\nfolder = 'docs'")
    docdelta("update")
    docdelta("search", "pool")
    assert (sum(text.startswith("D: ") for text in seen), seen[-1]) == (6, "Q: pool")


def test_many_pages_are_built_by_workers_with_the_same_result(docdelta, built, docs, model, monkeypatch):
    monkeypatch.setattr("indexer.update.builder.ONE_WORKER_BYTES", 0)
    monkeypatch.setattr("indexer.update.builder.BATCH_BYTES", 100)
    docdelta("update", docs, "--index", "parallel", "--model", model)
    assert contents("parallel") == contents("docs")


def test_changes_name_pages_and_sections(docdelta, built, docs):
    edited = PAGES["pool.md"].replace("stay open", "remain").replace("## Closing", "## Ending")
    write(docs, {"pool.md": edited, "a|b<i>.md": "# New"})
    (docs / "cache.md").unlink()
    built()
    pages = docdelta("changes", "--json").json["pages"]
    assert [(page["kind"], page["url"]) for page in pages] == [
        ("added", "a|b<i>.md"),
        ("removed", "cache.md"),
        ("changed", "pool.md"),
    ]
    sections = [(section["kind"], section["anchor"]) for section in pages[2]["sections"]]
    assert sections == [("changed", "sizing"), ("added", "ending"), ("removed", "closing")]
    assert r"a\|b\<i\>\.md" in docdelta("changes", "--markdown").out
    assert "pool" not in docdelta("changes", "--markdown", "--no-pages").out
