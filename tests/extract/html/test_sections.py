import pytest


def outline(document):
    return [
        (s.headings, s.anchor, s.names, [block.text for block in s.blocks]) for s in document.sections[1:]
    ]


def test_an_entry_is_a_section_and_text_after_it_is_the_parents(read):
    document = read(
        '<h1>T</h1><h2 id="api">API</h2><dl><dt id="pool.Pool">class Pool(<em>*size</em>)'
        '<a href="_modules/pool.html"><span class="viewcode-link">[source]</span></a>'
        '<a class="headerlink" href="#pool.Pool">¶</a><dd><p>A pool.'
        '<dl><dt id="pool.Pool.get">get()<dd>One.</dl><p>More on pools.</dl><p>Afterwards.'
    )
    assert outline(document) == [
        (("API",), "api", (), ["## API"]),
        (("API", "pool.Pool"), "pool.Pool", ("pool.Pool",), ["`class Pool(*size)`", "A pool."]),
        (("API", "pool.Pool", "pool.Pool.get"), "pool.Pool.get", ("pool.Pool.get",), ["`get()`", "One."]),
        (("API", "pool.Pool"), "pool.Pool", (), ["More on pools."]),
        (("API",), "api", (), ["Afterwards."]),
    ]
    assert document.links == []


@pytest.mark.parametrize(
    ("html", "anchor", "names"),
    [
        (
            '<dl><dt id="GUC-WORK-MEM"><code>work_mem</code> (integer)<dd>Text.</dl>',
            "GUC-WORK-MEM",
            ("work_mem",),
        ),
        (
            '<dl><dt id="c.PyList_New">PyObject *PyList_New(int n)<dd>Text.</dl>',
            "c.PyList_New",
            ("PyList_New",),
        ),
        ('<dl><dt id="opt-n">-n, --dry-run<dd>Text.</dl>', "opt-n", ("-n", "--dry-run")),
        ('<dl><dt id="m.A">m.A<dt id="m.B">m.B<dd>Text.</dl>', "m.A", ("m.A", "m.B")),
        ('<dl><a name="abs"></a>\n<dt><p><b>abs(X)</b><dd>Text.</dl>', "abs", ("abs",)),
        ('<dl><dt id="m.size">size<dd></dl><p>Text.', "m.size", ("m.size",)),
        ('<a name="p_size"></a><hr><p><b>PRAGMA page_size;</b><p>Text.', "p_size", ("page_size",)),
        ('<h2 id="dbOpen">Function: dbOpen</h2><p>Text.', "dbOpen", ("dbOpen",)),
        ('<dl><dt id="i-1">Function: db_status db_open (char *path)<dd>Text.</dl>', "i-1", ("db_open",)),
        ('<h2 id="pool.get">get</h2><p>Text.', "pool.get", ("pool.get",)),
        ('<h2 id="x">4.2. <code>ready</code></h2><p>Text.', "x", ("ready",)),
        (
            '<table><tr><td><p><a id="id-1.2"></a><code>lower</code> ( text )<p>Text.</table>',
            "id-1.2",
            ("lower",),
        ),
        ('<table><tr id="size"><td><code>size</code><td>Text.</table>', "size", ("size",)),
    ],
)
def test_names(read, html, anchor, names):
    [(_, *found, blocks)] = outline(read(f"<h1>T</h1>{html}"))
    assert (*found, blocks[1:]) == (anchor, names, ["Text."])


def test_an_overload_without_an_anchor_continues_its_entry(read):
    rows = '<tr><td><p><a id="f"></a><code>f</code>(a)<p>A.<tr><td><p><code>f</code>(b)<p>B.<tr><td><p>Else.'
    document = read(f"<h1>T</h1><table><tr><th>Function{rows}</table>")
    assert outline(document) == [
        (("f",), "f", ("f",), ["`f(a)`", "A.", "`f`(b)\nB."]),
        ((), "", (), ["Else."]),
    ]


