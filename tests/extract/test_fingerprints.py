"""Output cannot change under an old fingerprint, or updates would keep rows that a fresh build lacks.

When a test here fails, raise the version in `formats.py` or `chunking.py`, and add the line that it
prints. Never edit a line that was released.
"""

import random
from pathlib import Path

import pytest
from xxhash import xxh3_64_hexdigest

from indexer.config.settings import SourceConfig
from indexer.content import chunking
from indexer.content.documents import Block, Document, Section
from indexer.content.formats import FORMATS, LANGUAGES, format_of, language_of
from indexer.extract import extract, fingerprint
from tests.support.documents import code_cell, notebook, pdf, saved, word

RECORDED = {
    ("spec.yaml", '[2,"openapi",[2,2,1]]'): "7b052b58161c8a56",
    ("manual.adoc", '[2,"asciidoc",[1,2,1]]'): "082c3c7a24a85e76",
    ("manual.docx", '[2,"docx",[1,2]]'): "afa6113be3bb3c97",
    ("manual.pdf", '[2,"pdf",[1]]'): "9dbd421e98cc4c19",
    ("spec.yaml", '[2,"openapi",[1,2,1]]'): "7b052b58161c8a56",
    ("tour.ipynb", '[2,"notebook",[1,2,1]]'): "5d456a84996db3b0",
    ("a.c", '[2,"code",[1]]'): "5317e6c78d86ff8f",
    ("a.cpp", '[2,"code",[1]]'): "727e72e34357e494",
    ("a.go", '[2,"code",[1]]'): "32b4ff0e39c8e44a",
    ("a.java", '[2,"code",[1]]'): "1a30bfb81dad3e78",
    ("a.js", '[2,"code",[1]]'): "c242cd0e7c38b0de",
    ("a.py", '[2,"code",[1]]'): "635f37b642807be3",
    ("a.rs", '[2,"code",[1]]'): "a5186699b69009c3",
    ("a.swift", '[2,"code",[1]]'): "e276510fc290c82f",
    ("a.ts", '[2,"code",[1]]'): "15b0b14600e27b44",
    ("a.tsx", '[2,"code",[1]]'): "b155ee5f7f0b957c",
    ("api.rst", '[2,"rst",[1]]'): "9b11f7327af791b7",
    ("api.rst", '[2,"rst",[2,1]]'): "053e1aa4fb991657",
    ("api.rst", '[2,"rst",[3,1]]'): "053e1aa4fb991657",
    ("api.rst", '[2,"rst",[4,1]]'): "053e1aa4fb991657",
    ("guide.md", '[2,"markdown",[1,1],null]'): "c92f91949ea9020b",
    ("manual.html", '[2,"html",[1],null,[]]'): "061e976af07ee736",
    ("mdn.md", '[2,"markdown",[1,1],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[2,"text",[1,1,1,1],null]'): "b8be758387578054",
    ("notes.txt", '[2,"text",[1,2,1,1],null]'): "b8be758387578054",
    ("tabs.mdx", '[2,"mdx",[1,1,1]]'): "cfc4e28088bc62ff",
    ("guide.md", '[2,"markdown",[2,1,2],null]'): "c92f91949ea9020b",
    ("guide.md", '[2,"markdown",[2,1,3],null]'): "c92f91949ea9020b",
    ("guide.md", '[2,"markdown",[2,1,4],null]'): "c92f91949ea9020b",
    ("mdn.md", '[2,"markdown",[2,1,2],"mdn"]'): "3122833f735cdf91",
    ("mdn.md", '[2,"markdown",[2,1,3],"mdn"]'): "3122833f735cdf91",
    ("mdn.md", '[2,"markdown",[2,1,4],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[2,"text",[1,2,2,1],null]'): "b8be758387578054",
    ("notes.txt", '[2,"text",[1,3,2,1],null]'): "b8be758387578054",
    ("notes.txt", '[2,"text",[1,4,2,1],null]'): "b8be758387578054",
    ("tabs.mdx", '[2,"mdx",[1,2,1,2]]'): "cfc4e28088bc62ff",
    ("tabs.mdx", '[2,"mdx",[1,2,1,3]]'): "cfc4e28088bc62ff",
    ("tabs.mdx", '[2,"mdx",[1,2,1,4]]'): "cfc4e28088bc62ff",
    ("api.rst", '[2,"rst",[4,2]]'): "053e1aa4fb991657",
    ("guide.md", '[2,"markdown",[2,2,4],null]'): "c92f91949ea9020b",
    ("manual.adoc", '[2,"asciidoc",[1,2,2]]'): "082c3c7a24a85e76",
    ("manual.html", '[2,"html",[2,2,2],null,[]]'): "061e976af07ee736",
    ("mdn.md", '[2,"markdown",[2,2,4],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[2,"text",[1,4,2,2],null]'): "b8be758387578054",
    ("spec.yaml", '[2,"openapi",[2,2,2]]'): "7b052b58161c8a56",
    ("tabs.mdx", '[2,"mdx",[1,2,2,4]]'): "cfc4e28088bc62ff",
    ("tour.ipynb", '[2,"notebook",[1,2,2]]'): "5d456a84996db3b0",
    ("api.rst", '[2,"rst",[4,3]]'): "053e1aa4fb991657",
    ("guide.md", '[2,"markdown",[2,3,4],null]'): "c92f91949ea9020b",
    ("manual.adoc", '[2,"asciidoc",[1,2,3]]'): "082c3c7a24a85e76",
    ("manual.html", '[2,"html",[3,2,2],null,[]]'): "061e976af07ee736",
    ("mdn.md", '[2,"markdown",[2,3,4],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[2,"text",[1,4,2,3],null]'): "b8be758387578054",
    ("spec.yaml", '[2,"openapi",[2,2,3]]'): "7b052b58161c8a56",
    ("tabs.mdx", '[2,"mdx",[1,2,3,4]]'): "cfc4e28088bc62ff",
    ("tour.ipynb", '[2,"notebook",[1,2,3]]'): "5d456a84996db3b0",
    ("the chunker", 4): "0633898efb3f3b69",
    ("api.rst", '[2,"rst",[5,4]]'): "053e1aa4fb991657",
    ("guide.md", '[2,"markdown",[2,4,5],null]'): "c92f91949ea9020b",
    ("manual.adoc", '[2,"asciidoc",[1,2,4]]'): "082c3c7a24a85e76",
    ("manual.html", '[2,"html",[4,2,2],null,[]]'): "061e976af07ee736",
    ("mdn.md", '[2,"markdown",[2,4,5],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[2,"text",[1,5,2,4],null]'): "b8be758387578054",
    ("spec.yaml", '[2,"openapi",[2,2,4]]'): "7b052b58161c8a56",
    ("tabs.mdx", '[2,"mdx",[1,2,4,5]]'): "cfc4e28088bc62ff",
    ("tour.ipynb", '[2,"notebook",[1,2,4]]'): "5d456a84996db3b0",
    ("a.c", '[3,"code",[1]]'): "5317e6c78d86ff8f",
    ("a.cpp", '[3,"code",[1]]'): "727e72e34357e494",
    ("a.go", '[3,"code",[1]]'): "32b4ff0e39c8e44a",
    ("a.java", '[3,"code",[1]]'): "1a30bfb81dad3e78",
    ("a.js", '[3,"code",[1]]'): "c242cd0e7c38b0de",
    ("a.py", '[3,"code",[1]]'): "635f37b642807be3",
    ("a.rs", '[3,"code",[1]]'): "a5186699b69009c3",
    ("a.swift", '[3,"code",[1]]'): "e276510fc290c82f",
    ("a.ts", '[3,"code",[1]]'): "15b0b14600e27b44",
    ("a.tsx", '[3,"code",[1]]'): "b155ee5f7f0b957c",
    ("api.rst", '[3,"rst",[5,4]]'): "053e1aa4fb991657",
    ("guide.md", '[3,"markdown",[2,4,5],null]'): "c92f91949ea9020b",
    ("manual.adoc", '[3,"asciidoc",[1,2,4]]'): "082c3c7a24a85e76",
    ("manual.docx", '[3,"docx",[1,2]]'): "afa6113be3bb3c97",
    ("manual.html", '[3,"html",[4,2,2],null,[]]'): "061e976af07ee736",
    ("manual.pdf", '[3,"pdf",[1]]'): "9dbd421e98cc4c19",
    ("mdn.md", '[3,"markdown",[2,4,5],"mdn"]'): "3122833f735cdf91",
    ("notes.txt", '[3,"text",[1,5,2,4],null]'): "b8be758387578054",
    ("spec.yaml", '[3,"openapi",[2,2,4]]'): "7b052b58161c8a56",
    ("tabs.mdx", '[3,"mdx",[1,2,4,5]]'): "cfc4e28088bc62ff",
    ("tour.ipynb", '[3,"notebook",[1,2,4]]'): "5d456a84996db3b0",
}

