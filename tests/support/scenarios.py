"""Each writing command, about to run on a real index, and what must hold after it is interrupted."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from indexer.generations.index import Index
from indexer.generations.maintenance import verify
from indexer.remotes import download

NAMES = (
    "first update",
    "update",
    "first download",
    "download",
    "repair",
    "publish",
    "rollback",
    "gc",
    "compact",
)
ANIMALS = ("aardvark", "bison", "caribou", "dingo", "egret")
"""Edition N of the docs names the Nth animal on every page, so an answer shows which edition it came from."""


def _copy(source, target):
    # Nothing writes to a model in place, and it is most of the bytes.
    return os.link(source, target) if source.endswith(".gguf") else shutil.copy(source, target)


@dataclass
class Scenario:
    argv: tuple
    index: Index
    before: int | None
    after: int
    """The editions that are active before and after the command."""


class World:
    """A folder of docs, a writer's index, a reader's index and a remote, restorable to each moment."""

    def __init__(self, root: Path, stopper, model, pages=2, always_search=False):
        self._answers, self._always_search, self._caches = {}, always_search, []
        self.root, self.stopper, self.pages = root / "world", stopper, pages
        self.docs, self.remote = self.root / "docs", self.root / "remote"
        self.writer, self.reader = Index(self.root / "writer"), Index(self.root / "reader")
        self.update = ("update", self.docs, "--model", model, "--index", self.writer.path)
        self.publish = ("publish", self.remote, "--index", self.writer.path)
        self.download = ("download", self.remote, "--index", self.reader.path)
        self._saved = root / "saved"
        # Enough history that the next run of each command also has an old generation to delete.
        for edition in range(4):
            self.write_docs(edition)
            self._save(f"written {edition}")
            stopper.run(*self.update).json()
            self._caches.append(self.writer.active().manifest.files["cache.json"])
            self._save(f"updated {edition}")
            stopper.run(*self.publish).json()
            self._save(f"published {edition}")
            stopper.run(*self.download).json()
            self._save(f"downloaded {edition}")

    def write_docs(self, edition):
        self.docs.mkdir(parents=True, exist_ok=True)
        for page in range(self.pages):
            text = (
                f"# Page {page}\n\nThe mascot is the {ANIMALS[edition]}.\n\n## More\n\nRule {page} stays.\n"
            )
            (self.docs / f"{page}.md").write_text(text)

    def _save(self, name):
        shutil.copytree(self.root, self._saved / name, copy_function=_copy)

    def restore(self, name):
        shutil.rmtree(self.root)
        shutil.copytree(self._saved / name, self.root, copy_function=_copy)

    def begin(self, name):
        """Put everything as it is just before the named scenario."""
        on_writer = ("--index", self.writer.path)
        saved, *scenario = {
            "first update": ("written 0", self.update, self.writer, None, 0),
            "update": ("written 3", self.update, self.writer, 2, 3),
            "first download": ("published 0", self.download, self.reader, None, 0),
            "download": ("published 3", self.download, self.reader, 2, 3),
            "repair": ("downloaded 3", self.download, self.reader, 3, 3),
            "publish": ("updated 3", self.publish, self.writer, 3, 3),
            "rollback": ("downloaded 3", ("rollback", *on_writer), self.writer, 3, 2),
            "gc": ("downloaded 3", ("gc", "--keep", 1, *on_writer), self.writer, 3, 3),
            "compact": ("downloaded 3", ("gc", "--compact", *on_writer), self.writer, 3, 3),
        }[name]
        self.restore(saved)
        if name == "repair":
            (self.reader.active().path / "changes.json").write_bytes(b"damaged")
        return Scenario(*scenario)

    def edition(self, index):
        """The edition that an index answers from, once it is shown to verify and to answer from one."""
        if index.pointer() is None:
            return None
        verdict = verify(index)
        assert verdict.damaged == {}
        # A search is the costly part, and the same verified bytes give the same answer.
        if self._always_search or verdict.generation not in self._answers:
            hits = self.stopper.run("search", "mascot", "--limit", 10, "--index", index.path).json()["hits"]
            assert {hit["generation"] for hit in hits} == {verdict.generation}
            (edition,) = {n for n, animal in enumerate(ANIMALS) for hit in hits if animal in hit["text"]}
            self._answers[verdict.generation] = edition
        return self._answers[verdict.generation]

    def check_recovery(self, name, scenario):
        """After an interruption: one whole generation serves, and the same command then finishes the job."""
        index = scenario.index
        # A repair that has not finished leaves the damage that it found, which a reader rightly refuses.
        unrepaired = name == "repair" and verify(index).damaged == {"changes.json": "altered"}
        edition = scenario.before if unrepaired else self.edition(index)
        assert edition in (scenario.before, scenario.after)
        for held in set(index.held()) - {index.pointer() and index.pointer().generation}:
            assert index.generation(held).damage() == {}
        if name == "publish":
            assert self.fetch() in (self.reader.active().id, index.active().id)
        # A rollback that had finished is not repeated: that would ask for the generation before.
        if not (name == "rollback" and edition == scenario.after):
            self.stopper.run(*scenario.argv).json()
        assert verify(index).damaged == {}
        assert index.active().manifest.files["cache.json"] == self._caches[scenario.after]
        assert len(index.held()) <= 3
        if name == "publish":
            assert self.fetch() == index.active().id
            assert verify(Index(self.remote)).damaged == {}
            assert not list(self.remote.glob("generations/**/.*.tmp"))

    def fetch(self):
        """What a new user gets from the remote."""
        newcomer = Index(self.root / "newcomer")
        shutil.rmtree(newcomer.path, ignore_errors=True)
        return download(newcomer, str(self.remote)).generation
