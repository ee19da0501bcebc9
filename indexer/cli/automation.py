"""Steps of the update workflow that a shell cannot do. They are not part of the public interface.

python -m indexer.cli.automation sources-are-public CONFIG
python -m indexer.cli.automation keep-vectors INDEX
"""

import sys
from pathlib import Path

from indexer.config.project import load_config
from indexer.config.settings import SourceConfig, is_local
from indexer.errors import DocdeltaError
from indexer.generations.index import Index
from indexer.sources.local_git import ask_git
from indexer.sources.locations import without_credentials
from indexer.text.addresses import is_web

_SUBMODULE = "160000 "


def is_public(source: SourceConfig, checkout: Path) -> bool:
    """Tell whether anyone who can read the repository at `checkout` could read the source too."""
    if source.signs_in:
        return False
    location = source.location.removeprefix("git+")
    if not is_local(location):
        return is_web(location) and without_credentials(location) == location
    if source.kind != "folder":
        return False
    # A folder is public if it holds only the repository's own files. Git fails for one outside it.
    listing = ("--literal-pathspecs", "ls-files")
    tracked = ask_git(checkout, *listing, "--stage", "--", location)
    untracked = ask_git(checkout, *listing, "--others", "--exclude-standard", "--", location)
    if not tracked or untracked != "":
        return False
    return not any(line.startswith(_SUBMODULE) for line in tracked.splitlines())


def keep_vectors(index: Index) -> None:
    """Copy the active generation's vectors to `pending/`, from which an update of any copy takes them.

    The next run starts from the remote's generation, so that it follows whatever was published meanwhile.
    """
    from indexer.update.borrowing import stored_vectors
    from indexer.update.model import model_of
    from indexer.update.pending import open_pending

    generation = index.require_active()
    path = index.pending / f"{model_of(generation).space}.sqlite"
    with index.lock(), open_pending(path) as pending:
        for input_hashes, vectors in stored_vectors(generation):
            pending.save(input_hashes, vectors)


def main(step: str, path: str) -> None:
    if step == "keep-vectors":
        keep_vectors(Index(Path(path)))
    else:
        sources = load_config(Path(path)).sources
        # A config without sources refreshes those of the index, of which it says nothing.
        public = bool(sources) and all(is_public(source, Path.cwd()) for source in sources)
        print("true" if public else "false")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except DocdeltaError as error:
        sys.exit(f"docdelta: {error}")
