import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import NotIndexable
from indexer.extract.asciidoc.preprocessor import MAX_SUBSTITUTED
from tests.support.documents import outline_of, text_at
from tests.support.extracting import body_of, extracted


def read(source):
    return extracted(source, "docs/page.adoc")


def body(source):
    return body_of(read(f"= T\n:kit: Parcel Kit\n:site: https://example.com\n\n{source}\n"))


def test_sections_have_asciidoctors_anchors():
    document = read(
        "// A licence.\n= The {kit} Guide\nAnn Lee\n:toc:\n\n== Set `pool.size`, now\n\nA.\n\n"
        "[[old]]\n[#tuning.wide]\n=== Tune\n\nB.\n\n== Use\n\n== Use\n\n[discrete]\n== Aside\n\n"
        "Older style\n-----------\n\nC.\n"
    )
    assert text_at(document, "") == "Ann Lee"
    assert outline_of(document)[1:] == [
        ("_set_pool_size_now", ("Set pool.size, now",)),
        ("tuning", ("Set pool.size, now", "Tune")),
        ("_use", ("Use",)),
        ("_use_2", ("Use",)),
        ("_older_style", ("Older style",)),
    ]
    assert document.sections[2].aliases == ("old",)
    assert outline_of(read("= T\n:idprefix:\n:idseparator: -\n\n== Get Started\n"))[1][0] == "get-started"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("*bold*, _slanted_, #marked#, [.x]#styled#", "**bold**, *slanted*, marked, styled"),
        (
            "snake_case_name, 2 * 3 * 4, C++ and C++, __init__",
            "snake_case_name, 2 * 3 * 4, C++ and C++, __init__",
        ),
        (
            "{kit} in `{kit}`, `+{kit}+`, \\{kit}, {unset}",
            "Parcel Kit in `Parcel Kit`, `{kit}`, {kit}, {unset}",
        ),
        ("`*args` and +*kept*+ and pass:[_this_]", "`*args` and *kept* and _this_"),
        (
            "{site}/a_b_[the site^] link:{site}[,role=x]",
            "[the site](https://example.com/a_b_) [https://example.com](https://example.com)",
        ),
        (
            "See <<pools>>, <<pools,these>>.\n\n[[pools]]\n.All pools\nText.",
            "See All pools, these.\n\n**All pools**\n\nText.",
        ),
        (
            "Press kbd:[Ctrl+C] in menu:File[Open].footnote:[Twice.]",
            "Press `Ctrl+C` in File > Open. (Twice.)",
        ),
        ('"`Quoted`"(((index, term))) image:a.png[A map,20]', "“Quoted” A map"),
        ("WARNING: Data\nis lost.", "> **Warning:** Data\n> is lost."),
        ("[NOTE]\n.Mind\n====\nOne.\n\nTwo.\n====", "> **Note: Mind:** One.\n>\n> Two."),
        (
            ".a.py\n[source,python]\n----\n== x  # <1>\n:kit: {kit}\n----\n<1> Why.",
            "**a.py**\n\n```python\n== x  # <1>\n:kit: {kit}\n```\n\n1. Why.",
        ),
        ('[source,sh,subs="+attributes"]\n----\nget {site}\n----', "```sh\nget https://example.com\n```"),
        (" $ make\n   all", "```\n$ make\n  all\n```"),
        (
            "* a\nmore\n** b\n\n* c\n+\n----\nx\n----\n\nEnd.",
            "- a\n  more\n  - b\n- c\n\n  ```\n  x\n  ```\n\nEnd.",
        ),
        (". One\n. Two\n.. Inner", "1. One\n2. Two\n\n   1. Inner"),
        ("CPU:: The brain.\nRAM::\nDisk::\n\n  Storage.", "- CPU: The brain.\n- RAM, Disk: Storage."),
        ("[quote,Ann]\n____\nHello.\n____", "> Hello.\n>\n> — Ann"),
        ("A.\n// hidden\nB.\n\n////\nhidden\n////\n\n[comment]\nhidden", "A.\nB."),
        ("++++\n<p>Raw <b>HTML</b></p>\n++++", "Raw **HTML**"),
        (
            "ifdef::kit[]\nA\nifndef::kit[]\nB\nendif::[]\nendif::[]\nifdef::no,kit[C]\nifdef::no+kit[D]",
            "A\nC",
        ),
        (":n: 10\nifeval::[{n} > 9]\nA\nendif::[]\nifeval::['{n}' == 'x']\nB\nendif::[]", "A"),
        (
            '[cols="1,2m"]\n|===\n|A |B\n\n|x \\| y\n|z\n2+|wide\n|===',
            "| A | B |\n| --- | --- |\n| x \\| y | `z` |\n| wide |  |",
        ),
        ("|===\n|A |B\n.2+|both |a\n|e\n|===", "| A | B |\n| --- | --- |\n| both | a |\n| both | e |"),
        (',===\nA,B\n1,"x, y"\n,===', "| A | B |\n| --- | --- |\n| 1 | x, y |"),
        ("|===\n|Run a|\n----\nmake\n----\n|===", "- Run\n\n  ```\n  make\n  ```"),
    ],
)
def test_markup_becomes_markdown(source, expected):
    assert body(source) == expected


def test_links_within_the_docs_are_recorded():
    document = read("xref:api:pools.adoc#size[Pools], <<keys#,keys>> and link:faq.html[the FAQ].")
    assert body_of(document) == "Pools, keys and the FAQ."
    assert sorted(document.links) == ["faq.html", "keys.adoc", "pools.adoc"]


def test_options_are_named_entries_and_the_section_goes_on_after_them():
    document = read(
        "= kit(1)\n\n== Options\n\n-n::\n`--dry-run`::\n\tDo nothing.\n+\nAt all.\n\nOthers pass.\n"
    )
    assert document.sections[2].names == ("-n", "--dry-run")
    assert text_at(document, "--dry-run") == "Do nothing.\n\nAt all."
    assert text_at(document, "_options") == "Others pass."


def test_an_include_that_was_not_resolved_is_counted_and_is_not_text():
    document = read("= T\n\ninclude::a.adoc[]\n\n----\n\\include::b.adoc[]\n----\n")
    assert (body_of(document), document.oddities) == ("```\ninclude::b.adoc[]\n```", ["unresolved include"])


def test_front_matter_gives_a_title():
    document = read("---\ntitle: Pools\n---\n\nText.\n")
    assert (document.title, body_of(document)) == ("Pools", "Text.")


def test_a_file_of_attributes_is_empty():
    with pytest.raises(NotIndexable, match="empty"):
        read(":version: 2\n// Shared.\n")


def test_attributes_that_multiply_are_bounded():
    entries = "".join(f":a{n + 1}: " + f"{{a{n}}}" * 10 + "\n" for n in range(30))
    assert len(body(f":a0: text\n{entries}\n{{a30}} {{a6}}")) < MAX_SUBSTITUTED


LINES = [
    *("", "", "== A", "= B", "Text", "----", "====", "--", "|===", ",===", "```", "++++", "____", "+", " x"),
    *("* a", "** b", ". c", "a::", "--b;; c", "[NOTE]", "[source]", "[[id]]", ".Caption", "|a 2+|b .2+|c"),
    *("[cols=0]", '[cols="2*a"]', ":leveloffset: -3", ":idseparator: {", "\ue0000\ue001 `a`", "ifeval::[]"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_no_run_of_lines_trips_the_parser_or_costs_what_is_before_it(lines):
    assert body("\n".join(["Kept.", "", *lines])).startswith("Kept.")
