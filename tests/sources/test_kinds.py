"""Opening a source by its kind."""

import subprocess
import sys
from inspect import signature
from typing import get_args

import pytest

from indexer.config.settings import SourceConfig, SourceKind
from indexer.content.pages import Failed, Page, Workspace
from indexer.errors import NotFound, Unreachable
from indexer.sources import open_sources
from indexer.sources.kinds import KINDS, Kind, load_kind
from tests.support.git import Repo
from tests.support.scans import Scans
from tests.support.site import page


def test_a_site_is_told_that_it_may_shrink(crawl, site):
    known = crawl({"/docs/": page("Home", "a"), "/docs/a": page("A")}).known
    site.routes["/docs/a"] = page("Sign in", text="Run the command.")
    config = SourceConfig(name="docs", site=site.url("/docs/"))
    for allowed, expected in ((False, Failed), (True, Page)):
        with open_sources(config, Workspace(allow_shrink=allowed)) as [source]:
            events = {getattr(event, "key", None): event for event in source.scan(known)}
        assert isinstance(events[site.url("/docs/a")], expected)


def test_every_kind_has_a_row_whose_module_fits():
    assert set(KINDS) == set(get_args(SourceKind))
    for name in KINDS:
        for function in ("describe", "public_location", "open_sources"):
            _, *parameters = signature(getattr(Kind, function)).parameters
            assert list(signature(getattr(load_kind(name), function)).parameters) == parameters


def test_naming_a_source_does_not_import_the_crawler():
    program = "import sys, indexer.sources as s; s.describe('docs'); sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_failures_have_types_and_the_log_has_no_credential(tmp_path, site, caplog):
    repo = Repo(tmp_path / "repo")
    repo.commit({"a.md": "A"})
    caplog.set_level("DEBUG", "indexer")
    for settings, expected in [
        ({"folder": str(tmp_path / "absent")}, NotFound),
        ({"git": repo.url, "ref": "absent"}, NotFound),
        ({"git": repo.url, "tags": "absent*"}, NotFound),
        ({"git": site.url("/kit.git?token=hunter2").replace("//", "//me:hunter2@")}, Unreachable),
    ]:
        with pytest.raises(expected) as caught:
            Scans(**settings).run()
        assert caught.value.remedy
    assert site.url("/kit.git") in caplog.text
    assert "hunter2" not in caplog.text
