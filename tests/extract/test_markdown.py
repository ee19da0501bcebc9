import pytest

from indexer.errors import NotIndexable, Unreadable
from tests.support.extracting import blocks_of, body_of, extracted


@pytest.mark.parametrize(
    ("front_matter", "title"),
    [
        ("---\ntitle: Setup\n---", "Setup"),
        ("\n--- \nTitle: >\n  Two\n  lines\n...", "Two lines"),
        ('+++\ntitle = "Setup"\n+++', "Setup"),
        ("+++\ntitle = 404\n+++", "404"),
        ("---\ntitle: 404\n---", "404"),
        ("---\ntitle: 1.10\n---", "1.10"),
        ("---\ntitle: no\n---", "no"),
        ("---\ntitle: 2024-01-05\n---", "2024-01-05"),
        ("---\ntitle: {en: Hi}\n---", "Heading"),
        ("---\ntitle: [unclosed\n\tx: : y\n---", "Heading"),
        ("---\ntitle:\n---", "Heading"),
        ("---\n---", "Heading"),
        ("+++\ntitle = \n+++", "Heading"),
        ("---\nx: " + "[" * 50_000 + "\n---", "Heading"),
    ],
    ids=lambda value: value[:30],
)
def test_front_matter(front_matter, title):
    document = extracted(f"{front_matter}\n# Heading\n\nText.\n")
    assert document.title == title
    assert body_of(document) == ("Text." if title == "Heading" else "**Heading**\n\nText.")


def test_prose_between_two_rules_is_not_front_matter():
    assert "Some words here." in body_of(extracted("---\n\nSome words here.\n\n---\n\nMore.\n"))


@pytest.mark.parametrize(
    ("source", "key", "title", "paths"),
    [
        ("Guide\n=====\n\nUse\n---\n", "a.md", "Guide", [("Use",)]),
        ("---\ntitle: Guide\n---\n# Guide\n## Use\n", "a.md", "Guide", [("Use",)]),
        ("---\ntitle: Guide\n---\n# One\n# Two\n", "a.md", "Guide", [("One",), ("Two",)]),
        ('<h1 align="center"><img src="l.png" alt="logo"> Tool</h1>\n\n## Use\n', "a.md", "Tool", [("Use",)]),
        ("# The *`x`* [tool](t.md) ![build](b.svg)\n", "a.md", "The x tool", []),
        ("## One\n### Deep\n## Two\n", "docs/notes.md", "notes", [("One",), ("One", "Deep"), ("Two",)]),
        ("---\ntitle: Guide\n---\nText.\n## Guide\n", "a.md", "Guide", [("Guide",)]),
        ("Text.\n", "guide/index.md", "guide", []),
    ],
)
def test_titles_and_heading_paths(source, key, title, paths):
    document = extracted(source, key)
    assert blocks_of(document)[0] == f"# {title}"
    assert (document.title, [section.headings for section in document.sections]) == (title, [(), *paths])


def test_anchors():
    headings = {
        "Use": "use-1",
        "Use!": "use-2",
        "What's `new_here`? A & B": "whats-new_here-a--b",
        "हिन्दी Über": "हिन्दी-über",
        "One {#first}": "first",
        "Two { #second .wide }": "second",
        "Three {/* #third */}": "third",
        "Four [#fourth]": "fourth",
    }
    source = "# Use\n" + "".join(f"## {text}\n" for text in headings) + '<a id="old"></a>\n\n## Last\n'
    _, *sections, last = extracted(source).sections
    assert [section.anchor for section in sections] == list(headings.values())
    assert [section.blocks[0].text for section in sections[4:]] == ["## One", "## Two", "## Three", "## Four"]
    assert last.aliases == ("old",)


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("`-n, --dry-run`", ("-n", "--dry-run")),
        ("--limit=N", ("--limit",)),
        ("foo()", ("foo",)),
        ("`Client.send(body, *, retry=True)`", ("Client.send",)),
        ("work\\_mem", ("work_mem",)),
        ("`timeout`", ("timeout",)),
        ("Timeout", ()),
        ("Using foo()", ()),
        ("Step 1.2", ()),
    ],
)
def test_a_heading_that_is_an_identifier_is_a_name(heading, names):
    assert extracted(f"# Page\n## {heading}\n").sections[1].names == names


