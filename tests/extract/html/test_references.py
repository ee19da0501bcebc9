"""The entries of generated references: anchors, qualified names and signatures."""

import json

import pytest

from indexer.config.settings import SourceConfig
from indexer.errors import NotIndexable
from indexer.extract import extract


@pytest.fixture
def entries(read):
    """Each named section as its anchor, its first name and its blocks."""

    def entries(html):
        named = [section for section in read(html).sections if section.names]
        return [(s.anchor, s.names[0], *(block.text for block in s.blocks)) for s in named]

    return entries


def rust_method(anchor, signature, corner="", docs="<p>Docs.</p>"):
    return (
        f'<details open><summary><section id="{anchor}" class="method">{corner}'
        f'<h4 class="code-header">{signature}</h4></section></summary>'
        f'<div class="docblock">{docs}</div></details>'
    )


def test_rustdoc_members_have_their_own_anchors_and_paths(entries):
    corner = (
        '<span class="rightside"><span class="since">1.2.0</span> · <a class="src" href="s">Source</a></span>'
    )
    page = (
        '<main><div class="rustdoc-breadcrumbs"><a href="../">net</a>::<a href="./">tcp</a></div>'
        "<h1>Struct Dialer<button id=copy-path>Copy item path</button></h1><h2 id=fields>Fields</h2>"
        '<span id="structfield.port" class="structfield"><code>port: u16</code></span>'
        '<span id="structfield.host" class="structfield"><code>host: String</code></span>'
        '<div class="docblock"><p>A name.</p></div><h2 id=implementations>Implementations</h2>'
        '<section id="impl-Dialer"><h3 class="code-header">impl Dialer</h3></section><div class="impl-items">'
        + rust_method(
            "method.dial", 'fn dial&lt;A&gt;(\n    to: A,\n)<div class="where">where\n A: Addr</div>'
        )
        + rust_method("method.stop", "fn stop()", corner, '<h5 id="panics">Panics</h5><p>Never.</p>')
    )
    assert entries(page) == [
        ("", "net::tcp::Dialer", "# Struct Dialer"),
        ("structfield.port", "net::tcp::Dialer::port", "`port: u16`"),
        ("structfield.host", "net::tcp::Dialer::host", "`host: String`", "A name."),
        ("method.dial", "net::tcp::Dialer::dial", "`fn dial<A>(to: A,) where A: Addr`", "Docs."),
        ("method.stop", "net::tcp::Dialer::stop", "`fn stop()`", "Since 1.2.0", "**Panics**", "Never."),
    ]


def test_a_trait_s_implementors_do_not_define_its_methods_again(entries):
    own, repeated = rust_method("tymethod.dial", "fn dial()"), rust_method("method.dial", "fn dial()")
    page = f'<main><h1>Trait Dial</h1>{own}<h2>Implementors</h2><div class="impl-items">{repeated}</div>'
    assert [entry[:2] for entry in entries(page)] == [("", "Dial"), ("tymethod.dial", "Dial::dial")]


JAVADOC = {
    "17": '<main><div class="header"><div class="sub-title">Package <a href="p.html">org.net</a></div>'
    '<h1>Class Dialer&lt;T&gt;</h1></div><section><h2>Method Summary</h2><div class="summary-table">'
    '<div><a class="member-name-link" href="#dial(int)">dial</a></div><div>Repeated.</div></div></section>'
    '<h2>Method Details</h2><ul class="member-list"><li><section class="detail" id="dial(int)"><h3>dial</h3>'
    '<div class="member-signature">public&nbsp;void dial(int\n port)</div><div class="block">Dials.</div>',
    "8": '<div class="header"><div class="subTitle">org.net</div><h2 class="title">Class Dialer</h2></div>'
    '<table class="memberSummary"><tr><td><span class="memberNameLink"><a href="D.html#dial-int-">dial</a>'
    '</span><td>Repeated.</table><h3>Method Detail</h3><a name="dial-int-"></a><ul class="blockList"><li>'
    '<h4>dial</h4><pre>public&nbsp;void dial(int\n     port)</pre><div class="block">Dials.</div></ul>',
}


@pytest.mark.parametrize(("java", "anchor"), [("17", "dial(int)"), ("8", "dial-int-")])
def test_javadoc_members_are_described_once(entries, markdown, java, anchor):
    assert entries(JAVADOC[java])[1:] == [
        (anchor, "org.net.Dialer.dial", "`public void dial(int port)`", "Dials.")
    ]
    assert "Repeated" not in markdown(JAVADOC[java])


