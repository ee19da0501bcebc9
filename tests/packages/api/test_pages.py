from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.packages.api.items import Api, Item, Module
from indexer.packages.api.pages import write_pages
from tests.support.package_api import Read, read_python

KIT = {
    "kit/__init__.py": "from kit._pool import Pool",
    "kit/_pool.py": '''
        class Pool:
            """Keeps connections."""
            def take(self):
                """Lend one."""
            def drain(self):
                """Close them all."""
    ''',
}


def laid_out(members):
    item = Item(("kit.Pool",), "Pool", ["class Pool"], members=members, has_page=True)
    return Read(Api(write_pages([Module("kit", "ts", items=[item])], ()), []))


def member(label, text=""):
    return Item((f"kit.Pool.{label}",), label, [f"{label}: number"], text)


def test_what_the_guides_show_is_left_out_and_the_rest_stays():
    api = read_python(KIT, shown={"kit.Pool", "kit._pool.Pool.take"})
    assert "Keeps" not in api.all_text and "Lend" not in api.all_text
    assert "kit.Pool" not in api.names
    assert "Close them all." in api.text("kit.Pool.drain")
    assert read_python(KIT, shown={"kit.Pool", "kit.Pool.take", "kit.Pool.drain"}).pages == {}


def test_a_long_list_is_cut_where_a_new_member_moves_no_other():
    members = [member(f"option{number}") for number in range(200)]
    before, after = laid_out(members), laid_out([member("added"), *members])
    assert len(before.sections) > 3
    assert all(f"`{one.label}: number`" in before.text(one.names[0]) for one in members)
    assert sum(old != new for old, new in zip(before.sections, after.sections, strict=True)) == 1


PIECES = [
    "```",
    "~~~",
    "# A",
    "---",
    "===",
    "<script>",
    "<!--",
    "<pre>",
    "<p>",
    "<A>",
    "</A>",
    ":::",
    "::: tip",
]
PIECES += ["!!! note", "- ", "> ", "    ", "\n", "\n", "\n\n", "text", "import a from 'a'", "{/*", "$$", "`"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_no_comment_reaches_into_the_next_entry(pieces):
    api = laid_out([member("first", "Start.\n" + "".join(pieces)), member("second", "Its own.")])
    assert [section.anchor for section in api.sections[1:]] == ["kit.Pool.first", "kit.Pool.second"]
    assert api.text("kit.Pool.second") == "```ts\nsecond: number\n```\n\nIts own."


def test_an_odd_name_stays_inside_its_heading_and_its_folder():
    odd = Item(('../a.x" }\n# y',), '../x" }\n# y', ["x"], "Text.", has_page=True)
    api = Read(Api(write_pages([Module("../a", "ts", items=[odd])], ()), []))
    assert len(api.sections) == 1
    assert all(key.count("/") == 3 and "/../" not in key for key in api.pages)
