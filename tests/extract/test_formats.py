"""What holds for every text format."""

import pickle
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from indexer.config.settings import SourceConfig
from indexer.content.formats import FORMATS, format_of, format_of_media_type
from indexer.errors import NotIndexable
from indexer.extract import fingerprint
from indexer.text.markdown import open_fence
from tests.support.extracting import blocks_of, extracted

PROSE = "Le café est très chaud, et la crème brûlée est déjà prête à être servie après le dîner."
PAGES = {
    "a.md": f"---\ntitle: Café\n---\n\n## Use\n\n{PROSE}\n\n```\n  x\n```\n",
    "a.rst": f"Café\n====\n\n{PROSE}::\n\n  x\n",
    "a.txt": f"Café\n====\n\n{PROSE}\n\n    x\n",
}


@pytest.mark.parametrize("key", PAGES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(key, line_end, encoding):
    assert extracted(PAGES[key].replace("\n", line_end).encode(encoding), key) == extracted(PAGES[key], key)


@pytest.mark.parametrize("key", PAGES)
def test_a_stray_nul_is_dropped(key):
    assert extracted(PAGES[key].replace("dîner.", "dîner.\0"), key) == extracted(PAGES[key], key)


@pytest.mark.parametrize("key", ["a.md", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["Это страница о настройке пула.", "接続プールの設定", "Größe — für alle"])
def test_a_stray_byte_spoils_only_itself(key, encoding, text):
    body = f"{text} it".encode(encoding) + b"\x92s"
    assert blocks_of(extracted(body, key))[1] == f"{text} it\ufffds"


def test_a_byte_order_mark_outranks_any_number_of_stray_bytes():
    assert blocks_of(extracted("é ".encode("utf-8-sig") + b"\x92" * 9, charset="koi8-r"))[1][0] == "é"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s a plain page.", "cp1252"),
        ("Use the “pool” option — it is fast. © Müller", "cp1252"),
        ("Это страница документации о настройке пула.", "cp1251"),
        ("Это страница документации о настройке пула.", "cp866"),
        ("这是关于连接池设置的文档页面。", "gbk"),
        ("接続プールの設定についてのページです。", "shift_jis"),
    ],
)
def test_an_older_encoding_is_detected(text, encoding):
    assert blocks_of(extracted(text.encode(encoding)))[1] == text


def test_a_declared_charset_is_used():
    assert extracted("# Чай\n".encode("koi8-r"), charset="koi8-r").title == "Чай"


@pytest.mark.parametrize(
    ("key", "source"),
    [
        ("a.md", "!!! note\n    3. Third\n"),
        ("a.rst", ".. note::\n\n   3. Third\n"),
        ("a.html", "<div class=note><ol start=3><li>Third</ol></div>"),
    ],
)
def test_a_list_never_shares_a_line_with_a_label(key, source):
    assert blocks_of(extracted(source, key))[1] == "> **Note:**\n>\n> 3. Third"


def test_plain_text():
    source = "Notes\n=====\n\nA *star* <here>.\n\nUse\n---\nRun it:\n\n    make\n\n\n    make test\n\nDone.\n"
    document = extracted(source, "notes.txt")
    assert [section.anchor for section in document.sections] == ["", "use"]
    assert blocks_of(document) == [
        "# Notes",
        "A *star* <here>.",
        "## Use",
        "Run it:",
        "```\n    make\n\n\n    make test\n```",
        "Done.",
    ]


@pytest.mark.parametrize(
    ("source", "key"), [("Tea\n===\n\n.. note:: Hot.\n", "a.rst"), ("# Tea\n\n## Use\n\n[a](b.md)\n", "a.md")]
)
def test_markup_in_a_txt_file_is_recognised(source, key):
    assert extracted(source, "a.txt") == extracted(source, key)


PIECES = [
    *"\n\n\n\n`[]()<>{}|*\\\t",
    *["\n\n", "    ", "word ", "# ", "- ", "1. ", "> ", "```", "~~~", "---\n", "===\n", "::", ":::", " note"],
    *[
        "!!! ",
        '=== "',
        '"',
        "<Tab>",
        "</Tab>",
        "<Note>",
        "</Note>",
        "<a href='x'>",
        "</a>",
        "![",
        "](x)",
        "<h2>",
    ],
    *[
        "</h2>",
        "{{",
        "}}",
        "{{domxref('a')}}",
        "  - : ",
        ".. ",
        "function:: ",
        "code:: ",
        ":ref:`",
        "&amp;",
        "_",
    ],
]


@pytest.mark.parametrize(
    ("key", "preset"), [("a.md", None), ("a.md", "mdn"), ("a.mdx", None), ("a.rst", None), ("a.txt", None)]
)
def test_any_text_gives_a_well_formed_document(key, preset):
    chance = random.Random(key)
    for _ in range(200):
        source = "".join(chance.choices(PIECES, k=chance.randint(1, 60)))
        with suppress(NotIndexable):
            document = extracted(source, key, preset=preset)
            assert pickle.loads(pickle.dumps(document)) == document
            assert document.sections[0].headings == ()
            assert all(section.blocks[0].kind == "heading" for section in document.sections)
            assert all(text and text == text.strip("\n") for text in blocks_of(document)), source
            assert all(open_fence(text) is None for text in blocks_of(document, "code")), source


def test_the_fingerprint_follows_only_the_settings_that_matter():
    def of(format, **settings):
        return fingerprint(format, SourceConfig(name="docs", folder=".", **settings))

    assert len({of("html"), of("html", content="main"), of("html", remove=("nav",))}) == 3
    assert of("markdown") != of("markdown", preset="mdn")
    assert of("markdown") == of("markdown", content="main", version="2")


def test_a_new_version_of_one_format_leaves_the_others_alone(monkeypatch):
    config = SourceConfig(name="docs", folder=".")
    before = {format: fingerprint(format, config) for format in FORMATS}
    monkeypatch.setitem(FORMATS, "rst", replace(FORMATS["rst"], version=0))
    changed = {format for format in FORMATS if fingerprint(format, config) != before[format]}
    assert changed == {"rst", "text", "markdown", "mdx"}


def test_no_two_formats_claim_one_extension_or_media_type():
    for format, row in FORMATS.items():
        assert all(format_of(f"a.{extension}", code=True) == format for extension in row.extensions)
        assert all(format_of_media_type(media_type) == format for media_type in row.media_types)


def test_importing_the_package_loads_no_parser():
    code = "import sys, indexer.extract; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"markdown_it", "docutils", "selectolax", "yaml", "tree_sitter"} & set(modules.split())
