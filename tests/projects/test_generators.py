import pytest

from tests.support.trees import Published


def pages(names):
    return dict.fromkeys(names.split(), "Text")


def test_mkdocs():
    site = Published(
        {
            "base.yml": "site_url: https://user:secret@kit.test/docs?token=1\n"
            "theme: {custom_dir: manual/theme}",
            "mkdocs.yml": "INHERIT: base.yml\ndocs_dir: !ENV [DOCS, manual]\nexclude_docs: |\n  drafts/\n"
            "markdown_extensions:\n- toc: {slugify: !!python/name:os.system ''}\n"
            "nav:\n- Start: index.md\n- Guide:\n  - Retrying: guide/a b.md\n",
            "manual/guide/a b.md": "Text",
            **pages("manual/index.md manual/README.md manual/guide/README.md manual/drafts/x.md"),
            **pages("manual/theme/main.html README.md CHANGELOG.md rfcs/one.md tests/fixtures/README.md"),
            **pages("src/templates/page.html examples/app/index.html examples/app/README.md"),
        }
    )
    assert site.urls == {
        "manual/index.md": "https://kit.test/docs/",
        "manual/README.md": "https://kit.test/docs/README/",
        "manual/guide/README.md": "https://kit.test/docs/guide/",
        "manual/guide/a b.md": "https://kit.test/docs/guide/a%20b/",
        **dict.fromkeys(["README.md", "CHANGELOG.md", "rfcs/one.md", "examples/app/README.md"]),
    }
    assert site.titles == {"manual/index.md": "Start", "manual/guide/a b.md": "Retrying"}


@pytest.mark.parametrize(
    ("config", "url"),
    [
        ("use_directory_urls: false", "https://kit.test/a.html"),
        ("extra: {version: {provider: mike}}", "https://kit.test/latest/a/"),
        ("extra: {version: {provider: mike, default: stable}}", "https://kit.test/stable/a/"),
    ],
)
def test_mkdocs_urls(config, url):
    site = Published({"mkdocs.yml": f"site_url: https://kit.test\n{config}", **pages("docs/a.md")})
    assert site.urls == {"docs/a.md": url}


@pytest.mark.parametrize("names", ["docs/a.de.md docs/a.en.md docs/b.en.md", "docs/de/a.md docs/en/b.md"])
def test_the_default_language_of_mkdocs_need_not_be_english(names):
    plugin = "plugins:\n- i18n: {languages: [{locale: en}, {locale: de, default: true}]}"
    site = Published({"mkdocs.yml": f"site_url: https://kit.test\n{plugin}", **pages(names)})
    assert site.urls == {names.split()[0]: "https://kit.test/a/"}


def test_zensical_is_read_as_mkdocs():
    config = "[project]\nsite_url = 'https://kit.test'\n[project.markdown_extensions.pymdownx.snippets]"
    site = Published({"zensical.toml": config, **pages("docs/a.md")})
    assert site.urls == {"docs/a.md": "https://kit.test/a/"}
    assert "pymdownx.snippets" in site.layout.projects[0].site.extensions


def test_a_project_that_translates_another_is_left_out_whole():
    site = Published(
        {
            "docs/en/mkdocs.yml": "site_url: https://kit.test",
            "docs/tr/mkdocs.yml": "INHERIT: ../en/mkdocs.yml",
            **pages("docs/en/docs/a.md docs/tr/docs/only.md docs/tr/prompt.md"),
        }
    )
    assert site.urls == {"docs/en/docs/a.md": "https://kit.test/a/"}
    assert set(site.left_out.values()) == {"translation"}


CONF = """
import os, sys
from pathlib import Path
sys.path.insert(0, os.path.abspath("../lib"))
sys.path.append(str(Path(__file__).resolve().parents[1] / "more"))
project = "Kit"
extensions = ["sphinx.ext.autodoc", computed()]
if os.environ.get("CI"):
    extensions += ["myst_parser"]
exclude_patterns = ["old/**"]
raise SystemExit("conf.py was run")
"""


