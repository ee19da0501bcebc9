"""What each place adds to a package's source."""

import json

import pytest

from indexer.generations.parts import part_of
from indexer.packages.data import fetch_files
from tests.support.git import write_files
from tests.support.registries import npm_files, python_files, tarball

KIT = "https://github.com/acme/kit"


def guide(subject):
    return f"# {subject}\n\nAll about {subject}.\n"


def manifest(name, version="1.0.0"):
    return json.dumps({"name": name, "version": version})


def test_each_place_adds_to_those_before_it(registry, github, scan):
    source = {
        "CHANGES": "1.0.0: first",
        "docs/both.md": guide("the archive"),
        "tests/notes.md": guide("tests"),
    }
    registry.add_python(
        "kit", "1.0.0", source=source | {"LICENSE.md": "MIT", "test_run.md": "A"}, repository=KIT
    )
    repository = github("acme/kit")
    files = {"README.md": "Other", "docs/both.md": guide("the tag"), "docs/only.md": guide("the tag alone")}
    commit = repository.commit(files | {"CONTRIBUTING.md": guide("patches")}, tag="v1.0.0")
    repository.commit({"docs/later.md": guide("the future")})

    found = scan("pypi:kit@1.0.0")
    assert found.guides == ["CHANGES", "README.md", "docs/both.md", "docs/only.md"]
    assert "the archive" in found.pages["docs/both.md"] and "greets" in found.pages["README.md"]
    assert "Say hello" in found.api
    assert (found.source.ref, found.source.commit) == ("v1.0.0", commit)
    assert part_of(found.source.parts, "docs/only.md").permalink == f"{KIT}/blob/{commit}/"
    assert part_of(found.source.parts, "docs/both.md").permalink is None
    assert found.said == (
        "kit 1.0.0: README and API reference (1 page) from the registry's archive; "
        "changelog and guides (1 page) from the source archive; "
        "guides (1 page) from github.com/acme/kit at v1.0.0"
    )


def test_a_package_with_only_a_source_archive_is_not_built(registry, scan, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = {
        "PKG-INFO": "Name: kit\nDescription: Kit\n        ===\n        \n        It greets.\n",
        "setup.py": trap,
        "docs/conf.py": trap,
        "docs/index.rst": "Guide\n=====\n\nText.\n",
        "src/kit/__init__.py": trap + 'def greet():\n    """Say hello."""\n',
    }
    registry.add_file("kit", "kit-1.0.0.tar.gz", tarball(files, "kit-1.0.0/"))
    found = scan("pypi:kit")
    assert found.pages["README.rst"].startswith("Kit\n===\n")
    assert "docs/index.rst" in found.pages and "Say hello" in found.api
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("tag", [None, "other@1.0.0", "py-1.0.0"])
def test_a_missing_tag_is_never_called_exact(registry, github, scan, tag):
    registry.add_npm("kit", "1.0.0", repository="acme/kit")
    github("acme/kit").commit({"docs/use.md": guide("use")}, tag=tag)
    found = scan("npm:kit@1.0.0")
    assert "has no tag for kit 1.0.0" in found.said and "not tied to this version" in found.said
    assert not part_of(found.source.parts, "docs/use.md").is_exact
    assert (found.source.ref, found.source.commit) == (None, None)


@pytest.mark.parametrize("tag", ["1.0.0", "rel_1_0_0", "kit@1.0.0", "js-1.0.0", "kit-js-v1.0.0"])
def test_a_tag_is_found_however_it_is_spelled(registry, github, scan, tag):
    registry.add_npm("kit", "1.0.0", repository="acme/kit")
    github("acme/kit").commit({"docs/use.md": guide("use")}, tag=tag)
    assert scan("npm:kit@1.0.0").source.ref == tag


def test_the_commit_that_npm_recorded_stands_in_for_a_tag(registry, github, scan):
    repository = github("acme/kit")
    commit = repository.commit({"docs/use.md": guide("then")})
    repository.commit({"docs/use.md": guide("now")})
    registry.add_npm("kit", "1.0.0", commit=commit, repository={"url": "git+ssh://git@github.com/acme/kit"})
    found = scan("npm:kit@1.0.0")
    assert "then" in found.pages["docs/use.md"] and "not tied" not in found.said


def test_guides_that_are_kept_elsewhere_are_labelled(registry, github, scan):
    registry.add_npm("react", "19.0.0")
    github("reactjs/react.dev").commit(
        {"src/content/learn/state.md": guide("state"), "README.md": "The site"}
    )
    found = scan("npm:react@19.0.0")
    assert found.guides == ["README.md", "src/content/learn/state.md"]
    assert not part_of(found.source.parts, "src/content/learn/state.md").is_exact
    assert part_of(found.source.parts, "README.md").is_exact


@pytest.fixture
def monorepo(registry, github):
    names = ["kit", "react-kit", "vue-kit", "kit-cli"]
    files = {"package.json": manifest("kit", "0.0.0"), "CHANGELOG.md": guide("all changes")}
    for name in names:
        files |= {f"packages/{name}/package.json": manifest(name), f"packages/{name}/docs/a.md": guide(name)}
        registry.add_npm(name, "1.0.0", repository=KIT)
    pages = ("start", "cli", "kit-cli", "with/react/hooks", "with/vue/refs")
    files |= {f"docs/{page}.md": guide(page) for page in pages}
    repository = github("acme/kit")
    repository.commit(files, tag="v1.0.0")
    return repository


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        ("react-kit", ["docs/start.md", "docs/with/react/hooks.md"]),
        ("kit-cli", ["docs/cli.md", "docs/kit-cli.md"]),
        (
            "kit",
            [
                "CHANGELOG.md",
                "docs/cli.md",
                "docs/start.md",
                "docs/with/react/hooks.md",
                "docs/with/vue/refs.md",
            ],
        ),
    ],
)
def test_a_monorepo_gives_a_package_its_own_docs(monorepo, scan, name, shared):
    assert scan(f"npm:{name}@1.0.0").guides == sorted(["README.md", f"packages/{name}/docs/a.md", *shared])


