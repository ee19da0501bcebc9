import pytest

from indexer.errors import NotIndexable, Unreadable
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
        ((), "", ()),
        (("Boiling water",), "boiling-water", ()),
        (("Boiling water", "tea.Kettle"), "tea.Kettle", ("tea.Kettle",)),
        (
            ("Boiling water", "tea.Kettle", "tea.Kettle.boil"),
            "tea.Kettle.boil",
            ("tea.Kettle.boil", "tea.Kettle.simmer"),
        ),
        (("Boiling water", "-q"), "cmdoption-q", ("-q", "--quiet")),
        (("pour",), "pour", ("pour",)),
    ]
    assert document.sections[0].aliases == ("kettles", "module-tea")
    assert document.sections[1].aliases == ("boiling",)
    assert [block.text for block in document.sections[3].blocks] == [
        "`boil(heat, lid=True)`\n`Kettle.simmer()`",
        "**Parameters:**\n- `heat`: How hot.",
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (":func:`~tea.boil`, :ref:`the lid <lid>`, :odd:role:`x`, :pep:`8`", "`boil()`, the lid, `x`, PEP 8"),
        (":ref:`the lid<lid>` of a :cpp:class:`vector<int>`", "the lid of a `vector<int>`"),
        ("`Tea <https://example.org/>`_ and missing_", "[Tea](https://example.org/) and missing_"),
        ("Run::\n\n    a  <b>\n      *c*", "Run:\n\n```\na  <b>\n  *c*\n```"),
        (".. code-block:: python\n   :linenos:\n\n   if a:\n       b", "```python\nif a:\n    b\n```"),
        (".. code::\n\n   :not: an option", "```\n:not: an option\n```"),
        (".. warning:: Hot\n   water.\n\n   Very.", "> **Warning:** Hot\n> water.\n>\n> Very."),
        (".. versionadded:: 3.2\n   The *lid*.", "> **Added in version 3.2:** The *lid*."),
        (".. tab:: pip\n\n   Install it.", "**pip**\n\nInstall it."),
        (".. list-table::\n\n   * - a\n     - b\n   * - c\n     - d", "| a | b |\n| --- | --- |\n| c | d |"),
        ("term\n   Meaning.\n\n.. a comment", "- term: Meaning."),
        ("See [1]_.\n\n.. [1] A\n.. [1] B", "See [1].\n\n[1] A\n\n[1] B"),
        ("`boil <tea.boil>`, `~tea.Pot`, `~/.tea`, `git <cmd>`", "`boil`, `Pot`, `~/.tea`, `git <cmd>`"),
        (".. versionadded:: 3.2", "> **Added in version 3.2**"),
        (".. highlight:: sh\n\n::\n\n   ls", "```sh\nls\n```"),
        (">>> a  # doctest: +SKIP\n<BLANKLINE>\n1", "```pycon\n>>> a\n\n1\n```"),
        (".. testcode::\n   :hide:\n\n   a\n\n.. testcode::\n\n   b", "```python\nb\n```"),
        (".. kit:example::\n\n   @run\n   def f(*a):\n       pass", "```\n@run\ndef f(*a):\n    pass\n```"),
        (".. raw:: html\n\n   <pre><b>a</b> b</pre>\n\n.. raw:: latex\n\n   \\c", "```\na b\n```"),
        (":orphan:\n\n.. only:: latex\n\n   Print.\n\n.. only:: html\n\n   Web.", "Web."),
        (
            ":param a: One.\n:raises OSError:\n:type a: int\n:returns: Two.\n:Author: Me",
            "**Parameters:**\n- `a` (int): One.\n\n**Raises:**\n- `OSError`\n\n**Returns:** Two."
            "\n\n- Author: Me",
        ),
        ("|x| |b|\n\n.. |x| replace:: Tea\n.. |b| image:: b.svg\n   :alt: badge", "Tea badge"),
    ],
)
def test_blocks(source, expected):
    assert body_of(extracted(source + "\n", "a.rst")) == expected


