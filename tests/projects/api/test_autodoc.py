import pytest

from tests.support.api import sphinx

FILES = {
    "src/tea/__init__.py": '''
        """All about tea.

        Usage
        ~~~~~

        Drink it.
        """
        from os import getcwd
        from .pot import Kettle

        #: How many
        #: leaves.
        LEAVES = 3
        UNSAID = 4

        def steep(minutes=3):
            """Waits. Then it is ready."""

        def _hidden():
            """Private."""

        def undocumented(x): ...
    ''',
    "src/tea/pot.py": '''
        class Vessel:
            def fill(self, litres):
                """Fills it."""

            def empty(self):
                """Empties it."""

        class Kettle(Vessel):
            """Holds water."""

            colour = "red"

            def __init__(self, size: int = 1):
                """Makes one."""
                self.size = size  #: In litres.
                self.level = 0

            def fill(self, litres): ...

            @classmethod
            async def buy(cls, shop):
                """Buys one.

                :param str shop: Where.
                :meta public:
                """

            @property
            def is_hot(self) -> bool:
                """Whether it is hot."""

            def _descale(self):
                """Cleans it."""

            def __len__(self):
                """Its size."""

            def whistle(self):
                """:meta private:"""
    ''',
}


def members(options, **conf):
    lines = "".join(f"\n   {option}" for option in options)
    page = sphinx(f".. autoclass:: tea.Kettle{lines}", FILES, **conf)
    assert page.unresolved == []
    return " ".join(name.removeprefix("tea.Kettle.") for name in page.names[1:])


def test_a_class_and_its_members_are_sections_with_the_anchors_of_sphinx():
    page = sphinx(
        "API\n===\n\n.. module:: tea\n\n.. autoclass:: Kettle\n   :members:\n\n   See the lid.", FILES
    )
    assert page.anchors == [
        "tea.Kettle",
        *(f"tea.Kettle.{name}" for name in ("buy", "fill", "is_hot", "size")),
    ]
    assert page.sections[2].headings == ("tea.Kettle", "tea.Kettle.buy")
    assert page.text("tea.Kettle") == "`class tea.Kettle(size: int = 1)`\n\nHolds water.\n\nSee the lid."
    assert page.text("tea.Kettle.buy") == (
        "`async classmethod buy(shop)`\n\nBuys one.\n\n**Parameters:**\n- `shop` (str): Where."
    )
    assert page.text("tea.Kettle.fill") == "`fill(litres)`\n\nFills it."
    assert page.text("tea.Kettle.is_hot") == "`property is_hot: bool`\n\nWhether it is hot."
    assert page.text("tea.Kettle.size") == "`size`\n\nIn litres."


@pytest.mark.parametrize(
    ("options", "conf", "expected"),
    [
        ([], {}, ""),
        ([":members: size,", "   empty"], {}, "empty size"),
        ([":members:", ":exclude-members: buy, size"], {}, "fill is_hot"),
        ([":inherited-members:"], {}, "buy empty fill is_hot size"),
        ([":members:", ":inherited-members: Vessel"], {}, "buy fill is_hot size"),
        ([":members:", ":undoc-members:"], {}, "colour buy fill is_hot size"),
        ([":members:", ":private-members: _descale"], {}, "_descale buy fill is_hot size"),
        ([":special-members: __len__"], {}, "__len__"),
        ([":members:", ":member-order: groupwise"], {}, "buy fill size is_hot"),
        ([":members:"], {"autodoc_member_order": "bysource"}, "size fill buy is_hot"),
        ([":members:"], {"autodoc_inherit_docstrings": False}, "buy is_hot size"),
        ([":members:"], {"napoleon_include_init_with_doc": True}, "__init__ buy fill is_hot size"),
        ([], {"autodoc_default_options": {"members": True, "undoc-members": False}}, "buy fill is_hot size"),
        ([":members: buy"], {"autodoc_class_signature": "separated"}, "__init__ buy"),
        ([":no-members:"], {"autodoc_default_options": {"members": True}}, ""),
        ([":members: +buy"], {"autodoc_default_options": {"members": "size"}}, "buy size"),
    ],
)
def test_options_choose_and_order_members(options, conf, expected):
    assert members(options, **conf) == expected


def test_a_module_shows_what_it_defines_or_else_exports():
    text = "API\n===\n\nTea\n---\n\n.. automodule:: tea\n   :members:\n\nMore\n----\n\n.. autoclass:: Kettle"
    page = sphinx(text, FILES)
    assert page.anchors == ["module-tea", "usage", "tea.LEAVES", "tea.steep", "more", "tea.Kettle"]
    assert page.text("tea.LEAVES") == "`tea.LEAVES = 3`\n\nHow many\nleaves."
    init = "from .pot import Kettle\nfrom cups import Cup\n__all__ = ['Kettle', 'Cup']\ndef f():\n  'Doc.'"
    page = sphinx(".. automodule:: tea\n   :members:", FILES | {"src/tea/__init__.py": init})
    assert page.anchors[0] == "tea.Kettle" and "tea.f" not in page.anchors
    assert page.unresolved == [("API outside the repository", "tea.Cup")]


@pytest.mark.parametrize(
    ("content", "text"), [("init", "Makes one."), ("both", "Holds water.\n\nMakes one.")]
)
def test_a_class_may_show_the_docstring_of_init(content, text):
    page = sphinx(".. autoclass:: tea.Kettle(...)\n   :show-inheritance:", FILES, autoclass_content=content)
    assert page.text("tea.Kettle") == f"`class tea.Kettle(...)`\n\n**Bases:** `Vessel`\n\n{text}"


