"""An index follows its project's files of dependencies."""

import json

import pytest

from tests.support.docs import active, contents, files_under, write
from tests.support.lock_files import npm_project, uv_project
from tests.support.registries import Registry, npm_files, python_files


def test_both_files_go_into_one_index_and_an_unchanged_lock_asks_nothing(update, held, registry, tmp_path):
    write(tmp_path, uv_project(alpha="1.0", beta="1.0") | npm_project({"@web/kit": "1.0.0"}))
    said = update("pyproject.toml").out
    assert (
        "alpha 1.0 (pinned in uv.lock)\n    README and API reference (1 page) from the registry's archive"
        in said
    )
    index = update("package-lock.json", "--json").json["index"]
    assert held("--index", index) == {"alpha@1.0", "beta@1.0", "@web/kit@1.0.0"}
    assert not any(str(tmp_path).encode() in data for data in files_under(active(index).path).values())

    registry.requests.clear()
    for arguments in ([], ["uv.lock"], ["package.json"]):
        assert not update(*arguments, "--json").json["changed"]
    assert registry.requests == []


@pytest.mark.parametrize("configured", [False, True])
def test_upgrades_downgrades_and_removals(docdelta, update, held, tmp_path, configured):
    write(tmp_path, uv_project(alpha="1.0", beta="1.0"))
    if configured:
        write(tmp_path, {"docdelta.toml": '[[sources]]\ndependencies = "pyproject.toml"'})
    update(*([] if configured else ["pyproject.toml"]))

    write(tmp_path, uv_project(alpha="2.0", beta="1.0"))
    report = update("--json").json
    assert report["chunks"]["embedded"] == 1
    assert [each["previous"] for each in report["dependencies"]] == ["1.0", ""]
    assert held() == {"alpha@2.0", "(alpha@1.0)", "beta@1.0"}
    assert not update("--json").json["changed"]

    write(tmp_path, uv_project(alpha="1.1", beta="1.0"))
    update()
    assert held() == {"alpha@1.1", "(alpha@2.0)", "beta@1.0"}
    assert {
        hit["version"] for hit in docdelta("search", "alpha", "--source", "alpha", "--json").json["hits"]
    } == {"1.1"}

    write(tmp_path, uv_project(beta="1.0"))
    index = update("--json").json["index"]
    update("pyproject.toml", "--index", "fresh")
    assert contents(index) == contents("fresh")


def test_one_failure_keeps_what_it_had_and_stops_no_other(update, held, tmp_path):
    update(write(tmp_path, uv_project(alpha="1.0", beta="1.0")) / "pyproject.toml")
    write(tmp_path, uv_project(alpha="7.0", beta="2.0", absent="1.0"))
    said = update(status=3).out
    assert said.count("Failed") == 2
    assert "Failed alpha 7.0: " in said
    assert held() == {"alpha@1.0", "beta@2.0", "(beta@1.0)"}


def test_damage_loses_nothing(update, held, tmp_path):
    whole = uv_project(alpha="1.0", beta="1.0")
    update(write(tmp_path, whole) / "pyproject.toml")
    for name in whole:
        for text in ("", "version = 1\n", "[[package"):
            write(tmp_path, whole | {name: text})
            [line] = update(status=1).err.splitlines()
            assert name in line
    write(tmp_path, whole | {"uv.lock": uv_project(alpha="1.0")["uv.lock"]})
    assert "beta 1.0 (as before, since uv.lock lacks it)" in update().out

    write(tmp_path, npm_project({"@web/kit": "1.0.0"}) | {"uv.lock": ""})
    assert "uv.lock is damaged" in update("package.json", status=3).out
    assert held() == {"alpha@1.0", "beta@1.0", "@web/kit@1.0.0"}


def test_installed_files_are_enough(update, held, registry, tmp_path):
    registry.go_down()
    write(
        tmp_path / ".venv/lib/python3.12/site-packages",
        python_files("alpha", "1.1") | python_files("beta", "1.0"),
    )
    files = {
        "requirements.txt": "alpha>=1\nbeta==1.0\ngamma==1\ndelta==1\n",
        "package.json": json.dumps({"devDependencies": {"kit": "npm:@web/kit@^1"}}),
        **{f"node_modules/kit/{name}": text for name, text in npm_files("@web/kit", "1.0.0").items()},
    }
    update(write(tmp_path, files) / "package.json")
    assert "Failed delta 1, gamma 1: cannot reach" in update("requirements.txt", status=3).out
    assert held() == {"alpha@1.1", "beta@1.0", "@web/kit@1.0.0"}