def test_a_backslash_command_is_named_after_itself_and_not_its_arguments(read):
    document = read('<h1>T</h1><dl><dt id="cmd-load">\\load table [ ( column_list ) ]<dd>Loads it.</dl>')
    assert (document.sections[-1].headings, document.sections[-1].names) == (("\\load",), ("\\load",))


def test_a_row_may_define_several_functions(read):
    row = '<td><p class=sig><a id="f"></a><code>f</code>(a)<p class=sig><code>g</code>(a)<p>Text.'
    assert outline(read(f"<h1>T</h1><table>{row}")) == [
        (("f, g",), "f", ("f", "g"), ["`f(a)`\n`g(a)`", "Text."])
    ]


def test_a_page_that_opens_with_a_synopsis_defines_what_that_declares(read):
    document = read("<h1>Closing</h1><pre>int db_close(\n  db*\n);\n#define DB_OK 0\nreturn f(x);</pre>")
    assert document.sections[0].names == ("db_close", "DB_OK")


@pytest.mark.parametrize(
    "html",
    [
        '<h2 id="here">H</h2>',
        '<section id="here"><span id="id3"></span><h2>H</h2></section>',
        '<div id="here"><div><div><div><h2>H</h2></div></div></div></div>',
        '<p>Before.<a name="here"></a><h2>H</h2>',
        '<h2><a name="here">H</a></h2>',
        '<div id="s-here"><span id="here"></span><span id="old"></span>'
        '<h2>H<a class="headerlink" href="#here">¶</a></h2></div>',
        '<h2 id="here">H<a class="hash-link" href="#missing">&#8203;</a></h2>',
        '<h2 id="here">H <a href="#here">¶</a></h2>',
        '<p id="twice">Before.<section id="here"><h2 id="twice">H</h2></section>',
    ],
)
def test_anchors(read, html):
    assert outline(read(f"<h1>T</h1><p>Opening.</p>{html}")) == [(("H",), "here", (), ["## H"])]


def test_other_fragments_in_a_section_are_its_aliases(read):
    document = read('<h1 id="t">T</h1><a name="old"></a><h2 id="h">H</h2><p id="figure">x<p id="index-4">y')
    assert [section.aliases for section in document.sections] == [("t",), ("old", "figure")]


def test_a_heading_in_an_admonition_opens_no_section(read):
    [section] = read('<h1>T</h1><div class="note"><h3 class="title">Note</h3><p>Mind.</div><p>On.').sections
    assert [block.text for block in section.blocks] == ["# T", "> **Note:** Mind.", "On."]


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("Install — Acme 2", "<h1>Install</h1>"),
        ("Install — Acme 2", ""),
        ("Install", "<h2>Install</h2>"),
        ("Install", "<div>Install</div>"),
        ("Acme", "<h1>Install</h1>"),
        ("Acme", "<header><h1>Acme</h1></header><h1>Install</h1>"),
        ("Acme: Install", "<h1>Acme</h1><h1>Install</h1>"),
        ("Install | Acme", "<h1>Acme</h1><p>Fast and small</p><h2>Install</h2>"),
        ("Install", "<a href=/><h2>Acme</h2></a><h2>Install</h2>"),
        ("", "<h1><a href=/>Acme</a></h1><h1>Install</h1>"),
    ],
)
def test_the_title_is_the_pages_own(markdown, head, body):
    assert markdown(f"<title>{head}</title>{body}<p>Text.") == "# Install\n\nText."


def test_the_first_of_several_chapters_is_no_title(read):
    document = read("<title>Guide</title><h1>Overview</h1><p>a<h1>Details</h1><p>b")
    assert (document.title, [s.headings for s in document.sections]) == (
        "Guide",
        [(), ("Overview",), ("Details",)],
    )


def test_a_first_section_named_like_the_site_is_no_title(read):
    assert read("<title>Acme</title><main><h1>Install</h1><h2>Acme</h2><p>Text.").title == "Install"


def test_the_file_name_is_the_last_resort(read):
    assert read("<p>Text.", key="notes/setup.html").title == "setup"
