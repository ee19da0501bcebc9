"""What site generators add to Markdown."""

import pytest

from indexer.content.chunking import chunk_document
from indexer.errors import NotIndexable
from indexer.extract.markdown.page import MarkdownPage
from tests.support.extracting import blocks_of, body_of, extracted


def generated(source, generator, title=""):
    return MarkdownPage(source, "docs/page.md", "extended", generator, title).document()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            '<ParamField body="code" type="string" required>\n  Who.\n</ParamField>',
            "**code (string, in body, required)**\n\nWho.",
        ),
        (
            '<ParamField query="size" type="integer" default={25} deprecated>Rows.</ParamField>',
            "**size (integer, in query, default: 25, deprecated)**\n\nRows.",
        ),
        ('<ParamField header="X-Tag" default="none" />', "**X-Tag (in header, default: none)**"),
        (
            "<Property name={'mode'} required={false} options={['a', 'b']} className=\"wide\" />",
            "**mode (options: ['a', 'b'])**",
        ),
        ('<Card title="Old" icon="box" deprecated since="2.1" />', "**Old (since: 2.1, deprecated)**"),
        ('<Endpoint method="post" path="/v1/pets" />', "**POST /v1/pets**"),
        ('---\napi: "POST /v1/pets"\n---\nAdds one.', "`POST /v1/pets`\n\nAdds one."),
        ("---\nopenapi: spec.json get /pets/{id}\n---", "`GET /pets/{id}`"),
        (
            '<Listing number="1-2" file-name="a.rs" caption="A `Box<T>`">\n\n```\nx\n```\n\n</Listing>',
            "**a.rs**\n\nListing 1-2: A `Box<T>`\n\n```\nx\n```",
        ),
        (
            '| a | b |\n|-|-|\n| <CheckIcon /> | <Icon icon="xmark" /> |',
            "| a | b |\n| --- | --- |\n| Yes | No |",
        ),
    ],
)
def test_what_properties_say_is_kept(source, expected):
    assert body_of(extracted(source, "a.mdx")) == expected


@pytest.mark.parametrize(
    ("source", "given", "title", "paths"),
    [
        ("---\ntitle: Install\n---\nRead this.\n\n# Remove\n\nx", "", "Install", [("Remove",)]),
        ("---\ntitle: Install\n---\n> Read this.\n\n# Remove\n\nx", "", "Install", [("Remove",)]),
        ("Read this.\n\n## Remove\n\nx", "", "page", [("Remove",)]),
        ("```\nx\n```\n\n# Kit\n\nx", "", "Kit", [("Kit",)]),
        ("[![CI](a.svg)](b)\n\nEnglish | [Deutsch](de.md)\n\n> Moved here.\n\n# Kit\n\nx", "", "Kit", []),
        ("## Only\n\nx", "In the menu", "In the menu", [("Only",)]),
        ("# Own\n\nx", "In the menu", "Own", []),
        ("## The `Box` type\n\nx", "The `Box` type", "The Box type", []),
        ("---\ntitle: Own\n---\nx", "In the menu", "Own", []),
    ],
)
def test_titles(source, given, title, paths):
    document = generated(source, "", given)
    assert (document.title, [section.headings for section in document.sections]) == (title, [(), *paths])


@pytest.mark.parametrize(
    ("info", "label"),
    [
        ('js [[2, 7, "a.b"], [1, 7, "count"]]', None),
        ("js {4,7}", None),
        ("js [1, 2]", None),
        ("js hl_lines=[1] highlight=[a] from=a.js", None),
        ("js:line-numbers", None),
        ("js src/Button.js active", "src/Button.js"),
        ("js {expected: {'a.b': [5]}} App.js", "App.js"),
        ("js app/[id]/page.js", "app/[id]/page.js"),
        ("js:src/a.js", "src/a.js"),
        ("js title=a.js", "a.js"),
        ('js title="It\'s here"', "It's here"),
        ("js{2}[pages/[id].js]", "pages/[id].js"),
    ],
)
def test_fence_labels(info, label):
    labels = [f"**{label}**"] if label else []
    assert blocks_of(extracted(f"```{info}\nx\n```"))[1:] == [*labels, "```js\nx\n```"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<ruby>接<rt>せつ</rt>続<rp>(</rp><rt>ぞく<rp>)</rp></ruby>を", "接続を"),
        ("<del>old</del> <time>now</time>", "~~old~~ now"),
        ("- <input type=checkbox checked> A\n- <input type=checkbox> B", "- [x] A\n- [ ] B"),
        ("See [a](a.md){.internal-link target=_blank} and `b`{.c}.\n{: .note #n }", "See a and `b`."),
        ("A [word]{.red} **b**{.c} :material-cog: d { .annotate }", "A word **b**  d"),
        (
            "[`Pool`][kit.Pool], [its size][kit.Pool.size], [`int`][] and [kit.open][]",
            "`Pool`, its size, `int` and kit.open",
        ),
        ("{py:meth}`~kit.Pool.get`, {ref}`the guide <a-b>`", "`get()`, the guide"),
        ("Give <input> and <rt> a value.", None),
        ("[TOC]\n\n(a/b)=\nText.", "Text."),
        (r"rows[i][a.b], [a-z][0-9], [one][two], f(x){a=1}, $\sum_{i=0}$, {.js,.ts}, `a`{id}`b`", None),
    ],
)
def test_inline_markup(source, expected):
    assert body_of(extracted(source)) == (expected or source)


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("<input type=checkbox checked disabled>", '<input type="checkbox" />'),
        ('<svg role=img><title>Yes</title><path d="M0"/></svg>', '<svg aria-label="No"></svg>'),
        ('<i class="fa fa-check"></i>', '<span role="img" aria-label="No"></span>'),
        (":material-check:{ .green }", ":octicons-x-16:"),
    ],
)
def test_check_marks_in_a_table(yes, no):
    assert body_of(extracted(f"a | b\n-|-\n{yes} | {no}")).endswith("| Yes | No |")