# The anchors are those of pages that Sphinx 8.2 built.
@pytest.mark.parametrize(
    ("source", "anchors", "names"),
    [
        (
            ".. program:: git rebase\n.. option:: -i, --all[=X]",
            "cmdoption-git-rebase-i cmdoption-git-rebase-all",
            "-i --all",
        ),
        (".. option:: file", "cmdoption-arg-file", "file"),
        (".. envvar:: MY_VAR", "envvar-MY_VAR", "MY_VAR"),
        (".. confval:: html_theme", "confval-html_theme", "html_theme"),
        (".. c:function:: Pool *kit_open(int (*cb)(int))", "c.kit_open", "kit_open"),
        (".. c:type:: int (*kit_cb)(int)", "c.kit_cb", "kit_cb"),
        (".. c:namespace:: Pool\n.. c:member:: int size[3]", "c.Pool.size", "Pool.size"),
        (".. js:module:: kit\n.. js:class:: Pool(size)", "kit.Pool", "kit.Pool"),
        (".. rst:directive:: .. toctree:: x", "directive-toctree", "toctree"),
        (".. http:get:: /users/(int:id)", "get--users-(int-id)", ""),
        (".. currentmodule:: _kit\n.. py:data:: SIZE: int", "kit.SIZE", "_kit.SIZE"),
        (".. glossary::\n\n   Source Dir", "term-Source-Dir", ""),
        (".. glossary::\n\n   first\n   second", "term-first term-second", ""),
    ],
)
def test_entries_have_the_anchors_of_the_built_page(source, anchors, names):
    gap = "\n   " if "glossary" in source else "\n\n"
    section = extracted(f"{source}{gap}   Text.\n", "a.rst").sections[-1]
    assert (" ".join([section.anchor, *section.aliases]), " ".join(section.names)) == (anchors, names)
    assert section.blocks[-1].text == "Text."


def test_repeated_titles_are_numbered_as_sphinx_does():
    use = "Use\n---\n\n.. function:: f(*args)\n\n"
    document = extracted(f"Top\n===\n\n{use}{use}.. _third:\n\n{use}1.2\n---\n\nText.\n", "a.rst")
    titled = [section for section in document.sections if len(section.headings) == 1]
    assert [section.anchor for section in titled] == ["use", "id1", "third", "id3"]


def test_text_after_an_entry_belongs_to_the_section_around_it():
    source = "Top\n===\n\nUse\n---\n\n.. function:: f()\n   :no-index:\n\n   Inner.\n\nOuter.\n"
    *_, entry, rest = extracted(source, "a.rst").sections
    assert (entry.headings, entry.anchor, entry.names) == (("Use", "f"), "use", ("f",))
    assert (rest.headings, rest.anchor, [block.text for block in rest.blocks]) == (
        ("Use",),
        "use",
        ["Outer."],
    )


def test_an_entry_with_no_text_is_a_line_of_the_one_around_it():
    source = (
        ".. class:: A\n\n   Text.\n\n   .. attribute:: size\n      :type: int\n\n   .. method:: close()\n"
    )
    _, section = extracted(source, "a.rst").sections
    assert (section.names, section.aliases) == (("A", "A.size", "A.close"), ("A.size", "A.close"))
    assert section.blocks[-1].text == "- `size: int`\n- `close()`"


def test_autodoc_that_nothing_expanded_is_counted_and_not_indexed():
    source = "API\n===\n\n.. automodule:: tea\n\n.. autoclass:: Kettle\n   :members:\n\n"
    with pytest.raises(NotIndexable):
        extracted(source, "a.rst")
    document = extracted(source + "Text.\n", "a.rst")
    assert (body_of(document), document.oddities) == ("Text.", ["unexpanded API directive"] * 2)


def test_a_title_with_nothing_under_it_is_no_section():
    source = "API\n===\n\nText.\n\nKettle\n------\n\n.. autoclass:: Kettle\n"
    (section,) = extracted(source, "a.rst").sections
    assert "kettle" in section.aliases


def test_the_title_may_lie_in_a_directive_or_be_stated():
    assert extracted(".. only:: html\n\n   Tea\n   ===\n\n   Text.\n", "a.rst").title == "Tea"
    assert extracted(".. title:: Tea\n\nText.\n", "a.rst").title == "Tea"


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
