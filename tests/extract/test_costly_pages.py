"""Pages that would multiply into far more than they hold."""

import json
import tracemalloc

import pytest

from indexer.config.settings import SourceConfig
from indexer.content.chunking import CHUNK_CHARS, chunk_document, join_chunks
from indexer.content.formats import format_of
from indexer.errors import Unreadable
from indexer.extract.markdown.parser import parse_blocks
from indexer.text.html_tree import parse
from indexer.update.rows import build_page
from tests.support.extracting import blocks_of, body_of, extracted

LONG = "x" * 20_000


def repeat(pattern, count):
    return "".join(pattern.replace("@", str(number)) for number in range(count))


WORDS = repeat("w@ ", 4000)
PARTS = repeat(f"## Part @\n\n{'Some text. ' * 30}\n\n", 100)
PROSE = f"{'Some text. ' * 30}\n\n" * 300
OBJECTS = [{"id": number, "kind": "pool", "open": True} for number in range(400)]
MULTIPLIERS = {
    "title.md": f"# {WORDS}\n\n{PARTS}",
    "field.md": f"---\ntitle: {WORDS}\n---\n\n{PARTS}",
    "heading.md": f"# T\n\n## {WORDS}\n\n{PROSE}",
    "anchor.md": f"# T\n\n## A {{#{LONG}}}\n\n{PROSE}",
    "reference.md": f"[a]: https://example.com/{LONG}\n\n" + "See the page at [a].\n\n" * 300,
    "language.md": f"```{LONG}\n{PROSE}```\n",
    "marks.md": f"{'`' * 20_000}\n{PROSE}{'`' * 20_000}\n",
    "opener.txt": f"Text\n~~~{LONG}\n" + PROSE.replace("\n\n", "\n"),
    "title.html": f"<title>{WORDS}</title>" + PROSE.replace("\n\n", "<p>"),
    "anchor.html": f"<h1>T</h1><h2 id={LONG}>A</h2>" + repeat(f"<h3>B@</h3><p>{'Some text. ' * 30}", 100),
    "spans.html": "<table>" + "<tr><td colspan=999999 rowspan=99999>cell" * 200,
    "reference.rst": f".. _a: https://example.com/{LONG}\n\n" + "See the page at a_.\n\n" * 300,
    "module.rst": f".. module:: {LONG}\n\n" + repeat(f".. function:: f@()\n\n   {'Text. ' * 200}\n\n", 100),
    "name.py": f"class {LONG}:\n" + repeat(f"    def f@(self):\n        return '{'text ' * 150}'\n", 100),
}


@pytest.mark.parametrize("key", MULTIPLIERS)
def test_rows_stay_in_proportion_to_the_page(key):
    body = MULTIPLIERS[key].encode()
    built = build_page(body, key, format_of(key, code=True), None, SourceConfig(name="docs", folder="."))
    assert len(json.dumps(built.rows)) < 10 * len(body)


def test_a_long_heading_keeps_its_text():
    assert WORDS.strip() in join_chunks(chunk_document(extracted(MULTIPLIERS["heading.md"])))


def test_a_log_above_a_rule_is_no_heading():
    log = repeat("line @ ok\n", 200)
    document = extracted(f"{log}---\n\nDone.\n\nUse\n---\n\nText.\n\n## More")
    assert [section.headings for section in document.sections] == [(), ("Use",), ("More",)]
    assert log.strip() in blocks_of(document, "prose")


def test_a_long_url_fails_its_page():
    with pytest.raises(Unreadable, match="URL"):
        extracted(f"---\nslug: {LONG}\n---\n\nText.", preset="mdn")


@pytest.mark.parametrize(
    "source",
    [
        "Run this command:\n\n```sh\nmake install\n```\n\n" * 200,
        f"```json\n{json.dumps(OBJECTS, indent=2)}\n```",
        "One.\n\nTwo.\n\nThree.\n\n" * 600,
    ],
    ids=["steps", "objects", "cycle"],
)
def test_a_repeated_pattern_makes_chunks_that_are_half_full(source):
    assert len(chunk_document(extracted(source))) <= 2 * len(source) / CHUNK_CHARS + 1


def test_a_markdown_table_is_one_token():
    (table,) = parse_blocks("github", "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 |\n", {})
    assert (table.children, table.token.meta["rows"]) == ([], [["a", "b"], ["1", "2"], ["3", ""]])


HOSTILE_HTML = {
    "distinct": repeat("<p><b id=b@>text", 2000),
    "upper": repeat("<P><FONT COLOR=#@>text", 2000),
    "stray ends": "</b>" * 2000 + repeat("<p><b id=b@>text<!--</b>-->", 2000),
    "long attribute": f"<p><b title={'x' * 500_000}>" + "<p>text" * 700,
    "spans": "<span>" * 15_000 + "</x>" * 15_000,
    "items": "<li><dd>" * 15_000,
    "attributes": f"<p {repeat('attribute@=1 ', 15_000)}>",
    "bodies": repeat("<body attribute@=1>", 15_000),
    "tags": "<br>" * 2_000_001,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", HOSTILE_HTML)
def test_html_that_would_stall_the_parser_is_refused(name, encoding):
    with pytest.raises(Unreadable, match=r"exclude (it|the page)"):
        parse(HOSTILE_HTML[name].encode(encoding))


@pytest.mark.parametrize(
    "html",
    [
        "<table>" + repeat("<tr><td><font color=#@>a<td><b>b", 6000),
        "<ul>" + repeat("<li><p><a name=n@><span>text", 6000),
        "<script>" + repeat("if (a<b && c@<i ) d();", 12_000) + "</script>",
        f"<img src='data:{'x y ' * 100_000}'>",
    ],
    ids=["cells", "items", "script", "value"],
)
def test_html_that_is_only_careless_is_parsed(html):
    assert parse(f"{html}<h1>End</h1>".encode()).css_first("h1").text() == "End"


def test_a_word_of_thousands_of_parts_is_plain_text():
    word = "a-" * 40_000
    assert body_of(extracted(f"``Before`` {word} ``after``.", "a.rst")) == f"`Before` {word} `after`."


def test_substitutions_that_double_are_refused():
    later = "".join(f".. |s{n + 1}| replace:: |s{n}| |S{n}|\n" for n in range(20))
    with pytest.raises(Unreadable, match="substitution"):
        extracted(f".. |s0| replace:: ha\n{later}\n|s20|\n", "a.rst")
    assert body_of(extracted(".. |a| replace:: ha\n.. |b| replace:: |a| |a|\n\n|b|\n", "a.rst")) == "ha ha"


def test_a_run_of_labels_takes_memory_in_proportion():
    tracemalloc.start()
    document = extracted("Top\n===\n\n" + repeat(".. _t@:\n", 1500) + "\nUse\n---\n\nSee t0_.\n", "a.rst")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000
    assert set(document.sections[1].aliases) == {f"t{number}" for number in range(1500)}
    assert blocks_of(document)[-1] == "See t0."
