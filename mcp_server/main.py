"""The `docdelta-mcp` command."""

import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from indexer import __version__
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.home import locate
from indexer.generations.index import Index
from indexer.search.library import MAX_LIMIT
from indexer.system.runtime import collect_garbage_rarely, logging_to_stderr, switch_threads_promptly
from indexer.text.lines import one_line
from mcp_server.background import Background
from mcp_server.memory import return_freed_memory
from mcp_server.sdk import import_for_stdio
from mcp_server.settings import Settings
from mcp_server.workplace import Workplace

log = logging.getLogger(__name__)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="docdelta-mcp", description="Serve docdelta indexes over MCP.")
    parser.add_argument("--version", action="version", version=f"docdelta {__version__}")
    parser.add_argument("--index", action="append", default=[], help="a name or path; repeat for several")
    parser.add_argument(
        "--remote", action="append", default=[], help="download, serve and refresh this remote"
    )
    parser.add_argument(
        "--project",
        action="append",
        default=[],
        metavar="FOLDER",
        help="serve this project's index to a client that works in no project; repeat for several",
    )
    parser.add_argument("--http", action="store_true", help="serve streamable HTTP at /mcp instead of stdio")
    parser.add_argument("--verbose", action="store_true", help="log each step and call to stderr")

    def setting(flag: str, kind: Callable[[str], Any], default: object, help: str) -> None:
        variable = "DOCDELTA_" + flag.removeprefix("--").replace("-", "_").upper()
        shown = f"{variable}, default {default}" if default is not None else variable
        parser.add_argument(
            flag, type=kind, default=os.environ.get(variable) or default, help=f"{help} ({shown})"
        )

    setting("--host", str, "127.0.0.1", "with --http, the address; beyond loopback set DOCDELTA_TOKEN")
    setting("--port", int, 8000, "with --http, the port")
    setting("--limit", int, 5, "how many hits a search gives unless told")
    setting("--idle-seconds", float, 1800, "unload a model after this long unused; 0 keeps it")
    setting("--refresh-minutes", float, 360, "how often to check each remote")
    setting("--tool-description", str, None, "replaces the description of search_docs")
    setting("--query-description", str, None, "replaces the description of its query")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    collect_garbage_rarely()
    switch_threads_promptly()
    args = build_parser().parse_args(arguments)
    # This handler is for libraries' warnings. Ours have their own.
    logging.basicConfig(level=logging.WARNING, format="docdelta-mcp: %(message)s", stream=sys.stderr)
    for package in ("indexer", "mcp_server"):
        logging.getLogger(package).propagate = False
    with logging_to_stderr("docdelta-mcp", args.verbose):
        return _run(args)


def _run(args: Namespace) -> int:
    try:
        _serve(args)
    except (DocdeltaError, OSError) as error:
        log.debug("the server failed", exc_info=True)
        print("docdelta-mcp:", one_line(str(error)), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        pass
    # A download under way must not outlive its client, and is safe to stop at any point.
    os._exit(0)


def _serve(args: Namespace) -> None:
    if not 1 <= args.limit <= MAX_LIMIT:
        raise UsageError(f"--limit must be from 1 to {MAX_LIMIT}")
    if not (0 <= args.idle_seconds < 1e9 and 0 < args.refresh_minutes < 1e7):
        raise UsageError("--idle-seconds must be 0 or more, and --refresh-minutes above 0")
    named, remotes = _named_indexes(args)
    if args.http and (args.project or not named):
        raise UsageError(
            "--http serves only the indexes that are named", "pass --index or --remote, and no --project"
        )

    return_freed_memory()
    projects = tuple(Path(folder).expanduser().resolve() for folder in args.project)
    workplace = Workplace(tuple(named), None, projects)
    background = Background(workplace, remotes, args.refresh_minutes * 60, args.idle_seconds)
    background.verify_ahead()
    if not args.http:
        import_for_stdio()

    from mcp_server.telemetry import metrics
    from mcp_server.tools import build_server

    settings = Settings(args.limit, args.tool_description, args.query_description)
    with metrics() as record:
        server = build_server(workplace, background, settings, record)
        if args.http:
            from mcp_server.http import serve_http

            serve_http(server, background.library, args.host, args.port, os.environ.get("DOCDELTA_TOKEN"))
        else:
            from mcp_server.stdio import serve_stdio

            serve_stdio(server)


def _named_indexes(args: Namespace) -> tuple[list[Index], dict[Index, str]]:
    """A remote goes into the index that is named with it, or else into one named after it."""
    indexes = [locate(name) for name in args.index]
    if not args.remote:
        return list(dict.fromkeys(indexes)), {}
    from indexer.remotes import index_name

    paired = len(indexes) == len(args.remote)
    targets = indexes if paired else [locate(index_name(remote)) for remote in args.remote]
    if len(set(targets)) < len(targets):
        raise UsageError("two remotes would share an index", "give each --remote its own --index")
    return list(dict.fromkeys(indexes + targets)), dict(zip(targets, args.remote, strict=True))
