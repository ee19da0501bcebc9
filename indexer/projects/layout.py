"""Which of a tree's pages are left out by default, and which project publishes each of the others."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from indexer.projects import paths
from indexer.projects.context import Files
from indexer.projects.copies import find_copies
from indexer.projects.discovery import SITE_FOLDERS, find_projects, nearby_folders
from indexer.projects.languages import base_of, is_code
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Placement, Project, Rule
from indexer.projects.settings import Settings

_FIXTURES = re.compile(
    r"_*(?:tests?|fixtures?|test[-_]?(?:data|suite|cases)|snapshots|mocks|e2e|playgrounds?|redirects"
    r"|templates?(?:-.+)?|.+[-_](?:templates?|fixtures))_*",
    re.IGNORECASE,
)
# These hold programs. Their READMEs explain them, but their HTML and text files are input and output.
_PROGRAMS = re.compile(r"examples?|samples?|demos?|listings|layouts|docs_src|benchmarks?", re.IGNORECASE)
_PROGRAM_DATA = (".html", ".htm", ".txt")
_ALWAYS_KEPT = re.compile(
    r"(?:readme|changelog|changes|history|news|release[-_]?notes)(?:\.\w+)?", re.IGNORECASE
)


class Layout:
    """It knows nothing of where the files come from. All paths are among the `Files` of `settings`."""

    def __init__(
        self,
        settings: Settings,
        pages: Collection[str],
        *,
        source: str,
        configured: Iterable[str],
        starts: Iterable[str],
        is_repository: bool,
        is_asked_for: Callable[[str, str], bool],
    ) -> None:
        """`pages` are the documents that the source selects, inside its folder `source`.

        `configured` are the folders in which it met a generator's marker, and `starts` are those at which
        its `include` begins. `is_asked_for(page, ordinary)` says whether `include` singles a page out from
        an ordinary one.
        """
        self._source, self._is_asked_for = source, is_asked_for
        folders = nearby_folders(settings, [source, *starts])
        folders |= {each for each in configured if not self._is_fixture(paths.join(each, "page.md"))}
        found = find_projects(settings, folders) if folders else []
        by_docs = {project.site.docs: project for project in found}
        self._owners = {page: owner for page in pages if (owner := _owner(by_docs, page))} if found else {}
        used = {id(owner) for owner in self._owners.values()}
        self.projects = [project for project in found if id(project) in used]
        self._homes = {"" if is_repository else _home(project.folder) for project in self.projects}
        self._tops = {source, *self._homes, *(project.folder for project in self.projects)}
        self._rules: dict[str, list[tuple[Project, Rule]]] = defaultdict(list)
        for project in self.projects:
            for rule in project.rules:
                self._rules[rule.folder].append((project, rule))
        self.left_out: dict[str, str] = {}
        """The reason for each page."""
        if self.projects:
            self.left_out = {page: reason for page in pages if (reason := self._reason(page))}
        self._leave_out_copies([page for page in pages if page not in self.left_out])

    def place(self, page: str) -> Placement:
        project = self._owners.get(page)
        if project is None or self._unpublished(page):
            return Placement(page)
        return Placement(page, project.site, " ".join(project.titles.get(page, "").split()))

    def _reason(self, page: str) -> str | None:
        folders, owner = list(paths.upwards(paths.parent(page))), self._owners.get(page)
        is_kept = folders[0] in self._tops and _ALWAYS_KEPT.fullmatch(paths.name_of(page))
        for project, rule in (pair for folder in reversed(folders) for pair in self._rules.get(folder, ())):
            # One project has no say over the pages that another publishes.
            if (owner is None or owner is project or owner.is_copy) and (covered := rule.match(page)):
                is_spared = (covered == page and is_kept) or self._is_singled_out(page, covered)
                return None if is_spared else rule.reason
        if owner is None:
            return TEMPLATE if not self._homes.isdisjoint(folders) and self._is_fixture(page) else None
        is_left_out = self._is_unlisted(page) and not is_kept and not self._is_singled_out(page, page)
        return UNPUBLISHED if is_left_out else None

    def _is_unlisted(self, page: str) -> bool:
        return self._owners[page].lists_all and page not in self._owners[page].titles

    def _unpublished(self, page: str) -> bool:
        """Such a page may be indexed all the same, as a README or on request, but it has no URL."""
        rules = self._owners[page].rules
        return self._is_unlisted(page) or any(
            rule.reason == UNPUBLISHED and rule.match(page) for rule in rules
        )

    def _is_fixture(self, page: str) -> bool:
        """The folders at and above the source's own were chosen by the user, whatever their names."""
        for folder in paths.upwards(paths.parent(page)):
            if not folder or not paths.is_inside(folder, self._source):
                break
            name = paths.name_of(folder)
            is_data = _PROGRAMS.fullmatch(name) and page.lower().endswith(_PROGRAM_DATA)
            if (is_data or _FIXTURES.fullmatch(name)) and not self._is_singled_out(page, folder):
                return True
        return False

    def _is_singled_out(self, page: str, covered: str) -> bool:
        """`covered` is the page itself or the folder because of which it would be left out."""
        if not paths.is_inside(covered, self._source):
            return True
        return self._is_asked_for(page, paths.join(paths.parent(covered), "~." + page.rpartition(".")[2]))

    def _leave_out_copies(self, pages: list[str]) -> None:
        groups: dict[str, list[str]] = defaultdict(list)
        for page in pages:
            owner = self._owners.get(page)
            groups[base_of(owner.language) if owner else "en"].append(page)
        for language, group in groups.items():
            for page, copy in find_copies(group, language).items():
                if not self._is_asked_for(page, copy.original):
                    self.left_out[page] = copy.reason


def belongs_to_app(page: str, files: Files) -> bool:
    """Whether a file is where a JavaScript package keeps the HTML that its scripts fill."""
    folder = paths.parent(page)
    homes = [paths.parent(each) for each in paths.upwards(folder) if paths.name_of(each) in ("public", "src")]
    return any(files.exists(paths.join(home, "package.json")) for home in (folder, *homes))


def _owner(by_docs: dict[str, Project], page: str) -> Project | None:
    """Return the innermost project that would publish a page."""
    around = filter(None, map(by_docs.get, paths.upwards(paths.parent(page))))
    return next((project for project in around if project.site.holds(page)), None)


def _home(folder: str) -> str:
    """The folder of the software that a project documents."""
    while folder and (paths.name_of(folder) in SITE_FOLDERS or is_code(paths.name_of(folder))):
        folder = paths.parent(folder)
    return folder
