"""What is never stored: drafts and private keys."""

import base64
import html
import json
import random
import textwrap

import pytest

from indexer.errors import NotIndexable
from tests.support.extracting import blocks_of, extracted

LINES = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(392)).decode(), 64)
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY = "\n".join([BEGIN, *LINES, END])


def each_line(pattern, glue="\n"):
    return glue.join(pattern.replace("@", line) for line in KEY.split("\n"))


SPELLINGS = {
    "plain": KEY,
    "indented": each_line(" " * 12 + "@"),
    "quoted": each_line("> @"),
    "commented": each_line("// @"),
    "fenced": f"```\n{KEY}\n```",
    "json": json.dumps({"private_key": KEY}),
    "escaped twice": json.dumps(json.dumps(KEY)),
    "escaped slashes": json.dumps(KEY).replace("/", "\\/"),
    "joined": each_line('"@\\n"', " +\n"),
    "appended": each_line('key.append("@\\n");'),
    "one line": each_line("@", " "),
    "heading": "# " + each_line("@", " "),
    "field": f"---\ntitle: {json.dumps(KEY)}\n---",
    "encrypted": KEY.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF00FF\n\n", 1),
    "cut off": KEY.removesuffix(END),
    "pgp": KEY.replace("RSA", "PGP").replace("KEY-", "KEY BLOCK-"),
    "twice": f"{KEY}\n{KEY}",
}
MARKUP = {
    "paragraphs": each_line("<p>@</p>"),
    "breaks": each_line("@", "<br>"),
    "highlighted": "<pre>" + each_line("<span class=l>@</span>").replace(" ", "</span> <span>", 3) + "</pre>",
    "entities": "<pre>" + KEY.replace("+", "&#43;").replace("\n", "&#10;") + "</pre>",
    "title": f"<title>{KEY}</title>",
    "heading": f"<h1>Keys</h1><h2>{KEY}</h2>",
    "term": f"<dl><dt id=key>{KEY}<dd>A key.</dl>",
}


def assert_blanked(document):
    stored = repr(document).lower()
    assert not [line for line in LINES for at in range(len(line) - 7) if line[at : at + 8].lower() in stored]
    assert "the rest stays" in stored


@pytest.mark.parametrize("key", ["a.txt", "a.md", "a.mdx", "a.rst", "a.py", "a.html"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_private_key_is_blanked(key, spelling):
    source = f"{SPELLINGS[spelling]}\n\nAnd the rest stays.\n"
    assert_blanked(extracted(f"<pre>{html.escape(source)}</pre>" if key == "a.html" else source, key))


@pytest.mark.parametrize("key", ["a.html", "a.md"])
@pytest.mark.parametrize("markup", MARKUP)
def test_a_private_key_in_markup_is_blanked(key, markup):
    assert_blanked(extracted(f"{MARKUP[markup]}\n\n<p>And the rest stays.", key))


def test_code_keeps_its_lines_and_its_syntax():
    source = each_line('key.append("@\\n")') + "\n"
    lines = "".join(blocks_of(extracted(source, "a.py"))).splitlines()
    assert lines[1:-1] == ['key.append("…\\n")'] * len(LINES)


@pytest.mark.parametrize(
    "text",
    [
        f"It opens with {BEGIN}, as example.com/docs/Reference/Security/Keys/Format says, and ends in {END}.",
        KEY.replace("RSA PRIVATE", "PUBLIC"),
    ],
    ids=["markers", "public"],
)
def test_what_is_no_private_key_stays(text):
    assert blocks_of(extracted(text, "a.txt"))[1] == text


@pytest.mark.parametrize("key", ["a.md", "a.mdx", "a.rst", "a.txt", "a.html"])
@pytest.mark.parametrize(
    "head",
    [
        "---\ndraft: true\n---",
        "\ufeff---\r\nDraft: True # For now.\r\n---",
        "---\n'draft': \"yes\"\n---",
        "---\n{title: A, draft: true}\n---",
        "---\ntitle: Broken: here\ndraft: true\n---",
        "---\npublished: false\n---",
        "+++\ndraft = true\n+++",
        "+++\ntitle = broken\ndraft=true\n+++",
        '{\n  "draft": true\n}',
    ],
)
def test_a_draft_is_skipped(key, head):
    with pytest.raises(NotIndexable, match=r"^draft$"):
        extracted(f"{head}\n\nText.\n", key)


@pytest.mark.parametrize(
    "head",
    [
        "---\ndraft: false\n---",
        "---\npublished: 2020-01-01\nstatus: draft\n---",
        "---\nexample:\n  draft: true\n---",
        "```\n---\ndraft: true\n---\n```",
    ],
)
def test_a_page_that_is_no_draft_stays(head):
    assert blocks_of(extracted(f"{head}\n\nText.\n"))[-1] == "Text."
