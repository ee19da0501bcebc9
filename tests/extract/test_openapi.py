import copy
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import Unreadable
from indexer.extract.openapi import render_spec
from tests.support.documents import outline_of, text_at
from tests.support.extracting import body_of, extracted

SOURCE = """
openapi: 3.1.0
info:
  title: Parcels
  version: '1.10'
  description: "Send parcels.\\n\\n# Rate limits\\n\\nTen a second."
servers: [{url: 'https://api.example.com'}]
security: [{key: []}]
tags: [{name: Shipping labels, description: Labels are PDFs.}]
paths:
  /parcels/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}, {name: v, in: query, description: Replaced.}]
    put:
      tags: [Shipping labels]
      operationId: replaceParcel
      summary: Replace a parcel
      deprecated: true
      parameters: [{name: v, in: query, schema: {type: integer, default: 2, minimum: 1}}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/Parcel'}, example: {grams: 5}}
      responses:
        '200':
          description: Saved.
          content: {application/json: {schema: {$ref: '#/components/schemas/Parcel'}}}
        '404': {$ref: '#/components/responses/Gone'}
      x-codeSamples: [{lang: Shell, source: curl -X PUT}]
    get:
      responses: {'200': {description: Found.}}
webhooks:
  delivered: {post: {summary: A parcel arrived, description: Sent once.}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  parameters:
    Id: {name: id, in: path, required: true, description: Its number., schema: {type: string, format: uuid}}
  responses: {Gone: {description: There is no such parcel.}}
  schemas:
    Parcel:
      type: object
      description: A box.
      required: [grams]
      properties:
        grams: {type: integer, description: Its weight.}
        to: {$ref: '#/components/schemas/Address'}
        inside: {type: array, items: {$ref: '#/components/schemas/Parcel'}}
    Address:
      properties: {country: {type: string, enum: [DE, FR]}}
    Express:
      allOf:
        - $ref: '#/components/schemas/Parcel'
        - properties: {by: {anyOf: [{type: string}, {type: 'null'}]}}
"""
SPEC = yaml.safe_load(SOURCE)
FIELDS = """\
- `grams` (integer, required): Its weight.
- `to` (`Address`)
  - `country` (string, one of `DE`, `FR`)
- `inside` (array of `Parcel`)"""


def spec(rest):
    return extracted(f"openapi: 3.0.0\ninfo: {{title: T}}\n{rest}", "api.yaml")


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def test_each_operation_and_schema_is_a_named_section():
    document = extracted(SOURCE, "api.yaml")
    assert document.title == "Parcels"
    assert [(section.anchor, section.names) for section in document.sections if section.names] == [
        ("get-parcels-id", ("GET /parcels/{id}", "/parcels/{id}")),
        ("post-delivered", ("POST delivered", "delivered")),
        ("replaceParcel", ("replaceParcel", "PUT /parcels/{id}", "/parcels/{id}")),
        *((name, (name,)) for name in ("Parcel", "Address", "Express")),
    ]
    assert ("replaceParcel", ("Shipping labels", "PUT /parcels/{id}: Replace a parcel")) in outline_of(
        document
    )
    assert text_at(document, "rate-limits") == "Ten a second."
    assert "`key` (type `apiKey`, in `header`, name `X-Key`)" in text_at(document, "security-schemes")
    assert document.oddities == []


def test_an_operation_reads_alone():
    assert text_at(extracted(SOURCE, "api.yaml"), "replaceParcel").split("\n\n") == [
        "> **Deprecated.**",
        "Operation ID: `replaceParcel`",
        "**Parameters**",
        "- `id` (string as uuid, in path, required): Its number.\n"
        "- `v` (integer, in query, default `2`, minimum `1`)",
        "**Request body, required:**",
        "`application/json`: `Parcel`",
        FIELDS,
        "Example:",
        '```json\n{\n  "grams": 5\n}\n```',
        "**Response 200:** Saved.",
        "`application/json`: `Parcel`",
        "**Response 404:** There is no such parcel.",
        "**Example: Shell**",
        "```shell\ncurl -X PUT\n```",
    ]


def test_a_schema_has_the_fields_that_it_inherits():
    text = text_at(extracted(SOURCE, "api.yaml"), "Express")
    assert "Type: object that extends `Parcel`" in text
    assert "- `grams` (integer, required): Its weight." in text
    assert text.endswith("- `by` (string or null)")


@pytest.mark.parametrize(
    "source", [json.dumps(SPEC), json.dumps(SPEC, indent="\t"), SOURCE.replace("\n", "\r\n").encode("utf-16")]
)
def test_every_spelling_gives_one_document(source):
    assert extracted(source, "api.json") == extracted(SOURCE, "api.yaml") == render_spec(SPEC, "api.yaml")


