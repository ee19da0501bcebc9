from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from indexer.content.documents import Block
from indexer.extract.html import fragment_blocks

CASES = {
    "<p>pg_stat_activity,\n a * b, *args, 1 &lt; 2, R&amp;D, [x], C:\\dir": "pg_stat_activity, a * b, *args, "
    "1 < 2, R&D, [x], C:\\dir",
    "<p><code>List&lt;int></code> List&lt;int> __init__": "`List<int>` List\\<int> `__init__`",
    "<p><b>bold <i>both </i></b>or <em><code>x</code></em> 2<sup>31</sup>": "**bold *both*** or `x` 2^31",
    "<p><code>a:</code><em><code>b</code></em>": "`a:b`",
    "<p><code>x&nbsp;&nbsp;y</code> <code>`</code>": "`x  y` `` ` ``",
    "<p>one<br>\n# two": "one\n\\# two",
    "<p>pg_&#8203;class <svg><text>label</text></svg><img alt='a chart' src=c.png>": "pg_class a chart",
    "<p><math><mi>x</mi><annotation>x^2</annotation></math>": "`x^2`",
    "<ul><li>a<ul><li>b</ul><li><p>c<p>d</ul>": "- a\n  - b\n- c\n\n  d",
    "<ol start=3><li>a<pre>x</pre>then<li>b</ol>": "3. a\n\n```\nx\n```\n\nthen\n\n4. b",
    "<dl><dt>all<dt>any<dd>Everything.</dl>": "- all, any: Everything.",
    "<aside><p>Back up first.</aside>": "> Back up first.",
    "<div class=warning><p>One.<p>Two.</div>": "> **Warning:** One.\n>\n> Two.",
    "<aside class=footnote><span>[<a href=#r>1</a>]</span><p>The answer.</aside>": "[1] The answer.",
    "<table><tr><th>A<th>B<tr><td><code>a|b</code><td><p>x<p>y</table>": "| A | B |\n| --- | --- |\n"
    "| `a\\|b` | x y |",
    "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>": "| A | B | C |\n"
    "| --- | --- | --- |\n| a | b |\n| a | c | d |",
    "<table><tr><th>Type<td>x<tr><th>Size<td>y</table>": "|  |  |\n| --- | --- |\n| Type | x |\n| Size | y |",
    "<table><tr><th>Task<th>How<tr><td>Go<td><pre>a\n b</pre></table>": "**Task:** Go\n**How:**\n\n"
    "```\na\n b\n```",
}


@pytest.mark.parametrize("html", CASES)
def test_markdown(article, html):
    assert article(html) == CASES[html]


TABS = [
    "<div role=tablist><button role=tab>pip</button><button role=tab>conda</button></div>"
    "<div role=tabpanel>one</div><div role=tabpanel hidden>two</div>",
    "<div><ul role=tablist><li><a role=tab href=#a>pip</a><li><a role=tab href=#b>conda</a></ul></div>"
    "<div><div role=tabpanel>one</div><div role=tabpanel style='display: none'>two</div></div>",
    "<input type=radio id=a><input type=radio id=b><div><label for=a>pip</label><label for=b>conda</label>"
    "</div><div><div>one</div><div>two</div></div>",
    "<input type=radio id=a><label for=a>pip</label><div>one</div>"
    "<input type=radio id=b><label for=b>conda</label><div>two</div>",
    "<div class=tabs><button>pip</button><button>conda</button></div><div>one</div><div hidden>two</div>",
    "<ul class='nav nav-tabs'><li><a href=#a>pip</a><li><a href=#b>conda</a></ul>"
    "<div class=tab-content><div id=a>one</div><div id=b style=display:none>two</div></div>",
]


@pytest.mark.parametrize("tabs", TABS)
def test_each_panel_is_under_its_label(article, tabs):
    assert article(f"<div>{tabs}</div>") == "**pip**\n\none\n\n**conda**\n\ntwo"


def test_only_links_to_other_sites_keep_their_target(read):
    document = read(
        "<nav><a href=menu.html>Menu</a></nav><h1>T</h1><p>Read the <a href='../a.html#b'>guide</a> and the "
        "<a href='https://docs.test/c'><code>api</code></a>, <a href='https://else.test/x (y)'>this</a>, "
        "<a href='FILE:///home/me/d.html'>that</a> and <a href='#top'>the top</a> of this page with care.",
        key="https://docs.test/guide/",
    )
    assert document.sections[0].blocks[1] == Block(
        "prose",
        "Read the guide and the `api`, [this](https://else.test/x%20%28y%29), that and the top of this page "
        "with care.",
    )
    assert document.links == [
        "../a.html#b",
        "https://docs.test/c",
        "https://else.test/x (y)",
    ]


def test_a_fragment_has_blocks_and_links():
    links = []
    blocks = fragment_blocks("<h3>More</h3><ul><li><a href=a>One</a><li><a href=b>Two</a></ul>", links)
    assert blocks == [Block("prose", "**More**"), Block("links", "- One\n- Two")]
    assert links == ["a", "b"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"ab *`\\<>&#[]()!-", "amp;", "x_y", "__a__", "~~~"]), max_size=12))
def test_text_stays_text(article, pieces):
    text = " ".join(f"{''.join(pieces)}z".split())
    opening, inline, _ = MarkdownIt().parse(article(f"<p>{escape(text)}"))
    assert opening.type == "paragraph_open"
    assert "".join(token.content for token in inline.children) == text
