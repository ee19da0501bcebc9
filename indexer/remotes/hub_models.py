"""Models from the Hub."""

import logging
from pathlib import Path

from indexer.remotes.hub_client import bars_on_terminals_only, hub_errors

log = logging.getLogger(__name__)


def fetch_model(repo: str, patterns: list[str], revision: str | None = None) -> Path:
    """Download a model's matching files into the Hub client's cache, and return their folder."""
    from huggingface_hub import snapshot_download

    log.info("Downloading the model %s at %s", repo, revision or "its newest commit")
    with hub_errors(repo), bars_on_terminals_only():
        return Path(snapshot_download(repo, allow_patterns=patterns, revision=revision))
