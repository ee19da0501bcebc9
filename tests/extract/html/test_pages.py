import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import NotIndexable, Unreadable

JAPANESE = "接続プールの設定"
FRENCH = "Le café “très” chaud a été préparé à côté de la fenêtre, déjà fermée."


@pytest.mark.parametrize(
    ("text", "prefix", "encoding", "charset"),
    [
        (JAPANESE, '<meta charset="shift_jis">', "shift_jis", None),
        (JAPANESE, '<meta charset="utf-8">', "euc_jp", "EUC-JP"),
        (JAPANESE, "", "utf-16", "iso-8859-1"),
        (JAPANESE, "", "utf-8-sig", None),
        (JAPANESE, "", "utf-8", "no-such-charset"),
        (JAPANESE, f"<!--{' ' * 2000}--><meta charset=shift_jis>", "shift_jis", None),
        (FRENCH, "", "cp1252", "ISO-8859-1"),
        (FRENCH, "", "cp1252", None),
    ],
)
def test_encodings(markdown, text, prefix, encoding, charset):
    assert markdown(f"{prefix}<H1>T</H1>\r\n<P>{text}".encode(encoding), charset=charset) == f"# T\n\n{text}"


@pytest.mark.parametrize(
    ("key", "html", "reason"),
    [
        ("genindex-A.html", "<p>a", "generated index"),
        ("https://docs.test/_modules/a.html", "<pre>a</pre>", "generated source listing"),
        ("all.html", "".join(f"<li><a href={n}.html>Page {n}</a>" for n in range(40)), "generated index"),
        ("search.html", "<h1>Search</h1><p>Type words.<input name=q>", "search page"),
        ("print.html", "<h1>A</h1><p>a<h1>B</h1><p>b<h1>C</h1><p>c", "one-page copy"),
        ("a.html", "<h1>Part</h1><div class=toc><a href=b.html>Chapter</a></div>", "table of contents"),
        ("a.html", '<meta http-equiv="Refresh" content="0; url=b.html"><p>Moved', "redirect"),
        ("a.html", "", "empty page"),
        ("a.html", "<frameset><frame src=b.html></frameset>", "empty page"),
        ("404.html", "<h1>Oops</h1><p>Not found", "error page"),
        ("404.html", "<div id=app></div><script src=a.js></script>", "generated page"),
    ],
)
def test_skipped(read, key, html, reason):
    with pytest.raises(NotIndexable, match=reason):
        read(html, key=key)


@pytest.mark.parametrize("key", ["search.html", "print.html", "404.html", "node_modules/a.html"])
def test_a_real_page_with_such_a_name_is_read(read, key):
    html = "<meta http-equiv=refresh content=300><script src=a.js></script><h1>T</h1><p>How it works."
    assert read(html, key=key).title == "T"


@pytest.mark.parametrize(
    "body",
    [
        "<noscript>Enable JavaScript.</noscript><div id=root></div>",
        "<div>Loading…</div>",
        "<header>Acme</header><div id=app></div>",
        "<nav><a href=a>Home</a></nav><main></main>",
    ],
)
def test_a_shell_names_the_remedy(read, body):
    with pytest.raises(Unreadable, match=r"docdelta\[browser\]"):
        read(f"<title>Docs</title><body>{body}<script src=app.js></script>")


NESTINGS = [
    "<div>",
    "<span>",
    "<ul>",
    "<ul><li>",
    "<table><tr><td>",
    "<dl><dt id=a>a<dd>",
    "<div class=note>",
]


@pytest.mark.parametrize("opening", NESTINGS)
def test_nesting_has_a_limit(markdown, opening):
    assert markdown(f"<h1>T</h1>{opening * 45}deep").endswith("deep")
    for depth in (250, 100_000):
        with pytest.raises(Unreadable, match="over 200 deep"):
            markdown(f"<h1>T</h1>{opening * depth}deep")


TAGS = [
    "p",
    "div",
    "ul",
    "ol",
    "li",
    "dl",
    "dt",
    "dd",
    "table",
    "tr",
    "td",
    "th",
    "caption",
    "h1",
    "h2",
    "pre",
    "code",
    "b",
    "em",
    "a",
    "aside",
    "blockquote",
    "sup",
    "br",
]
TAG = st.sampled_from(TAGS)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(TAG, st.sampled_from(["<{}>", "</{}>", "<{} id=ID>"]), st.booleans()), max_size=25))
def test_tag_soup_loses_no_word_and_invents_no_anchor(read, steps):
    html = "".join(
        form.format(tag).replace("ID", f"n{n}") + f" w{n}x " * has_word
        for n, (tag, form, has_word) in enumerate(steps)
    )
    document = read(f"<main><h1>T</h1><p>Opening.</p>{html}</main>")
    text = " ".join(block.text for section in document.sections for block in section.blocks)
    assert set(re.findall(r"w\d+x", text)) == set(re.findall(r"w\d+x", html))
    assert all(f"id={section.anchor}>" in html for section in document.sections if section.anchor)