CODE = {
    "a.py": '"""Pools."""\nSIZE = 4\n\n\nclass Pool:\n'
    "    # Waits.\n    @cached\n    def get(self):\n        pass\n",
    "a.ts": "/** A pool. */\nexport class Pool {\n  get(): void {}\n}\n"
    "export interface Options { size: number }\n",
    "a.tsx": "export const Badge = () => <b />;\nexport function Page() {}\n",
    "a.js": "// Opens.\nfunction open() {}\nclass Pool {\n  get() {}\n}\n",
    "a.rs": "/// A pool.\npub struct Pool;\nimpl Pool {\n    pub fn get(&self) {}\n}\n",
    "a.go": "package pool\n\n// Pool shares.\ntype Pool struct{}\n\nfunc (p *Pool) Get() {}\n",
    "a.java": "class Pool {\n  @Override\n  void get() {}\n}\n",
    "a.c": "#define SIZE 4\n/* Opens. */\nint open(void) {\n  return 0;\n}\n",
    "a.cpp": "namespace db {\nclass Pool {\n  void get() {}\n};\n}\n",
    "a.swift": "struct Pool {\n  func get() {}\n}\n",
}
PAGES = {path.name: path.read_bytes() for path in (Path(__file__).parent / "pages").iterdir()}
PAGES |= {key: source.encode() for key, source in CODE.items()}
PAGES |= {
    "tour.ipynb": notebook("# Tour", code_cell("1 + 1", {"output_type": "stream", "text": "2"})).encode(),
    "manual.pdf": pdf("Kit.\n\n# Pools\nOpen one:\n|pool.open()", "• Close it.", foot=str),
    "manual.docx": saved(word(("Kit", "Title"), ("Pools", "Heading 1"), ("Open one.", "List Number"))),
}