def test_a_private_name_never_reaches_the_public_registry(update, held, registry, tmp_path):
    with Registry() as corp:
        corp.add_python("secret-b", "1.0")
        corp.add_python("secret-c", "1.0")
        specs = {"secret-d": "file:../d", "secret-e": "corp/e", "secret-f": "workspace:*"}
        files = {
            "requirements.txt": f"--extra-index-url {corp.url('/simple')}\n"
            "alpha==1.0\nsecret-b==1.0\n-e ./a#egg=secret-a",
            "requirements-dev.txt": f"-i {corp.url('/simple')}\nsecret-c",
            "pyproject.toml": '[project]\ndependencies = ["secret-a", "secret-c"]',
            "package.json": json.dumps({"dependencies": specs}),
            **{
                f"node_modules/secret-d/{name}": text for name, text in npm_files("secret-d", "0.1.0").items()
            },
        }
        write(tmp_path, files)
        for name in ("requirements.txt", "requirements-dev.txt", "pyproject.toml", "package.json"):
            report = update(name, "--json").json
    assert held() == {"alpha@1.0", "secret-b@1.0", "secret-c@1.0", "secret-d@0.1.0"}
    assert not [path for path in registry.paths() if "secret" in path]
    assert corp.url().encode() not in b"".join(files_under(active(report["index"]).path).values())


def test_two_files_may_name_one_package(docdelta, update, held, tmp_path):
    write(tmp_path, {"requirements.txt": "alpha==1.0\nbeta==1.0", "requirements-dev.txt": "alpha==1.0"})
    update("requirements.txt")
    update("requirements-dev.txt")
    assert not update("requirements.txt", "--json").json["changed"]
    write(tmp_path, {"requirements.txt": "beta==1.0"})
    update()
    assert held() == {"alpha@1.0", "beta@1.0"}
    (tmp_path / "requirements-dev.txt").unlink()
    assert "run `docdelta remove requirements-dev.txt`" in update(status=3).out
    docdelta("remove", "requirements-dev.txt")
    update()
    assert held() == {"beta@1.0"}


def test_a_clash_puts_the_registry_in_front_and_globs_choose_packages(update, held, tmp_path):
    write(tmp_path, uv_project(alpha="1.0") | npm_project({"alpha": "5.0.0", "@web/kit": "1.0.0"}))
    update("pyproject.toml")
    update("package.json", "--exclude", "@web/*")
    assert held() == {"pypi:alpha@1.0", "npm:alpha@5.0.0"}
    update("package.json", "--clear-exclude", "--exclude", "alpha")
    assert held() == {"alpha@1.0", "@web/kit@1.0.0"}


def test_a_second_project_embeds_and_downloads_nothing(update, registry, tmp_path):
    files = uv_project(alpha="1.0", beta="2.0")
    first = update(write(tmp_path / "one", files) / "pyproject.toml", "--json").json
    registry.requests.clear()
    second = update(write(tmp_path / "two", files) / "pyproject.toml", "--json").json
    assert first["chunks"]["embedded"] > second["chunks"]["embedded"] == 0
    assert registry.requests == []
    assert contents("one") == contents("two")


def test_versions_of_a_package_are_one_source_in_one_index(update, held, registry):
    for location in ("pypi:alpha@1", "pypi:Alpha@2", "pypi:alpha@2.0", "pypi:alpha", "npm:alpha"):
        assert update(location, "--json").json["index"] == "alpha"
    assert not update("--json").json["changed"]
    registry.add_python("alpha", "3.0")
    update("pypi:alpha")
    assert held() == {"alpha@1.1", "(alpha@2.0)", "alpha@3.0", "npm:alpha@5.0.0"}
    assert update("npm:@web/kit", "--json").json["index"] == "web-kit"


def test_a_new_version_in_a_config_leaves_the_previous_one(update, held, tmp_path):
    for version in ("1.0", "1.1", "2.0", "2.0"):
        write(tmp_path, {"docdelta.toml": f'[[sources]]\npackage = "pypi:alpha@{version}"'})
        update()
    assert held() == {"alpha@2.0", "(alpha@1.1)"}


def test_a_file_takes_only_its_own_settings(update, tmp_path):
    write(tmp_path, uv_project(alpha="1.0"))
    assert "`version` is not for a file" in update("uv.lock", "--version", "2", status=2).err
    write(tmp_path, {"docdelta.toml": '[[sources]]\ndependencies = "setup.py"'})
    assert "not 'setup.py'" in update(status=1).err
