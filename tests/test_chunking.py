import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.config.settings import SourceConfig
from indexer.content.chunking import CHUNK_CHARS, WHOLE_CODE_CHARS, chunk_document, join_chunks
from indexer.content.documents import Block, Document, Section
from indexer.extract import extract
from indexer.text.markdown import open_fence


def chunks_of(markdown):
    return chunk_document(
        extract(markdown.encode(), "a.md", "markdown", None, SourceConfig(name="a", folder="."))
    )


def sentence(generator, words):
    return " ".join(f"w{generator.randrange(999)}" for _ in range(words)) + "."


def random_block(generator):
    lines = [
        sentence(generator, generator.choice([1, 8, 8, 8, 30])) for _ in range(generator.choice([1, 5, 300]))
    ]
    return generator.choice(
        [
            Block("prose", " ".join(lines)),
            Block("prose", "\n".join(f"- {line}" for line in lines)),
            Block("prose", "\n".join(["- item", "", "  ```sh", *(f"  {line}" for line in lines), "  ```"])),
            Block("code", "\n".join(["````py", *lines, "```", "````"])),
            Block("table", "\n".join(["| a |", "| --- |", *(f"| {line} |" for line in lines)])),
            Block("prose", "x" * len(lines) * 40),
        ]
    )


@settings(max_examples=60)
@given(st.integers())
def test_chunks_are_bounded_stand_alone_and_join_to_the_page(seed):
    generator = random.Random(seed)
    blocks = [Block("heading", "# T"), *(random_block(generator) for _ in range(generator.randrange(1, 6)))]
    chunks = chunk_document(Document("T", [Section((), "", blocks)]))
    assert join_chunks(chunks) == "\n\n".join(block.text for block in blocks)
    for chunk in chunks:
        assert chunk.text.strip()
        assert open_fence(chunk.text) is None
        assert len(chunk.text) <= (WHOLE_CODE_CHARS if "```" in chunk.text else CHUNK_CHARS) + 50


@settings(max_examples=60)
@given(st.integers())
def test_an_edit_moves_only_nearby_boundaries(seed):
    generator = random.Random(seed)
    paragraphs = [sentence(generator, generator.randrange(20, 80)) for _ in range(120)]
    before = chunks_of("# T\n\n" + "\n\n".join(paragraphs))
    paragraphs[generator.randrange(120)] = sentence(generator, generator.randrange(5, 150))
    after = chunks_of("# T\n\n" + "\n\n".join(paragraphs))
    kept = {chunk.text for chunk in before}
    assert len(before) > 20
    assert 0 < sum(len(chunk.text) for chunk in after if chunk.text not in kept) <= 3 * CHUNK_CHARS


def test_sections_carry_their_path_and_a_bare_heading_joins_its_child():
    chunks = chunks_of("# T\n\nIntro.\n\n## A\n\n### B\n\nText.\n\n## C\n\nMore.")
    assert [(chunk.headings, chunk.anchor, chunk.outer) for chunk in chunks[1:]] == [
        (("A", "B"), "b", ("a",)),
        (("C",), "c", ()),
    ]
    assert chunks[1].text == "## A\n\n### B\n\nText."


def test_a_table_splits_between_rows_and_repeats_its_header():
    rows = [f"| name{number} | {'word ' * 20}|" for number in range(100)]
    chunks = chunks_of("# T\n\n| Name | Use |\n| --- | --- |\n" + "\n".join(rows))
    assert len(chunks) > 5
    assert all("| Name | Use |" in chunk.text and chunk.text.endswith("|") for chunk in chunks)


@pytest.mark.parametrize("line", ["same\n", "\n", "ab "])
def test_repeated_text_still_makes_chunks_of_a_fair_size(line):
    text = line * (200_000 // len(line))
    chunks = chunk_document(Document("a.py", [Section((), "", [Block("source", text)])], language="python"))
    assert join_chunks(chunks) == text
    assert len(chunks) < 4 * len(text) / CHUNK_CHARS


def test_a_short_fence_stays_with_the_line_that_announces_it():
    steps = (f"To do step {number}, run:\n\n```sh\nstep {number}\n```" for number in range(400))
    chunks = chunks_of("# T\n\n" + "\n\n".join(steps))
    assert len(chunks) > 5
    assert all(chunk.text.endswith("```") for chunk in chunks)
