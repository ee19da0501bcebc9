from indexer.projects.includes import openapi
from tests.support.documents import text_at
from tests.support.extracting import body_of, extracted

ROOT = "openapi: 3.0.0\ninfo: {title: T}\npaths:\n  /a:\n    $ref: paths/a.yaml\n"
PATH = """\
get:
  description: {$ref: ../about.md}
  # $ref: old.yaml
  responses:
    200: {description: Fine., content: {text/json: {schema: {$ref: '../models/Parcel.json'}}}}
"""
FILES = {
    "api/paths/a.yaml": PATH,
    "api/about.md": "Gets: a parcel.",
    "api/models/Parcel.json": '{"properties": {"to": {"$ref": "common.yml#/Address"}}}',
    "api/models/common.yml": "Address:\n  properties:\n    last: {$ref: Parcel.json}\n",
}


def test_a_spec_in_several_files_reads_as_one(expanding):
    text, unresolved = expanding(openapi, ROOT, FILES, path="api/openapi.yaml")
    document = extracted(text, "api/openapi.yaml")
    assert (unresolved, document.oddities) == ([], [])
    assert text_at(document, "get-a").startswith("Gets: a parcel.")
    assert text_at(document, "get-a").endswith("`Parcel`\n\n- `to` (`Address`)\n  - `last` (`Parcel`)")
    assert [section.anchor for section in document.sections][-2:] == ["Parcel", "Address"]


def test_a_file_that_cannot_be_used_is_reported_once_and_not_named(expanding):
    root = ROOT + "  /b: {$ref: ../../b.yaml}\n"
    text, unresolved = expanding(
        openapi, root, FILES | {"api/models/Parcel.json": None}, path="api/openapi.yaml"
    )
    document = extracted(text, "api/openapi.yaml")
    assert (unresolved, document.oddities) == (["outside $ref", "ignored $ref"], [])
    assert "Fine." in body_of(document)
    assert "Parcel" not in body_of(document)


def test_a_spec_in_one_file_is_unchanged(expanding):
    source = "openapi: 3.0.0\npaths: {/a: {$ref: '#/x-a'}}"
    assert expanding(openapi, source, {}) == (source, [])
