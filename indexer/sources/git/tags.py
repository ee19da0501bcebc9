"""Release tags as names and versions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from indexer.config.settings import SourceConfig, to_name
from indexer.errors import UsageError
from indexer.sources.git.locations import repository_name
from indexer.text.versions import version_key

# The surest pattern comes first, since a component's name can hold digits too.
# In order, they split `s3-v1.2`, `utf-8-v2`, `REL_15_2` and `go1.21`.
_VERSION_STARTS = (
    r"(?:^|[-_/@])[vV]?(?=\d+\.\d)",
    r"(?:^|[-_/@.])[vV]\.?(?=\d)",
    r"(?:^|[-_/@])(?=\d)",
    r"(?<![\d.])(?=\d+\.\d)",
)
# These prefixes name no component, so such a tag is a release of the whole repository.
_GENERIC_PREFIXES = frozenset({"", "r", "rel", "release", "releases", "tag", "tags", "ver", "version"})
# A tag ranks by the component that it releases, in the order that `tag_of_version` describes.
_OWN, _WHOLE, _NAMESAKE, _OTHER = range(4)


def split_tag(tag: str) -> tuple[str, str]:
    """Split `sdk-v1.2.3` into `sdk` and `1.2.3`. A tag with no number is its own version."""
    for pattern in _VERSION_STARTS:
        if start := re.search(pattern, tag):
            return tag[: start.start()], tag[start.end() :]
    return "", tag


def releases(config: SourceConfig, tags: Iterable[str]) -> list[SourceConfig]:
    """Return the settings of each tag that `config` selects, by name and then oldest first."""
    components: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for tag in sorted(tags):
        if fnmatchcase(tag, config.tags or ""):
            prefix, version = split_tag(tag)
            components[to_name(prefix) if prefix else config.name][version] = tag
    selected = []
    for component, tag_by_version in sorted(components.items()):
        name = component if len(components) > 1 else config.name
        versions = sorted(tag_by_version, key=version_key)
        if config.keep_tags:
            versions = versions[-config.keep_tags :]
        for version in versions:
            ref = tag_by_version[version]
            selected.append(replace(config, name=name, version=version, ref=ref, tags=None, keep_tags=None))
    return selected


def tag_of_version(config: SourceConfig, tags: Sequence[str]) -> str | None:
    """Find the tag of `config.version`, however it is spelled. Return None if there is none.

    A repository may release several components. The one with the source's name comes first, then the whole
    repository, then the component with the repository's name, and last any other.
    """
    own, repository = component_of(config.name), component_of(repository_name(config.location))
    components = {tag: component_of(split_tag(tag)[0]) for tag in tags}
    # A source that is named after a component is never one of the others.
    is_component = own != repository and own in components.values()

    ranked: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for tag, component in components.items():
        distance = 0 if tag == config.version else _distance(config.version, split_tag(tag)[1])
        if distance is None:
            continue
        if component == own and is_component:
            ranked[_OWN, distance].append(tag)
        elif tag == config.version or component in _GENERIC_PREFIXES:
            ranked[_WHOLE, distance].append(tag)
        elif component == repository:
            ranked[_NAMESAKE, distance].append(tag)
        elif not is_component:
            ranked[_OTHER, distance].append(tag)
    if not ranked:
        return None
    rank, distance = min(ranked)
    best = sorted(ranked[rank, distance], key=lambda tag: (len(tag), tag))
    if rank == _OTHER and len({components[tag] for tag in best}) > 1:
        raise UsageError(
            f"{config.name} has several tags for version {config.version}: {', '.join(best[:5])}",
            "choose one as `ref`",
        )
    return best[0]


def component_of(name: str) -> str:
    """Reduce `@acme/my-kit`, `packages/my_kit` and `My-Kit` to one spelling."""
    return re.sub(r"[\W_]", "", name.rpartition("/")[2]).lower()


def _distance(wanted: str, found: str) -> int | None:
    """Return 1 for one version in two spellings, 2 if one has a further `.0`, and None if they differ."""
    shorter, longer = sorted((_parts(wanted), _parts(found)), key=len)
    if shorter and shorter == longer:
        return 1
    # A single number is more likely to mean a line of releases than its first one.
    if len(shorter) > 1 and [*shorter, "0"] == longer:
        return 2
    return None


def _parts(version: str) -> list[str]:
    """`v1.0-RC.1`, `1_0rc1` and `1.0rc1` have the same parts, as have `5.4.Final` and `5.4`."""
    return re.findall(r"\d+|[^\W\d_]+", re.sub(r"^v(?=\d)|[.-](final|release)$", "", version.lower()))
