"""What npm, pnpm or Yarn reads is read, and what none of them does costs as little as it can."""

import json

import pytest

from indexer.errors import DocdeltaError
from indexer.packages.locks import read_dependencies
from tests.support.docs import write
from tests.support.lock_files import npm_project

ROOT = json.dumps({"workspaces": ["packages/*"]})
WEB = json.dumps({"name": "web", "dependencies": {"alpha": "^5"}})
DAMAGED = ['{"name": "new",}', "", "[]"]
TEMPLATES = [
    '{"name": "<%= name %>", <% if (react) { %> "dependencies": {"react": "*"} <% } %>}',
    '{"name": "{{name}}", "dependencies": {"a": "*", "b": "*", "c": "{{c}}"}}',
]


def outcomes(run):
    return {each["name"]: (each["outcome"], each["reason"]) for each in run.json["dependencies"]}


def readable(path):
    return {each.name: each.range for each in read_dependencies(path)}


def with_member(text):
    files = {"package.json": ROOT, "packages/web/package.json": WEB, "packages/new/package.json": text}
    return npm_project({"alpha": "5.0.0"}) | files


@pytest.mark.parametrize("text", DAMAGED, ids=range(3))
def test_a_member_that_cannot_be_read_costs_only_itself(text, update, held, tmp_path):
    write(tmp_path, with_member(text))
    outcome, reason = outcomes(update("package.json", "--json", status=3))["packages/new/package.json"]
    assert outcome == "failed" and reason.startswith("packages/new/package.json is damaged")
    assert held() == {"alpha@5.0.0"}
    assert readable(tmp_path / "packages/web/package.json") == {"alpha": "^5"}
    update("package.json", "--exclude", "packages/new/package.json")


@pytest.mark.parametrize("text", TEMPLATES, ids=range(2))
def test_a_template_among_the_members_is_passed_over(text, update, held, tmp_path):
    write(tmp_path, with_member(text))
    update("package.json")
    assert held() == {"alpha@5.0.0"}


def test_a_broken_member_keeps_its_packages_until_it_is_mended(update, held, tmp_path):
    ui = "packages/ui/package.json"
    kit = json.dumps({"dependencies": {"@web/kit": "^1"}})
    write(tmp_path, {"package.json": ROOT, "packages/web/package.json": WEB, ui: kit})
    update("package.json")
    write(tmp_path, {ui: '{"dependencies": {'})
    update(status=3)
    assert held() == {"alpha@5.0.0", "@web/kit@1.0.0"}
    write(tmp_path, {ui: "{}"})
    update()
    assert held() == {"alpha@5.0.0"}


def test_no_registry_hears_the_name_of_a_broken_member(update, held, registry, tmp_path):
    web = json.dumps({"dependencies": {"alpha": "^5", "@web/kit": "*"}})
    broken = '{"name": "@web/kit",}'
    write(
        tmp_path, {"package.json": ROOT, "packages/web/package.json": web, "packages/ui/package.json": broken}
    )
    update("package.json", status=3)
    assert held() == {"alpha@5.0.0"} and not [path for path in registry.paths() if "kit" in path]


def test_a_workspace_with_nothing_else_to_read_is_damaged(tmp_path):
    write(tmp_path, {"package.json": ROOT, "packages/web/package.json": "{"})
    with pytest.raises(DocdeltaError, match=r"web/package\.json is damaged"):
        read_dependencies(tmp_path / "package.json")


@pytest.mark.parametrize("spec", [None, {"version": "1"}, "{{version}}"], ids=range(3))
def test_a_bad_spec_costs_only_its_dependency(spec, update, held, registry, tmp_path):
    write(tmp_path, {"package.json": json.dumps({"dependencies": {"alpha": "^5", "@web/kit": spec}})})
    said = outcomes(update("package.json", "--json", status=3))
    assert said["@web/kit"] == ("failed", "its entry in package.json cannot be read")
    assert held() == {"alpha@5.0.0"} and not [path for path in registry.paths() if "kit" in path]


@pytest.mark.parametrize(
    "entry", [None, {"version": 1}, {"version": "1.0.0", "integrity": "sha512-x"}], ids=range(3)
)
def test_a_bad_entry_in_the_lock_file_keeps_its_package_as_it_was(entry, update, held, tmp_path):
    write(tmp_path, npm_project({"alpha": "5.0.0", "@web/kit": "1.0.0"}))
    update("package.json")
    entries = {"alpha": {"version": "5.0.0", "dependencies": []}, "@web/kit": entry, "indirect": {"name": 5}}
    lock = {"packages": {f"node_modules/{name}": each for name, each in entries.items()}}
    write(tmp_path, {"package-lock.json": json.dumps(lock)})
    said = outcomes(update("--json", status=3))
    assert said["@web/kit"] == ("failed", "its entry in package-lock.json cannot be read")
    assert said["alpha"][0] == "indexed" and held() == {"alpha@5.0.0", "@web/kit@1.0.0"}


@pytest.mark.parametrize(
    "fields",
    [
        {"name": 5, "packageManager": None},
        {"name": None, "workspaces": False},
        {"devDependencies": [], "peerDependencies": "none", "optionalDependencies": False},
        {"description": "Half an emoji: \ud83d"},
    ],
    ids=range(4),
)
def test_odd_fields_are_passed_over_as_the_package_managers_do(fields, tmp_path):
    write(tmp_path, {"package.json": json.dumps(fields | {"dependencies": {"alpha": "^5"}})})
    assert readable(tmp_path / "package.json") == {"alpha": "^5"}


def test_pnpms_workspace_file_may_have_empty_settings(tmp_path):
    write(
        tmp_path,
        {"package.json": WEB, "pnpm-workspace.yaml": "packages: null\ncatalog: ~\ncatalogs: {old: []}"},
    )
    assert readable(tmp_path / "package.json") == {"alpha": "^5"}
