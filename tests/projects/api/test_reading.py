"""What is learnt from Python source, whichever directive asks."""

import random
import sys

import pytest

from indexer.projects.api import modules, reference
from tests.support.api import mkdocs, sphinx

BOIL = 'def boil(heat: int = 90) -> None:\n    """Heats water."""\n'


@pytest.mark.parametrize(
    "files",
    [
        {"tea.py": BOIL},
        {"src/tea/__init__.py": BOIL},
        {"packages/core/src/tea/__init__.py": BOIL, "tests/tea/__init__.py": ""},
        {"tea/__init__.py": "from ._inner.pot import boil", "tea/_inner/pot.py": BOIL},
        {"tea/__init__.py": "from .pot import *", "tea/pot.py": "from tea.lid import *", "tea/lid.py": BOIL},
        {"tea/__init__.py": "from .boil import boil", "tea/boil.py": BOIL},
        {"tea/__init__.py": "from . import pot\nboil = pot.boil", "tea/pot.py": BOIL},
        {"tea.py": f"{BOIL}boil = cached(boil)"},
        {"tea/__init__.py": "from ._compiled import boil", "tea/_compiled.pyi": BOIL},
        {"tea/__init__.py": "from ._compiled import boil", "tea/__init__.pyi": BOIL},
        {
            "tea.py": 'def boil(heat=90):\n    """Heats water."""',
            "tea.pyi": "def boil(heat: int = ...) -> None: ...",
        },
        {
            "tea/__init__.py": "from .pot import boil",
            "tea/__init__.pyi": "def boil(): ...",
            "tea/pot.py": BOIL,
        },
        {"tea.py": "type Leaves[T] = list[T]\n" + BOIL.replace("boil(", "boil[T: list[int]](")},
        {"tea.py": BOIL.replace("\n", "\r\n")},
    ],
)
def test_a_name_is_followed_to_its_definition(files):
    page = sphinx(".. autofunction:: tea.boil", files)
    assert page.text("tea.boil") == "`tea.boil(heat: int = 90) -> None`\n\nHeats water."
    assert page.unresolved == []


def test_a_namespace_package_may_lie_in_several_folders():
    files = {"one/src/acme/tea/__init__.py": BOIL, "two/src/acme/coffee.py": BOIL}
    assert mkdocs("::: acme.tea.boil\n::: acme.coffee.boil", files).names == [
        "acme.tea.boil",
        "acme.coffee.boil",
    ]


@pytest.mark.parametrize(
    ("init", "is_public"),
    [
        ("from .pot import boil", True),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from .pot import boil", False),
        (
            "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from .pot import boil\n"
            "__all__ = ['boil']",
            True,
        ),
        ("from .pot import boil\n__all__ = []", False),
        ("def boil(): ...", False),
    ],
)
def test_an_entry_also_has_the_name_that_users_import(init, is_public):
    files = {"tea/__init__.py": init, "tea/pot.py": BOIL}
    expected = ["tea.pot.boil", "tea.boil"] if is_public else ["tea.pot.boil"]
    assert mkdocs("::: tea.pot.boil", files).names == expected
    assert sphinx(".. autofunction:: tea.pot.boil", files).names == expected


@pytest.mark.parametrize(
    ("source", "signature"),
    [
        ("def f(a, /, b=1, *c: int, d, **e): ...", "f(a, /, b=1, *c: int, d, **e)"),
        ("async def f(*, sep='\\n') -> 'list[int]': ...", "async f(*, sep='\\n') -> list[int]"),
        ("class a:\n def __init__(self, /, x): ...\nclass f(a): ...", "class f(x)"),
        ("class f:\n def __new__(cls, x): ...", "class f(x)"),
        (
            "from dataclasses import dataclass, field\nfrom typing import ClassVar\n"
            "@dataclass\nclass a:\n x: int\n"
            "@dataclass(kw_only=True)\nclass f(a):\n y: list = field(default_factory=list)\n"
            " z: int = field(init=False)\n n: ClassVar[int] = 1",
            "class f(x: int, *, y: list = list())",
        ),
        ("import typing\nclass f(typing.NamedTuple):\n x: int = 1", "class f(x: int = 1)"),
        ("class f(ValueError):\n def __init__(self, code): ...", "exception f(code)"),
        ("a, f = 1, 2", "f = 2"),
        ("a, f, *b = range(3)", "f = ..."),
        ("f: dict[str, int] = {'a': 1}", "f: dict[str, int] = {'a': 1}"),
    ],
)
def test_signatures(source, signature):
    assert f"```python\n{signature}\n```" in mkdocs("::: m.f", {"m.py": source}).text()


