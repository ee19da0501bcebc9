"""Each generator's own syntax. The expected texts follow that generator's source."""

import pytest

from indexer.projects.includes import hugo, mdbook, mdx, mkdocs, plain, sphinx, vitepress

FIVE = "one\ntwo\nthree\nfour\nfive\n"
NO_PART = ["missing part of an include"]

MKDOCS_FILES = {
    "site/five.py": FIVE,
    "site/parts.py": "a\n# --8<-- [start:x]\n  b\n  # --8<-- [start:y]\n  c\n"
    "  # --8<-- [end:y]\n# --8<-- [end:x]\nd\n",
    "site/docs/readme.md": "---\ntitle: T\n---\n# Top\n<!--s-->\n## In\n```\n# code\n```\n<!--e-->\nout\n",
    "site/docs/bits/a.md": "A\n",
    "site/docs/bits/deep/b.md": "B\n",
    "site/docs/bits/c.md": "C\n",
}
EXTENSIONS = ["pymdownx.snippets", "mdx_include", "markdown_include_variants", "include-markdown"]
ALL_ON = {name: {} for name in EXTENSIONS}


def in_mkdocs(expanding, text, settings=ALL_ON):
    options = mkdocs.Options("site", "site/docs", settings)
    return expanding(mkdocs, text, MKDOCS_FILES, options, path="site/docs/page.md")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('--8<-- "five.py:2:3"', "two\nthree"),
        ('--8<-- "five.py:4"', "four\nfive"),
        ("-8<- 'five.py::1,5:5'", "one\nfive"),
        ('--8<-- "five.py:-2"', "four\nfive"),
        ('--8<-- "parts.py:x"', "  b\n  c"),
        ('--8<-- "parts.py"', "a\n  b\n  c\nd"),
        ("--8<--\nfive.py:1:1\n; gone.py\nfive.py:5\n--8<--", "one\n\nfive"),
        (
            '!!! note\n    ```py\n    --8<-- "five.py::2"\n    ```',
            "!!! note\n    ```py\n    one\n    two\n    ```",
        ),
        (';--8<-- "five.py"\n# ;--8<-- [start:x]', '--8<-- "five.py"\n# --8<-- [start:x]'),
        ('Write `--8<-- "five.py"`.', 'Write `--8<-- "five.py"`.'),
        ("{!five.py [ln:2-3,5]!}", "two\nthree\nfive"),
        ("  {!> five.py!lines=1 4-5}", "  one\n  four\n  five"),
        (r"\{! five.py !}", "{! five.py !}"),
        ("<b hidden={!a} c={!d}>", "<b hidden={!a} c={!d}>"),
        ("{* five.py hl[2] *}", f"```python\n{FIVE}```"),
        ("{* five.py ln[0] *}", f"```python\n{FIVE}```"),
        (
            '{* five.py ln[4,1:2] title["app.py"] *}',
            '```python title="app.py"\none\ntwo\n\n# Code here omitted 👈\n\nfour\n\n'
            "# Code below omitted 👇\n```",
        ),
        (
            '{%\n  include-markdown "readme.md"\n  start="<!--s-->"\n  end=\'<!--e-->\'\n'
            "  heading-offset=1\n%}",
            "### In\n```\n# code\n```",
        ),
        ('{% include-markdown "./readme.md" end="<!--s-->" %}', "# Top"),
        ('{% include "bits/**/*.md" exclude="bits/c.md" %}', "A\nB"),
    ],
)
def test_mkdocs(expanding, text, expected):
    assert in_mkdocs(expanding, text) == (expected, [])


def test_mkdocs_follows_its_settings(expanding):
    settings = {
        "pymdownx.snippets": {"base_path": ["docs/bits", "$config_dir"], "dedent_subsections": True},
        "include-markdown": {"opening_tag": "{!!", "closing_tag": "!!}"},
    }
    text = '--8<-- "a.md"\n--8<-- "parts.py:x"\n{!! include "bits/c.md" !!}'
    assert in_mkdocs(expanding, text, settings) == ("A\nb\nc\nC", [])


