"""What a site's robots.txt allows."""

from protego import Protego

from indexer.decoding import decode_unicode
from indexer.errors import DocdeltaError
from indexer.sources.site.fetching import AGENT, Fetcher
from indexer.sources.site.listings import rehome
from indexer.sources.site.urls import origin_of, resolve, same_site

MAX_CRAWL_DELAY_SECONDS = 60.0


class Robots:
    """Raises `DocdeltaError` if the rules cannot be learned, which forbids all crawling."""

    def __init__(self, home: str, fetcher: Fetcher) -> None:
        self.origin = origin_of(home)
        url, reply = fetcher.follow(
            f"{self.origin}/robots.txt", lambda hop: same_site(hop, home), fetcher.get
        )
        if reply.transient:
            raise DocdeltaError(f"cannot read {url}: {reply.reason}; check the address, or try again later")
        self._rules = Protego.parse(decode_unicode(reply.body) if reply.status == 200 else "")
        fetcher.pace.delay = min(self._rules.crawl_delay(AGENT) or 0.0, MAX_CRAWL_DELAY_SECONDS)
        self.sitemaps = [rehome(home, link) for href in self._rules.sitemaps if (link := resolve(url, href))]

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, AGENT))