def test_a_monorepos_plain_tag_may_be_a_siblings(monorepo, registry, scan):
    monorepo.commit({"packages/kit/package.json": manifest("kit", "2.0.0")}, tag="v2.0.0")
    registry.add_npm("vue-kit", "2.0.0", repository=KIT)
    found = scan("npm:vue-kit@2.0.0")
    assert "not tied to this version" in found.said and found.source.ref is None


def test_a_package_does_not_get_the_docs_of_a_repository_that_it_only_names(monorepo, registry, scan):
    registry.add_npm("impostor", "1.0.0", repository=KIT)
    found = scan("npm:impostor@1.0.0")
    assert found.guides == ["README.md"] and "is not to be found in" in found.said


def test_an_entry_that_the_guides_show_appears_once(registry, scan):
    code = 'def greet():\n    """Say hello."""\n\ndef wave():\n    """Raise a hand."""\n'
    source = {
        "kit/__init__.py": code,
        "CHANGES.rst": "Changes\n=======\n\nThe first.\n",
        "docs/conf.py": "extensions = ['sphinx.ext.autodoc']",
        "docs/changes.rst": ".. include:: ../CHANGES.rst\n",
        "docs/index.rst": "API\n===\n\n.. autofunction:: kit.greet\n\n"
        ".. function:: kit.wave()\n\n   By hand.\n",
    }
    registry.add_python("kit", "1.0.0", {"kit/__init__.py": code}, source=source)
    found = scan("pypi:kit")
    assert "Say hello" not in found.api and "Raise a hand" in found.api
    assert found.guides == ["CHANGES.rst", "README.md", "docs/index.rst"]


def test_so_does_one_that_mkdocstrings_shows(registry, scan):
    code = {"kit/__init__.py": 'class A:\n    def b(self): "Say hello."\ndef c(): "Wave."\n'}
    source = {"mkdocs.yml": "site_name: Kit\nplugins: [mkdocstrings]", "docs/api.md": "# API\n\n::: kit.A\n"}
    registry.add_python("kit", "1.0.0", code, source=source | code)
    found = scan("pypi:kit")
    assert "Say hello" not in found.api and "Wave" in found.api


def test_types_and_reexports_are_fetched_at_the_versions_that_fit(registry, scan):
    registry.add_npm("@acme/kit", "1.2.3", {"index.js": ""})
    for version in ("1.2.9", "2.0.0"):
        declarations = {"index.d.ts": 'export * from "core";'}
        registry.add_npm(
            "@types/acme__kit", version, declarations, dependencies={"core": f"^{version[0]}.0.0"}
        )
    for version in ("1.5.0", "2.0.0"):
        registry.add_npm("core", version)
    found = scan("npm:@acme/kit@1.2.3")
    assert "as 1.5.0 does" in found.api and "with @types/acme__kit 1.2.9, core 1.5.0" in found.said
    registry.requests.clear()
    assert scan("npm:@acme/kit@1.2.3").pages == found.pages
    assert not registry.requests


def test_types_of_another_major_version_are_not_called_exact(registry, scan):
    registry.add_npm("kit", "3.0.0", {"index.js": ""})
    registry.add_npm("@types/kit", "2.0.0")
    assert "with @types/kit 2.0.0, not tied to this version" in scan("npm:kit").said


def test_installed_files_give_the_same_pages_as_the_archive(registry, scan, tmp_path):
    registry.add_python("kit", "1.0.0")
    registry.add_npm("kit", "1.0.0")
    downloaded = [scan(f"{kind}:kit@1.0.0").pages for kind in ("pypi", "npm")]
    site = tmp_path / ".venv/lib/python3.12/site-packages"
    write_files(site, python_files("kit", "1.0.0") | {"other/__init__.py": "def stray(): 'Of another.'"})
    write_files(tmp_path / "node_modules/kit", npm_files("kit", "1.0.0"))
    installed = [scan(f"{kind}:kit@1.0.0") for kind in ("pypi", "npm")]
    assert [each.pages for each in installed] == downloaded
    assert all("from the installed files" in each.said for each in installed)


def test_data_files_come_through_the_store(registry):
    registry.add_npm("data", "1.0.0", {"data.json": "{}"})
    assert fetch_files("data", ["data.json"]) == ("1.0.0", {"data.json": b"{}"})
    registry.go_down()
    assert fetch_files("data", ["data.json"]) == ("1.0.0", {"data.json": b"{}"})
