"""A twin is the Markdown version of an HTML page. Its bytes are indexed, under the page's URL.

The OpenAPI description that a viewer such as Swagger UI loads is the twin of the viewer's page.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from indexer.config.settings import SourceConfig
from indexer.sources.site.responses import Finding, Response
from indexer.sources.site.urls import page_of, path_of, stem

_MENU_CHARACTERS = 80
"""A page may have this much more than its twin merely for its breadcrumbs and buttons."""


def wants_twins(config: SourceConfig) -> bool:
    """A source that has selectors wants the HTML."""
    return config.content is None and not config.remove


def is_stub(twin: Response, page: Response) -> bool:
    """Whether a twin has much less than its page, as when a component builds the page from other data."""
    if page.is_shell or twin.format == "openapi":
        return False
    return 2 * twin.traits.size < page.traits.size - _MENU_CHARACTERS


def find_twins(findings: Mapping[str, Finding], stale: Iterable[Finding]) -> dict[str, Finding]:
    """For each HTML page, the twin that its own markup or a listing offers. A twin may have failed."""
    everything = [*findings.values(), *stale]
    listed = {url for finding in everything if finding.kind == "listing" for url in finding.response.links}
    listed_by_stem = {stem(url): url for url in sorted(listed) if path_of(url).endswith((".md", ".mdx"))}
    claimants: defaultdict[str, list[str]] = defaultdict(list)
    for finding in everything:
        page = finding.response
        if page.format == "html" and (finding.kind == "page" or page.is_shell):
            claimants[page.twin or listed_by_stem.get(stem(page.url), "")].append(page.url)

    twins: dict[str, Finding] = {}
    for twin_url, urls in claimants.items():
        twin = findings.get(twin_url)
        # A file that different pages all name is the twin of none.
        if twin and _could_be_twin(twin) and len(set(map(page_of, urls))) == 1:
            twins |= dict.fromkeys(urls, twin)
    return twins


def _could_be_twin(finding: Finding) -> bool:
    return finding.kind == "failed" or (finding.kind == "page" and finding.response.format != "html")
