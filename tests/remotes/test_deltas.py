"""Real indexes, stored in pieces: what travels follows the change, and readers get the same results."""

import gzip
import itertools
import random
import shutil

import lancedb
import pytest
from msgspec.structs import replace

from indexer.errors import Damaged, DocdeltaError
from indexer.generations import packing
from indexer.generations.cache import read_cache
from indexer.generations.changes import read_changes
from indexer.generations.home import locate
from indexer.generations.manifest import encode
from indexer.remotes import download, publish
from indexer.remotes.checks import check_files
from tests.support.docs import active, contents, library, write
from tests.support.forensics import MARK, marks_in

pytestmark = pytest.mark.usefixtures("in_pieces")

WORDS = ("pool", "socket", "retry", "token", "cache", "queue", "limit", "header")


class Author:
    """Pages link to one another, and every name and text has a marked word of its own."""

    def __init__(self, docdelta, folder, model, seed=0, pages=24):
        self.docdelta, self.folder, self.model, self.chance = docdelta, folder, model, random.Random(seed)
        self.marks, self.names = (f"zq{seed}{number:04}x" for number in itertools.count()), []
        for _ in range(pages):
            self.add()

    def write(self, name):
        links = " ".join(f"[next]({self.chance.choice(self.names)})" for _ in range(2))
        first, second = (" ".join(self.chance.choices(WORDS, k=5)) for _ in range(2))
        write(self.folder, {name: f"# Page\n\n{first} {links}\n\n## More\n\n{second} {next(self.marks)}"})

    def add(self):
        self.names.append(f"{self.chance.choice(WORDS)}-{next(self.marks)}.md")
        self.write(self.names[-1])

    def edit(self):
        self.write(self.chance.choice(self.names))

    def remove(self):
        (self.folder / self.names.pop(self.chance.randrange(len(self.names)))).unlink()

    def update(self, *options, index="writer"):
        command = ("update", self.folder, "--model", self.model, "--index", index, "--json")
        return self.docdelta(*command, *options).json


@pytest.fixture
def author(docdelta, tmp_path, tiny):
    author = Author(docdelta, tmp_path / "docs", tiny)
    author.update()
    return author


def results(index):
    with library(index) as opened:
        found = [opened.search(query, limit=8).hits for query in ("pool", "retry a cached token")]
        (snapshot,) = opened.shelf.snapshots()
        matched = snapshot.table.match("terms", ["pool", "token"], 1000)
    scores = dict(zip(snapshot.rows_in(matched).tolist(), matched["_score"].to_pylist(), strict=True))
    assert scores
    return [[(hit.url, hit.text) for hit in hits] for hits in found], scores


def pieces(index):
    return {piece.file for piece in active(index).manifest.layout.pieces}


@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_publishers_results_for_no_more_than_its_steps(docdelta, tmp_path, tiny, seed):
    author, remote = Author(docdelta, tmp_path / "docs", tiny, seed), str(tmp_path / "remote")
    chance, steps, skips, published, seen = author.chance, 0, 0, set(), set()
    for last in [False] * 13 + [True]:
        for action in chance.choices(
            [author.edit, author.edit, author.add, author.remove], k=chance.choice([1, 4])
        ):
            action()
        author.update()
        layout = active("writer").manifest.layout
        seen |= {
            name for name in ("table", "cache", "pages") if any(each.dead for each in getattr(layout, name))
        }
        if chance.random() < 0.3 and not last:
            continue
        publish(locate("writer"), remote)
        published |= set(MARK.findall(repr(contents("writer"))))
        assert marks_in(remote) <= published
        steps += download(locate("eager"), remote).bytes_transferred
        if chance.random() < 0.4 or last:
            skips += download(locate("lazy"), remote).bytes_transferred
            assert skips <= steps
            assert results("lazy") == results("writer")
    assert skips < steps
    assert seen == {"table", "cache", "pages"}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("indexer.generations.segments.MAX_WHOLE", 1000)
        author.update(index="fresh")
    assert "pages.parquet" in active("fresh").manifest.files
    assert contents("lazy") == contents("eager") == contents("fresh")
    assert results("lazy") == results("fresh")
    on_remote = lancedb.connect(f"{remote}/generations/{active('lazy').id}").open_table("chunks")
    assert on_remote.to_arrow().sort_by("id").to_pylist() == contents("fresh")[0]