def test_overloads_follow_the_text():
    source = '''
        from typing import overload
        @overload
        def pour(into: str) -> str: ...
        @overload
        def pour(into: int) -> int: ...
        def pour(into):
            """Pours."""
    '''
    assert sphinx(".. autofunction:: m.pour", {"m.py": source}).text("m.pour") == (
        "`m.pour(into)`\n\nPours.\n\n**Overloads:**\n\n"
        "```python\npour(into: str) -> str\npour(into: int) -> int\n```"
    )


def test_annotations_describe_parameters_before_any_heading_of_the_docstring():
    source = '''
        from typing import Annotated
        from annotated_doc import Doc
        from typing_extensions import deprecated
        def brew(
            minutes: Annotated[int, Doc("""
                How long.

                Not too long.
            """)] = 3,
            milk: Annotated[bool, Doc("With milk."), deprecated("Ask first.")] = False,
            size: Annotated[int, Gt(0)] = 1,
        ):
            """Brews.

            ## Example

            See the box.
            """
    '''
    page = mkdocs("# Tea\n\n::: m.brew", {"m.py": source})
    assert page.text("m.brew") == (
        "## `m.brew`\n\n"
        "```python\nbrew(minutes: int = 3, milk: bool = False, size: Annotated[int, Gt(0)] = 1)\n```"
        "\n\nBrews.\n\n**Parameters:**\n\n- `minutes: int = 3`: How long.\n\n  Not too long.\n"
        "- `milk: bool = False`: With milk.\n\n  **Deprecated:** Ask first."
    )
    assert page.sections[-1].headings == ("m.brew", "Example")
    assert page.sections[-1].anchor == "m.brew--example"


DOCSTRINGS = {
    "google": "Brews.\n\nArgs:\n    minutes: How\n        long.\n\nRaises:\n    OSError: If cold.\n",
    "numpy": "Brews.\n\nParameters\n----------\nminutes: int\n    How\n    long.\n\nRaises\n------\n"
    "OSError\n    If cold.\n",
    "sphinx": "Brews.\n\n:param minutes: How\n    long.\n:raises OSError: If cold.\n",
}


@pytest.mark.parametrize("style", DOCSTRINGS)
def test_every_style_of_docstring_gives_parameters_with_their_defaults(style):
    files = {"m.py": f"def brew(minutes: int = 3):\n    {DOCSTRINGS[style]!r}"}
    pages = [
        mkdocs("::: m.brew", files, docstring_style=style),
        mkdocs("::: m.brew", files, docstring_style="auto"),
    ]
    if style != "sphinx":
        pages.append(sphinx(".. autofunction:: m.brew", files, extensions=["sphinx.ext.napoleon"]))
    for page in pages:
        assert " ".join(page.text().split()).endswith(
            "Brews. **Parameters:** - `minutes: int = 3`: How long. **Raises:** `OSError`: If cold."
        )


def test_other_sections_keep_their_titles_and_examples():
    docstring = "Does.\n\nNotes\n-----\nSlow.\n\nExamples\n--------\n>>> f()\n1"
    page = sphinx(".. autofunction:: m.f", {"m.py": f"def f(): {docstring!r}"}, extensions=["numpydoc"])
    assert page.text().endswith("**Notes:**\n\nSlow.\n\n**Examples:**\n\n```pycon\n>>> f()\n1\n```")


def test_a_section_that_breaks_its_style_loses_no_text():
    files = {
        "m.py": 'def f(a):\n    """Does.\n\n    Args:\n        a: One.\n        anything goes here\n    """'
    }
    assert "anything goes here" in mkdocs("::: m.f", files).text()
    files = {"m.py": 'def f(a):\n    "Does.\\n\\nParameters\\n----------\\na : int\\n?!\\n    anything goes"'}
    page = sphinx(".. autofunction:: m.f", files, extensions=["numpydoc"])
    assert "anything goes" in page.text("m.f") and page.anchors == ["m.f"]


def test_roles_and_urls_do_not_end_a_type():
    docstring = "Does.\n\nArgs:\n    a (:obj:`int`): One.\n\nReturns:\n    See https://example.org."
    page = sphinx(
        ".. autofunction:: m.f", {"m.py": f"def f(a): {docstring!r}"}, extensions=["sphinx.ext.napoleon"]
    )
    assert page.text().endswith("- `a: int`: One.\n\n**Returns:** See https://example.org.")


