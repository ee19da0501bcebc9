"""An update equals a fresh build, and no text is embedded twice."""

import random

import pytest
from msgspec.structs import replace

from indexer.embedding import workers
from indexer.embedding.engine import Engine
from indexer.generations.changes import read_changes
from indexer.generations.home import locate
from tests.support.docs import active, contents, library, write
from tests.support.unfinished import be_eager

WORDS = ["socket", "timeout", "buffer", "token", "header", "stream", "retry", "cursor", "index", "lock"]


def paragraph(generator):
    link = f" [{generator.choice(WORDS)}](p{generator.randrange(12)}.md)" * generator.randrange(2)
    return " ".join(generator.choices(WORDS, k=generator.choice([2, 6, 200]))) + link


def page(generator):
    sections = (
        f"## {generator.choice(WORDS)}\n\n{paragraph(generator)}" for _ in range(generator.randrange(4))
    )
    return "\n\n".join([f"# {generator.choice(WORDS)}", paragraph(generator), *sections])


def mutate(generator, folder):
    paths = sorted(folder.iterdir())
    path, other = generator.choice(paths), folder / f"p{generator.randrange(30)}.md"
    action = generator.choice(["edit", "edit", "rename", "delete", "add", "copy"])
    if action == "edit":
        parts = path.read_text().split("\n\n")
        parts[generator.randrange(len(parts))] = paragraph(generator)
        path.write_text("\n\n".join(parts))
    elif action == "rename":
        path.replace(other)
    elif action == "delete" and len(paths) > 3:
        path.unlink()
    else:
        other.write_text(path.read_text() if action == "copy" else page(generator))


def answers(index):
    searched = library(index)
    queries = [*WORDS[:4], "socket timeout", "how does a stream retry after a lock"]
    return [
        [replace(hit, generation="") for hit in searched.search(query, limit=20).hits] for query in queries
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_equals_a_fresh_build_and_embeds_only_new_text(
    docdelta, tmp_path, model, monkeypatch, seed
):
    generator = random.Random(seed)
    folder = write(tmp_path / "docs", {f"p{number}.md": page(generator) for number in range(12)})
    docdelta("update", folder, "--model", model)
    embedded, embed = [], Engine.embed
    monkeypatch.setattr(Engine, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))

    for step in range(6):
        had = {row["input"] for row in contents("docs")[0]}
        for _ in range(generator.randrange(1, 4)):
            mutate(generator, folder)
        embedded.clear()
        report = docdelta("update", folder, "--allow-shrink", "--json").json
        assert sorted(embedded) == sorted({row["input"] for row in contents("docs")[0]} - had)
        assert report["chunks"]["embedded"] == len(embedded)
        assert not active("docs").damage()
        if step % 3 == 2:
            docdelta("update", folder, "--model", model, "--index", f"fresh{step}")
            assert contents("docs")[:2] == contents(f"fresh{step}")[:2]
            assert answers("docs") == answers(f"fresh{step}")


@pytest.mark.parametrize("seed", range(2))
def test_unfinished_generations_and_stops_leave_no_trace(docdelta, tmp_path, tiny, monkeypatch, seed):
    """One index is stopped at random and is searchable meanwhile, and its twin is built plainly."""
    generator = random.Random(seed)
    embedded, embed = [], Engine.embed
    monkeypatch.setattr(Engine, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    # A batch that is under way at a stop is lost, so none may be.
    stream = workers.stream
    monkeypatch.setattr(workers, "stream", lambda *arguments: stream(*arguments[:-1], lambda: 1))
    config, folders = tmp_path / "twins.toml", []

    def update(index, *options, status=0):
        command = ("update", "--config", config, "--model", tiny, "--index", index, "--allow-shrink")
        return docdelta(*command, *options, status=status)

    for step in range(3):
        for folder in folders:
            mutate(generator, folder)
        folders.append(
            write(tmp_path / f"s{step}", {f"p{number}.md": page(generator) for number in range(6)})
        )
        config.write_text("".join(f'[[sources]]\nname = "s{n}"\nfolder = "s{n}"\n' for n in range(step + 1)))
        before = contents("early")[0] if step else []
        embedded.clear()
        update("plain")
        plainly = sorted(embedded)

        embedded.clear()
        with monkeypatch.context() as patch:
            be_eager(patch.setattr)
            for _ in range(generator.randrange(1, 3)):
                update("early", "--time-limit", "1e-9", status=4)
                rows = contents("early")[0]
                assert [row for row in rows if row["source"] != f"s{step}"] == before
                assert active("early").manifest.waiting == sum(not any(row["vector"]) for row in rows) > 0
            update("early")

        assert sorted(embedded) == plainly
        assert contents("early") == contents("plain")
        assert traces("early") == traces("plain")
    assert answers("early") == answers("plain")


def traces(name):
    """What an index's history has left in it, apart from the IDs of generations."""
    index, generation = locate(name), active(name)
    earlier = generation.manifest.ancestors
    assert index.history() == list(earlier)
    assert set(index.held()) == {generation.id, *earlier[:1]}
    fragments = [(each.records, each.dead) for each in generation.manifest.layout.table]
    return len(earlier), generation.manifest.waiting, fragments, read_changes(generation)


def test_ties_beyond_the_full_text_depth_do_not_depend_on_history(docdelta, tmp_path, model):
    pages = {f"p{number:03}.md": f"# Socket\n\nsocket timeout\n\n```\n{number}\n```" for number in range(400)}
    folder = write(tmp_path / "docs", dict(list(pages.items())[200:]))
    docdelta("update", folder, "--model", model)
    docdelta("update", write(folder, pages))
    docdelta("update", folder, "--model", model, "--index", "fresh")
    assert answers("docs") == answers("fresh")
