"""`docdelta.toml` as typed settings."""

import re
from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, to_builtins
from msgspec.structs import force_setattr, replace

from indexer.config.dependency_files import EXAMPLES, manifest_name, project_folder

DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
NAME = re.compile(r"\w[\w.+-]*\Z")
SOURCE_NAME = re.compile(r"(?:pypi:|npm:)?(?:@\w[\w.-]*/[\w-]|\w)[\w.+-]*\Z")
"""A source may also be named as a package is, with or without its registry."""
PACKAGE = re.compile(r"(?P<registry>(?i:pypi|npm)):(?P<name>@?[^@\[<>=!~\s]*)(?:\[[^]]*])?(?P<version>.*)")
VARIABLE_PREFIX = "DOCDELTA_"

Positive = Annotated[int, Meta(gt=0)]
VECTOR_CHARS_RANGE = (50, 2000)
VectorChars = Annotated[int, Meta(ge=VECTOR_CHARS_RANGE[0], le=VECTOR_CHARS_RANGE[1])]
SourceKind = Literal["folder", "git", "site", "package", "dependencies"]
_KINDS: tuple[SourceKind, ...] = get_args(SourceKind)


class SourceConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One `[[sources]]` table. Exactly one of the settings that `SourceKind` names is set."""

    name: str = ""
    """Only a package or a file of dependencies may go without, and is then named after itself."""
    version: str = ""
    folder: str | None = None
    git: str | None = None
    site: str | None = None
    package: str | None = None
    dependencies: str | None = None
    ref: str | None = None
    tags: str | None = None
    keep_tags: Positive | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    base_url: str | None = None
    urls: dict[str, str] = {}
    preset: Literal["mdn"] | None = None
    browser_support: bool = False
    content: str | None = None
    remove: tuple[str, ...] = ()
    code: bool = False
    render: Literal["auto", "always", "never"] = "auto"
    max_pages: Positive = 200_000
    token_env: str | None = None
    headers_env: dict[str, str] = {}
    license: str | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"a source needs exactly one of {', '.join(f'`{kind}`' for kind in _KINDS)}")
        if self.package is not None:
            self._check_package(self.package)
        if self.dependencies is not None:
            self._check_dependencies(Path(self.dependencies))
        if not self.name:
            raise ValueError("a source needs a `name`")
        if not SOURCE_NAME.match(self.name):
            raise ValueError(f"the source name {self.name!r} may hold only letters, digits and . _ + -")
        if self.git is None and (self.ref or self.tags):
            raise ValueError("`ref` and `tags` are for git sources")
        if self.tags and (self.ref or self.version):
            raise ValueError("`tags` sets the ref and the version, so drop `ref` and `version`")
        if self.browser_support and (self.preset != "mdn" or self.kind not in ("folder", "git")):
            raise ValueError('`browser_support` needs a folder or git source with `preset = "mdn"`')
        if self.keep_tags and not self.tags:
            raise ValueError("`keep_tags` needs `tags`")
        if self.site is not None and (self.code or self.base_url or self.urls):
            raise ValueError("`code`, `base_url` and `urls` are for folder and git sources")
        for pattern, url in self.urls.items():
            if not re.match(r"https?://[^/@\s]+(/|$)", url) or not pattern.count("*") == url.count("*") <= 1:
                raise ValueError(
                    "`urls` maps a path to a web address without a password, with one * in both or none, "
                    f"as docs/*.md to https://example.org/*/; correct that of {pattern!r}"
                )
        for variable in (self.token_env, *self.headers_env.values()):
            if variable is not None and not variable.startswith(VARIABLE_PREFIX):
                raise ValueError(f"a config may read only variables that start with {VARIABLE_PREFIX}")

    def _check_package(self, package: str) -> None:
        match = PACKAGE.fullmatch(package)
        if match is None or not SOURCE_NAME.match(match["name"]):
            raise ValueError(f"{package!r} is not a package; write it as pypi:httpx@0.28.1 or npm:vite")
        if self.code or self.token_env or self.headers_env:
            raise ValueError("`code`, `token_env` and `headers_env` are not for packages")
        if not self.name:
            is_python = match["registry"].lower() == "pypi"
            force_setattr(self, "name", python_name(match["name"]) if is_python else match["name"])

    def _check_dependencies(self, path: Path) -> None:
        allowed = ("name", "dependencies", "include", "exclude", "license")
        if others := [setting for setting in to_builtins(self) if setting not in allowed]:
            raise ValueError(f"`{others[0]}` is not for a file of dependencies")
        if not self.dependencies:  # A generation does not record the path.
            return
        if (manifest := manifest_name(path)) is None:
            raise ValueError(f"`dependencies` takes {EXAMPLES}, and not {path.name!r}")
        if not self.name:
            force_setattr(self, "name", to_name(f"{project_folder(path).name}-{manifest}"))

    @property
    def kind(self) -> SourceKind:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @property
    def signs_in(self) -> bool:
        """Whether it is read with one of the user's variables, or with their SSH keys."""
        is_ssh = re.match(r"(?:git\+)?(?:ssh://|[\w.-]+@[\w.-]+:)", self.git or "", re.IGNORECASE)
        return bool(self.token_env or self.headers_env or is_ssh)

    @property
    def location(self) -> str:
        return str(getattr(self, self.kind))


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str | None = None
    model: str | None = None
    query_prefix: str | None = None
    document_prefix: str | None = None
    vector_chars: VectorChars | None = None
    remote: str | None = None
    cache: str | None = None
    max_failed_pages: Annotated[int, Meta(ge=0)] = 0
    sources: tuple[SourceConfig, ...] = ()

    def __post_init__(self) -> None:
        if self.name is not None and not NAME.match(self.name):
            raise ValueError(f"the index name {self.name!r} may hold only letters, digits and . _ + -")
        force_setattr(self, "sources", _with_package_labels(self.sources))
        labels = [(source.name, source.version) for source in self.sources]
        if len(set(labels)) != len(labels):
            raise ValueError("two sources share a name and a version")


def with_package_version(source: SourceConfig) -> SourceConfig:
    """The version that a package's location asks for is the source's declared one."""
    match = PACKAGE.fullmatch(source.package or "")
    written = match["version"].removeprefix("@").strip() if match else ""
    if written in ("", "latest"):
        return source
    if source.version and source.version != written.lstrip("="):
        raise ValueError(f"{source.package} has its version already, so drop `version`")
    return replace(source, version=written.lstrip("="))


def _with_package_labels(sources: tuple[SourceConfig, ...]) -> tuple[SourceConfig, ...]:
    """Packages of one name from two registries each get their registry in front."""

    def registry(source: SourceConfig) -> str:
        return (source.package or "").partition(":")[0].lower()

    def named(source: SourceConfig) -> SourceConfig:
        registries = {registry(other) for other in sources if other.package and other.name == source.name}
        is_ambiguous = source.package and len(registries) > 1
        return replace(source, name=f"{registry(source)}:{source.name}") if is_ambiguous else source

    return tuple(with_package_version(named(source)) for source in sources)


def python_name(name: str) -> str:
    """PyPI takes `Flask_Login` and `flask-login` for one name."""
    return re.sub(r"[-_.]+", "-", name).lower()


def to_name(text: str) -> str:
    """Make an index or source name of any text."""
    return re.sub(r"[^\w.+-]+", "-", text).strip(".+-") or "docs"


def is_local(location: str) -> bool:
    """Whether a git location is a path on this machine, which a generation must not record."""
    location = location.removeprefix("git+")
    return location.startswith("file:") or not re.match(r"[\w+.-]+://|[\w.-]+@[\w.-]+:", location)