def test_redoc_has_its_own_anchors():
    anchors = {section.anchor for section in render_spec(SPEC, "api.html", redoc=True).sections}
    assert anchors > {
        "section/Rate-limits",
        "tag/Shipping-labels",
        "tag/Shipping-labels/operation/replaceParcel",
        "paths/~1parcels~1{id}/get",
    }


def test_swagger_2_is_read():
    document = extracted(
        """
        swagger: '2.0'
        info: {title: Parcels}
        host: example.com
        basePath: /v1
        schemes: [https]
        consumes: [application/json]
        paths:
          /parcels:
            post:
              parameters:
                - {name: tags, in: query, type: array, items: {type: string, enum: [a, b]}, required: true}
                - {name: body, in: body, schema: {$ref: '#/definitions/Parcel'}}
              responses: {201: {description: Made., examples: {text/plain: done}}}
        definitions:
          Parcel: {properties: {grams: {type: integer}}}
        """,
        "swagger.yml",
    )
    assert "Server: `https://example.com/v1`" in text_at(document, "")
    text = text_at(document, "post-parcels")
    assert "- `tags` (array of string, in query, required, one of `a`, `b`)" in text
    assert "`application/json`: `Parcel`\n\n- `grams` (integer)" in text
    assert text.endswith("Example, text/plain:\n\n```\ndone\n```")


def test_yaml_scalars_stay_as_written_and_merges_apply():
    document = spec(
        "definitions:\n"
        "  A: &a {type: string, enum: [no, on, 1.10, 2020-01-01, =, 010], description: First.}\n"
        "  B: {<<: *a, description: Second.}\n"
    )
    values = "`no`, `on`, `1.10`, `2020-01-01`, `=`, `010`"
    assert text_at(document, "B") == f"Second.\n\nType: string, one of {values}"


def test_a_reference_that_leads_nowhere_costs_only_itself():
    document = spec(
        "paths:\n  /a:\n    get:\n      description: Kept.\n"
        "      parameters: [{$ref: '#/x-loop'}, {$ref: 'https://example.com/p.yaml'}]\n"
        "      responses: {200: {description: Fine., schema: {$ref: '#/definitions/Lost'}}}\n"
        "    put: {$ref: '#/x-loop'}\n"
        "x-loop: {$ref: '#/x-loop'}\n"
    )
    assert text_at(document, "get-a") == "Kept.\n\n**Response 200:** Fine.\n\n`Lost`"
    assert "put-a" not in dict(outline_of(document))
    assert sorted(document.oddities) == ["broken $ref", "circular $ref", "remote $ref"]


def test_schemas_that_all_use_each_other_stay_in_proportion():
    names = [f"S{number}" for number in range(40)]
    schemas = {name: {"allOf": [ref(names[0])], "properties": {o: ref(o) for o in names}} for name in names}
    paths = {f"/{name}": {"get": {"responses": {"200": {"schema": ref(name)}}}} for name in names}
    source = json.dumps({"openapi": "3.0.0", "paths": paths, "components": {"schemas": schemas}})
    document = extracted(source, "api.json")
    assert len(body_of(document)) < 2 * len(source)
    assert "- `S39` (`S39`)" in text_at(document, "get-S7")


@pytest.mark.parametrize("level", ["[{0}, {0}, {0}, {0}, {0}]", "{{<<: [{0}, {0}, {0}, {0}, {0}]}}"])
def test_aliases_that_multiply_are_refused(level):
    lines = [f"x-{n}: &a{n} " + level.format(f"*a{n - 1}") for n in range(1, 40)]
    with pytest.raises(Unreadable, match="aliases repeat too much"):
        spec("\n".join(["x-0: &a0 {a: b}", *lines]))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("openapi: 3.0.0\ninfo:\n  title: [secret\npaths: {}\n", "not valid YAML at line 4"),
        ('{"openapi": "3.0.0",\n"info": {"title": "secret"', "not valid JSON at line"),
        ("openapi: 3.0.0\npaths: [secret]\n", "`paths` is not a mapping"),
        ("name: secret\n", "no `openapi` or `swagger` field"),
    ],
)
def test_a_broken_spec_says_why_and_quotes_nothing(source, cause):
    with pytest.raises(Unreadable, match=cause) as caught:
        extracted(source, "api.yaml")
    assert "secret" not in str(caught.value)


def places(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    return [found for key, child in children for found in [(*path, key), *places(child, (*path, key))]]


WRONG = [
    None,
    True,
    4,
    "text",
    [],
    [None],
    [[1]],
    {},
    {"a": None},
    {"$ref": "#"},
    {"$ref": 1},
    ref("Express"),
]


@settings(max_examples=300)
@given(st.sampled_from([path for path in places(SPEC) if len(path) > 1]), st.sampled_from(WRONG))
def test_a_wrong_value_anywhere_leaves_the_rest(path, wrong):
    changed = parent = copy.deepcopy(SPEC)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = wrong
    anchors = {section.anchor for section in render_spec(changed, "api.yaml").sections}
    assert ("Address" if path[0] == "paths" else "replaceParcel") in anchors
