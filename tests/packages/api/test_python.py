import pytest

from tests.support.package_api import read_python

POOL = '''
    class Pool:
        """Keeps connections."""

        def __init__(self, size: int = 4): ...

        def take(self, wait: float = 1.0) -> int:
            """Lend a connection."""

        def give_back(self, connection: int) -> None: ...

        def _count(self):
            """Counts in secret."""
'''
KIT = {"kit/__init__.py": "from kit._pool import Pool", "kit/_pool.py": POOL}


def test_an_entry_has_its_signature_first_under_the_name_that_users_import():
    api = read_python(KIT)
    assert list(api.pages) == ["_api/kit/Pool.md"]
    assert api.text("kit.Pool").startswith("```python\nclass Pool(size: int = 4)\n```\n\nKeeps connections.")
    assert api.section("kit.Pool.take").anchor == "kit.Pool.take"
    assert api.text("kit.Pool.take") == "```python\ntake(wait: float = 1.0) -> int\n```\n\nLend a connection."
    assert "_pool" not in str(api.pages) and "secret" not in api.all_text


def test_an_undocumented_member_is_a_line_of_its_class():
    api = read_python(KIT)
    assert api.section("kit.Pool.give_back") is api.section("kit.Pool")
    assert "- `give_back(connection: int) -> None`" in api.text("kit.Pool")


def test_pages_stay_the_same_when_a_definition_moves_between_files():
    moved = {"kit/__init__.py": "from kit._core.pools import Pool", "kit/_core/pools.py": POOL}
    assert read_python(moved).pages == read_python(KIT).pages


def test_an_object_with_several_names_appears_once():
    files = {"kit/__init__.py": "from .pools import Pool\nLegacyPool = Pool", "kit/pools.py": POOL}
    api = read_python(files)
    assert api.all_text.count("Keeps connections.") == 1
    assert api.section("kit.Pool.take").names == (
        "kit.Pool.take",
        "kit.LegacyPool.take",
        "kit.pools.Pool.take",
    )


@pytest.mark.parametrize(
    "front",
    [
        "from ._pool import *",
        "from ._pool import Pool\n__all__ = ['Pool']",
        "import typing\nif typing.TYPE_CHECKING:\n    from ._pool import Pool\ndef __getattr__(name): ...",
    ],
)
def test_ways_of_passing_a_name_on(front):
    assert "Lend" in read_python({**KIT, "kit/__init__.py": front}).text("kit.Pool.take")


def test_all_limits_a_module_and_plain_imports_are_not_offered():
    files = {
        "kit/__init__.py": "import os\nfrom json import loads",
        "kit/a.py": "__all__ = ['wanted']\ndef wanted(): ...\ndef helper(): ...",
        "kit/b.py": "from kit.a import wanted\nfrom web import Request as Request\ndef own(): ...",
    }
    api = read_python(files)
    assert set(api.names) == {"kit.a.wanted", "kit.b", "kit.b.own", "kit.b.Request"}
    assert "Request = web.Request" in api.text("kit.b.Request")
    assert api.unresolved == []


def test_tests_stay_out_but_helpers_for_testing_do_not():
    left_out = [
        "tests/__init__",
        "kit/tests/a",
        "kit/test_a",
        "kit/conftest",
        "kit/x/test/test_b",
        "kit/x/test/c",
    ]
    files = {f"{path}.py": "def f(): ..." for path in [*left_out, "kit/testing", "kit/test/client"]}
    assert read_python(files).names == ["kit.test.client.f", "kit.testing.f"]


@pytest.mark.parametrize("root", ["", "src/"])
def test_a_source_archive_gives_only_its_library(root):
    others = {
        "PKG-INFO": "",
        "setup.py": "def a(): ...",
        "release.py": "def b(): ...",
        "docs/conf.py": "c = 1",
    }
    api = read_python({**others, **{root + path: text for path, text in KIT.items()}})
    assert api.pages == read_python(KIT).pages


def test_a_namespace_package():
    api = read_python({"corp/cloud/kit/__init__.py": POOL}, "corp-cloud-kit")
    assert "Lend" in api.text("corp.cloud.kit.Pool.take")


@pytest.mark.parametrize(
    "files",
    [
        {"kit/__init__.py": "from ._native import *", "kit/_native.pyi": POOL},
        {"kit/__init__.py": "from ._native import Pool", "kit/__init__.pyi": POOL},
        {"kit-stubs/__init__.pyi": POOL},
    ],
)
def test_a_compiled_package_is_read_from_its_stubs(files):
    assert "take(wait: float = 1.0) -> int" in read_python(files).text("kit.Pool.take")


def test_a_compiled_name_without_a_stub_is_listed_and_reported():
    api = read_python({"kit/__init__.py": "from ._native import dumps"})
    assert "`dumps`" in api.text("kit.dumps")
    assert api.unresolved == [("API without source", "kit.dumps")]


def test_a_private_module_offered_under_a_public_name():
    api = read_python({**KIT, "kit/__init__.py": "from . import _pool as pools"})
    assert "Lend" in api.text("kit.pools.Pool.take")


def test_an_inherited_member_appears_once_with_the_names_of_its_heirs():
    classes = "from kit._pool import Pool as _Pool\nclass A(_Pool): ...\nclass B(_Pool): ...\nclass C(B): ..."
    api = read_python({**KIT, "kit/__init__.py": classes})
    assert api.section("kit.C.take").names == ("kit.A.take", "kit.B.take", "kit.C.take")


def test_annotations_document_parameters():
    source = """
        from typing import Annotated
        from annotated_doc import Doc
        def get(strict: Annotated[bool, Doc("Refuse to coerce.")] = False): ...
    """
    text = read_python({"kit.py": source}).text("kit.get")
    assert text.startswith("```python\nget(strict: bool = False)\n```")
    assert "`strict: bool = False`: Refuse to coerce." in text


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("See :class:`~kit.Pool`::\n\n    f(1)", "See `Pool`:\n\n```\nf(1)\n```"),
        ("Do.\n\n:param size: How many.", "- `size`: How many."),
        ("Do.\n\nArgs:\n    size: How many.", "- `size: int`: How many."),
        ("Do.\n\nParameters\n----------\nsize : int\n    How many.", "- `size: int`: How many."),
        ("Do.\n>>> f(1)\n2", "```pycon\n>>> f(1)\n2\n```"),
        ("## Usage\n```python\nx = y[::\n2]\n```", "**Usage**\n\n```python\nx = y[::\n2]\n```"),
    ],
)
def test_the_markup_of_a_docstring_is_told_from_its_text(docstring, expected):
    docstring = "\n" + docstring
    assert expected in read_python({"kit.py": f"def f(size: int):\n    {docstring!r}"}).text("kit.f")


def test_a_bad_file_costs_only_itself():
    api = read_python({**KIT, "kit/old.py": "print 'hello'"})
    assert api.pages == read_python(KIT).pages
    assert api.unresolved == [("unreadable API source", "kit/old.py")]


def test_nothing_is_run(tmp_path):
    mark = tmp_path / "ran"
    api = read_python({"kit.py": f"open({str(mark)!r}, 'w')\ndef f(): ..."})
    assert api.names == ["kit.f"] and not mark.exists()


def test_a_name_from_another_distribution_says_where_it_is_from():
    api = read_python(
        {"kit/__init__.py": "from .a import Request", "kit/a.py": "from web import Request as Request"}
    )
    assert api.section("kit.Request") is api.section("kit.a.Request")
    assert "Request = web.Request" in api.text("kit.Request")
    assert api.unresolved == []
