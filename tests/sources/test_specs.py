"""Specs among other JSON and YAML files."""

import json

import pytest

from indexer.sources import specs

SORTED = json.dumps({"definitions": {"A": {"description": "x" * 9000}}, "paths": {}, "swagger": "2.0"})
SPECS = {
    "plain": "openapi: 3.1.0\ninfo: {title: T}\n",
    "quoted": "%YAML 1.2\n---\n# A licence.\n'swagger': '2.0'\n\"paths\": {}\n",
    "long comment": "# A licence.\n" * 315 + "openapi: 3.0.0\npaths: {}\n",
    "indented": "  info:\n    title: T\n  openapi: '3.0.0'\n",
    "flow": "{openapi: 3.0.0, paths: {}}",
    "sorted": SORTED,
    "cut short": '{\n "openapi": "3.0.0",\n "info": {"title": ',
    "broken early": "openapi: 3.0.0\n  ]: [\n",
    "conflict": "<<<<<<< HEAD\nopenapi: 3.0.0\n=======\nopenapi: 3.1.0\n>>>>>>> new\npaths: {}\n",
    "broken": "openapi: 3.0.0\ninfo:\n\ttitle: [\n",
}
OTHERS = {
    "empty": "",
    "list": '[{"openapi": "3.0.0", "info": {}}]',
    "package": '{"name": "a", "dependencies": {"swagger": "2.0.1", "info": "1.0.0"}}',
    "nested": '{"info": {"openapi": "3.0.0"}, "paths": {}}',
    "workflow": "on: push\njobs:\n  openapi: 3\n",
    "settings": "info: {app: a}\nspringdoc:\n  openapi: 3.0\nswagger:\n  enabled: true\n",
    "version only": "openapi: 3.0.0\noutput: client/\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", [*SPECS, *OTHERS])
def test_the_content_decides(tmp_path, name, encoding):
    data = (SPECS | OTHERS)[name].encode(encoding)
    (tmp_path / "file").write_bytes(data)
    assert specs.is_spec(data) == specs.file_is_spec(str(tmp_path / "file")) == (name in SPECS)


def test_some_names_need_no_look():
    names = ["a/Pets.YAML", "v1.json", "package.json", "a/pnpm-lock.yaml", ".travis.yml", "tsconfig.app.json"]
    assert list(filter(specs.may_be_spec, [*names, "notes.md"])) == names[:2]


def test_a_repository_of_data_is_not_downloaded_whole():
    data = [f"world/cities/{number}.json" for number in range(5000)]
    wanted = {"petstore.yaml", "z/y/x/openapi/v1.yaml", "z/y/x/named.json"}
    chosen = specs.worth_fetching([*data, *wanted, "data/all.json"], lambda key: "named" in key)
    assert wanted < chosen
    assert "data/all.json" not in chosen
    assert len(chosen) == specs.MAX_UNLIKELY_FILES + 2