def test_typedoc_members_keep_their_overloads_and_parameters(entries, markdown):
    overload = (
        '<li><div class="tsd-signature" id="{0}">dial(<br>  to: {1}<br>): void</div>'
        '<div class="tsd-description">'
        "<h4>Parameters</h4><ul><li>to: {1}</ul></div>"
    )
    page = (
        '<div class="col-content"><div class="tsd-page-title">'
        '<ul class="tsd-breadcrumb"><li><a href="m">net</a>'
        '<li><a href="">Dialer</a></ul><h1>Class Dialer<code class="tsd-tag">Abstract</code></h1></div>'
        '<section class="tsd-member"><h3 id="dial"><code class="tsd-tag">Static</code><span>dial</span></h3>'
        f'<ul class="tsd-signatures">{overload.format("dial-1", "URL")}'
        f"{overload.format('dial-2', 'Port')}</ul>"
        "</section></div><div><h3>Settings</h3><p>Member visibility</p></div>"
    )
    title, member = entries(page)
    assert title == ("", "net.Dialer", "# Class Dialer", "*Abstract*")
    assert member[:5] == ("dial", "net.Dialer.dial", "`dial(to: URL): void`", "*Static*", "**Parameters**")
    assert "```\ndial(\n  to: Port\n): void\n```" in member
    assert "Settings" not in markdown(page)


DOXYGEN = """<title>net: Dialer Class Reference</title><div id="titlearea">net 2.0, the network library</div>
<div class="header">
<div class="headertitle"><div class="title">net::Dialer Class Reference</div></div></div>
<div class="contents"><table class="memberdecls"><tr class="heading"><td><h2>Members</h2>
<tr class="memitem:a1"><td><a id="a1"></a>int&nbsp;<td><a class="el" href="#a1">port</a>
<tr class="memdesc:a1"><td><td>Where to.
<tr class="memitem:a2"><td>enum<td><a class="el" href="#a2">Mode</a> { FAST = 4 }
<tr class="memitem:a3"><td>bool<td><a class="el" href="#a3">dial</a> (char *host)
<tr class="memdesc:a3"><td><td>Repeated.</table>
<h2>Documentation</h2>
<a id="a2"></a><h2 class="memtitle">Mode</h2><div class="memitem"><div class="memproto"><table><tr>
<td class="memname">enum net::Dialer::Mode</table></div><div class="memdoc"><table class="fieldtable">
<tr><td class="fieldname"><a id="a2a"></a>FAST<td><p>No retries.</table></div></div>
<a id="a3"></a><h2 class="memtitle"><span class="permalink"><a href="#a3">◆</a></span>dial() [1/2]</h2>
<div class="memitem"><div class="memproto"><table><tr><td class="memname">bool net::Dialer::dial <td>(
<td class="paramtype">char *&nbsp;<td class="paramname">host<td>)
<td><span class="mlabel">static</span></table></div>
<div class="memdoc"><table class="params"><tr><td>[in]<td>host<td>A name.</table></div></div>
<hr>The documentation was generated from:<ul><li>dialer.h</ul></div>"""


def test_doxygen_members_are_entries_whether_listed_or_described(entries):
    assert entries(DOXYGEN) == [
        ("", "net::Dialer", "# net::Dialer Class Reference"),
        ("a1", "net::Dialer::port", "`int port`", "Where to."),
        ("a2", "net::Dialer::Mode", "`enum Mode { FAST = 4 }`"),
        ("a2a", "net::Dialer::FAST", "`FAST`", "No retries."),
        (
            "a3",
            "net::Dialer::dial",
            "`bool net::Dialer::dial(char *host)`",
            "*static*",
            "- `[in] host`: A name.",
        ),
    ]


