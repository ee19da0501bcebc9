"""Two publishers and a reader, through random histories. Every text and name has a marked word of its own."""

import itertools
import json
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from indexer.generations.home import locate
from tests.support.docs import active, contents, library, write
from tests.support.forensics import MARK, marks_in
from tests.support.generations import store_in_pieces

SEEDS, STEPS = range(3, 6), 45


@dataclass
class Person:
    name: str
    folder: Path | None = None
    version: int = 0
    hidden: set = field(default_factory=set)
    """The files that they have ignored or excluded."""
    knows_withdrawn: set = field(default_factory=set)


class Play:
    """The commands are the real ones. What was published and withdrawn is worked out apart from them."""

    def __init__(self, docdelta, root, model, seed):
        self.docdelta, self.root, self.model, self.chance = docdelta, root, model, random.Random(seed)
        self.remote, self.words, self.seen = root / "remote", itertools.count(), Counter()
        self.publishers = [Person(f"{name}{seed}", root / name) for name in ("alice", "bob")]
        self.reader = Person(f"reader{seed}")
        self.published_words, self.withdrawn, self.backup = set(), set(), None
        for person in self.publishers:
            for _ in range(8):
                self.add_page(person)
        alice, bob = self.publishers
        self.edit(alice)
        self.edit(alice)
        self.publish(alice)
        self.download(bob)

    def run(self, person, *arguments):
        run = self.docdelta(*arguments, "--index", person.name, status=None)
        assert run.status in (0, 1), run
        self.seen[arguments[0], run.status] += 1
        return run

    def word(self):
        return f"zq{next(self.words)}x"

    def text(self):
        return f"# {self.word()}\n\nAbout {self.word()}.\n\n## {self.word()}\n\nAnd {self.word()}."

    def add_page(self, person):
        write(person.folder, {f"{self.word()}.md": self.text()})

    def any_page(self, person):
        return self.chance.choice(
            [path for path in sorted(person.folder.glob("*.md")) if path.name not in person.hidden]
        )

    def head(self):
        generation = json.loads((self.remote / "current.json").read_text())["generation"]
        manifest = json.loads((self.remote / "generations" / generation / "manifest.json").read_text())
        return [generation, *manifest["ancestors"]]

    def update(self, person, *options):
        version = ["--version", person.version] if person.version else []
        run = self.run(
            person, "update", person.folder, "--model", self.model, "--allow-shrink", *version, *options
        )
        assert run.status == 0, run
        own = [page for page in contents(person.name)[1] if page["source"] == person.folder.name]
        assert person.hidden.isdisjoint(page["key"] for page in own)

    def edit(self, person):
        self.any_page(person).write_text(self.text())
        self.any_page(person).unlink()
        self.add_page(person)
        self.update(person)

    def ignore(self, person):
        person.hidden.add(name := self.any_page(person).name)
        with (person.folder / ".gitignore").open("a") as rules:
            rules.write(f"{name}\n")
        self.add_page(person)
        self.update(person)

    def exclude(self, person):
        person.hidden.add(name := self.any_page(person).name)
        self.add_page(person)
        self.update(person, "--exclude", name)

    def release(self, person):
        person.version += 1
        self.edit(person)

    def take_back(self, person):
        if self.run(person, "rollback").status == 0:
            self.publish(person)

    def publish(self, person):
        before = self.head() if self.remote.exists() else []
        run = self.run(person, "publish", self.remote)
        if run.status:
            assert self.head() == before
            self.seen["withdrawn text held back"] += "withdrawn" in run.err
            # They do as the message says.
            assert self.docdelta(*run.err.split("`")[1].split()[1:]).status == 0
            person.knows_withdrawn |= self.withdrawn
            return
        after = self.head()
        assert (self.withdrawn | person.knows_withdrawn).isdisjoint(after)
        self.withdrawn |= person.knows_withdrawn
        if before and before[0] not in after:
            self.withdrawn |= set(before) - set(after)
            self.seen["withdrawal"] += 1
        person.knows_withdrawn |= self.withdrawn
        self.seen["copy"] += bool(active(person.name).manifest.copy_of)
        self.published_words |= set(MARK.findall(repr(contents(person.name)[:2])))
        assert marks_in(self.remote) <= self.published_words

    def download(self, person):
        before = locate(person.name).active()
        run = self.run(person, "download", self.remote)
        after = active(person.name)
        if before and after.id != before.id:
            assert (self.withdrawn | person.knows_withdrawn).isdisjoint(after.lineage)
            if after.id in before.lineage:
                assert not (self.withdrawn | person.knows_withdrawn).isdisjoint(before.lineage)
        if run.status == 0 and after.id == self.head()[0]:
            person.knows_withdrawn |= self.withdrawn

    def read(self, person):
        self.download(self.reader)
        opened = library(person.name, self.reader.name)
        version = self.chance.choice(active(person.name).manifest.sources).version or None
        hits = opened.search("About", version=version, limit=8).hits
        assert hits
        for hit in hits:
            marks = set(MARK.findall(hit.text))
            assert marks <= set(MARK.findall(opened.read(hit.url, hit.source, hit.version).text))

    def back_up_or_restore(self, person):
        copy = self.root / "backup"
        if self.backup is None:
            shutil.copytree(self.remote, copy)
            self.backup = set(self.withdrawn)
        else:
            shutil.rmtree(self.remote)
            copy.rename(self.remote)
            self.withdrawn, self.backup = self.backup, None
            self.seen["restore"] += 1
        self.read(person)

    def step(self):
        actions = {
            self.edit: 4,
            self.ignore: 1,
            self.exclude: 1,
            self.release: 1,
            self.publish: 6,
            self.take_back: 2,
            self.download: 3,
            self.read: 1,
            self.back_up_or_restore: 1.5,
        }
        (action,) = self.chance.choices(list(actions), list(actions.values()))
        action(self.chance.choice(self.publishers))


def test_no_history_leaks_a_word_or_brings_back_a_generation(docdelta, tmp_path, tiny, monkeypatch):
    seen = Counter()
    for seed in SEEDS:
        if seed == SEEDS[1]:
            store_in_pieces(monkeypatch)
        play = Play(docdelta, tmp_path / str(seed), tiny, seed)
        for _ in range(STEPS):
            play.step()
        seen += play.seen
    # The histories must have met the dangers that they are here for.
    assert all(seen[event] for event in ("withdrawal", "withdrawn text held back", "copy", "restore")), seen
