"""`update`, `remove` and `preview`."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup
from collections import Counter
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Interrupted, Outcome, positive
from indexer.cli.completion import completed, source_names, versions
from indexer.cli.output import complain, emit
from indexer.cli.reporting import brief, outcome_of, refresh_line, summary_of, unresolved_line
from indexer.cli.terminal import Terminal
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.index import Index
from indexer.text.lines import join_lines

if TYPE_CHECKING:
    from indexer.api.refreshing import Refresh

_FOR_ONE = ("clear_exclude", "model", "vector_chars", "trust_config")
_FOR_ALL = ("dry_run", "allow_shrink", "time_limit", "cluster")
"""These options may go with `--all`."""
_SETTINGS = ("name", "version", "base_url", "include", "exclude", "preset", "ref", "tags", "code", "content")


def register(add: AddCommand) -> None:
    command = add("update", "index a source, or bring an index up to date", _update)
    command.usage = "%(prog)s [SOURCE] [--all | --watch] [options]"
    command.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a folder, a site or git URL, pypi:NAME, npm:NAME, or a file such as package.json "
        "(default: the sources of the config, or of the index)",
    )
    mode = command.add_mutually_exclusive_group()
    mode.add_argument("--all", action="store_true", help="update every index on this machine")
    mode.add_argument("--watch", action="store_true", help="update again whenever a folder changes")
    command.add_argument("--model", help="a GGUF file, owner/repo/file.gguf, or a Hub model to convert")
    command.add_argument(
        "--vector-chars", type=int, metavar="N", help="how much of a section its vector sees"
    )
    command.add_argument("--dry-run", action="store_true", help="report what would change, and write nothing")
    command.add_argument(
        "--allow-shrink", action="store_true", help="let a source lose over half of its pages"
    )
    command.add_argument(
        "--time-limit", type=positive(float), metavar="MINUTES", help="stop, save and exit 4"
    )
    command.add_argument(
        "--trust-config",
        action="store_true",
        help="say yes to reading outside the project, to a credential's first use, "
        "and to giving up a registry or environment",
    )
    command.add_argument("--cluster", metavar="ADDRESS", help="embed on this Dask scheduler's workers")

    settings = command.add_argument_group("settings of SOURCE, which are remembered")
    settings.add_argument("--name", help="the source's name (default: derived from SOURCE)")
    settings.add_argument("--version", metavar="V", help="the source's version")
    settings.add_argument("--include", action="append", metavar="GLOB", help="index only these paths")
    settings.add_argument("--exclude", action="append", metavar="GLOB", help="leave these paths out")
    settings.add_argument("--clear-exclude", action="store_true", help="forget the earlier --exclude globs")
    settings.add_argument("--ref", help="a git branch, tag or commit")
    settings.add_argument("--tags", metavar="GLOB", help="make each matching git tag a version")
    settings.add_argument("--code", action="store_true", default=None, help="index source files too")
    _add_extraction_options(settings)

    command = add("remove", "remove a source from an index", _remove)
    completed(command.add_argument("name", metavar="NAME", help="the source's name"), source_names)
    completed(command.add_argument("--version", metavar="V", help="remove only this version"), versions)

    command = add("preview", "show the chunks of one file or URL, without embedding", _preview)
    command.add_argument("page", metavar="PAGE", help="a file or a URL")
    _add_extraction_options(command)


def _add_extraction_options(command: ArgumentParser | _ArgumentGroup) -> None:
    command.add_argument("--base-url", metavar="URL", help="put this before each file's path to make its URL")
    command.add_argument(
        "--url",
        dest="urls",
        action="append",
        type=_url_rule,
        metavar="PATTERN=URL",
        help="map paths to URLs, as in 'docs/*.md=https://example.org/*/'",
    )
    command.add_argument("--preset", choices=["mdn"], help="a Markdown dialect")
    command.add_argument("--content", metavar="SELECTOR", help="where an HTML page's content is")


def _url_rule(text: str) -> tuple[str, str]:
    pattern, equals, url = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as PATTERN=URL, such as 'docs/*.md=https://example.org/*/'")
    return pattern, url


def _overrides(args: Namespace) -> dict[str, Any]:
    named = {key: getattr(args, key, None) for key in _SETTINGS}
    named["urls"] = args.urls and dict(args.urls)
    return {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in named.items()
        if value is not None
    }


def _update(docs: Docs, args: Namespace) -> Outcome:
    if args.all:
        return _update_all(docs, args)
    options = _overrides(args) | {key: getattr(args, key) for key in (*_FOR_ONE, *_FOR_ALL)}
    try:
        return _watch(docs, args, options) if args.watch else outcome_of(docs.update(args.source, **options))
    except KeyboardInterrupt:
        if unfinished := _unfinished(docs.last_updated):
            raise Interrupted(f"interrupted; {unfinished}") from None
        if not args.watch:
            raise
        Terminal().note("Stopped watching.")
        return Outcome(None, "")


def _unfinished(index: Index | None) -> str:
    """Say how far an index's build has come, if it can already be searched."""
    from indexer.generations.home import resume_command
    from indexer.search.presenting.wording import progress

    with suppress(DocdeltaError, OSError):
        if index and (manifest := index.require_active().manifest).waiting:
            done = progress(manifest.chunks, manifest.waiting)
            return f"{index.name} can already be searched {done}; `{resume_command(index)}` finishes it"
    return ""