def test_links_within_the_docs_are_recorded_and_others_stay():
    document = extracted(
        'See [`a`](../a.md#x "Title"), [b][ref], [Ref], <a href="c.md">c</a>, [here](#top), '
        "![a cat](cat.png),\n"
        "[![badge](b.svg)](https://example.org/a_(b)), `[not](a.md)`, x[0] and [own](https://docs.test/d).\n\n"
        "[ref]: <b c.md>\n",
        "https://docs.test/page.md",
    )
    assert body_of(document) == (
        "See `a`, b, Ref, c, here, a cat,\n[badge](https://example.org/a_(b)), `[not](a.md)`, x[0] and own."
    )
    assert document.links == [
        "../a.md#x",
        "b%20c.md",
        "b%20c.md",
        "c.md",
        "https://docs.test/d",
    ]


def test_a_list_of_links_is_marked():
    document = extracted("- [Install](a.md)\n- [Upgrade](b.md)\n\nText.\n\n- [A](a.md) is the first step\n")
    assert blocks_of(document, "links") == ["- Install\n- Upgrade"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "A List<int>, <b>bold</b> <kbd>Esc</kbd><!-- x --> &amp; <var>",
            "A List<int>, **bold** Esc & <var>",
        ),
        ("`` a`<b>&amp;</b> `` and <code>a &lt; b</code>", "`` a`<b>&amp;</b> `` and `a < b`"),
        ("~~~ md\n```js\n\tx  \n\n```\n~~~", "````md\n```js\n\tx  \n\n```\n````"),
        ("Run:\n\n    make <all>\n      # x", "Run:\n\n```\nmake <all>\n  # x\n```"),
        ("3. Run\n\n   ```sh\n   a\n\n     b\n   ```", "3. Run\n\n   ```sh\n   a\n\n     b\n   ```"),
        ("a | b\n--|--\n`x \\| y` | [z](z.md)", "| a | b |\n| --- | --- |\n| `x \\| y` | z |"),
        ("Text.[^1]\n\n[^1]: Word", "Text.[^1]\n\n[^1]: Word"),
        ('```py title="app.py"\nx\n```', "**app.py**\n\n```py\nx\n```"),
        ("> [!WARNING]\n> Hot.", "> **Warning:** Hot."),
        (
            '!!! warning "Oven"\n\n    Hot.\n\n    Very.\n\nNext.',
            "> **Warning: Oven:** Hot.\n>\n> Very.\n\nNext.",
        ),
        ("???+ note\n    ```\n    !!! x\n    ```", "> **Note:**\n>\n> ```\n> !!! x\n> ```"),
        (":::tip[Oven]\nHot.\n### Why\n:::\nNext.", "> **Tip: Oven:** Hot.\n>\n> **Why**\n\nNext."),
        ("::: danger Oven\n- Hot.\n:::", "> **Danger: Oven:**\n> - Hot."),
        ("```{note}\nHot.\n```", "> **Note:** Hot."),
        ('{% hint style="info" %}\nHot.\n{% endhint %}', "> **Info:** Hot."),
        ("{{< note >}}\nHot.\n{{< /note >}}", "> **Note:** Hot."),
        ("{% highlight py %}\n# a\n\n    b\n{% endhighlight %}", "```py\n# a\n\n    b\n```"),
        ("[Notes](file:///home/me/notes.md)", "Notes"),
        ("Hello {{ name }}.", "Hello {{ name }}."),
    ],
)
def test_blocks(source, expected):
    assert body_of(extracted(source + "\n")) == expected


