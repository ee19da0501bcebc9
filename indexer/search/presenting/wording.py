"""Sources as lines of text, the same for the terminal and for an agent."""

from collections.abc import Iterator

from indexer.generations.manifest import label
from indexer.search.results import UNVERSIONED, IndexStatus, SourceStatus

COMMIT_CHARS = 12
INEXACT = "not tied to this version"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def cited_source(name: str, version: str, exact: bool) -> str:
    return label(name, version) if exact else f"{label(name, version)}, {INEXACT}"


def age(seconds: int) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(seconds // length, unit)} ago"
    return "just now"


def progress(chunks: int, waiting: int) -> str:
    """Say how an unfinished index can be searched."""
    done = chunks - waiting
    return (
        f"by words, and {done * 100 // max(chunks, 1)}% of it by meaning too ({done:,} of {chunks:,} chunks)"
    )


def source_lines(index: IndexStatus, *, with_parts: bool = False) -> Iterator[str]:
    """Give a line for each source: the default version with its size, then the others."""
    from indexer.text.versions import version_key

    newest_first = sorted(index.sources, key=lambda source: version_key(source.version), reverse=True)
    for source in sorted((source for source in index.sources if source.default), key=lambda one: one.name):
        details = [counted(source.pages, "page"), counted(source.chunks, "chunk")]
        if source.code_pages:
            details.append(f"{source.code_pages:,} of the pages are code")
        if source.failed:
            details.append(f"{counted(source.failed, 'page')} stale or missing")
        line = f"{label(source.name, source.version)}: {', '.join([*details, *_origin(source)])}"
        others = [_other(other) for other in newest_first if other.name == source.name and not other.default]
        yield f"{line}; also {', '.join(others)}" if others else line
        for part in source.parts if with_parts else ():
            yield f"  {part.what}: {part.origin}" + ("" if part.exact else f"; {INEXACT}")


def _origin(source: SourceStatus) -> list[str]:
    details = [f"commit {source.commit[:COMMIT_CHARS]}"] if source.commit else []
    if source.previous:
        return [*details, "previous"]
    return [*details, "frozen"] if source.frozen else details


def _other(source: SourceStatus) -> str:
    version, details = source.version or UNVERSIONED, _origin(source)
    return f"{version} ({', '.join(details)})" if details else version
