"""What a site's robots.txt allows, after RFC 9309."""

import logging
import re
from functools import partial

from protego import Protego

from indexer.errors import Unreachable
from indexer.sources.site.fetching import AGENT, Fetcher
from indexer.sources.site.journal import Journal
from indexer.sources.site.listings import rehome
from indexer.sources.site.urls import origin_of, resolve_all
from indexer.text.decoding import decode_unicode

log = logging.getLogger(__name__)

MAX_CRAWL_DELAY_SECONDS = 60.0
MAX_ROBOTS_BYTES = 512_000
MAX_ROBOTS_AGE_SECONDS = 24 * 3600

_AGENT_LINE = re.compile(r"\s*user[-\s]*agent[\s:]+([\w*-]*)", re.I)


class Robots:
    """Raises `Unreachable` if the rules cannot be learned, which forbids all crawling."""

    def __init__(self, home: str, fetcher: Fetcher, journal: Journal) -> None:
        self.origin = origin_of(home)
        url = f"{self.origin}/robots.txt"
        saved = journal.find(url, "robots", MAX_ROBOTS_AGE_SECONDS)
        body = saved.load_body() if saved else _download(url, fetcher)
        if not saved:
            journal.save(url, "robots", b"", body)
        self._rules = Protego.parse("\n".join(map(_name_agent, decode_unicode(body).splitlines())))
        fetcher.pace.delay = min(self._rules.crawl_delay(AGENT) or 0.0, MAX_CRAWL_DELAY_SECONDS)
        log.info("%s asks for %s s between requests", url, fetcher.pace.delay)
        self.sitemaps = [rehome(home, link) for link in resolve_all(url, self._rules.sitemaps)]

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, AGENT))


def _download(url: str, fetcher: Fetcher) -> bytes:
    """The rules, which may be on another host. Of a long file, the lines within the limit count."""
    get = partial(fetcher.get, limit=MAX_ROBOTS_BYTES)
    final, reply = fetcher.follow(url, fetcher.may_follow, get)
    if reply.transient:
        raise Unreachable(f"cannot read {final}: {reply.reason}", "check the address, or try again later")
    if reply.status != 200:
        return b""
    return reply.body.rpartition(b"\n")[0] if reply.too_large else reply.body


def _name_agent(line: str) -> str:
    """Have a `User-agent` line name us, everyone or someone else, by its whole product token.

    Protego would take any prefix of our name for us, and would copy a group's rules for each of its agents.
    """
    match = _AGENT_LINE.match(line)
    if match is None:
        return line
    token = match[1].lower()
    if token == "*":
        return "User-agent: *"
    return f"User-agent: {AGENT if token.strip('*') == AGENT else 'other'}"
