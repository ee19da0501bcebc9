"""A spec whose operations share their objects stays in proportion, and an ordinary one keeps its lists."""

import json

import pytest

from indexer.config.settings import SourceConfig
from indexer.update.budget import Job, build_within_limits
from tests.support.documents import text_at
from tests.support.extracting import blocks_of, extracted

OBJECTS = 10


def reference(kind, number):
    return {"$ref": f"#/components/{kind}/Thing{number % OBJECTS}"}


def thing(number, count=40):
    described = "The part of the thing that callers most often ask about, given in its own units."
    fields = {f"field_{number}_{each}": {"type": "string", "description": described} for each in range(count)}
    return {"type": "object", "properties": fields}


def message(schema, **more):
    return {"description": "The thing.", "content": {"application/json": {"schema": schema, **more}}}


def exchange(request, response):
    return {"requestBody": request, "responses": {"200": response}}


SHARING = {
    "schemas": lambda n: exchange(message(reference("schemas", n)), message(reference("schemas", n + 1))),
    "wrapped": lambda n: exchange({}, message({"properties": {"data": reference("schemas", n)}})),
    "extended": lambda n: exchange({}, message({"allOf": [reference("schemas", n), thing(n, 1)]})),
    "messages": lambda n: exchange(reference("responses", n), reference("responses", n + 1)),
    "parameters": lambda n: {"parameters": [reference("parameters", n + each) for each in range(3)]},
    "examples": lambda n: exchange(
        {}, message({}, examples={e: reference("examples", n + e) for e in range(3)})
    ),
}


def spec(sharing, operations, fields=40):
    def each(make):
        return {f"Thing{number}": make(number, thing(number, fields)) for number in range(OBJECTS)}

    components = {
        "schemas": each(lambda number, schema: schema),
        "responses": each(lambda number, schema: message(schema)),
        "parameters": each(lambda number, schema: {"name": f"p{number}", "in": "query", "schema": schema}),
        "examples": each(lambda number, schema: {"value": schema}),
    }
    paths = {
        f"/things/{number}": {"post": {"operationId": f"op{number}", **SHARING[sharing](number)}}
        for number in range(operations)
    }
    return json.dumps(
        {"openapi": "3.1.0", "info": {"title": "Kit"}, "paths": paths, "components": components}
    )


def test_a_spec_of_many_operations_is_within_the_limits():
    config = SourceConfig(name="docs", folder=".")
    built = build_within_limits(Job(spec("schemas", 800).encode(), "api.json", "openapi", None, config))
    rows = {row["anchor"]: row["text"] for row in reversed(built.rows)}
    assert "`Thing9`" in rows["op799"]
    assert "field_9_0" not in rows["op799"]
    assert "field_9_0" in rows["Thing9"]


@pytest.mark.parametrize("sharing", SHARING)
def test_what_is_shared_is_not_repeated_but_is_still_described(sharing):
    source = spec(sharing, 800)
    document = extracted(source, "api.json")
    text = "\n".join(blocks_of(document))
    assert len(text) < 4 * len(source)
    assert "field_1_0" in text_at(document, "op1") + text_at(document, "op0")
    assert text_at(document, "op799")


def test_a_shared_part_says_where_it_is_described():
    assert "**Response 200:** as in `POST /things/0`." in text_at(
        extracted(spec("messages", 800), "api.json"), "op790"
    )


@pytest.mark.parametrize("sharing", SHARING)
def test_an_ordinary_spec_lists_the_fields_in_every_operation(sharing):
    document = extracted(spec(sharing, 100, fields=10), "api.json")
    assert all(f"field_{number % OBJECTS}_9" in text_at(document, f"op{number}") for number in range(100))


def test_so_does_one_whose_schemas_are_too_deep_to_list_whole():
    tree = json.loads(spec("schemas", 100, fields=15))
    for number, schema in enumerate(tree["components"]["schemas"].values()):
        schema["properties"] |= {f"part{each}": reference("schemas", number + each) for each in (1, 3, 5)}
    document = extracted(json.dumps(tree), "api.json")
    assert "field_9_14" in text_at(document, "op99")