def check(name, version, output):
    digest = xxh3_64_hexdigest(repr(output).encode())
    assert (name, version) in RECORDED, f"record the new version: {(name, version)!r}: {digest!r}"
    assert RECORDED[name, version] == digest, f"the output for {name} has changed; raise its version"


@pytest.mark.parametrize("key", sorted(PAGES))
def test_an_extractor_changes_only_with_its_fingerprint(key):
    config = SourceConfig(name="docs", folder=".", preset="mdn" if key == "mdn.md" else None)
    format = format_of(key, code=True) or "openapi"
    check(key, fingerprint(format, config), extract(PAGES[key], key, format, None, config))


def test_every_format_and_language_has_a_page():
    assert {format_of(key, code=True) or "openapi" for key in PAGES} == set(FORMATS)
    assert sorted(map(language_of, CODE)) == LANGUAGES


def test_the_chunker_changes_only_with_its_version():
    chance = random.Random(0)
    lines = [" ".join(f"w{int(chance.random() * 999)}" for _ in range(9)) + "." for _ in range(200)]
    blocks = [
        *(Block("prose", line) for line in lines),
        *[Block("prose", "Run:"), Block("code", "```\nmake\n```")] * 200,
        Block("prose", " ".join(lines)),
        Block("prose", "\n".join(f"- {line}" for line in lines)),
        Block("code", "\n".join(["```py", *lines, "```"])),
        Block("table", "\n".join(["| a |", "| --- |", *(f"| {line} |" for line in lines)])),
    ]
    page = [
        Section((), "", [Block("heading", "# T")]),
        Section(("A",), "a", [Block("heading", "## A")], aliases=("old",)),
        Section(("A", "B"), "b", [Block("heading", "### B"), *blocks], names=("b",)),
    ]
    source = [Section((), "", [Block("source", "\n\n".join(lines))])]
    documents = [Document("T", page), Document("a.py", source, language="python")]
    check("the chunker", chunking.VERSION, [chunking.chunk_document(document) for document in documents])
