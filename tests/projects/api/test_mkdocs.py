import pytest

from indexer.content.chunking import chunk_document
from indexer.content.documents import Document
from tests.support.api import mkdocs, with_mkautodoc

FILES = {
    "tea/__init__.py": "from .pot import Kettle\nfrom os import getcwd\n__all__ = ['Kettle']",
    "tea/pot.py": '''
        class Vessel:
            def empty(self):
                """Empties it."""

        class Kettle(Vessel):
            """Holds water."""

            def __init__(self, size: int = 1):
                """Makes one."""
                self.level = 0

            def pour(self, cups=1):
                """Pours it."""

            def boil(self):
                """Boils it."""

            def _descale(self):
                """Cleans it."""

            def close(self): ...

            colour: str = "red"
            """Of the body."""
    ''',
}


def test_an_entry_lies_under_the_last_heading_and_has_the_anchor_of_mkdocstrings():
    page = mkdocs("# API\n\n## Pots\n\n::: tea.Kettle\n\n## Cups\n\nNone.", FILES, merge_init_into_class=True)
    assert page.anchors == [
        "pots",
        "tea.Kettle",
        "tea.Kettle.colour",
        "tea.Kettle.boil",
        "tea.Kettle.pour",
        "cups",
    ]
    assert page.sections[-2].headings == ("Pots", "tea.Kettle", "tea.Kettle.pour")
    assert page.text("tea.Kettle") == (
        "### `tea.Kettle`\n\n```python\nclass Kettle(size: int = 1)\n```\n\n"
        "**Bases:** `Vessel`\n\nHolds water.\n\nMakes one."
    )


@pytest.mark.parametrize(
    ("local", "shared", "expected"),
    [
        ("{}", {}, "colour __init__ boil pour"),
        ("{members: [pour, _descale, boil]}", {}, "pour _descale boil"),
        ("{members: false}", {}, ""),
        ("{members: false, inherited_members: true}", {}, "empty"),
        ("{inherited_members: [empty], filters: ['^b']}", {}, "boil empty"),
        ("{}", {"filters": ["!^_", "^_d"]}, "colour _descale boil pour"),
        ("{filters: public}", {"filters": ["!o"]}, "colour __init__ boil pour"),
        ("{group_by_category: false}", {"members_order": "source"}, "__init__ pour boil colour"),
        ("{members: 3, filters: {a: b}, heading_level: x, show_root_heading: true}", {}, ""),
    ],
)
def test_options_choose_and_order_members(local, shared, expected):
    page = mkdocs(f"::: tea.Kettle\n    options: {local}", FILES, **shared)
    assert " ".join(name.removeprefix("tea.Kettle.") for name in page.names[1:]) == expected


@pytest.mark.parametrize(
    "block", ["\n    selection:\n      members: [boil]", "\n\n    options:\n\t  members: [boil]"]
)
def test_options_in_other_layouts(block):
    assert mkdocs(f"::: tea.Kettle{block}", FILES).names == ["tea.Kettle", "tea.Kettle.boil"]


def test_a_module_shows_its_exports_and_on_request_its_submodules():
    assert {name.split(".")[1] for name in mkdocs("::: tea", FILES).names} == {"Kettle"}
    assert "tea.pot.Vessel.empty" in mkdocs("::: tea", FILES, show_submodules=True).names


def test_what_has_no_text_is_never_a_chunk_of_its_own():
    page = mkdocs("# API\n\nText.\n\n::: tea", FILES, show_if_no_docstring=True, filters=["!^_"])
    chunks = chunk_document(Document("API", page.sections))
    assert [chunk.anchor.rpartition(".")[2] for chunk in chunks] == ["", "Kettle", "colour", "boil", "pour"]
    assert chunks[1].text.endswith("**Members:**\n\n- `level`\n- `close()`")
    assert {"tea.Kettle.level", "tea.Kettle.close"} <= set(chunks[1].names) & set(chunks[1].aliases)


@pytest.mark.parametrize(
    "text", ["```md\n::: tea.Kettle\n```", "Write:\n\n    ::: tea.Kettle", "::: tip Hot\n:::"]
)
def test_what_is_not_a_directive_stays(text):
    assert mkdocs(text, FILES).source == text


def test_a_directive_may_lie_in_a_tab_or_admonition():
    assert "> Boils it." in mkdocs("!!! note\n\n    ::: tea.Kettle.boil", FILES).text()


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("options: [", "broken API options"),
        ("options: {filters: ['(']}", "broken API options"),
        ("handler: crystal", "API in another language"),
        ("options: {members: [gone]}", "missing API entry"),
    ],
)
def test_bad_options_are_reported(options, kind):
    page = mkdocs(f"::: tea.Kettle\n    {options}\n\nAfter.", FILES)
    assert [kind for kind, _ in page.unresolved] == [kind]
    assert page.text().endswith("After.") and ":::" not in page.source


def test_mkautodoc():
    page = with_mkautodoc("# API\n\n::: tea.Kettle\n    :docstring:\n    :members: pour empty\n", FILES)
    assert page.names == ["tea.Kettle", "tea.Kettle.pour", "tea.Kettle.empty"]
    assert page.text("tea.Kettle").endswith("class Kettle(size: int = 1)\n```\n\nHolds water.")
    assert "Pours it." in page.text("tea.Kettle.pour")
    assert "Holds" not in with_mkautodoc("::: tea.Kettle", FILES).text()
    assert "tea.Kettle.boil" in with_mkautodoc("::: tea.Kettle\n    :members:", FILES).names
