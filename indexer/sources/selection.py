"""Which files of a folder or repository are pages."""

import re
from collections.abc import Callable, Collection, Iterable

from pathspec import GitIgnoreSpec

from indexer.config.settings import SourceConfig
from indexer.content.formats import FORMATS, extension_of, format_of
from indexer.content.pages import Format, Skipped
from indexer.errors import DocdeltaError
from indexer.sources.specs import may_be_spec
from indexer.text.tokens import holds_token

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid \S+\s+size \d+\s*")
_LFS_POINTER_BYTES = 200

GENERATED_DIRECTORIES = frozenset({"_sources", "_static", "__pycache__"})
_INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", "_vendor", "vendored"})
# Inside a manual these are as likely to be the names of chapters.
_VENDORED = frozenset({"vendor", "third_party", "thirdparty", "third-party", "3rdparty"})
_MANUAL = re.compile(r"(^|/)(docs?|documentation|content)/", re.I)
_CHAPTER_INDEXES = ("index.md", "_index.md", "index.mdx", "index.rst", "index.txt")

_SECRET = "may hold secrets"
_OTHER_DOCUMENTS = frozenset({"doc", "epub", "odt", "org", "tex"})
_SECRET_NAME = r"(.*[._-])?(secrets?|env\.local|local_settings|settings_local)([._-](local|dev|prod\w*))?\."
_SECRET_DOCUMENTS = [
    (_SECRET_NAME, _SECRET),
    (
        r"(.*[._ -])?(credentials?|creds|passw(or)?ds?|tokens?|(api|private|access)[_ -]?keys?|env|pem"
        r"|(recovery|backup)[_ -]?codes|cookies|id_(rsa|dsa|ecdsa|ed25519))\.",
        _SECRET,
    ),
]
_NAME_RULES: dict[Format, list[tuple[str, str]]] = {
    "docx": _SECRET_DOCUMENTS,
    "pdf": _SECRET_DOCUMENTS,
    "notebook": [(_SECRET_NAME, _SECRET)],
    "text": [
        *_SECRET_DOCUMENTS,
        (r"((.*[_-])?(requirements|constraints)([._-].*)?|cmakelists|robots)\.txt$", "not documentation"),
        (r"llms(-\w+)?\.txt$", "generated"),
    ],
    "code": [
        (_SECRET_NAME, _SECRET),
        (r".*([.-]min|\.bundle|_pb2(_grpc)?|[._]pb|[._]generated|\.gen)\.\w+$", "generated"),
    ],
}


_SECRET_FILE = re.compile(
    r"""
    \.env(?!.*\.(example|sample|template|dist)$).* | .*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfstate)
    | [._](netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|git|dev\.vars) | id_(rsa|dsa|ecdsa|ed25519)
    | \.(git|hg|svn|ssh|aws|azure|gnupg|kube|docker|secrets)/
    | .*service[_-]?account.*\.json | .*\.tfvars
    """,
    re.IGNORECASE | re.VERBOSE,
)


def may_hold_secrets(path: str) -> bool:
    """Whether no page may include a file, or anything in a directory, which is written with its slash."""
    name = path.rstrip("/").rpartition("/")[2]
    if holds_token(name):
        return True
    if path.endswith("/"):
        return bool(_SECRET_FILE.fullmatch(name + "/"))
    if _SECRET_FILE.fullmatch(name):
        return True
    if name.startswith("mkdocs."):  # Some sites keep the settings that read variables in `mkdocs.env.yml`.
        return False
    # Data files and files with no extension are judged as text is.
    is_data = extension_of(name) in ("json", "yaml", "yml") or not format_of(name, code=True)
    rules = _NAME_RULES.get("text" if is_data else format_of(name, code=True) or "text", ())
    is_sample = bool(re.search(r"\.(example|sample|template|dist)(\.\w+)?$", name, re.IGNORECASE))
    secret = (pattern for pattern, reason in rules if reason == _SECRET)
    return not is_sample and any(re.match(pattern, name + ".", re.IGNORECASE) for pattern in secret)


