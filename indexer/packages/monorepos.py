"""Where a package is in its repository, and which of the repository's shared docs are about it."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from indexer.packages.names import Registry, Wanted, normalise
from indexer.packages.repositories import Address
from indexer.projects import paths
from indexer.projects.settings import Settings, table, text

MAX_DEPTH = 4
MAX_MANIFESTS = 300

_MANIFESTS = {"npm": ("package.json",), "pypi": ("pyproject.toml", "setup.cfg", "setup.py")}
_NO_PACKAGES = re.compile(
    r"(?:^|/)(?:\.[^/]*|_*(?:tests?|fixtures?|e2e)_*|examples?|demos?|playgrounds?|templates?(?:-[^/]*)?"
    r"|node_modules|docs?|website|site|www|scripts|benchmarks?|integrations?[-_]tests?)(?:/|$)"
)
_SETUP_NAME = re.compile(
    r"""^name\s*=\s*([\w.-]+)\s*$|\bsetup\(\s*name\s*=\s*["']([\w.-]+)["']""", re.MULTILINE
)
_FILLERS = frozenset({"js", "py", "python", "node", "monorepo"})

_Words = frozenset[str]


@dataclass(frozen=True)
class Home:
    """A package's place in a tree. By default it has the tree to itself."""

    folder: str = ""
    version: str = ""
    """Its manifest there states this."""
    is_main: bool = True
    """The repository is named after it or holds no other, so the docs at the root are its own."""
    own: _Words = frozenset()
    """These words of its name tell it from the repository."""
    siblings: tuple[_Words, ...] = ()
    shared: _Words = frozenset()
    """These are the words of the repository's name."""


def find_home(settings: Settings, files: Collection[str], wanted: Wanted, address: Address) -> Home | None:
    """Return None if the repository shows no sign of the package."""
    names = _MANIFESTS[wanted.registry]
    folders = {paths.parent(path) for path in files if paths.name_of(path) in names}
    packages = {
        each for each in folders if each and each.count("/") < MAX_DEPTH and not _NO_PACKAGES.search(each)
    }
    own, shared = _words(wanted.name.rpartition("/")[2]), _words(address.name)

    def is_at(folder: str) -> bool:
        return normalise(wanted.registry, _manifest(settings, folder, wanted.registry)[0]) == wanted.name

    # A monorepo's root often has the name of its main package, so a folder of that name comes first.
    likely = sorted(each for each in packages if _words(paths.name_of(each)) <= _words(wanted.name))
    stated = [address.directory] if address.directory in folders - {""} else []
    folder = None
    for group in ([*stated, *likely[:MAX_MANIFESTS], ""], sorted(packages)[:MAX_MANIFESTS]):
        settings.prefetch(paths.join(each, name) for each in group for name in names)
        if (folder := next(filter(is_at, group), None)) is not None:
            break
    is_namesake = own == shared or _words(wanted.name) == shared or (own <= shared and "/" in wanted.name)
    if folder is None:
        if not (stated or is_namesake) and (packages or _manifest(settings, "", wanted.registry)[0]):
            return None
        folder = address.directory if stated else ""
    others = [each for each in packages if each != folder and not (folder and paths.is_inside(each, folder))]
    return Home(
        folder,
        _manifest(settings, folder, wanted.registry)[1],
        is_main=not folder or is_namesake or not others,
        own=own - shared,
        siblings=tuple(
            {_words(paths.name_of(each)) - shared for each in others} - {own - shared, frozenset()}
        ),
        shared=shared,
    )


def own_pages(pages: list[str], home: Home) -> list[str]:
    """Return those of the docs at a monorepo's root that are about its package.

    A folder or page may be named after a package. Those of siblings are left out. The remaining ones are
    about the main package, and about any other that has a folder of its own, as a framework's adapter has.
    """
    children: dict[str, set[_Words]] = defaultdict(set)
    for page in pages:
        for folder, name in _steps(page):
            children[folder].add(_words(name) - home.shared)

    def is_siblings(folder: str, name: str) -> bool:
        words = _words(name) - home.shared
        if not home.is_main:
            return bool(words) and any(words <= sibling for sibling in home.siblings)
        # Among the main package's docs, `cli` is a subject, unless the folder is arranged by package.
        is_full_name = bool(home.shared) and home.shared < _words(name)
        return words in home.siblings and (is_full_name or home.own in children[folder])

    named, rest, has_folder = [], [], False
    for page in pages:
        steps = _steps(page)
        for position, (folder, name) in enumerate(steps, 1):
            if home.own and _words(name) - home.shared == home.own:
                named.append(page)
                has_folder |= position < len(steps)
                break
            if is_siblings(folder, name):
                break
        else:
            rest.append(page)
    return sorted(named + rest) if home.is_main or has_folder else named


def _steps(page: str) -> list[tuple[str, str]]:
    """Return each folder on the way to a page, with the name that is taken in it."""
    names = (page.rpartition(".")[0] or page).split("/")
    return [("/".join(names[:position]), name) for position, name in enumerate(names)]


def _words(name: str) -> _Words:
    words = frozenset(re.findall(r"[a-z0-9]+", name.lower()))
    return words - _FILLERS or words


def _manifest(settings: Settings, folder: str, registry: Registry) -> tuple[str, str]:
    """Return the name and version of the package in a folder. What its build would compute is empty."""
    if registry == "npm":
        tables = [settings.table(paths.join(folder, "package.json"))]
    else:
        project = settings.table(paths.join(folder, "pyproject.toml"))
        tables = [table(project, "project"), table(project, "tool", "poetry")]
        for name in ("setup.cfg", "setup.py"):
            if match := _SETUP_NAME.search(settings.text(paths.join(folder, name))):
                tables.append({"name": match[1] or match[2]})
    found = next((each for each in tables if text(each, "name")), {})
    return text(found, "name"), text(found, "version")
