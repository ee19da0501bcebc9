"""MDN's pages with their Baseline status and first browser versions."""

import json
import logging
import shutil

import pytest

from tests.support.docs import active, contents, write
from tests.support.registries import Registry, isolate


def page(title, keys, text="It does a thing."):
    return f"---\ntitle: {title}\nslug: Web/{title}\n{keys}\n---\n\n{text}\n\n## Syntax\n\nCall it.\n"


PAGES = {
    "at/index.md": page("at", "browser-compat: api.at"),
    "long/index.md": page("long", "browser-compat: api.at", "```js\n" + "step();\n" * 1200 + "```"),
    "both/index.md": page("both", "browser-compat:\n  - api.at\n  - api.at.odd"),
    "guide/index.md": page("guide", "page-type: guide"),
    "hidden/index.md": page("hidden", "draft: true\nbrowser-compat: api.at"),
}
CONFIG = 'name = "mdn"\n[[sources]]\nname = "mdn"\nfolder = "content"\npreset = "mdn"\n'


def release(registry, version, odd_firefox):
    everywhere = {name: {"version_added": "90"} for name in ("chrome", "edge", "firefox", "safari")}
    odd = {
        "chrome": [{"version_added": "7", "flags": [{}]}, {"version_added": "5", "prefix": "-webkit-"}],
        "edge": {"version_added": "12", "version_removed": "79"},
        "firefox": {"version_added": odd_firefox, "partial_implementation": True},
        "safari": {"version_added": "preview"},
        "safari_ios": {"version_added": "17"},
    }
    compat = {"api": {"at": {"__compat": {"support": everywhere}, "odd": {"__compat": {"support": odd}}}}}
    by_key = {
        "api.at": {"baseline": "high", "baseline_low_date": "2022-03-14"},
        "api.at.odd": {"baseline": False},
    }
    features = {"features": {"at": {"status": {"baseline": False, "by_compat_key": by_key}}, "moved": {}}}
    for name, data in (("@mdn/browser-compat-data", compat), ("web-features", features)):
        registry.add_npm(name, version, {"data.json": json.dumps(data)})


@pytest.fixture
def registry(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)
    with Registry() as registry:
        registry.make_default(monkeypatch)
        release(registry, "1.0.0", False)
        yield registry


@pytest.fixture
def update(docdelta, tmp_path, tiny, registry):
    """The pages are indexed without the setting, which is then turned on."""
    write(tmp_path / "content", PAGES)
    (tmp_path / "docdelta.toml").write_text(CONFIG)
    docdelta("update", "--model", tiny)
    (tmp_path / "docdelta.toml").write_text(CONFIG + "browser_support = true\n")
    return lambda: docdelta("update", "--json")


def test_pages_get_a_line_and_new_data_rebuilds_only_those_that_differ(
    docdelta, update, registry, tiny, caplog
):
    report = update().json
    assert (report["pages"]["changed"], report["chunks"]["embedded"]) == (3, 0)
    line = (
        "> **Browser support:** Baseline widely available (in all main browsers since 2022-03). "
        "From Chrome 90, Edge 90, Firefox 90, Safari 90. "
        "(Data: MDN's browser-compat-data, and web-features.)"
    )
    assert f"It does a thing.\n\n{line}\n\n## Syntax" in docdelta("read", "at/index.md").out
    assert docdelta("read", "long/index.md").out.startswith(f"# long\n\n{line}\n\n```js\nstep();")
    assert (
        "`api.at.odd`: Not Baseline: limited availability. From Chrome 5 (prefixed `-webkit-`), "
        "Safari iOS 17. Not in Edge, Firefox, Safari." in docdelta("read", "both/index.md").out
    )
    assert "hidden" not in (active("mdn").path / "cache.json").read_text()

    release(registry, "2.0.0", "130")
    with caplog.at_level(logging.DEBUG, "indexer.update.scan"):
        report = update().json
    assert [text for text in caplog.messages if text.startswith("building")] == ["building both/index.md"]
    assert (report["pages"]["changed"], report["chunks"]["embedded"]) == (1, 0)
    assert "Firefox 130 (partly)" in docdelta("changes").out
    docdelta("update", "--index", "fresh", "--config", "docdelta.toml", "--model", tiny)
    assert contents("fresh") == contents("mdn")


def test_with_no_data_even_an_edited_page_keeps_its_line(docdelta, update, registry, home, tmp_path):
    update()
    registry.go_down()
    for folder in home.glob(".*"):
        shutil.rmtree(folder, ignore_errors=True)
    write(tmp_path / "content", {"at/index.md": page("at", "browser-compat: api.at", "It is edited.")})
    run = update()
    assert (run.json["pages"]["changed"], "keep the browser support" in run.err) == (1, True)
    assert "It is edited.\n\n> **Browser support:** Baseline widely" in docdelta("read", "at/index.md").out


def test_turning_it_off_takes_the_lines_out(docdelta, update, tmp_path):
    update()
    (tmp_path / "docdelta.toml").write_text(CONFIG)
    assert update().json["chunks"]["embedded"] == 0
    assert "Browser support" not in docdelta("read", "at/index.md").out