@pytest.mark.parametrize(
    "text",
    [
        ".. automethod:: tea.Kettle.buy",
        ".. currentmodule:: tea\n.. automethod:: Kettle.buy",
        ".. automethod:: tea::Kettle.buy",
        ".. autoclass:: tea.Kettle\n\n   .. automethod:: buy",
        ".. module:: tea\n\n.. class:: Kettle\n\n   Mine.\n\n   .. automethod:: buy",
        ".. only:: html\n\n\t.. AutoMethod:: tea.Kettle.buy",
    ],
)
def test_a_name_is_read_in_its_module_and_class(text):
    assert "Buys one." in sphinx(text, FILES).text("tea.Kettle.buy")


@pytest.mark.parametrize("lead", ["Write::\n", ".. code-block:: rst\n", ".. Not yet:"])
def test_a_directive_shown_as_code_or_commented_out_stays(lead):
    text = f"{lead}\n   .. autofunction:: tea.steep"
    page = sphinx(text, FILES)
    assert (page.source, page.reads) == (text, set())


def test_the_page_keeps_its_own_text_about_what_is_not_found():
    page = sphinx(".. autoclass:: cups.Cup\n\n   Ours are blue.", FILES)
    assert page.text("cups.Cup") == "`class cups.Cup`\n\nOurs are blue."
    assert page.unresolved == [("API outside the repository", "cups.Cup")]


def test_members_from_another_package_are_reported():
    files = {"m.py": "import cups, enum\nclass Mug(cups.Cup, enum.Enum):\n    'A mug.'"}
    assert sphinx(".. autoclass:: m.Mug\n   :inherited-members:", files).unresolved == [
        ("base class outside the repository", "cups.Cup")
    ]


def test_directives_in_docstrings_are_expanded_but_not_in_a_circle():
    files = {"m.py": 'class A:\n    """.. automethod:: go\n.. autoclass:: m.A"""\n    def go(self): "Goes."'}
    page = sphinx(".. autoclass:: m.A", files)
    assert "Goes." in page.text("m.A.go")
    assert set(page.unresolved) == {("circular API directive", "m.A")}


def test_attributes_that_name_a_class_or_have_a_type_comment_count_as_in_autodoc():
    source = """
        import decimal
        class A:
            number = decimal.Decimal
            text = str
            rounding = decimal.ROUND_UP
            def __init__(self):
                self.seen = {}  # type: dict[str, int]
    """
    assert sphinx(".. autoclass:: m.A\n   :members:", {"m.py": source}).names == [
        "m.A",
        "m.A.number",
        "m.A.text",
    ]
    page = sphinx(".. autoclass:: m.A\n   :members:\n   :undoc-members:", {"m.py": source})
    assert "- `seen: dict[str, int]`" in page.text("m.A")


def test_special_methods_with_no_text_are_lines_of_their_class():
    source = "class A:\n    def __eq__(self, other): ...\n    def __contains__(self, item): ..."
    page = sphinx(".. autoclass:: m.A\n   :members:\n   :special-members:", {"m.py": source})
    assert (page.anchors, page.names) == (["m.A"], ["m.A", "m.A.__eq__"])


def test_napoleon_makes_entries_of_attributes():
    files = {
        "m.py": 'class A:\n    """An A.\n\n    Attributes:\n        size (:obj:`int`): How big.\n    """'
    }
    page = sphinx(".. autoclass:: m.A", files, extensions=["sphinx.ext.napoleon"])
    assert page.text("m.A.size") == "`size: int`\n\nHow big."


def test_autosummary_lists_first_sentences_and_stands_for_the_pages_that_it_would_generate():
    text = ".. currentmodule:: tea\n\n.. autosummary::\n{}\n   steep\n   ~pot.Kettle\n   gone"
    page = sphinx(text.format(""), FILES)
    assert page.text() == "# api\n\n- `steep`: Waits.\n- `Kettle`: Holds water."
    assert page.unresolved == [("missing API entry", "gone")]
    text = text.format("   :toctree: generated\n")
    assert sphinx(text, FILES).anchors[:3] == ["tea.steep", "tea.pot.Kettle", "tea.pot.Kettle.buy"]
    assert "tea.steep" not in sphinx(text, FILES | {"docs/generated/tea.steep.rst": ""}).anchors
    assert (
        "tea.pot.Kettle" in sphinx(".. autosummary::\n   :toctree:\n   :recursive:\n\n   tea", FILES).anchors
    )


@pytest.mark.parametrize(
    "text",
    [
        "```{eval-rst}\n.. autoclass:: tea.Kettle\n   :members: buy\n```",
        ":::{eval-rst}\n.. autoclass:: tea.Kettle\n   :members: buy\n:::",
        "```{currentmodule} tea\n```\n\n```{autoclass} Kettle\n:members: buy\n```",
        "```{eval-rst}\n.. module:: tea\n```\n\nText.\n\n```{eval-rst}\n.. automethod:: Kettle.buy\n```",
    ],
)
def test_myst(text):
    page = sphinx(f"# API\n\n{text}\n\n````md\n```{{autoclass}} tea.Example\n```\n````", FILES, "docs/api.md")
    assert "Buys one." in page.text("tea.Kettle.buy") and "tea.Kettle.buy" in page.names
    assert "{autoclass} tea.Example" in page.text() and page.unresolved == []