def test_macros_are_not_run_or_indexed(expanding):
    text = (
        "A{% for x in y %}@{{ x }}{% endfor %}{% if a %}B{% endif %} `{{ c }}` {% raw %}{{ d }}{% endraw %}"
    )
    assert in_mkdocs(expanding, text, {"macros": {}}) == ("AB `{{ c }}` {{ d }}", ["computed macro"] * 3)
    assert in_mkdocs(expanding, text, {}) == (text, [])


def test_an_example_of_an_extension_that_is_off_stays(expanding):
    text = '```\n--8<-- "your.md"\n{% include "base.html" %}\n```\n\nUse `{! file !}`.'
    assert in_mkdocs(expanding, text, {}) == (text, [])
    assert in_mkdocs(expanding, text) == ("```\n\n```\n\nUse ``.", ["missing include"] * 3)


@pytest.mark.parametrize(
    ("target", "kinds"),
    [
        ("parts.py:z", NO_PART),
        ("five.py:9:12", NO_PART),
        ("five.py:1:x", ["malformed include"]),
        ("five.py:" + "1:," * 50, ["too large include"]),
        ("/etc/hosts", ["outside include"]),
        ("https://example.org/a.md", ["remote include"]),
    ],
)
def test_what_a_snippet_cannot_have(expanding, target, kinds):
    assert in_mkdocs(expanding, f'--8<-- "{target}"\n\nRest.') == ("Rest.", kinds)


SPHINX_FILES = {
    "docs/five.txt": FIVE,
    "docs/other.txt": FIVE.replace("two", "2"),
    "src/pool.py": "import os\n\nclass Pool:\n    @cached\n    def get(self):\n"
    "        return 1\n\n    size = 2\n",
    "README.md": "# Kit\n\n<!-- start -->\nText.\n\n```sh\nmake\n```\n",
}


def in_sphinx(expanding, text, suffix):
    return expanding(sphinx, text, SPHINX_FILES, sphinx.Options("docs"), path=f"docs/guide/page.{suffix}")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"lines": "1,3-4"}, "one three four"),
        ({"lines": "-2, 5-"}, "one two five"),
        ({"start-after": "tw", "end-before": "fi"}, "three four"),
        ({"start-at": "tw", "end-at": "fo", "lines": "2-"}, "three four"),
        ({"end-before": "o"}, "one"),
        ({"lines": "2", "prepend": "a", "append": "z"}, "a two z"),
        ({"lines": "3", "dedent": "2"}, "ree"),
    ],
)
def test_literalinclude_selects_alike_in_both_languages(expanding, options, expected):
    lines = [f":{name}: {value}" for name, value in options.items()]
    rst = "\n   ".join([".. literalinclude:: /five.txt", *lines])
    assert in_sphinx(expanding, rst, "rst") == (
        "\n   ".join([".. code-block:: text\n", *expected.split()]),
        [],
    )
    for mark in ("```", ":::"):
        myst = "\n".join([mark + "{literalinclude} ../five.txt", *lines, mark])
        assert in_sphinx(expanding, myst, "md") == ("\n".join(["```text", *expected.split(), "```"]), [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            ".. note::\n\n   .. literalinclude:: ../../src/pool.py\n      :pyobject: Pool.get\n"
            "      :dedent:\n      :caption: A pool\n\n   After.",
            ".. note::\n\n   .. code-block:: python\n      :caption: A pool\n\n"
            "      @cached\n      def get(self):\n          return 1\n\n   After.",
        ),
        ("- .. include:: /five.txt\n     :start-line: 1\n     :end-line: -2", "- two\n  three"),
        (".. include:: /five.txt\n   :start-after: two\n   :end-before: four", "three"),
        (".. include:: /five.txt\n   :code: sh\n   :end-line: 1", ".. code-block:: sh\n\n   one"),
        (
            ".. include:: ../../README.md\n   :parser: myst_parser.sphinx_\n   :start-after: -->",
            "Text.\n\n.. code-block:: sh\n\n   make",
        ),
    ],
)
def test_restructuredtext(expanding, text, expected):
    assert in_sphinx(expanding, text, "rst") == (expected, [])


