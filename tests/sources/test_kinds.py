"""Opening a source by its kind."""

from indexer.config import SourceConfig
from indexer.pages import Failed, Page, Workspace
from indexer.sources import open_sources
from tests.support.site import page


def test_a_site_is_told_that_it_may_shrink(crawl, site):
    known = crawl({"/docs/": page("Home", "a"), "/docs/a": page("A")}).known
    site.routes["/docs/a"] = page("Sign in", text="Run the command.")
    config = SourceConfig(name="docs", site=site.url("/docs/"))
    for allowed, expected in ((False, Failed), (True, Page)):
        with open_sources(config, Workspace(allow_shrink=allowed)) as [source]:
            events = {getattr(event, "key", None): event for event in source.scan(known)}
        assert isinstance(events[site.url("/docs/a")], expected)
