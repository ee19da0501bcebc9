import random

import pytest

from indexer.projects.copies import OLD_VERSION, TRANSLATION, find_copies, may_be_copy

SITE = "https://docs.test"
DOCUSAURUS = "i18n/de/docusaurus-plugin-content-docs"


@pytest.mark.parametrize(
    ("kept", "copies"),
    [
        ("docs/en/a.md docs/fr/only.md", "docs/fr/a.md docs/id/a.md docs/zh-Hant/a.md"),
        ("docs/a.md", "docs/ja/a.mdx docs/pt_BR/a.md docs/tr/a.md"),
        ("docs/a.md docs/b.md", "docs/tr/a.md docs/tr/b.md"),
        ("docs/index.md", "docs/zh/index.md"),
        ("README.md", "README.zh-CN.md README_ja.md README-CN.md README.id.md"),
        ("a.en.md", "a.id.md a.fr.md"),
        ("guide.md", "guide.tr.md"),
        ("docs/a.md", f"{DOCUSAURUS}/current/a.md translations/id/a.md"),
        ("docs/a.md", f"website/{DOCUSAURUS}/version-1.0/a.md"),
        ("files/en-us/web/tr/index.md", "files/fr/web/tr/index.md"),
        (f"{SITE}/ {SITE}/a", f"{SITE}/fr {SITE}/fr/a/ {SITE}/a?hl=th"),
        (f"{SITE}/a?x=1", f"{SITE}/a?lang=de&x=1 {SITE}/a?x=1&lang=de"),
    ],
)
def test_translations(kept, copies):
    found = find_copies(kept.split() + copies.split())
    assert {key: copy.reason for key, copy in found.items()} == dict.fromkeys(copies.split(), TRANSLATION)
    assert {copy.original for copy in found.values()} <= set(kept.split())
    assert all(map(may_be_copy, found))


@pytest.mark.parametrize(
    ("kept", "copies"),
    [
        ("docs/a.md", "versioned_docs/version-1.0/a.md docs/v2/a.md docs/1.x/a.md"),
        ("v1.10/a.md v1.2/gone.md", "v1.9/a.md v1.2/a.md next/a.md"),
        ("docs/current/a.html", "docs/16/a.html docs/devel/a.html"),
        (f"{SITE}/en/stable/a/", f"{SITE}/en/latest/a/ {SITE}/en/3.1/a/"),
        ("guide.md", "guide.v2.md guide-v1.md guide@1.2.md"),
        ("src/a.md second-edition/b.md", "first-edition/b.md"),
    ],
)
def test_old_versions(kept, copies):
    found = find_copies(kept.split() + copies.split())
    assert {key: copy.reason for key, copy in found.items()} == dict.fromkeys(copies.split(), OLD_VERSION)


@pytest.mark.parametrize(
    "keys",
    [
        "elements/index.md elements/tr/index.md elements/th/index.md elements/br/index.md",
        "attributes/index.md attributes/id/index.md attributes/is/index.md",
        "units/index.md units/fr/index.md units/pt/index.md",
        f"{SITE}/Element {SITE}/Element/tr {SITE}/Element/id",
        "element.md element.id.md user.md user_id.md run.md run-it.md",
        "docs/a.md docs/b.md docs/cs/a.md docs/cs/b.md",
        "fr/a.md de/a.md",
        "README.md README.en.md",
        "locales/en.md locales/fr.md locales.md",
        "releases/v1/notes.md releases/v2/notes.md migration.md migration.v2.md",
        "chapters/1.1/task.md chapters/1.2/task.md 1/task.md 2/task.md",
        "bert.md bert-v2.md uuid-v4.md uuid-v7.md net_v1.md net_v2.md",
        "docs/install.md docs/dev/install.md docs/next/install.md",
        "0.9.0.md 0.10.0.md notes-0.9.0.md notes-0.10.0.md",
        "docs/index.md docs/v1/index.md",
    ],
)
def test_what_only_looks_like_a_copy_is_kept(keys):
    assert find_copies(keys.split()) == {}


def test_a_project_can_name_its_language():
    assert set(find_copies(["zh/a.md", "en/a.md"], language="zh-CN")) == {"en/a.md"}


def test_every_copy_has_an_original_that_is_kept_whatever_the_order():
    chance = random.Random(5)
    folders = ["", "", "en/", "fr/", "tr/", "v1/", "v2/", "latest/", "stable/", "i18n/", "docs/", "next/"]
    names = ["a.md", "a.fr.md", "a.v1.md", "index.md"]
    total = 0
    for _ in range(200):
        keys = list({"".join(chance.choices(folders, k=2)) + chance.choice(names) for _ in range(40)})
        found = find_copies(keys)
        total += len(found)
        assert {copy.original for copy in found.values()} <= set(keys) - found.keys()
        assert find_copies(chance.sample(keys, len(keys))) == found
    assert total > 1000