@pytest.mark.parametrize(
    ("term", "names"),
    [
        ("-q</dt><dt>--quiet", ("-q", "--quiet")),
        ("--[no-]verify", ("--verify", "--no-verify")),
        ("-U&lt;n&gt;, --unified[=&lt;n&gt;]", ("-U", "--unified")),
        ("remote.&lt;name&gt;.url", ("remote.<name>.url",)),
        ("NET_TRACE", ("NET_TRACE",)),
        ("set_mode &lt;mode&gt;", ("set_mode",)),
        ("Timeouts", None),
        ('<a href="other.html">DialOptions</a>', None),
    ],
)
def test_flags_and_settings_are_entries_without_an_anchor(read, term, names):
    sections = read(f"<main><h1>T</h1><h2 id=options>Options</h2><dl><dt>{term}<dd>Text.</dl>").sections
    assert [(s.anchor, s.names) for s in sections[2:]] == ([("options", names)] if names else [])


def test_a_manual_s_options_are_qualified_by_its_command_and_keep_their_values(read):
    page = (
        "<h1>net-dial(1) Manual Page</h1><dl><dt>--mode<dd>One of:<dl><dt>very_fast<dd>No retries.</dl></dl>"
    )
    option = read(page).sections[-1]
    assert option.names == ("--mode", "net-dial --mode", "net dial --mode")
    assert option.blocks[-1].text == "- very_fast: No retries."


def test_a_manual_s_subcommands_and_arguments_are_entries(read):
    page = "<h1>net(1)</h1><dl><dt>dial [-q] &lt;host&gt;<dd>Dials.<dt>&lt;host&gt;<dd>A name.</dl>"
    assert [(s.names, s.blocks[0].text) for s in read(page).sections[1:]] == [
        (("net dial",), "**dial [-q] \\<host>**"),
        ((), "**\\<host>**"),
    ]


def test_an_asciidoc_admonition_is_no_table(article):
    box = '<div class="admonitionblock"><table><tr><td class="icon"><i title="Tip"></i>'
    box += '<td class="content">Wait.</table>'
    assert article(box) == "> **Tip:** Wait."


def test_headings_with_a_kind_define_their_code(read):
    headings = ["Event: <code>'close'</code>", "<code>dialer.stop([now])</code>", "Example: <code>go</code>"]
    page = "<main><h1>T</h1><h2>Class: <code>net.Dialer</code></h2>" + "".join(
        f"<h3>{h}</h3>x" for h in headings
    )
    assert [section.names for section in read(page).sections[1:]] == [
        ("net.Dialer",),
        ("close", "net.Dialer close"),
        ("dialer.stop", "net.Dialer.stop"),
        (),
    ]


def test_an_ordinary_page_has_no_members(entries):
    assert entries('<main><h1>Class Loading</h1><h2 id="examples">Examples</h2><pre>Examples</pre>') == []


@pytest.mark.parametrize(
    ("key", "page"),
    [
        (
            "src/net/lib.rs.html",
            "<title>lib.rs - source</title><main><pre><a id=1>1</a>use std;</pre></main>",
        ),
        (
            "src-html/Dialer.html",
            '<title>Source code</title><pre><span id="line-1">package net;</span></pre>',
        ),
        (
            "net_8h_source.html",
            '<title>net.h Source</title><div class="fragment"><a name="l00001"></a>int x;',
        ),
        ("net/class-use/Dialer.html", '<meta name="generator" content="javadoc/ClassUseWriter"><p>Uses'),
        ("functions_d.html", '<meta name="generator" content="Doxygen 1.9.1"><p>All members'),
    ],
)
def test_generated_listings_are_skipped(read, key, page):
    with pytest.raises(NotIndexable, match="generated"):
        read(page, key=key)


def test_pages_that_are_only_named_like_listings_are_kept(markdown):
    assert "Define one" in markdown("<h1>Functions</h1><p>Define one.", key="functions.html")
    script = "<title>build.rs</title><main><p>Cargo runs it.<pre><a id=1></a>fn main() {}</pre>"
    assert "fn main" in markdown(script, key="build.rs.html")


def test_redoc_is_read_from_the_description_in_its_script():
    operation = {"tags": ["calls"], "operationId": "dial", "summary": "Dial", "responses": {}}
    spec = {"openapi": "3.0.0", "info": {"title": "Net"}, "paths": {"/calls": {"post": operation}}}
    state = json.dumps({"menu": {}, "spec": {"data": spec}})
    page = f"<div id=redoc></div><script>const __redoc_state = {state}; Redoc.hydrate()</script>"
    document = extract(page.encode(), "api.html", "html", None, SourceConfig(name="docs", folder="."))
    assert document.title == "Net"
    assert "tag/calls/operation/dial" in [section.anchor for section in document.sections]
