import pytest

from indexer.projects.includes import asciidoc
from tests.support.documents import outline_of
from tests.support.extracting import extracted

CODE = "zero\n# tag::all[]\none\n  # tag::inner[]\n  two\n  # end::inner[]\n# end::all[]\nthree\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("lines=1;8..-1", "zero\nthree"),
        ('lines="1,3..3"', "zero\none"),
        ("tag=all", "one\n  two"),
        ("tag=inner,indent=0", "two"),
        ("tags=all;!inner", "one"),
        ("tags=!all", "zero\nthree"),
        ("tags=**", "zero\none\n  two\nthree"),
        ("tags=*", "one\n  two"),
    ],
)
def test_a_part_of_a_file(expanding, options, expected):
    assert expanding(asciidoc, f"include::../a.py[{options}]", {"a.py": CODE}) == (expected, [])


def test_attributes_and_conditions_choose_the_files(expanding):
    files = {
        "docs/settings.adoc": ":parts: parts\n",
        "docs/parts/a.adoc": "= Pools\n\ninclude::b.txt[]\n",
        "docs/parts/b.txt": "== Size\n",
    }
    page = (
        "= Guide\ninclude::{docdir}/settings.adoc[]\n\nifdef::env-github[]\ninclude::no.adoc[]\nendif::[]\n"
        "////\ninclude::no.adoc[]\n////\ninclude::{parts}/a.adoc[leveloffset=+1]\n== After\n"
    )
    text, unresolved = expanding(asciidoc, page, files)
    paths = [headings for _, headings in outline_of(extracted(text, "page.adoc"))]
    assert (paths, unresolved) == ([(), ("Pools",), ("Pools", "Size"), ("After",)], [])


def test_antora_names_files_by_family_and_has_attributes_of_its_own(expanding):
    files = {
        "docs/antora.yml": "asciidoc:\n  attributes:\n    release: 2.10@\n",
        "docs/modules/api/partials/a.adoc": "Version {release}.",
        "docs/modules/ROOT/examples/b.rb": "puts 1",
    }
    page = "= T\n\ninclude::partial$a.adoc[]\n\n----\ninclude::ROOT:example$b.rb[]\n----\n"
    text, _ = expanding(asciidoc, page, files, path="docs/modules/api/pages/deep/page.adoc")
    blocks = extracted(text, "page.adoc").sections[0].blocks
    assert [block.text for block in blocks] == ["# T", "Version 2.10.", "```\nputs 1\n```"]


@pytest.mark.parametrize(
    ("directive", "kinds"),
    [
        ("gone.adoc[]", ["missing include"]),
        ("gone.adoc[opts=optional]", []),
        ("private.adoc[]", ["ignored include"]),
        ("page.md/../loop.adoc[]", ["circular include"]),
        ("../../up.adoc[]", ["outside include"]),
        ("/loop.adoc[]", ["outside include"]),
        ("https://example.com/a.adoc[]", ["remote include"]),
        ("loop.adoc[tag=none]", [asciidoc.NO_PART]),
    ],
)
def test_what_cannot_be_included_costs_only_its_line(expanding, directive, kinds):
    files = {"docs/private.adoc": None, "docs/loop.adoc": "include::loop.adoc[]"}
    assert expanding(asciidoc, f"A\ninclude::{directive}\nB", files) == ("A\nB", kinds)


def test_includes_that_multiply_are_bounded(expanding):
    files = {f"docs/{n}.adoc": "x\n" + f"include::{n + 1}.adoc[]\n" * 10 for n in range(9)}
    text, unresolved = expanding(asciidoc, "include::0.adoc[]", files | {"docs/9.adoc": "x"})
    assert len(text) < 20_000
    assert set(unresolved) == {"too large include"}
