"""Models from the Hub."""

from pathlib import Path

from indexer.remotes.hub_client import bars_on_terminals_only, hub_errors


def fetch_model(repo: str, patterns: list[str], revision: str | None = None) -> Path:
    """Download a model's matching files into the Hub client's cache, and return their folder."""
    from huggingface_hub import snapshot_download

    with hub_errors(repo), bars_on_terminals_only():
        return Path(snapshot_download(repo, allow_patterns=patterns, revision=revision))