PIP, CONDA = "```sh\npip install x\n```", "```sh\nconda install x\n```"


def indented(text, spaces):
    return "\n".join(" " * spaces + line for line in text.split("\n"))


@pytest.mark.parametrize(
    "source",
    [
        f'=== "pip"\n\n{indented(PIP, 4)}\n\n=== "conda"\n{indented(CONDA, 4)}',
        "::: code-group\n```sh [pip]\npip install x\n```\n```sh [conda]\nconda install x\n```\n:::",
        f"::::{{tab-set}}\n:::{{tab-item}} pip\n{PIP}\n:::\n:::{{tab-item}} conda\n{CONDA}\n:::\n::::",
        f'<Tabs>\n  <TabItem value="a" label="pip" default>\n{indented(PIP, 4)}\n  </TabItem>\n'
        f'  <TabItem\n    value="b"\n    label="conda">\n\n{CONDA}\n\n  </TabItem>\n</Tabs>',
        f"<Tabs items={{['pip', 'conda']}}>\n<Tabs.Tab>\n{PIP}\n</Tabs.Tab>\n"
        f"<Tabs.Tab>\n{CONDA}\n</Tabs.Tab>\n</Tabs>",
    ],
)
@pytest.mark.parametrize("key", ["a.md", "a.mdx"])
def test_each_tab_stands_under_its_label(source, key):
    assert blocks_of(extracted(source, key))[1:] == ["**pip**", PIP, "**conda**", CONDA]


@pytest.mark.parametrize("key", ["a.md", "a.mdx"])
def test_only_top_level_imports_go(key):
    code = "```jsx\nimport Button from './Button';\n\n<Button label=\"x\">{/* y */}</Button>\n```"
    source = (
        "import {\n  Tabs,\n} from '@theme/Tabs';\nexport const meta = {\n  a: 1,\n\n  b: 2,\n};\n\n"
        f"# Page\n\nimport the module first.\n\n{code}\n"
    )
    assert blocks_of(extracted(source, key)) == ["# Page", "import the module first.", code]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<Callout type="warning">Hot `<A />`.</Callout>', "> **Warning:** Hot `<A />`."),
        ("<Note>\n    Hot.\n\n    - Very\n</Note>", "> **Note:** Hot.\n> - Very"),
        ("<Mark on={() => a > b}>Red</Mark> List<Item> {/* x */}is{' '}it", "Red List<Item> is it"),
        ('<Field path="id" type="string">\nThe key.\n</Field>', "**id (string)**\n\nThe key."),
        ('<Card title="Start" description="First steps" />', "**Start**\n\nFirst steps"),
        ('<Code language="py">\n{`if a:\n    b`}\n</Code>', "```py\nif a:\n    b\n```"),
        ("<Props\n  rows={{\n    a: 1,\n  }}\n/>", "```jsx\n<Props\n  rows={{\n    a: 1,\n  }}\n/>\n```"),
        ("<div style={{a: 1}}>\n```\n  x\n```\n</div>", "```\n  x\n```"),
    ],
)
def test_components_give_their_content(source, expected):
    assert body_of(extracted(source, "a.mdx")) == expected


def test_a_component_in_indented_code_does_not_make_a_page_mdx():
    assert blocks_of(extracted("Use:\n\n    <App />\n"), "code") == ["```\n<App />\n```"]


@pytest.mark.parametrize("source", ["", " \n", "<!-- soon -->\n", "---\nlayout: home\n---\n"])
def test_an_empty_page_is_skipped(source):
    with pytest.raises(NotIndexable, match="empty page"):
        extracted(source)


@pytest.mark.parametrize(
    "source", ["> " * 150 + "x", "- " * 150 + "x", ":::note\n" * 2000 + ":::\n" * 2000, ":::{note}\n" * 30]
)
def test_endless_nesting_fails_rather_than_losing_text(source):
    with pytest.raises(Unreadable, match="nest too deep"):
        extracted(source)