def test_a_difference_and_the_standard_substitutions(expanding):
    text, _ = in_sphinx(expanding, ".. literalinclude:: /other.txt\n   :diff: /five.txt", "rst")
    assert "\n   -two\n   +2\n" in text
    assert ".. |copy| " in in_sphinx(expanding, ".. include:: <isonum.txt>", "rst")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('```{include} ../../README.md\n---\nend-before: "<!--"\nheading-offset: 1\n---\n```', "## Kit"),
        (
            "```{note}\n:::{literalinclude} /five.txt\n:lines: 1\n:::\n```",
            "````{note}\n```text\none\n```\n````",
        ),
        ("```{eval-rst}\n.. include:: /five.txt\n   :end-line: 1\n```", "```{eval-rst}\n\none\n\n```"),
        ("> ```{literalinclude} /five.txt\n> :lines: 2\n> ```", "> ```text\n> two\n> ```"),
    ],
)
def test_myst(expanding, text, expected):
    assert in_sphinx(expanding, text, "md") == (expected, [])


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("Write::\n\n   .. include:: /five.txt", "rst"),
        (".. code-block:: rst\n\n   .. literalinclude:: /five.txt", "rst"),
        (".. not yet\n   .. include:: /five.txt", "rst"),
        ("````md\n```{include} /five.txt\n```\n````", "md"),
        ("````{code-block} md\n:::{include} /five.txt\n:::\n````", "md"),
    ],
)
def test_sphinx_examples_stay(expanding, text, suffix):
    assert in_sphinx(expanding, text, suffix) == (text, [])


