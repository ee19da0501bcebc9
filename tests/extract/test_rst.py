import pytest

from indexer.errors import Unreadable
from tests.support.extracting import blocks_of, body_of, extracted

API = """\
=======
Kettles
=======

.. module:: tea

.. _boiling:

Boiling water
-------------

.. class:: Kettle(size)
   :final:

   Holds water.

   .. method:: boil(heat, \\
                    lid=True)
               Kettle.simmer()

      :param heat: How hot.

.. option:: -q, --quiet

   No whistle.

``pour``
--------

Carefully.
"""


def test_titles_and_api_entries_open_sections():
    document = extracted(API, "api.rst")
    assert document.title == "Kettles"
    assert [(section.headings, section.anchor, section.names) for section in document.sections] == [
        ((), "", ("tea",)),
        (("Boiling water",), "boiling-water", ()),
        (("Boiling water", "tea.Kettle"), "tea.Kettle", ("tea.Kettle",)),
        (
            ("Boiling water", "tea.Kettle", "tea.Kettle.boil"),
            "tea.Kettle.boil",
            ("tea.Kettle.boil", "tea.Kettle.simmer"),
        ),
        (("Boiling water", "-q"), "-q", ("-q", "--quiet")),
        (("pour",), "pour", ("pour",)),
    ]
    assert document.sections[1].aliases == ("boiling",)
    assert [block.text for block in document.sections[3].blocks] == [
        "`boil(heat, lid=True)`\n`Kettle.simmer()`",
        "- param heat: How hot.",
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (":func:`~tea.boil`, :ref:`the lid <lid>`, :odd:role:`x`, :pep:`8`", "`boil()`, the lid, `x`, PEP 8"),
        ("`Tea <https://example.org/>`_ and missing_", "[Tea](https://example.org/) and missing_"),
        ("Run::\n\n    a  <b>\n      *c*", "Run:\n\n```\na  <b>\n  *c*\n```"),
        (".. code-block:: python\n   :linenos:\n\n   if a:\n       b", "```python\nif a:\n    b\n```"),
        (".. code::\n\n   :not: an option", "```\n:not: an option\n```"),
        (".. warning:: Hot\n   water.\n\n   Very.", "> **Warning:** Hot\n> water.\n>\n> Very."),
        (".. versionadded:: 3.2\n   The *lid*.", "> **Added in version 3.2:** The *lid*."),
        (".. tab:: pip\n\n   Install it.", "**pip**\n\nInstall it."),
        (".. list-table::\n\n   * - a\n     - b\n   * - c\n     - d", "| a | b |\n| --- | --- |\n| c | d |"),
        ("term\n   Meaning.\n\n.. a comment", "- term: Meaning."),
        ("|x| |b|\n\n.. |x| replace:: Tea\n.. |b| image:: b.svg\n   :alt: badge", "Tea badge"),
    ],
)
def test_blocks(source, expected):
    assert body_of(extracted(source + "\n", "a.rst")) == expected


def test_links_to_other_pages_are_recorded():
    document = extracted("See :doc:`Setup <setup>`.\n\n.. toctree::\n   :maxdepth: 1\n\n   usage\n", "a.rst")
    assert document.links == ["setup", "usage"]
    assert blocks_of(document, "links") == ["- usage"]


@pytest.mark.parametrize(
    "directive",
    ["include:: {}", "literalinclude:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"],
)
def test_no_other_file_is_read(tmp_path, directive):
    other = tmp_path / "other.txt"
    other.write_text("confidential")
    text = body_of(extracted(f"Text.\n\n.. {directive.format(other)}\n", "a.rst"))
    assert text.startswith("Text.") and "confidential" not in text


def test_one_page_does_not_change_how_the_next_is_read():
    before = extracted("`x` :strong:`y`\n", "a.rst")
    extracted(".. default-role:: strong\n.. role:: strong(emphasis)\n\nText.\n", "b.rst")
    assert extracted("`x` :strong:`y`\n", "a.rst") == before


def test_what_does_not_parse_is_kept(capsys):
    assert "last" in body_of(extracted("=== ===\nfirst row\nlast\n\nText.\n", "a.rst"))
    assert capsys.readouterr() == ("", "")


def test_an_endless_line_is_refused():
    with pytest.raises(Unreadable, match="100,000 characters"):
        extracted("word " * 30_000, "a.rst")


def test_a_substitution_may_use_one_that_is_defined_elsewhere():
    assert (
        body_of(extracted("Get |file|.\n\n.. |file| replace:: v |version|\n", "a.rst")) == "Get v |version|."
    )


def test_a_character_that_cannot_be_stored_is_replaced():
    assert body_of(extracted("Odd |half|.\n\n.. |half| unicode:: U+D800\n", "a.rst")) == "Odd ?."


def test_a_label_may_lead_to_a_link():
    source = "See one_ and `two`__.\n\n.. _one:\n.. __:\n.. _b: c_\n.. _c: https://example.com/\n"
    assert (
        body_of(extracted(source, "a.rst"))
        == "See [one](https://example.com/) and [two](https://example.com/)."
    )
