"""Two publishers, a reader and two remotes, through random histories.

Every text and name has a marked word of its own, so any byte on a remote can be traced to its page.
"""

import itertools
import json
import os
import random
import shlex
import shutil
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from indexer import Docs
from indexer.generations.home import locate
from tests.support.docs import active, contents, library, write
from tests.support.forensics import MARK, marks_in
from tests.support.generations import store_in_pieces

SEEDS, STEPS = range(3), 50
DANGERS = (
    "withdrawal",
    "withdrawn text held back",
    "replaced text held back",
    "taken back across unpublished work",
    "copy",
    "restore",
    "clock",
    "watch",
    "mirror",
)


@dataclass
class Person:
    name: str
    folder: Path | None = None
    version: int = 0
    hidden: set = field(default_factory=set)
    """The files that they have ignored or excluded."""
    hidden_words: set = field(default_factory=set)
    """All that those files have ever said."""
    current_words: set = field(default_factory=set)
    """What their own source held when they last read it."""
    last_sent: str = ""
    clock: int = 0
    """How many seconds their clock is ahead."""
    knows_withdrawn: set = field(default_factory=set)


def live_words(index):
    return set(MARK.findall(repr(contents(index)[:2])))


class Play:
    """The commands are the real ones. What was published and withdrawn is worked out apart from them."""

    def __init__(self, docdelta, root, model, seed):
        self.docdelta, self.root, self.model, self.chance = docdelta, root, model, random.Random(seed)
        self.remote, self.words, self.seen = root / "remote", itertools.count(), Counter()
        self.publishers = [Person(f"{name}{seed}", root / name) for name in ("alice", "bob")]
        self.reader = Person(f"reader{seed}")
        self.mirror, self.withdrawn, self.backup = root / "mirror", set(), None
        self.meant_for = {self.remote: set(), self.mirror: set()}
        self.words_of, self.original_of = defaultdict(set), {}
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

    def write_page(self, person, name):
        text = f"# {self.word()}\n\nAbout {self.word()}.\n\n## {self.word()}\n\nAnd {self.word()}."
        write(person.folder, {name: text})
        self.words_of[name] |= set(MARK.findall(f"{name} {text}"))

    def add_page(self, person):
        self.write_page(person, name := f"{self.word()}.md")
        return name

    def hide(self, person, name):
        person.hidden.add(name)
        person.hidden_words |= self.words_of[name]
        return name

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
        self.note_read(person)

    def note_read(self, person):
        rows, pages, _ = contents(person.name)
        own = [each for each in (*rows, *pages) if each["source"] == person.folder.name]
        person.current_words = set(MARK.findall(repr(own)))
        assert person.current_words.isdisjoint(person.hidden_words)
        if person.clock:
            # The files are dated as that clock would have left them.
            then = time.time() + person.clock
            for path in active(person.name).path.rglob("*"):
                os.utime(path, (then, then))

    def edit(self, person):
        self.write_page(person, self.any_page(person).name)
        self.any_page(person).unlink()
        self.add_page(person)
        self.update(person)

    def ignore(self, person):
        with (person.folder / ".gitignore").open("a") as rules:
            rules.write(f"{self.hide(person, self.any_page(person).name)}\n")
        self.add_page(person)
        self.update(person)

    def exclude(self, person):
        name = self.hide(person, self.any_page(person).name)
        self.add_page(person)
        self.update(person, "--exclude", name)

    def slip(self, person):
        """They index a page by mistake, and exclude it before they publish."""
        name = self.add_page(person)
        self.update(person)
        self.update(person, "--exclude", self.hide(person, name))
        self.publish(person)

    def release(self, person):
        person.version += 1
        self.edit(person)

    def jump_clock(self, person):
        person.clock = self.chance.choice([120, 86_400 * 400, -3600])
        self.edit(person)
        person.clock = 0
        self.exclude(person)
        self.seen["clock"] += 1

    def watch(self, person):
        """While a watch runs, they exclude a page in another terminal, and then save one."""
        version = {"version": str(person.version)} if person.version else {}
        with closing(Docs(person.name).watch(person.folder, allow_shrink=True, **version)) as rounds:
            assert not isinstance(next(rounds), Exception)
            self.exclude(person)
            saved = self.words_of[self.add_page(person)]
            while not saved <= live_words(person.name):
                assert not isinstance(next(rounds), Exception)
        self.note_read(person)
        self.seen["watch"] += 1

    def compact(self, person):
        before = live_words(person.name)
        assert self.run(person, "gc", "--compact", "--keep", self.chance.choice([1, 2])).status == 0
        assert live_words(person.name) == before
        self.original_of[active(person.name).id] = active(person.name).manifest.copy_of

    def undo(self, person):
        self.run(person, "rollback")

    def take_back(self, person):
        head, before = self.head(), set(self.meant_for[self.remote])
        is_published = active(person.name).id == head[0] == person.last_sent
        if self.run(person, "rollback").status:
            return
        is_across = len(head) > 1 and head[1] not in active(person.name).lineage
        if self.publish(person) and is_published:
            assert self.head()[0] != head[0]
            assert live_words(person.name) <= before
            self.seen["taken back across unpublished work"] += is_across

    def send(self, person, remote):
        """Publish, and work out which words the remote is now meant to have."""
        served = live_words(remote) if (remote / "current.json").exists() else set()
        run = self.run(person, "publish", remote)
        if run.status == 0:
            sent = live_words(person.name)
            assert person.hidden_words.isdisjoint(sent - served)
            # What the team was given may be passed on. Any other text must be the source's latest.
            self.meant_for[remote] |= sent & (person.current_words | self.meant_for[self.remote])
            assert sent <= self.meant_for[remote]
        return run

    def do_as_it_says(self, person, error):
        command = shlex.split(error.split("`")[1])[1:]
        if command[0] == "update":
            self.update(person)
            self.seen["replaced text held back"] += 1
        elif "--index" in command:
            self.docdelta(*command)
        else:
            assert self.run(person, *command).status == 0

    def publish(self, person):
        before = self.head() if self.remote.exists() else []
        run = self.send(person, self.remote)
        if run.status:
            assert self.head() == before
            self.seen["withdrawn text held back"] += "withdrawn" in run.err
            self.do_as_it_says(person, run.err)
            if "`docdelta download" in run.err:
                person.knows_withdrawn |= self.withdrawn
            return False
        after = self.head()
        if after != before:
            person.last_sent = after[0]
        assert (self.withdrawn | person.knows_withdrawn).isdisjoint(after)
        self.withdrawn |= person.knows_withdrawn
        # To pass over a compacted copy is not to withdraw it.
        if left := {each for each in before if {each, self.original_of.get(each)}.isdisjoint(after)}:
            self.withdrawn |= left
            self.seen["withdrawal"] += 1
        person.knows_withdrawn |= self.withdrawn
        self.seen["copy"] += bool(active(person.name).manifest.copy_of)
        return True

    def publish_to_the_mirror(self, _):
        """It gets only some of the team's publishes, so it never had much that the other remote has."""
        self.seen["mirror"] += self.send(self.publishers[0], self.mirror).status == 0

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
            self.slip: 1.5,
            self.release: 1,
            self.jump_clock: 1,
            self.watch: 0.7,
            self.compact: 1.5,
            self.undo: 1.5,
            self.publish: 6,
            self.publish_to_the_mirror: 1.5,
            self.take_back: 3,
            self.download: 3,
            self.read: 1,
            self.back_up_or_restore: 1.5,
        }
        (action,) = self.chance.choices(list(actions), list(actions.values()))
        action(self.chance.choice(self.publishers))
        for remote, words in self.meant_for.items():
            assert marks_in(remote) <= words, action.__name__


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
    assert not [danger for danger in DANGERS if not seen[danger]], seen