def _watch(docs: Docs, args: Namespace, options: dict[str, Any]) -> Outcome:
    """After the first report, only news is printed: a new generation, a failure, or the end of one."""
    is_first, complaint = True, ""
    failures: dict[str, dict[str, str]] = {}
    with closing(docs.watch(args.source, **options)) as results:
        for result in results:
            if isinstance(result, DocdeltaError):
                if complaint != (complaint := str(result)):
                    complain(complaint)
                continue
            if is_first:
                emit(outcome_of(result), args.json)
            elif result.changed or complaint or (result.failures and result.failures != failures):
                emit(Outcome(result, f"{time.strftime('%H:%M:%S')} {brief(result)}"), args.json)
            is_first, complaint, failures = False, "", result.failures
    return Outcome(None, "", status=1)  # It ends by itself only if its sources or its index were taken away.


def _update_all(docs: Docs, args: Namespace) -> Outcome:
    if args.trust_config:
        raise UsageError("--all agrees to nothing new", "use --trust-config with one config")
    if args.source or any(getattr(args, key) for key in _FOR_ONE) or _overrides(args):
        raise UsageError("--all keeps each index's sources, settings and model", "name none of those with it")

    def show(refresh: "Refresh") -> None:
        if not args.json:
            emit(Outcome(refresh, refresh_line(refresh)), as_json=False)

    results = docs.update_all(**{key: getattr(args, key) for key in _FOR_ALL}, on_result=show)
    return summary_of(results, args.dry_run)


def _remove(docs: Docs, args: Namespace) -> Outcome:
    return outcome_of(docs.remove(args.name, args.version))


def _preview(docs: Docs, args: Namespace) -> Outcome:
    from indexer.update.preview import preview

    built = preview(args.page, docs.choice.project(), _overrides(args), Terminal().confirm)
    chunks = [
        {key: row[key] for key in ("headings", "anchor", "names", "text", "input")} for row in built.rows
    ]
    lines = [built.record.title, built.record.url]
    for number, chunk in enumerate(chunks, 1):
        place = " > ".join(chunk["headings"]) or "(opening)"
        anchor = f"  #{chunk['anchor']}" if chunk["anchor"] else ""
        lines += ["", f"── {number}/{len(chunks)}  {place}{anchor}", *chunk["text"].split("\n")]
    lines += [unresolved_line(args.page, item.kind, item.target) for item in built.unresolved]
    unresolved = Counter(item.kind for item in built.unresolved)
    data = {"url": built.record.url, "title": built.record.title, "chunks": chunks, "unresolved": unresolved}
    return Outcome(data, join_lines(lines), verbatim=True)
