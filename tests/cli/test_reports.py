"""What an update prints, and the copy of the page cache that it leaves."""

from dataclasses import replace

from indexer import Docs
from indexer.cli.reporting import outcome_of
from indexer.update.report import UnresolvedItem
from tests.support.docs import active, write
from tests.support.unfinished import be_eager, watch_activations


def test_versions_that_lack_the_same_thing_share_a_line(docs, tiny):
    items = [UnresolvedItem(source, "a.md", "include", "b.md") for source in ("kit@1", "kit@2")]
    report = replace(Docs().update(docs, model=tiny), unresolved_items=items)
    assert outcome_of(report).text.count("Unresolved in a.md") == 1


def test_a_stopped_source_stays_out_of_the_cache_copy(docdelta, docs, tiny, tmp_path, monkeypatch):
    def interrupt(generation):
        raise KeyboardInterrupt

    config = f'name = "a"\nmodel = "{tiny}"\ncache = "cache.json"\n[[sources]]\nname = "a"\nfolder = "docs"\n'
    write(tmp_path, {"docdelta.toml": config})
    write(tmp_path / "other", {f"{n}/stopped.md": f"# Stopped {n}\n\nText {n}." for n in range(100)})
    docdelta("update")
    with monkeypatch.context() as patch:
        be_eager(patch.setattr)
        watch_activations(patch, interrupt)
        docdelta("update", "./other", status=130)
    docdelta("update", docs, "--name", "a")
    assert active("a").manifest.waiting
    assert "stopped.md" not in (tmp_path / "cache.json").read_text()