@pytest.mark.parametrize(
    ("others", "url"),
    [
        ({}, None),
        (
            {"pyproject.toml": "[project.urls]\nDocumentation = 'https://kit.test/x'"},
            "https://kit.test/x/a.html",
        ),
        ({"pyproject.toml": "[project.urls]\nDocumentation = 'https://github.com/a/b'"}, None),
        ({"pyproject.toml": "[project.urls]\nHomepage = 'https://company.test'"}, None),
        (
            {"setup.py": "setup(url='https://kit.readthedocs.io')"},
            "https://kit.readthedocs.io/en/latest/a.html",
        ),
        (
            {
                "setup.cfg": "project_urls =\n  Documentation = https://kit.test/",
                ".readthedocs.yaml": "sphinx: {builder: dirhtml}",
            },
            "https://kit.test/en/latest/a/",
        ),
    ],
)
def test_sphinx(others, url):
    names = "docs/index.rst docs/a.md docs/old/b.rst docs/_templates/page.html"
    site = Published({"docs/conf.py": CONF, **pages(names), **others})
    assert site.urls["docs/a.md"] == url
    assert site.left_out.keys() == {"docs/old/b.rst", "docs/_templates/page.html"}
    conf = site.layout.projects[0].site.conf
    assert (conf["sys.path"], conf["extensions"]) == (
        ["../lib", "../more"],
        ["sphinx.ext.autodoc", "myst_parser"],
    )


DOCUSAURUS = """
import type {Config} from '@docusaurus/types';
const name = 'kit';  // It's a comment with a brace: {
export default async function create() {
  const config: Config = {
    pattern: /['{]/,
    url: process.env.URL || 'https://kit.test',
    baseUrl: `/${name}/`,
    presets: [['classic', /** @type {Options} */ ({docs: {path: '../docs', edit: (x) => { return x; }}})]],
    plugins: [['@docusaurus/plugin-content-docs', {id: 'api', path: 'api', routeBasePath: 'ref'}]],
  } satisfies Config;
  return config;
}
"""


def test_docusaurus():
    site = Published(
        {
            "website/docusaurus.config.ts": DOCUSAURUS,
            "website/versions.json": '["2.0"]',
            **pages("docs/01-guide/02-a.md docs/01-guide/index.mdx docs/b.md docs/x/c.md docs/_part.mdx"),
            **pages("website/api/1.2-notes.md website/versioned_docs/version-2.0/gone.md"),
            **pages("website/i18n/de/docusaurus-plugin-content-docs/current/only.md"),
        },
        fields={"docs/b.md": {"id": "other"}, "docs/x/c.md": {"slug": "/top"}},
    )
    assert site.urls == {
        "docs/01-guide/02-a.md": "https://kit.test/kit/docs/next/guide/a",
        "docs/01-guide/index.mdx": "https://kit.test/kit/docs/next/guide/",
        "docs/b.md": "https://kit.test/kit/docs/next/other",
        "docs/x/c.md": "https://kit.test/kit/docs/next/top",
        "website/api/1.2-notes.md": "https://kit.test/kit/ref/1.2-notes",
    }


def test_vitepress():
    config = """export default defineConfig({
      base: '/kit/', srcDir: './src', cleanUrls: true, srcExclude: ['**/TODO.md'],
      rewrites: {'en/:rest*': ':rest*'}, locales: {root: {lang: 'en-US'}, id: {}},
      themeConfig: {sidebar: sidebar()},
    })
    function sidebar() { return [{base: '/x/', items: [{text: 'First', link: '/en/a'}]}] }"""
    site = Published(
        {
            "docs/.vitepress/config.mts": config,
            "package.json": '{"homepage": "https://kit.test/#readme"}',
            **pages("docs/src/en/a.md docs/src/en/index.md docs/src/id/only.md docs/src/en/TODO.md"),
        }
    )
    assert site.urls == {
        "docs/src/en/a.md": "https://kit.test/kit/a",
        "docs/src/en/index.md": "https://kit.test/kit/",
    }
    assert site.titles == {"docs/src/en/a.md": "First"}