def test_a_cold_runner_publishes_only_its_change(author, store):
    publish(locate("writer"), store.write_to)
    for name in ("runner", "reader"):
        download(locate(name), store.read_from)
    before = pieces("runner")
    # It sorts first, so every other page's row number shifts.
    write(author.folder, {"a.md": f"# First\n\nSee [this]({author.names[0]})."})
    assert author.update(index="runner")["chunks"]["embedded"] == 1
    sent = publish(locate("runner"), store.write_to)
    fetched = download(locate("reader"), store.read_from)

    layout = active("reader").manifest.layout
    assert [(piece.records, piece.dead) for piece in layout.pieces if piece.file not in before] == [
        (1, 0)
    ] * 3
    assert before < pieces("reader")
    assert max(sent.bytes_transferred, fetched.bytes_transferred) < 40_000
    assert results("reader") == results("runner")
    assert [page.url for page in read_changes(active("reader")).pages] == ["a.md"]


@pytest.mark.parametrize("kind", ["table", "cache", "pages"])
def test_a_bad_piece_is_refused_and_a_damaged_one_fetched_again(author, folder, kind):
    writer, reader = locate("writer"), locate("reader")
    publish(writer, folder.write_to)
    download(reader, folder.read_from)
    first, served = active("reader"), results("reader")
    author.edit()
    author.update()
    publish(writer, folder.write_to)
    base, *_, new = (piece.file for piece in getattr(active("writer").manifest.layout, kind))
    path = f"generations/{active('writer').id}/{new}"

    for harm in (lambda: folder.put(path, folder.get(path)[::-1]), lambda: folder.delete(path)):
        harm()
        with pytest.raises(DocdeltaError, match="publish it again"):
            download(reader, folder.read_from)
        assert (active("reader").id, results("reader")) == (first.id, served)
    assert publish(writer, folder.write_to).files_transferred == 1

    (first.path / base).write_bytes(b"damaged")
    download(reader, folder.read_from)
    assert not active("reader").damage()
    assert results("reader") == results("writer")


def test_an_excluded_page_leaves_no_trace_of_any_version_or_name(author):
    old_name, private = author.names.pop(0), "private.md"
    marks = set(MARK.findall(old_name))
    for rename in (False, True):
        marks |= set(MARK.findall((author.folder / old_name).read_text().rpartition(" ")[2]))
        author.write(old_name)
        if rename:
            (author.folder / old_name).rename(author.folder / private)
        author.update()
    marks |= set(MARK.findall((author.folder / private).read_text().rpartition(" ")[2]))
    author.update("--exclude", private)
    author.docdelta("gc", "--keep", 1, "--index", "writer")
    # Other pages may link to its old name.
    marks -= set(MARK.findall(repr(contents("writer"))))
    assert len(marks) >= 3
    assert marks.isdisjoint(marks_in(locate("writer").path))
    assert private not in repr(contents("writer"))


def test_a_removed_source_costs_only_the_files_that_held_it(author, docdelta, tmp_path, tiny):
    other = Author(docdelta, tmp_path / "other", tiny, seed=1, pages=6)
    for each in (author, other, other):
        each.edit()
        each.update()
    layout = active("writer").manifest.layout
    unaffected = [piece for piece in layout.pieces if piece.sources == ("docs",) and piece.records > 2]
    assert any(piece.dead for piece in unaffected)
    docdelta("remove", "other", "--index", "writer")
    docdelta("gc", "--keep", 1, "--index", "writer")
    assert len({piece.file for piece in unaffected} & pieces("writer")) >= len(unaffected) - 3 > 3
    texts = {
        mark for path in other.folder.iterdir() for mark in MARK.findall(path.read_text().rpartition(" ")[2])
    }
    assert texts.isdisjoint(marks_in(locate("writer").path))
    assert all(piece.sources == ("docs",) for piece in active("writer").manifest.layout.pieces)


def test_compacting_leaves_nothing_dead(author, docdelta):
    author.remove()
    author.update()
    before = contents("writer")
    docdelta("gc", "--compact", "--index", "writer")
    assert contents("writer") == before
    assert not any(piece.dead for piece in active("writer").manifest.layout.pieces)


def test_a_packed_file_may_not_swell_without_limit(author, monkeypatch):
    generation = active("writer")
    size = len(gzip.decompress((generation.path / "changes.json.gz").read_bytes()))
    monkeypatch.setattr(packing, "MAX_UNPACKED_BYTES", size // 2)
    with pytest.raises(Damaged, match="unpacks to over"):
        read_changes(generation)


def test_a_layout_must_describe_the_generations_own_files(author):
    generation = active("writer")
    first, *rest = generation.manifest.layout.cache

    def with_first(**changes):
        layout = replace(generation.manifest.layout, cache=(replace(first, **changes), *rest))
        return replace(generation.manifest, layout=layout)

    with pytest.raises(DocdeltaError, match="does not list"):
        check_files(with_first(file="../../state.json"), "it")
    with locate("writer").staging() as staged:
        shutil.copytree(generation.path, staged, dirs_exist_ok=True)
        miscounted = locate("writer").commit(staged, encode(with_first(records=first.records + 1)))
    with pytest.raises(Damaged, match="should hold"):
        read_cache(miscounted)
