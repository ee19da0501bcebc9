"""Names and versions, as people type them."""

import pytest

from indexer.config.project import load_config
from indexer.errors import DocdeltaError, NotFound, UsageError
from indexer.packages import versions
from indexer.packages.fetching import Package
from indexer.packages.names import parse_location
from indexer.packages.store import Store
from indexer.sources import describe

PYTHON = ["0.9", "1.0", "1.2.0", "1.2.5", "1.10.0", "2.0.0rc1", "10.0.0a1"]
NPM = ["0.9.0", "1.0.0", "1.2.0", "1.2.5", "1.10.0", "2.0.0-rc.1", "10.0.0-alpha.1"]


def resolved(location):
    return Package(parse_location(location), Store()).version


@pytest.mark.parametrize(
    ("written", "python", "npm"),
    [
        ("", "1.10.0", "1.10.0"),
        ("@latest", "1.10.0", "1.10.0"),
        ("@1", "1.10.0", "1.10.0"),
        ("@1.x", "1.10.0", "1.10.0"),
        ("@v1.2", "1.2.5", "1.2.5"),
        ("@1.2.*", "1.2.5", "1.2.5"),
        ("@1.2.0", "1.2.0", "1.2.0"),
        ("@1.0.0", "1.0", "1.0.0"),
        ("@<1.3", "1.2.5", "1.2.5"),
        ("@2", "2.0.0rc1", "2.0.0-rc.1"),
        ("@1.1", None, None),
        ("@nonsense", None, None),
    ],
)
def test_the_newest_version_that_fits_is_chosen(written, python, npm):
    assert versions.best(parse_location(f"pypi:kit{written}"), PYTHON) == python
    assert versions.best(parse_location(f"npm:kit{written}"), NPM) == npm


@pytest.mark.parametrize(
    ("location", "name", "version"),
    [
        ("pypi:Flask_Login", "flask-login", ""),
        ("PyPI:httpx[http2]==0.28.1", "httpx", "0.28.1"),
        ("npm:@tanstack/react-query@5.1", "@tanstack/react-query", "5.1"),
        ("npm:JSONStream@latest", "JSONStream", ""),
    ],
)
def test_a_source_is_named_after_its_package(location, name, version):
    config = describe(location)
    assert (config.kind, config.name, config.version) == ("package", name, version)


@pytest.mark.parametrize(
    "location", ["pypi:", "pypi:../x", "npm:@scope", "npm:a/b", "npm:x@../../y", "npm:-x"]
)
def test_what_is_no_package_is_refused(location):
    with pytest.raises(UsageError, match="write it as"):
        describe(location)


def test_a_config_needs_only_the_package(tmp_path):
    path = tmp_path / "docdelta.toml"
    packages = ["pypi:Kit@1.0.0", "pypi:kit@2", "pypi:ruff", "npm:ruff", "npm:@a/b"]
    path.write_text("".join(f'[[sources]]\npackage = "{each}"\n' for each in packages))
    labels = [(source.name, source.version) for source in load_config(path).sources]
    assert labels == [("kit", "1.0.0"), ("kit", "2"), ("pypi:ruff", ""), ("npm:ruff", ""), ("@a/b", "")]
    path.write_text('[[sources]]\nfolder = "docs"\n')
    with pytest.raises(DocdeltaError, match="needs a `name`"):
        load_config(path)


@pytest.mark.parametrize("as_json", [False, True])
def test_a_yanked_release_is_taken_only_by_name(registry, scan, as_json):
    registry.add_python("kit", "1.0.0", as_json=as_json)
    registry.add_python("kit", "1.0.1", as_json=as_json, yanked=True)
    assert resolved("pypi:kit") == "1.0.0"
    assert "as 1.0.1 does" in scan("pypi:kit@1.0.1").api


def test_the_tags_of_npm_count(registry):
    registry.add_npm("kit", "1.0.0")
    registry.add_npm("kit", "1.1.0", tag="next")
    assert [resolved(f"npm:kit{each}") for each in ("", "@1", "@1.1", "@next")] == ["1.0.0"] * 2 + [
        "1.1.0"
    ] * 2


def test_a_version_of_two_numbers_is_asked_for_once(registry):
    registry.add_python("kit", "24.2")
    assert resolved("pypi:kit@24.2") == "24.2"
    registry.requests.clear()
    assert resolved("pypi:kit@24.2") == "24.2"
    assert not registry.requests


@pytest.mark.parametrize("kind", ["pypi", "npm"])
def test_what_is_unknown_lists_what_is_near(registry, scan, kind):
    add = registry.add_python if kind == "pypi" else registry.add_npm
    for minor in range(20):
        add("greeter", f"1.{minor}.0")
    add("unrelated", "1.0.0")
    with pytest.raises(NotFound, match=r"no version 1\.9\.7 of .*the nearest are 1\.6\.0, .*1\.13\.0$"):
        scan(f"{kind}:greeter@1.9.7")
    with pytest.raises(NotFound, match=f"no package {kind}:greter; the nearest are greeter$"):
        scan(f"{kind}:greter")