@pytest.mark.parametrize(
    ("generator", "anchors"),
    [
        ("", ["serverproxy", "serverproxy-1", "2-é--b_c"]),
        ("hugo", ["serverproxy", "serverproxy-1", "2-é--b_c"]),
        ("mkdocs", ["serverproxy", "serverproxy_1", "2-e-b_c"]),
        ("mkdocs-unicode", ["serverproxy", "serverproxy_1", "2-é--b_c"]),
        ("sphinx", ["server-proxy", "id1", "e-b-c"]),
        ("vitepress", ["server-proxy", "server-proxy-1", "_2-e-b-c"]),
    ],
)
def test_each_generator_has_its_anchors(generator, anchors):
    source = '# T\n## server.proxy\nx\n## `server.proxy` <Badge text="new" />\nx\n## 2. É & `b_c`\nx'
    sections = generated(source, generator).sections[1:]
    assert [section.anchor for section in sections] == anchors
    assert "serverproxy" in (sections[0].anchor, *sections[0].aliases)
    assert sections[1].headings == ("server.proxy new",)


@pytest.mark.parametrize("key", ["a.md", "a.mdx"])
def test_ids_in_comments_and_attribute_lists(key):
    source = (
        "# T\n## `use(a, b?)` {/*use*/}\n:::note\n### In {/*inner*/}\n:::\n## B {.wide #b2}\n## GET /a/{id}"
    )
    first, second, third = extracted(source, key).sections[1:]
    assert (first.anchor, first.aliases, first.blocks[1].text) == ("use", ("inner",), "> **Note:** **In**")
    assert (second.anchor, second.headings, third.headings) == ("b2", ("B",), ("GET /a/{id}",))


def test_an_api_entry_is_a_named_section():
    source = (
        '## `Pool` {#kit.Pool names="kit.Pool kit.pool.Pool" aliases="old"}\nx\n### `get` {#g level="7"}\nx'
    )
    document = generated(source, "mkdocs")
    _, pool, get = document.sections
    assert (pool.anchor, pool.names, pool.aliases) == ("kit.Pool", ("kit.Pool", "kit.pool.Pool"), ("old",))
    assert (document.title, get.headings, get.blocks[0].text) == ("page", ("Pool", "get"), "###### `get`")


def test_a_stub_is_no_chunk():
    document = extracted(
        "# API\nIntro.\n## `Client`\n::: kit.Client\n    options:\n      a: b\n### `send`\n"
        "::: kit.Client.send\n"
        "# Flags\n## `-a`\n## `-b`\nBoth.\n## Gone\n```py\n```"
    )
    first, second = chunk_document(document)
    assert (first.text, first.names) == ("# API\n\nIntro.\n\n**Client**\n\n**send**", ())
    assert second.text == "# Flags\n\n## `-a`\n\n## `-b`\n\nBoth.\n\n**Gone**"
    assert {"client", "send"} < set(first.aliases) and {"-a", "gone"} < {*second.aliases, "flags"}
    assert len(document.oddities) == 2


def test_only_the_last_of_equal_empty_headings_is_a_parent():
    sections = generated("# T\nx\n## A\n## A\n### B\ny", "docusaurus").sections
    assert [section.anchor for section in sections] == ["", "a-1", "b"]


@pytest.mark.parametrize("source", ["# `Kit`\n\n::: kit\n\n## Use", "---\ntitle: Kit\n---\n"])
def test_a_page_of_stubs_is_skipped(source):
    with pytest.raises(NotIndexable, match="empty page"):
        generated(source, "mkdocs")


@pytest.mark.parametrize("mark", ["````", "::::"])
@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ("{admonition} Mind\n:class: tip\n\nHot.", "> **Mind:** Hot."),
        ("{versionadded} 1.2\nA *flag*.", "> **Added in version 1.2:** A *flag*."),
        ("{code-block} py\n---\ncaption: a.py\nlinenos:\n---\n# x", "**a.py**\n\n```py\n# x\n```"),
        ("{figure} a.png\n:alt: A cat\n\nAsleep.", "A cat\n\nAsleep."),
        ("{dropdown} More\n```{tip}\nHot.\n```", "**More**\n\n> **Tip:** Hot."),
        (
            "{list-table}\n:header-rows: 1\n\n* - a\n  - b\n* - 1\n  - `2`",
            "| a | b |\n| --- | --- |\n| 1 | `2` |",
        ),
        ("{toctree}\n:hidden:\nStart <a>", "- Start"),
        ("{index} pool", ""),
        ("{eval-rst}\n.. note:: ``Hot``.", "> **Note:** `Hot`."),
        ("{mermaid}\na --> b", "```mermaid\na --> b\n```"),
    ],
)
def test_myst_directives(directive, expected, mark):
    assert (
        body_of(generated(f"% A comment.\n{mark}{directive}\n{mark}\nEnd.", "sphinx"))
        == f"{expected}\n\nEnd.".lstrip()
    )


def test_myst_entries_and_targets():
    source = (
        "# T\nx\n(guide/use)=\n## Use\n:::{py:class} kit.Pool\n```{py:method} get(n)\nTakes *n*.\n```\n:::"
    )
    _, use, _, get = generated(source, "sphinx").sections
    assert use.aliases == ("guide/use",)
    assert (get.anchor, get.names, get.blocks[-1].text) == ("kit.Pool.get", ("kit.Pool.get",), "Takes *n*.")
