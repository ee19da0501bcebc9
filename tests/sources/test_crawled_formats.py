"""Notebooks, specs, AsciiDoc, PDF and Word files on a site."""

import pytest

from tests.support.documents import notebook, pdf, saved, word
from tests.support.site import Answer, page

SPEC = "openapi: 3.0.0\ninfo: {title: Spec}\npaths: {/pools: {get: {summary: List pools}}}\n"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FILES = {
    "tour.ipynb": (notebook("# Tour\n\nOpen a pool."), "application/json"),
    "pools.yaml": (SPEC, "application/yaml"),
    "guide.adoc": ("= Guide\n\nPools are shared.", "text/asciidoc"),
    "one.pdf": (pdf("Pools close."), "application/pdf"),
    "two.pdf": (pdf("Keys rotate."), "application/pdf"),
    "notes.docx": (saved(word("Queues drain.")), WORD),
}


@pytest.mark.parametrize("is_typed", [True, False])
def test_each_format_is_indexed_and_other_json_is_not(docdelta, site, tiny, is_typed):
    files = FILES | {"data.json": ('{"rows": []}', "application/json")}
    site.routes["/docs/"] = page("Home", *files)
    for name, (body, type) in files.items():
        site.routes[f"/docs/{name}"] = Answer(body, type=type if is_typed else "application/octet-stream")
    report = docdelta("update", site.url("/docs/"), "--index", "kit", "--model", tiny, "--json").json
    assert (report["pages"]["added"], report["failures"]) == (len(FILES) + 1, {})
    assert "Keys rotate." in docdelta("read", site.url("/docs/two.pdf#page=1"), "--index", "kit").out
    assert not docdelta("update", site.url("/docs/"), "--index", "kit", "--json").json["changed"]


def test_the_address_of_one_file_is_a_source(docdelta, site, tiny):
    site.routes |= {"/openapi.yaml": Answer(SPEC, type="text/plain"), "/": page("Home")}
    report = docdelta("update", site.url("/openapi.yaml"), "--index", "kit", "--model", tiny, "--json").json
    assert report["pages"]["added"] == 1
