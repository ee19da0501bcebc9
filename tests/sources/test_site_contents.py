"""Which of a site's pages hold its content: frames, twins, viewers of specs, languages and versions."""

import json

from indexer.content.pages import Skipped
from tests.support.site import Answer, page

SPEC = json.dumps({"openapi": "3.0.0", "info": {"title": "Net"}, "paths": {}})


def test_frames_lead_to_pages(crawl):
    frames = '<script>fit()</script><iframe src="toc.html"></iframe><iframe src="about.html"></iframe>'
    routes = {"/docs/toc.html": page("Contents", "a.html"), "/docs/about.html": page("About")}
    found = crawl({"/docs/": frames, "/docs/a.html": page("A"), **routes}, render="never")
    assert found.pages.keys() == {"/docs/toc.html", "/docs/about.html", "/docs/a.html"}
    assert not found.failed


def test_the_fuller_of_a_page_and_its_twin_is_indexed(crawl, site):
    text = "The call lists the parcels of an account. " * 5
    html = page("List", text=text, head='<link rel="alternate" type="text/markdown" href="raw/1.md">')
    stub = Answer("# List\n\n<ApiPage />", type="text/markdown")
    found = crawl({"/docs/": page("Home", "list"), "/docs/list": html, "/docs/raw/1.md": stub})
    assert found.pages == found.run().pages == {"/docs/": site.routes["/docs/"], "/docs/list": html}
    site.routes["/docs/raw/1.md"] = Answer(f"# List\n\n{text}", type="text/markdown")
    assert found.run().pages["/docs/list"] == f"# List\n\n{text}"


def test_a_viewer_s_page_is_the_spec_that_it_loads(crawl):
    routes = {
        "/docs/": page("Home", "redoc", "swagger"),
        "/docs/redoc": '<redoc spec-url="a.json"></redoc><script src="redoc.js"></script>',
        "/docs/swagger": "<div id=swagger-ui></div><script>SwaggerUIBundle({url: '/b.json'})</script>",
        "/docs/a.json": Answer(SPEC, type="application/json"),
        "/b.json": Answer(SPEC + "\n", type="application/json"),
    }
    found = crawl(routes, render="never")
    assert found.pages == {"/docs/": routes["/docs/"], "/docs/redoc": SPEC, "/docs/swagger": SPEC + "\n"}
    assert not found.failed


def test_a_page_s_source_is_no_second_page(crawl):
    notebook = Answer('{"cells": []}', type="application/json")
    routes = {"/docs/tour.html": page("Tour"), "/docs/tour.ipynb": notebook}
    found = crawl({"/docs/": page("Home", "tour.html", "tour.ipynb"), **routes})
    assert found.skipped["/docs/tour.ipynb"] == "duplicate"


def site_of(*paths):
    return {"/docs/": page("Home", *paths), **{f"/docs/{path}": page(path) for path in paths}}


def left_out(found):
    return {
        e.key.partition("/docs/")[2]: e.reason
        for e in found.events
        if isinstance(e, Skipped) and e.by_default
    }


def test_translations_and_old_versions_are_left_out_until_included(crawl):
    found = crawl(site_of("ja/retries", "v1.0/retries", "retries", "ja/only", "html/tr", "html/th"))
    assert (
        left_out(found)
        == left_out(found.run())
        == {"ja/retries": "translation", "v1.0/retries": "old version"}
    )
    assert found.pages.keys() == {
        "/docs/" + path for path in ("", "retries", "ja/only", "html/tr", "html/th")
    }
    assert left_out(found.run(include=("*", "ja/"))) == {"v1.0/retries": "old version"}
    assert "/docs/ja/retries" in found.pages
    assert not left_out(found.run(include=("**",)))


def test_copies_do_not_use_up_the_limit_on_pages(crawl, site):
    found = crawl(site_of("ja/a", "ja/b", "a", "b"), max_pages=3)
    assert found.pages.keys() == {"/docs/", "/docs/a", "/docs/b"}
    assert left_out(found) == {"ja/a": "translation", "ja/b": "translation"}
    assert not found.failed
    assert "/docs/ja/a" not in site.paths()
