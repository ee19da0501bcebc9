"""Drawing a page loses none of it, and lets none of it steer the terminal."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from indexer import Docs, Hit, Results
from indexer.cli.views.canvas import to_ansi
from indexer.cli.views.markdown import markdown_lines
from indexer.cli.views.pages import search_view
from indexer.cli.views.reports import changes_view, report_view
from indexer.cli.views.tables import rows_view
from indexer.search.query import parse_query
from tests.support.docs import PAGES, write
from tests.support.terminal import links, unstyled

HIT = Hit(url="a.md", title="A", headings=[], text="", source="s", version="", generation="")


def drawn(markdown, width=80):
    return to_ansi(markdown_lines(markdown, width))


@pytest.mark.parametrize(
    "text",
    [
        "Use List<String> or <div class='a'> here.",
        "<script>alert(1)</script>",
        "<!-- a comment -->",
        "[bold red]markup[/] and :smile: and [link=file:///x]y[/link]",
        "Call handlers[name](event) now.",
        "[unused]: https://example.org/",
        "[run](javascript:alert(1)) [open](file:///etc/passwd) <ssh://host/>",
        "Define __init__ first, then 2*x*y and src/**/*.md or a/**/b.",
        "f(*args, **kwargs)",
        "| a |\n|---|\n| b | extra |",
        "| the rows of a table whose header was cut off | a |\n| b | c |",
        pytest.param("*a " * 1000 + "b" + "*" * 1000, id="deep emphasis"),
        "> " * 30 + "deep",
    ],
)
def test_text_stays_text(text):
    assert unstyled(drawn(text)) == text
    assert links(drawn(text)) == []


def test_markdown_is_drawn():
    page = "## Title\n\nSome *soft*, `code` and \\*stars\\*.\n\n7. one\n9. two\n   - in\n\n"
    page += "> Note\n\n```js a.js\nlet x\n```"
    expected = (
        "## Title\n\nSome soft, code and *stars*.\n\n7. one\n9. two\n   • in\n\n│ Note\n\n  a.js\n  let x"
    )
    assert unstyled(drawn(page)) == expected
    assert unstyled(drawn('[](https://a.org/) [b](https://b.org/ "Bee")')) == "https://a.org/ b (Bee)"


def test_wide_tables_and_long_lines_keep_everything():
    names = [f"column_{number}_of_many" for number in range(9)]
    table = "\n".join("|" + "|".join(row) + "|" for row in (names, "-" * 9, [name.upper() for name in names]))
    assert [line.strip() for line in unstyled(drawn(table)).split("\n")] == [
        f"{n}: {n.upper()}" for n in names
    ]
    assert unstyled(drawn("| a | b |\n|-|-|\n| one | two |")) == "a     b\n─────────\none   two"
    code = "x = " + " + ".join(names) * 3
    assert unstyled(drawn(f"```py\n{code}\n```")) == f"  {code}"
    assert unstyled(drawn("y" * 200)).split("\n") == ["y" * 80, "y" * 80, "y" * 40]


PIECES = st.sampled_from(
    [
        *(
            "\n",
            "\n\n",
            " ",
            "    ",
            "\t",
            "# ",
            "> ",
            "- ",
            "1. ",
            "|",
            "\n|-|-|\n",
            "\n===\n",
            "\n---\n",
            "\\",
        ),
        *(
            "*",
            "**",
            "_",
            "~~",
            "`",
            "\n```\n",
            "\n```py\n",
            "[",
            "]",
            "(",
            ")",
            "](https://a.org/)",
            "<",
            ">",
        ),
        *(
            "\x1b[2J",
            "\x1b]8;;x\x07",
            "\x9b",
            "\r",
            "&#27;",
            "&#x202e;",
            "&#13;",
            "Q",
            "QQ Q",
            "Q" * 50,
            "語語",
        ),
    ]
)


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=30).map("".join), st.integers(30, 100))
def test_any_page_keeps_its_letters_and_sends_no_controls(page, width):
    output = drawn(page, width)
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", unstyled(output))
    assert set(links(output)) <= {"https://a.org/"}
    # A fence's first word is its language, and a wide table repeats its header.
    wanted, shown = Counter(re.sub(r"(```|~~~) *\S*", "", page)), Counter(unstyled(output))
    assert all(shown[letter] >= wanted[letter] for letter in "Q語")


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        (
            "how do I close the sockets",
            "The socket is closed by max_sockets.",
            ["socket", "closed", "max_sockets"],
        ),
        ("??=", "Write `x ??= 1` here.", ["??="]),
        ("接続", "この接続プールの大きさ", ["接続"]),
    ],
)
def test_matches_are_marked(query, text, marked):
    view = search_view(Results([HIT], True, []), [text], [None], parse_query(query), 80)
    assert re.findall(r"\x1b\[1;35m(.*?)\x1b", view) == marked


def test_reports_wrap_between_words_and_keep_commands_whole():
    view = unstyled(
        report_view("Done \x1b[2J.\n  To go on from here, run `docdelta update --index a` now", 30)
    )
    assert view == "Done [2J.\n  To go on from here, run\n    `docdelta update --index a`\n    now"
    assert "\x1b[31m- old\x1b[0m" in changes_view("G\n  changed a.md\n    @@ A\n    - old\n    + new", 80)


def test_sql_rows_are_lined_up():
    view = rows_view([["name", "n"], ["[b]\x1b", "10"]], ["More."], 80)
    assert unstyled(view) == "name   n\n─────────\n[b]    10\nMore."


def test_only_safe_addresses_and_the_sources_own_files_are_linked(make, tmp_path):
    folder = make("docs", PAGES | {"c#.md": "# Sharp\n\nText.", "b.html": "<h1>Bee</h1><p>Text.</p>"})
    write(tmp_path, {"outside.md": ""})
    expected = {
        "https://example.org/a#b": "https://example.org/a#b",
        "pool.md#sizing": (folder / "pool.md").as_uri(),
        "b.html#x y": (folder / "b.html").as_uri() + "#x%20y",
        "c#.md": (folder / "c#.md").as_uri(),
        **dict.fromkeys(["../outside.md", str(tmp_path / "outside.md"), "gone.md", "a\0b"]),
        **dict.fromkeys(["javascript:alert(1)", "file:///etc/passwd", "https://a.org/\x1b\\"]),
    }
    with Docs() as docs:
        assert {url: docs.link(replace(HIT, url=url, source="docs")) for url in expected} == expected
