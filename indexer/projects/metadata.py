"""Where a project is published, if its generator's configuration does not say."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from indexer.projects import paths
from indexer.projects.settings import Settings, table, text

FILES = ("pyproject.toml", "setup.cfg", "setup.py", "package.json", "Cargo.toml", ".readthedocs.yaml")

_NOT_A_SITE = re.compile(
    r"(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|docs\.rs|crates\.io|pypi\.org"
    r"|npmjs\.com|localhost|0\.0\.0\.0|your-docusaurus.*)"
)
_LOOKS_LIKE_DOCS = re.compile(r"//docs?\.|\.(?:readthedocs|rtfd|github|gitlab)\.(?:io|org)\b|/docs?/")
_SETUP_DOCUMENTATION = re.compile(
    r"""\b(?:documentation|docs)["']?[ \t]*[=:][ \t]*["']?(http[^\s"']+)""", re.I
)
_SETUP_HOMEPAGE = re.compile(r"""\burl[ \t]*=[ \t]*["']?(http[^\s"']+)""")


def site_url(written: str) -> str:
    """The root of a site, with a final slash and no credentials, query or page. Empty if it is none."""
    try:
        url = urlsplit(written.strip())
    except ValueError:
        return ""
    host = url.netloc.rpartition("@")[2]
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.-]+(:\d+)?", host):
        return ""
    if _NOT_A_SITE.fullmatch(url.hostname or "") or re.search(r"[\s<>{}\x00-\x1f]", url.path):
        return ""
    return f"{url.scheme}://{host}{re.sub(r'/[^/]*[.]html?$', '', url.path).rstrip('/')}/"


def declared_url(settings: Settings, folder: str, *static: str) -> str:
    """The site that a `CNAME` in one of the `static` folders names, or else the nearest package."""
    for each in static:
        if url := site_url("https://" + settings.text(paths.join(each, "CNAME")).strip()):
            return url
    for each in paths.upwards(folder):
        if url := next(filter(None, map(site_url, _package_urls(settings, each))), ""):
            return url
    return ""


def _package_urls(settings: Settings, folder: str) -> Iterator[str]:
    """Best first. A home page is often not the docs, except for the packages of npm, which have no other."""
    pyproject = settings.table(paths.join(folder, "pyproject.toml"))
    tables = (
        table(pyproject, "project", "urls"),
        table(pyproject, "tool", "poetry", "urls"),
        table(pyproject, "tool", "poetry"),
        table(settings.load(paths.join(folder, "Cargo.toml")), "package"),
    )
    named = [(name.lower().replace(" ", ""), text(url)) for urls in tables for name, url in urls.items()]
    setup = "\n".join(settings.text(paths.join(folder, name)) for name in ("setup.cfg", "setup.py"))
    yield from (url for name, url in named if name in ("documentation", "docs"))
    yield from _SETUP_DOCUMENTATION.findall(setup)
    homepages = [url for name, url in named if name in ("homepage", "home")] + _SETUP_HOMEPAGE.findall(setup)
    yield from (url for url in homepages if _LOOKS_LIKE_DOCS.search(url + "/"))
    yield text(settings.load(paths.join(folder, "package.json")), "homepage")


def read_the_docs(settings: Settings, folder: str) -> str:
    """The text of the nearest configuration of Read the Docs, which is empty if there is none."""
    names = (".readthedocs.yaml", ".readthedocs.yml", "readthedocs.yml")
    found = (settings.text(paths.join(each, name)) for each in paths.upwards(folder) for name in names)
    return next(filter(None, found), "")


def with_hosted_version(url: str, is_hosted: bool, language: str) -> str:
    """Read the Docs serves pages under a language and a version, which a package's link leaves out."""
    if url.count("/") == 3 and (is_hosted or re.search(r"\.(?:readthedocs|rtfd)\.", url)):
        return f"{url}{language.lower().replace('_', '-')}/latest/"
    return url
