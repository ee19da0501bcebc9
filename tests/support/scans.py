"""Scans a source again and again, keeping between scans what an update would."""

import json

from indexer.config.settings import SourceConfig
from indexer.content.pages import Failed, Known, Note, Page, Skipped
from indexer.sources import open_sources
from indexer.sources.credentials import authorize


class Scans:
    """After `run`: `pages` is what an index would hold, and the rest describes the last scan.

    Keys are shown without the prefix `strip`.
    """

    def __init__(self, strip="", **settings):
        self.strip, self.settings = strip, settings
        self.known, self._bodies = {}, {}

    def run(self, **changes):
        self.settings |= changes
        known, bodies, events, self.loaded = {}, {}, [], []
        config = SourceConfig(name="docs", **self.settings)
        if config.token_env or config.headers_env:
            authorize([config], agrees=lambda question: True)
        with open_sources(config) as [source]:
            for event in source.scan(self.known):
                events.append(event)
                if isinstance(event, Page):
                    before = self.known.get(event.key)
                    held = before and before.reusable and before.hash == event.hash
                    bodies[event.key] = self._bodies[event.key] if held else event.load()
                    self.loaded += [] if held else [self._short(event.key)]
                if isinstance(event, Page | Skipped) and (event.hash or event.memo):
                    memo = json.loads(json.dumps(event.memo))
                    known[event.key] = Known(event.hash, memo, isinstance(event, Page))

        keys = [event.key for event in events if not isinstance(event, Note)]
        assert len(keys) == len(set(keys)), "a key was mentioned twice"
        failures = [event for event in events if isinstance(event, Failed)]
        kept = {event.key for event in failures}
        if any(event.hides_pages for event in failures):
            kept |= self.known.keys() - set(keys)
        self.known = known | {key: self.known[key] for key in kept if key in self.known}
        self._bodies = bodies | {key: self._bodies[key] for key in kept if key in self._bodies}

        self.events = events
        self.pages = {self._short(key): body.decode(errors="replace") for key, body in self._bodies.items()}
        self.failed = {self._short(event.key): event.reason for event in failures}
        self.skipped = {
            self._short(event.key): event.reason for event in events if isinstance(event, Skipped)
        }
        self.notes = "\n".join(event.text for event in events if isinstance(event, Note))
        return self

    def fresh(self):
        return Scans(self.strip, **self.settings).run()

    def outdate(self):
        """As after a new extractor: every page has to be loaded again."""
        self.known = {key: Known(entry.hash, entry.memo, False) for key, entry in self.known.items()}
        return self

    def _short(self, key):
        return key.removeprefix(self.strip)
