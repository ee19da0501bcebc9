"""Locations, versions and tags."""

import random

import pytest

from indexer.config.settings import SourceConfig
from indexer.content.formats import language_of
from indexer.errors import UsageError
from indexer.sources import describe, public_location
from indexer.sources.git.locations import browse_prefix
from indexer.sources.git.tags import split_tag, tag_of_version
from indexer.text.versions import newest, version_key

HUB, LAB = "https://github.com/acme/kit", "https://gitlab.com/acme/tools/kit"


@pytest.mark.parametrize(
    ("location", "settings"),
    [
        (f"{HUB}/?tab=readme", {"git": HUB}),
        (f"{HUB}/tree/v2/docs/a%20b", {"git": HUB, "ref": "v2", "include": ("/docs/a b",)}),
        (LAB, {"git": LAB}),
        (f"{LAB}/-/tree/main/doc?ref_type=heads", {"git": LAB, "ref": "main", "include": ("/doc",)}),
        ("git+https://u:p@example.org/kit@v1", {"git": "https://u:p@example.org/kit", "ref": "v1"}),
        ("https://example.org/kit.git", {"git": "https://example.org/kit.git"}),
        ("git@example.org:acme/kit.git", {"git": "git@example.org:acme/kit.git"}),
        ("git+file:///srv/kit", {"git": "file:///srv/kit"}),
        ("/srv/kit/_build/html", {"folder": "/srv/kit/_build/html"}),
        ("https://docs.example.org/en/3/", {"name": "example.org", "site": "https://docs.example.org/en/3/"}),
        ("https://u:p@a.example/kit/", {"name": "a.example-kit", "site": "https://u:p@a.example/kit/"}),
    ],
)
def test_a_location_becomes_settings(location, settings):
    assert describe(location) == SourceConfig(**{"name": "kit"} | settings)


def test_a_folder_is_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert describe("./my docs/") == SourceConfig(name="my-docs", folder=str(tmp_path / "my docs"))


@pytest.mark.parametrize(
    ("location", "public"),
    [
        ("https://me:p@ss@example.org/docs/?v=2&access_token=abc", "https://example.org/docs/?v=2"),
        ("git+https://token@example.org/kit", "https://example.org/kit"),
        ("git+ssh://git@example.org:22/kit", "ssh://git@example.org:22/kit"),
        ("ssh://git:hunter2@example.org/kit", "ssh://git@example.org/kit"),
        ("https://example.org/?jwt=a.b.c&accessToken=a&X-Amz-Signature=a&apiKey=a", "https://example.org/"),
        ("https://example.org/?key=AIzaSyD4x9Qk&v=2", "https://example.org/?v=2"),
        ("https://example.org/?token=a#/guide?idToken=a&tab=2", "https://example.org/#/guide?tab=2"),
        ("https://example.org/#access_token=a", "https://example.org/"),
        ("https://example.org/?pageToken=a&sort_key=b", "https://example.org/?pageToken=a&sort_key=b"),
        ("git+file:///srv/kit", ""),
        ("/srv/kit.git", ""),
        ("/srv/kit", ""),
    ],
)
def test_a_public_location_is_free_of_secrets_and_paths(location, public):
    assert public_location(describe(location)) == public


def test_permalinks_are_given_for_known_hosts():
    assert browse_prefix("git@github.com:acme/kit.git", "v1") == f"{HUB}/blob/v1/"
    assert browse_prefix(LAB.replace("//", "//u:p@") + ".git", "v1") == f"{LAB}/-/blob/v1/"
    assert browse_prefix("https://example.org/kit.git", "v1") is None


def test_versions_sort_as_versions():
    order = [
        "",
        "main",
        "1.9",
        "v1.10",
        "2.0.0-canary.9",
        "2.0.0-canary.10",
        "2.0.0-rc.1",
        "2.0.0",
        "4.x",
        "2025-01",
    ]
    assert sorted(order[1::2] + order[::2], key=version_key) == order
    assert newest(["1.9", "1.10", "2.0.0-rc.1", "2.0.0-1", "main"]) == "1.10"
    assert newest(["2.0b1", "2.0rc1"]) == "2.0rc1"


def test_any_text_has_a_place_in_the_order():
    chance = random.Random(1)
    labels = ["".join(chance.choices("0019.-+!vrcab ²٣\n", k=chance.randrange(8))) for _ in range(2000)]
    labels.append("9" * 5000)
    assert sorted(labels, key=version_key) == sorted(labels[1::2] + labels[::2], key=version_key)


@pytest.mark.parametrize(
    ("tag", "parts"),
    [
        ("v1.2.3", ("", "1.2.3")),
        ("1.2.3-rc.1", ("", "1.2.3-rc.1")),
        ("agent-sdk-v1.2.3", ("agent-sdk", "1.2.3")),
        ("utf-8-v2", ("utf-8", "2")),
        ("@acme/s3@1.0.0", ("@acme/s3", "1.0.0")),
        ("go1.21.0", ("go", "1.21.0")),
        ("2024-10", ("", "2024-10")),
        ("nightly", ("", "nightly")),
    ],
)
def test_a_tag_is_a_prefix_and_a_version(tag, parts):
    assert split_tag(tag) == parts


@pytest.mark.parametrize(
    ("version", "tags", "taken"),
    [
        ("1.2.3", "1.2.3 v1.2.3 v1.2.30", "1.2.3"),
        ("1.2.3", "v1.2.3 v1.2.3-rc.1 v11.2.3", "v1.2.3"),
        ("v1.2.3", "1.2.3", "1.2.3"),
        ("1.2.3", "@acme/cli@1.2.3 @acme/sdk@1.2.3 v1.2.3", "@acme/sdk@1.2.3"),
        ("1.2.3", "cli-v1.2.3 kit-v1.2.3", "kit-v1.2.3"),
        ("1.2.3", "cli/v1.2.3 release/1.2.3", "release/1.2.3"),
        ("1.21.0", "go1.21.0", "go1.21.0"),
        ("15.2", "REL_15_2 REL_15_20", "REL_15_2"),
        ("2.0.0rc1", "v2.0.0 v2.0.0-rc.1", "v2.0.0-rc.1"),
        ("2.0", "v2.0.0 v2.0.1", "v2.0.0"),
        ("2.0", "v2.0.0 v2.0", "v2.0"),
        ("nightly", "nightly", "nightly"),
        ("2", "v2.0 v2.1", None),
        ("1.2.3", "cli-v1.2.3 sdk-v1.2.2", None),
    ],
)
def test_a_version_has_its_tag_in_any_spelling(version, tags, taken):
    assert tag_of_version(SourceConfig(name="sdk", version=version, git=HUB), tags.split()) == taken


def test_a_version_that_several_components_have_is_not_guessed():
    with pytest.raises(UsageError, match=r"cli-v1\.0, web-v1\.0; .*`ref`"):
        tag_of_version(SourceConfig(name="kit", version="1.0", git=HUB), ["cli-v1.0", "web-v1.0"])


def test_languages_ignore_case():
    assert [language_of(key) for key in ("a/B.TSX", "x.hpp", "py", "a.py/x.md")] == ["tsx", "cpp", None, None]