def test_a_docstring_keeps_new_syntax_and_loses_what_cannot_be_stored():
    source = 'def f[T](x):\n    """Odd\\ud800\\b.\n\n    ```\n    class A[T]: ...\n    ```"""'
    assert mkdocs("::: m.f", {"m.py": source}).text().endswith("Odd.\n\n```\nclass A[T]: ...\n```")


def test_a_fence_left_open_ends_with_its_docstring():
    page = mkdocs("::: m.f\n\n## Next\n\nText.", {"m.py": 'def f():\n    """```py\n    f()"""'})
    assert page.anchors[-1] == "next"


def test_nothing_is_imported_or_printed(tmp_path, capsys, recwarn):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\nX = '\\d'\nY: '1 +' = 1\n{BOIL}"
    assert "tea_module.boil" in mkdocs("::: tea_module", {"tea_module.py": source}).names
    assert not list(tmp_path.iterdir()) and "tea_module" not in sys.modules
    assert capsys.readouterr() == ("", "") and not recwarn


def test_only_needed_modules_are_read_and_each_is_parsed_once():
    files = {
        "tea/__init__.py": "from .pot import boil\nfrom .cup import sip",
        "tea/pot.py": BOIL,
        "tea/cup.py": "",
    }
    first = mkdocs("::: tea.boil", files)
    parsed = modules._parse_once.cache_info().misses
    second = mkdocs("::: tea.boil", files)
    assert first.reads == second.reads == {"tea/__init__.py", "tea/pot.py"}
    assert modules._parse_once.cache_info().misses == parsed
    assert "Warms" in mkdocs("::: tea.boil", files | {"tea/pot.py": BOIL.replace("Heats", "Warms")}).text()


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({}, "API outside the repository"),
        ({"tea.py": "from kettle import boil"}, "API outside the repository"),
        ({"tea.py": "def pour(): ..."}, "missing API entry"),
        ({"tea.py": "from pot import boil", "pot.py": "from tea import boil"}, "missing API entry"),
        ({"tea.py": "def boil(:"}, "unreadable API source"),
        ({"tea.py": "from pot import boil", "pot.py": "x = '\0'"}, "unreadable API source"),
        ({"tea.py": "x = " + "(" * 5000}, "unreadable API source"),
    ],
)
def test_what_is_not_found_is_reported_and_costs_only_its_block(files, kind):
    pages = [
        sphinx("Before.\n\n.. autofunction:: tea.boil\n   :no-index:\n\nAfter.", files),
        mkdocs("Before.\n\n::: tea.boil\n    options:\n      members: false\n\nAfter.", files),
    ]
    for page in pages:
        assert page.unresolved == [(kind, "tea.boil")]
        assert page.text() == "# api\n\nBefore.\n\nAfter."


def test_a_reference_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reference, "MAX_ENTRIES", 200)
    # Each class inherits the two before it as members, so that there are millions of paths.
    classes = [f"class C{n}:\n class a(C{n - 1}): ...\n class b(C{n - 1}): ..." for n in range(1, 25)]
    files = {"m.py": "\n".join(["class C0: ...", *classes])}
    page = mkdocs("Text.\n\n::: m.C24", files, inherited_members=True, show_if_no_docstring=True)
    assert page.unresolved == [("oversized API reference", "m.C24")]
    assert page.text() == "# api\n\nText."


@pytest.mark.parametrize("seed", range(30))
def test_any_tangle_of_imports_ends_and_depends_only_on_what_was_read(seed):
    chance = random.Random(seed)
    forms = [
        "from .{m} import {a}",
        "from .{m} import {a} as {b}",
        "from .{m} import *",
        "from . import {m}\n__all__ = {m}.__all__ + ['{a}']",
        "{a} = {b}",
        "{a} = {b}()",
        "{a} = {b}.{a}",
        "class {a}({b}):\n    'Doc.'\n    {b} = {a}\n    def get(self, key): 'Gets.'",
        "def {a}(x): 'Doc.'",
    ]

    def source():
        lines = chance.choices(forms, k=5)
        return "\n".join(
            f.format(m=chance.choice("xyz"), a=chance.choice("ABC"), b=chance.choice("ABC")) for f in lines
        )

    files = {f"p/{name}.py": source() for name in ("__init__", "x", "y", "z")}
    text = ".. automodule:: p\n   :inherited-members:\n   :imported-members:\n\n.. automethod:: p.A.get"
    page = sphinx(text, files)
    assert "auto" not in page.source
    assert "oversized API reference" not in dict(page.unresolved)
    changed = {path: text if path in page.reads else source() for path, text in files.items()}
    assert sphinx(text, changed).source == page.source