RUST = """// ANCHOR: all
use a;
// ANCHOR: x
let b;
// ANCHOR_END: x
// ANCHOR_END: all
// ANCHOR: x
let c;
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{#include five:2}}", "two"),
        ("{{#include five::2}}", "one\ntwo"),
        ("{{ #include five:4: }}", "four\nfive"),
        ("> {{#include five:2:3}}", "> two\n> three"),
        ("{{#include a.rs:all}}", "use a;\nlet b;"),
        ("{{#include a.rs:x}}", "let b;"),
        ("{{#rustdoc_include a.rs:x}}", "let b;\nlet c;"),
        ("{{#playground five editable}}", f"```rust\n{FIVE}```"),
        ("{{#title Other}}`\\{{#include five}}`", "`{{#include five}}`"),
        (
            "```rust,ignore\n# use a;\n#\n#[test]\n## b\n```\n```sh\n# c\n```",
            "```rust,ignore\n#[test]\n# b\n```\n```sh\n# c\n```",
        ),
    ],
)
def test_mdbook(expanding, text, expected):
    assert expanding(mdbook, text, {"docs/five": FIVE, "docs/a.rs": RUST}) == (expected, [])


VITEPRESS_FILES = {
    "docs/a.js": "x\n  // #region one\n  y\n  // #region two\n  z\n  // #endregion\n  w\n"
    "  // #endregion one\n",
    "docs/part.md": "---\na: b\n---\n## My.Part\nIn.\n### Sub\n## Next\n<!-- #region r -->\nR\n"
    "<!-- #endregion r -->\n",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<<< @/a.js#one{1,2}", '```js title="a.js"\ny\nz\nw\n```'),
        ("- <<< ./a.js#two{1 ts:line-numbers} [Two]", '- ```ts:line-numbers title="Two"\n  z\n  ```'),
        ("<!--@include: ./part.md{5,5}-->", "In."),
        ("<!-- @include: @/part.md#r -->", "R"),
        ("<!--@include: part.md#my-part-->", "In.\n### Sub"),
        ("```md\n<!--@include: part.md#my-part{,1}-->\n```", "```md\nIn.\n```"),
        ("```md\n<<< @/a.js\n<!--@include: ./your.md-->\n```", None),
        ("<<<<<<< HEAD", None),
    ],
)
def test_vitepress(expanding, text, expected):
    assert expanding(vitepress, text, VITEPRESS_FILES, vitepress.Options("docs")) == (expected or text, [])


MDX_FILES = {
    "web/_part.mdx": "---\na: b\n---\nimport Tabs from '@theme/Tabs';\n\n## Use {props.tool}\n"
    "\n`{props.tool}`\n",
    "docs/five.py": FIVE,
}
RAW = "import Five from '!!raw-loader!./five.py';\n\n"


@pytest.mark.parametrize(
    ("imports", "text", "expected"),
    [
        ("import P, {toc} from '@site/_part.mdx';\n\n", '<P tool="npm" />', "## Use npm\n\n`{props.tool}`"),
        (
            RAW,
            '<CodeBlock language="py" title="a.py">\n  {Five}\n</CodeBlock>',
            f'```py title="a.py"\n{FIVE}```',
        ),
        ("import five from './five.py?raw'\n\n", "<Code code={five} />", f"```python\n{FIVE}```"),
        ("", "<CodeBlock>{require('!!raw-loader!./five.py').default}</CodeBlock>", f"```python\n{FIVE}```"),
        ("", "```py file=./five.py#L2-L3\n```", "```py\ntwo\nthree\n```"),
        ("", f"```mdx-code-block\n{RAW}```\n\n<Code>{{Five}}</Code>", f"{RAW}```python\n{FIVE}```"),
        (RAW, "`<Code>{Five}</Code>` {/* <Code>{Five}</Code> */} <Note>{other}</Note>", None),
        ("", f"```mdx\n{RAW}```\n\n<Code>{{Five}}</Code>", None),
    ],
)
def test_mdx(expanding, imports, text, expected):
    assert expanding(mdx, imports + text, MDX_FILES, mdx.Options("web")) == (imports + (expected or text), [])


ORIGINAL = {
    "docs/react/a.md": "---\ntitle: useQuery\n---\nCall useQuery(key) in React.\n"
    "[//]: # 'One'\nReact's.\n[//]: # 'One'\n[//]: # 'Two'\nShared.\n[//]: # 'Two'\n"
}


def test_a_page_that_refers_to_another(expanding):
    head = "---\ntitle: Own\nref: docs/react/a.md\nreplace: {'use(\\w+)[(]': 'inject$1(', React: Vue}\n---\n"
    text = head + "[//]: # 'One'\nNot React.\n[//]: # 'One'\n"
    assert expanding(plain, text, ORIGINAL) == (
        head + "Call injectQuery(key) in Vue.\n\nNot React.\n\nShared.",
        [],
    )


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("---\nref: about\n---", []),
        ("---\nref: docs/react/a.md\n---\nIts own text.", []),
        ("---\nref: docs/gone.md\n---", ["missing include"]),
        ("---\nref: docs/page.md\n---", ["circular include"]),
    ],
)
def test_a_reference_that_is_not_followed(expanding, text, kinds):
    assert expanding(plain, text, ORIGINAL) == (text, kinds)


@pytest.mark.parametrize(
    ("pattern", "kind"), [("(", "malformed replacement"), ("(a{9999}){9999}", "too costly replacement")]
)
def test_a_bad_replacement_keeps_the_page(expanding, pattern, kind):
    text, kinds = expanding(plain, f"---\nref: docs/react/a.md\nreplace: {{'{pattern}': x}}\n---", ORIGINAL)
    assert "title: useQuery" in text and "in React." in text and kinds == [kind]


HUGO_FILES = {
    "content/_index.md": "---\ncascade:\n  tag: v3\n---\n",
    "content/terms/long-poll.md": "---\ntitle: T\n---\nIt waits.\n",
    "content/guide/five.sh": FIVE,
    "layouts/_shortcodes/term.html": '{{ (site.GetPage (printf "/terms/%s" (.Get 0))).Content }}',
    "layouts/_shortcodes/why.html": '{{ readFile "content/terms/long-poll.md" | markdownify }}',
    "layouts/_shortcodes/long.md": "{{ $a := 1 }}"
    + "word " * 20
    + "{{ if $a }}{{ with $a }}x{{ end }}y{{ end }}z",
    "layouts/_shortcodes/datatable.html": "<h2>Rows</h2>{{ range .Data }}{{ . }}{{ end }}",
    "themes/t/layouts/shortcodes/beta.html": '{{/* A note. */}}{{ .Get "what" }} may change.\n',
}


def in_hugo(expanding, text):
    options = hugo.Options("", "content", {"Go": {"min": 1.25}})
    return expanding(hugo, text, HUGO_FILES, options, path="content/guide/page.md")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{{% include "/terms/long-poll" %}}', "It waits."),
        ('- {{% term "Long poll" %}}', "- It waits."),
        ('{{< readfile file="five.sh" code="true" lang="bash" >}}', f"```bash\n{FIVE}```"),
        ('```sh\n{{< readfile "five.sh" >}}\n```', f"```sh\n{FIVE}```"),
        ('{{< highlight go "linenos=true" >}}\n# a\n  b\n{{< / highlight >}}', "```go\n# a\n  b\n```"),
        ("Call {{< highlight go >}}f(){{< /highlight >}}.", "Call `f()`."),
        ('{{% alert title="Mind" color="warning" %}}Hot.{{% /alert %}}', "::: warning [Mind]\nHot.\n\n:::"),
        (
            '{{< tabpane lang="toml" >}}{{< tab header="A" >}}\n  a = 1\n{{< /tab >}}{{< /tabpane >}}',
            '```toml title="A"\na = 1\n```',
        ),
        (
            '{{< tabs >}}\n{{< tab "Linux" >}}\n    Run it.\n{{< /tab >}}\n{{< /tabs >}}',
            "**Linux**\n\nRun it.",
        ),
        ('A {{< tooltip text="Pod" term_id="pod" >}} is {{< big >}}small{{< /big >}}.', "A Pod is small."),
        ('[a]({{< relref "b.md#c" >}})', "[a](b.md#c)"),
        ("`{{< param tag >}}` {{% param go.min %}}", "`v3` 1.25"),
        ('{{< figure\n  src=a.png\n  caption="A \\"cat\\"" >}}{{< youtube abc >}}', 'A "cat"'),
        ("{{< why >}}", "It waits."),
        ("{{< new-in 0.140.0 />}}", "New in 0.140.0"),
        ('{{< beta what="This" >}}{{< comment >}}Private.{{< /comment >}}', "This may change."),
        ('```\n{{</* include "a" */>}} {{%/* /b */%}}\n```', '```\n{{< include "a" >}} {{% /b %}}\n```'),
    ],
)
def test_hugo(expanding, text, expected):
    assert in_hugo(expanding, text) == (expected, [])


def test_a_template_gives_the_text_that_it_always_writes(expanding):
    assert in_hugo(expanding, "{{% long %}}") == ("word " * 20 + "z", ["computed shortcode"])


def test_what_only_a_template_could_give_is_reported(expanding):
    text = "A{{< datatable x >}}{{< now.inline >}}{{ now }}{{< /now.inline >}}{{< param gone >}}."
    assert in_hugo(expanding, text) == ("A.", ["computed shortcode"] * 2 + ["missing parameter"])