def test_mdbook():
    site = Published(
        {
            "book.toml": "[output.html]\ncname = 'kit.test'\nsite-url = '/book/'",
            "src/SUMMARY.md": "[Start](README.md)\n- [The `open()` call](./one/a.md)\n  - [Draft]()\n",
            "print/book.toml": "[book]\nsrc = '../src'",
            "first-edition/book.toml": "",
            "first-edition/src/SUMMARY.md": "- [Old](old.md)",
            **pages("src/README.md src/one/a.md src/part.md print/one.md first-edition/src/old.md README.md"),
        }
    )
    assert site.urls == {
        "src/README.md": "https://kit.test/book/index.html",
        "src/one/a.md": "https://kit.test/book/one/a.html",
        "README.md": None,
    }
    assert site.titles["src/one/a.md"] == "The open() call"


def test_hugo():
    site = Published(
        {
            "config/_default/hugo.yaml": "baseURL: https://kit.test\npermalinks: {news: '/:year/:slug/'}",
            "config/_default/languages.toml": "[en]\ncontentDir = 'content/en'\n"
            "[no]\ncontentDir = 'content/no'",
            "config/_default/params.json": '{"version": "v1"}',
            "content/en/parts/_index.md": "---\ncascade:\n  build:\n    render: never\n---\n",
            **pages(
                "content/en/_index.md content/en/templates/Go/index.md content/en/news/a.md content/en/u.md"
            ),
            **pages("content/en/v1/a.md content/en/v2/a.md content/en/parts/p.md content/no/only.md"),
            **pages("layouts/single.html archetypes/default.md themes/plain/README.md"),
        },
        fields={
            "content/en/news/a.md": {"date": "2020-01-02", "title": "Hi, all"},
            "content/en/u.md": {"url": "/x/"},
        },
    )
    assert site.urls == {
        "content/en/_index.md": "https://kit.test/",
        "content/en/templates/Go/index.md": "https://kit.test/templates/go/",
        "content/en/news/a.md": "https://kit.test/2020/hi-all/",
        "content/en/u.md": "https://kit.test/x/",
        "content/en/v1/a.md": "https://kit.test/v1/a/",
    }


def test_several_projects_and_one_that_is_a_fixture():
    site = Published(
        {
            "a/mkdocs.yml": "site_url: https://a.test",
            "b/mkdocs.yml": "site_url: https://b.test",
            "c/mkdocs.yml": "",
            "d/mkdocs.yml": "",
            "package.json": '{"homepage": "https://either.test"}',
            "tests/case/mkdocs.yml": "site_url: https://case.test",
            **pages("a/docs/x.md b/docs/x.md c/docs/x.md d/docs/x.md tests/case/docs/x.md"),
        }
    )
    assert site.urls == {
        "a/docs/x.md": "https://a.test/x/",
        "b/docs/x.md": "https://b.test/x/",
        "c/docs/x.md": None,
        "d/docs/x.md": None,
    }


def test_files_that_only_have_a_generator_s_name_make_no_project():
    texts = {"conf.py": "DEBUG = True", "config.toml": "base_url = 'https://kit.test'", "book.toml": ""}
    names = "index.md content/a.md tests/a.md templates/a.html"
    site = Published(texts | pages(names))
    assert site.urls == dict.fromkeys(names.split())


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
CONSTANTS = "const a0 = [1]\n" + "".join(f"const a{n + 1} = {{x: a{n}, y: a{n}}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "is_broken"),
    [
        ("mkdocs.yml", "nav: [", True),
        ("mkdocs.yml", "[" * 2000, True),
        ("mkdocs.yml", "a: &a [*a]", True),
        ("mkdocs.yml", ALIASES, True),
        ("mkdocs.yml", MERGES, False),
        (
            "mkdocs.yml",
            "INHERIT: mkdocs.yml\nplugins: 3\nnav: {1: 2}\ntheme: [x]\nsite_url: 'http://['",
            False,
        ),
        ("docs/conf.py", "print 'old'", True),
        ("docs/conf.py", "a = 'xx'\n" + "a = a + a\n" * 99, False),
        ("docusaurus.config.js", "{(" * 5000, True),
        ("docusaurus.config.js", CONSTANTS, True),
        ("docusaurus.config.js", "const a = b, b = a; export default {url: a, baseUrl: `", False),
    ],
    ids=range(11),
)
def test_a_broken_or_costly_configuration_loses_no_page(name, text, is_broken):
    site = Published({name: text, **pages("docs/index.rst docs/a.md")})
    assert site.urls == {"docs/index.rst": None, "docs/a.md": None}
    assert list(site.problems) == ([name] if is_broken else [])
