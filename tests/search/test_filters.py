"""Sources and versions, as agents write them."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from indexer.errors import NotFound
from indexer.generations.manifest import SourceInfo
from indexer.generations.parts import Part
from indexer.search.sources import Source, Sources
from tests.search.test_overview import rewrite
from tests.support.docs import active, write

HELD = {
    "@tanstack/react-query": ["5.1.0"],
    "@angular/core": ["19.0.0"],
    "@angular/router": ["19.0.0"],
    "@types/react": ["19.0.1"],
    "react": ["19.1.0"],
    "next": ["15.0.0"],
    "flask": ["3.1.2"],
    "flask3": ["1"],
    "flask-login": ["0.6"],
    "npm:ruff": ["1.0.0"],
    "pypi:ruff": ["0.9.0"],
    "npm:@a/b": ["1.0.0"],
    "c": [""],
    "c++": [""],
    "vite": ["6.3.5", "7.1.2", "v7.1.12", "7.10.0", "7.11.0-beta.1", "70.0.0"],
    "guide": ["2", "2.5", "3.x", "latest"],
}
PACKAGES = {"flask": "pypi:flask"}


def sources(held=HELD, previous=()):
    served = SimpleNamespace(index=SimpleNamespace(path=Path("/home/app")))
    infos = [
        SourceInfo(
            name=name,
            version=version,
            config={},
            previous=version in previous,
            package=PACKAGES.get(name, ""),
        )
        for name, versions in held.items()
        for version in versions
    ]
    return Sources([Source(served, info, info.name) for info in infos])


def meant(among, *filters):
    return " ".join(source.label for source in among.narrow(*filters).defaults())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("React Query", "@tanstack/react-query@5.1.0"),
        ("tanstack/react-query@5", "@tanstack/react-query@5.1.0"),
        ("TanStack Query", "@tanstack/react-query@5.1.0"),
        ("npm:@a/b@latest", "npm:@a/b@1.0.0"),
        ("@a/b", "npm:@a/b@1.0.0"),
        ("Angular", "@angular/core@19.0.0 @angular/router@19.0.0"),
        ("React", "react@19.1.0"),
        ("Next.js", "next@15.0.0"),
        (" Flask", "flask@3.1.2"),
        ("pypi:Flask", "flask@3.1.2"),
        ("flask@3", "flask@3.1.2"),
        ("Flask_Login", "flask-login@0.6"),
        ("ruff", "npm:ruff@1.0.0 pypi:ruff@0.9.0"),
        ("PyPI:Ruff", "pypi:ruff@0.9.0"),
        ("C++", "c++"),
        ("vite@7", "vite@7.10.0"),
        ("vite@7.x", "vite@7.10.0"),
        ("vite@7.1", "vite@v7.1.12"),
        ("vite@v7.1.*", "vite@v7.1.12"),
        ("vite@7.11", "vite@7.11.0-beta.1"),
        ("vite@latest", "vite@70.0.0"),
        ("guide@2", "guide@2"),
        ("guide@2.5.0", "guide@2.5"),
        ("guide@3.4.1", "guide@3.x"),
        ("guide@latest", "guide@latest"),
    ],
)
def test_what_a_filter_means(text, expected):
    assert meant(sources(), text) == expected


def test_every_label_means_itself_with_and_without_its_index():
    for source in sources():
        assert meant(sources(), source.label) == meant(sources(), f"app/{source.label}") == source.label
        assert meant(sources(), source.name, source.version) == source.label


@pytest.mark.parametrize(
    "text", ["query", "@other/react-query", "npm:flask", "@", "/", "-", "vite@8", "vite@7.1.1", "other/react"]
)
def test_what_is_only_alike_is_refused_with_the_choices(text):
    with pytest.raises(NotFound, match="choose from"):
        sources().narrow(text)


def test_of_many_names_the_nearest_are_listed():
    many = sources({f"lib{number}": ["1"] for number in range(60)} | {"tailwindcss": ["4"]})
    with pytest.raises(NotFound, match="choose from: tailwindcss"):
        many.narrow("tailwind")


def test_after_a_downgrade_the_newer_version_is_not_the_default():
    held = sources({"vite": ["7.0.0", "7.2.0"]}, previous=["7.2.0"])
    assert {meant(held, "vite", version) for version in (None, "latest", "7", "")} == {"vite@7.0.0"}
    assert meant(held, "vite", "7.2") == "vite@7.2.0"


def test_a_previous_version_answers_only_when_it_is_named(docdelta, tmp_path, tiny):
    for version, pages in (("1.0", {"a.md": "# A\n\nOne."}), ("2.0", {"a.md": "# A\n\nTwo.", "b.md": "# B"})):
        folder = write(tmp_path / version, pages)
        docdelta("update", folder, "--index", "lib", "--name", "lib", "--version", version, "--model", tiny)
    old, new = active("lib").manifest.sources
    part = Part(
        what="guides", origin="main", paths=("a.md",), is_exact=False, permalink="https://h.test/r/c/"
    )
    rewrite("lib", sources=(replace(old, parts=(part,)), replace(new, previous=True)))

    (hit,) = docdelta("search", "a", "--json").json["hits"]
    assert (hit["version"], hit["exact"], hit["permalink"]) == ("1.0", False, "https://h.test/r/c/a.md")
    assert "not tied to this version" in docdelta("search", "a").out
    read = docdelta("read", hit["permalink"])
    assert ("One." in read.out, "not tied to this version" in read.err) == (True, True)
    assert "name the version 2.0" in docdelta("read", "b.md", status=1).err
    assert "# B" in docdelta("read", "b.md", "--version", "2").out
    assert "also 2.0 (previous)\n    guides: main; not tied" in docdelta("status").out