def globs(lines: Iterable[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise DocdeltaError(f"{error}", "write `include` and `exclude` as lines of a .gitignore") from error


def to_key(path: bytes) -> str:
    """Return a path as text that can be stored, even if it is not UTF-8."""
    return path.decode("utf-8", "backslashreplace")


def too_large(key: str, format: Format, size: int) -> Skipped | None:
    limit = FORMATS[format].max_bytes
    return Skipped(key, f"larger than {limit // 1_000_000} MB", opaque=True) if size > limit else None


def lfs_pointer(key: str, size: int, load: Callable[[], bytes]) -> Skipped | None:
    """In place of a file that Git LFS stores, a repository has a few lines that say where it is."""
    if size <= _LFS_POINTER_BYTES and _LFS_POINTER.fullmatch(load()):
        return Skipped(key, "stored in Git LFS", opaque=True)
    return None


def _is_chapter(path: str, siblings: Collection[str]) -> bool:
    return "/" in path and (bool(_MANUAL.search(path)) or any(name in siblings for name in _CHAPTER_INDEXES))


def _is_build_output(name: str, siblings: Collection[str]) -> bool:
    """With no `src` beside it, a directory of such a name may well be a package."""
    return name == "dist" or (name in ("build", "out", "target") and "src" in siblings)


def _literal_start(glob: str) -> str:
    """Return what every path that the glob matches starts with."""
    matches_at_any_depth = "/" not in glob.rstrip("/")
    return "" if matches_at_any_depth else re.split(r"[*?[\\]", glob.lstrip("/"))[0]


class Globs:
    """This applies a source's `include` and `exclude`."""

    def __init__(self, config: SourceConfig, root: str = r"\./") -> None:
        """`root` matches the ways, besides a slash, in which a glob may spell out where paths start."""
        include, exclude = (
            [re.sub(f"^(!?)(?:{root})(?=.)", r"\1/", line) for line in lines]
            for lines in (config.include, config.exclude)
        )
        self._include = globs(include) if include else None
        self._exclude = globs(exclude) if exclude else None
        self._reincludes = any(line.startswith("!") for line in exclude)
        wanted = [line for line in include if not line.startswith("!")]
        self.named = {part for line in wanted for part in line.split("/")}
        """These are the names of files and directories that `include` spells out."""
        self._wanted = {line: globs([line]) for line in wanted}
        self._stems = [_literal_start(line) for line in wanted]

    @property
    def starts(self) -> list[str]:
        """These are the directories in which the lines of `include` begin."""
        return [stem.rpartition("/")[0] for stem in self._stems if "/" in stem]

    def restores(self, key: str, ordinary: str) -> bool:
        """Whether `include` asks for a page that is left out by default.

        It does with `**`, or with a line that matches the page but not the `ordinary` one in its place.
        """
        if "**" in self._wanted:
            return True
        if extension_of(key) and extension_of(ordinary):
            ordinary = f"{ordinary.rpartition('.')[0]}.{key.rpartition('.')[2]}"
        return any(line.match_file(key) and not line.match_file(ordinary) for line in self._wanted.values())

    def bars(self, path: str) -> bool:
        """Whether `exclude` rules out a file, or all of a directory that is written with its slash."""
        return self.exclude(path) and not (self._reincludes and path.endswith("/"))

    def include(self, path: str) -> bool:
        return self._include is None or self._include.match_file(path)

    def exclude(self, path: str) -> bool:
        return self._exclude is not None and self._exclude.match_file(path)

    def reach(self, directory: str) -> bool:
        """Tell whether anything in a directory, written with its final slash, could be wanted."""
        if self.bars(directory):
            return False
        return self._include is None or any(
            stem.startswith(directory) or directory.startswith(stem) for stem in self._stems
        )


class Selection:
    """This decides on each file and directory of a tree, from the top down.

    An answer of `Skipped` is reported to the user. One of False or None passes over the entry in silence.
    """

    def __init__(self, config: SourceConfig) -> None:
        self._globs = Globs(config)
        self._code = config.code

    def names(self, key: str) -> bool:
        """Tell whether `include` spells out a file's name, or the name of its directory."""
        return not self._globs.named.isdisjoint(key.split("/")[-2:])

    def directory(self, key: str, siblings: Collection[str]) -> Skipped | bool:
        """Return True to enter a directory. `key` ends in a slash, and `siblings` are the names beside it."""
        name = key[:-1].rpartition("/")[2]
        if name == ".git" or not self._globs.reach(key):
            return False
        if name in self._globs.named:
            return True
        if name.startswith("."):
            return Skipped(key, "hidden")
        if name in GENERATED_DIRECTORIES or (self._code and _is_build_output(name, siblings)):
            return Skipped(key, "generated")
        if name in _INSTALLED or (name.lower() in _VENDORED and not _is_chapter(key[:-1], siblings)):
            return Skipped(key, "vendored")
        return True

    def file(self, key: str, siblings: Collection[str]) -> Format | Skipped | None:
        """Return the format of a file that is a page. The file is in a directory that was entered.

        "openapi" only means that it may be a spec. Nothing is said of it unless its content shows that it is.
        """
        format = "openapi" if may_be_spec(key) else format_of(key, self._code)
        if format is None and extension_of(key) not in _OTHER_DOCUMENTS:
            return None
        if not self._globs.include(key) or self._globs.exclude(key):
            return None
        if format is None:
            return Skipped(key, "unsupported format")
        name = key.rpartition("/")[2]
        if name.lower().startswith(".env"):
            return Skipped(key, _SECRET, private=True)
        if name.startswith(".") and name not in self._globs.named:
            return Skipped(key, "hidden")
        if format == "text" and "index.txt" in siblings and _is_chapter(key, siblings):
            return format  # A manual written in .txt files has chapters on passwords and tokens.
        for pattern, reason in _NAME_RULES.get(format, ()):
            if re.match(pattern, name, re.I):
                return Skipped(key, reason, private=reason == _SECRET)
        return format
