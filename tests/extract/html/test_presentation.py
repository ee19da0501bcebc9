"""Meaning that is in a page's scripts, controls, icons or colours, and not in its text."""

import pytest

SENTENCES = "Each call is signed with the secret. " * 12


@pytest.mark.parametrize(
    "page",
    [
        '<main><!--$?--><template id="B:0"></template><p>Wait</p><!--/$--></main>'
        '<div hidden id="S:0">{}</div>',
        '<main><template id="B:0"></template></main><div hidden id="S:0"><template id="P:1"></template></div>'
        '<div hidden id="S:1">{}</div>',
        "<main></main><div hidden>{}</div>",
        "<div id=app></div><noscript>{}</noscript>",
        '<doc-page><template shadowrootmode="open">{}</template></doc-page>',
    ],
)
def test_content_is_found_where_it_waits(markdown, page):
    html = "<body>" + page.format(f"<h1>Calls</h1><p>{SENTENCES}</p>") + "<script>show()</script>"
    assert markdown(html) == f"# Calls\n\n{SENTENCES.strip()}"


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<input type=checkbox checked disabled>", "Yes"),
        ("<input type=checkbox>", "No"),
        ('<svg aria-label="Partly"><path/></svg>', "Partly"),
        ("<svg><title>Planned</title></svg>", "Planned"),
        ('<span title="Paid"><svg><path/></svg></span>', "Paid"),
        ('<i class="fa fa-check"></i>', "Yes"),
        ('<svg class="lucide lucide-x" aria-hidden="true"></svg>', "No"),
        ('<svg aria-hidden="true"></svg><span class="sr-only">Included</span>', "Included"),
        ('<span aria-hidden="true">✓</span><span class="sr-only">Included</span>', "Included"),
        ('<span aria-hidden="true">✓</span>', "✓"),
        ('Text <i class="fa fa-check"></i>', "Text"),
    ],
)
def test_a_cell_says_what_its_icon_shows(article, cell, text):
    assert article(f"<table><tr><th>A<th>B<tr><td>a<td>{cell}</table>").endswith(f"| a | {text} |")


LONG = "This sentence is long enough to be a part of the manual"
OWN_LINKS = "".join(f'<li><a href="#{name}">{name}</a>' for name in "abc")
CASES = {
    f'<div class="sidebarblock"><p>{LONG}; see <a href="a">A</a>.</div>': f"{LONG}; see A.",
    f"<p>{LONG}:<ul>{OWN_LINKS}</ul>": f"{LONG}:\n\n- a\n- b\n- c",
    f"<p>Text.<ul>{OWN_LINKS}</ul>": "Text.",
    "<ul><li><input type=checkbox checked disabled> A<li><input type=checkbox disabled> B": (
        "- [x] A\n- [ ] B"
    ),
    "<input type=checkbox id=menu><p>A": "A",
    "<p><ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>へ": "東京へ",
    '<p>Use <code><a data-cfemail="01604130">[email protected]</a></code>': "Use `a@1`",
    '<p><a data-cfemail="xyz">[email protected]</a>': "[email protected]",
    '<pre><span class="line diff remove">a</span>\n<span class="line diff add">b</span>\nc</pre>': (
        "```\n- a\n+ b\n  c\n```"
    ),
    "<pre>n = <del>3</del><ins>5</ins>;</pre>": "```\n- n = 3;\n+ n = 5;\n```",
    "<pre><del>-a</del>\n<ins>+b</ins></pre>": "```\n-a\n+b\n```",
    '<pre><span class="twoslash-popup-container"><code>const a: 1</code></span>a</pre>': "```\na\n```",
    '<pre data-syntaxhighlighter-params="brush: sql; gutter: false">a</pre>': "```sql\na\n```",
    '<div class="wiki-macro wiki-macro-information"><p>A</div>': "> **Info:** A",
    '<div class="sidebar-slots"><h2>Slots</h2><p>There are two slots. See <a href="a">A</a>.</div>': (
        "## Slots\n\nThere are two slots. See A."
    ),
    '<div class="toolbar"><p>Pass <code>dense</code> to a <a href="a">Bar</a>.': "Pass `dense` to a Bar.",
}


@pytest.mark.parametrize("html", CASES)
def test_markdown(article, html):
    assert article(html) == CASES[html]


def test_the_site_s_name_is_no_title(read, markdown):
    versions = "".join(f'<li><a href="https://example.org/{n}/">Release {n}.x</a>' for n in range(30))
    page = (
        "<title>Calls | Net 2 Manual</title><div><header><h1>Net 2 manual</h1>"
        f"<ul><li>Net 2{versions}</ul></header>"
        "<div><h2>Calls<a class=srclink href=s>[src]</a></h2><p>Dial.</div></div>"
    )
    assert markdown(page) == "# Calls\n\nDial."
    wiki = '<title>Ops : Calls</title><ol id="breadcrumbs"><li><a href="./">Ops</a></ol>'
    wiki += "<h1>Ops : Calls</h1><p>Dial."
    assert read(wiki).title == "Calls"
