"""An MCP server whose tool list follows what is indexed, and whose calls are bounded and timed."""

import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import wraps
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from indexer import __version__
from indexer.errors import DocdeltaError
from indexer.search.library import Library
from indexer.search.opening.shelf import NoIndex
from indexer.search.presenting.answers import Answer
from indexer.search.results import SourceStatus, Status
from mcp_server.background import Background
from mcp_server.settings import Settings
from mcp_server.telemetry import Record

MAX_LISTED = 30
MAX_CALL_SECONDS = 60.0
MAX_CALLS = 8
"""This many calls run at once. They have threads of their own, so that `ping` never waits for one."""
MAX_ARGUMENT_CHARS = 10_000
"""This holds for any text but SQL, which has a limit of its own."""
MAX_ERROR_CHARS = 2000
MARKDOWN_CLIENTS = ("claude-code", "codex-mcp-client", "visual studio code")
"""Given both forms, clients whose names start so show their model only the JSON, with its code escaped."""
log = logging.getLogger(__name__)
_HINTS = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


class DocsServer(MCPServer[None]):
    def __init__(self, library: Library, background: Background, settings: Settings, record: Record) -> None:
        @asynccontextmanager
        async def lifespan(server: MCPServer[None]) -> AsyncIterator[None]:
            background.start()
            yield

        super().__init__("docdelta", version=__version__, lifespan=lifespan, log_level="WARNING")
        self._library, self._background, self._settings, self._record = library, background, settings, record
        self._names: set[str] = set()
        self._calls = anyio.CapacityLimiter(MAX_CALLS)

    def offer(self, function: Callable[..., Answer]) -> None:
        """Make a tool of a function, with its docstring as the description."""

        @wraps(function)
        async def call(**arguments: Any) -> CallToolResult:
            with anyio.move_on_after(MAX_CALL_SECONDS):
                answer = await anyio.to_thread.run_sync(
                    self._answer, function, arguments, abandon_on_cancel=True, limiter=self._calls
                )
                text = TextContent(type="text", text=answer.text)
                return CallToolResult(content=[text], structured_content=answer.data)
            raise ToolError(f"the call took over {MAX_CALL_SECONDS:g} seconds; narrow it, or try again")

        self._names.add(function.__name__)
        description = " ".join((function.__doc__ or "").split())
        self.add_tool(call, description=description, annotations=_HINTS, structured_output=False)

    async def list_tools(self) -> list[Tool]:
        status = await anyio.to_thread.run_sync(self._status)
        sources = [source for index in status.indexes for source in index.sources]
        docs = [source for source in sources if source.pages > source.code_pages]
        code = [source for source in sources if source.code_pages]
        tools = {tool.name: tool for tool in await super().list_tools()}
        search_docs, search_code = tools["search_docs"], tools["search_code"]
        described = f"{search_docs.description} {_indexed(docs)}"
        if status.damaged:
            described += f" Damaged, and left out: {_listed([fault.index for fault in status.damaged])}."
        search_docs.description = self._settings.tool_description or described
        search_code.description = f"{search_code.description} {_indexed(code)}"
        self._background.hurry()
        return [tool for tool in tools.values() if code or tool is not search_code]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        started, outcome = time.perf_counter(), "error"
        # Some clients send null for every argument that the model left out.
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            result = await super().call_tool(name, given, context)
            outcome = "ok"
            if isinstance(result, CallToolResult) and context and _shows_only_structure(context):
                result.structured_content = None
            return result
        except ToolError as error:
            message = str(error)
            if len(message) <= MAX_ERROR_CHARS:
                raise
            # The middle is what a long argument makes long; the cause is at the start and the remedy last.
            half = MAX_ERROR_CHARS // 2 - 1
            raise ToolError(f"{message[:half]}…{message[-half:]}") from error
        finally:
            # A name that a client made up could be any text.
            tool = name if name in self._names else "unknown"
            seconds = time.perf_counter() - started
            log.debug("%s: %s in %.1f ms", tool, outcome, seconds * 1000)
            self._record(tool, outcome, seconds)

    def _answer(self, function: Callable[..., Answer], arguments: dict[str, Any]) -> Answer:
        for name, value in arguments.items():
            if name != "sql" and isinstance(value, str) and len(value) > MAX_ARGUMENT_CHARS:
                raise ToolError(f"`{name}` is over {MAX_ARGUMENT_CHARS:,} characters; shorten it")
        self._background.wait_until_loaded()
        try:
            return function(**arguments)
        except NoIndex as error:
            raise ToolError("; ".join(self._background.pending()) or str(error)) from error
        except (DocdeltaError, OSError) as error:
            log.debug("%s failed", function.__name__, exc_info=True)
            raise ToolError(str(error)) from error

    def _status(self) -> Status:
        with suppress(DocdeltaError, OSError):
            return self._library.status(allow_empty=True)
        return Status([], [], [])


def _shows_only_structure(context: Context[None, Any]) -> bool:
    """A request over HTTP belongs to no session, so it may name its client only in a header."""
    hello = context.session.client_params
    name = hello.client_info.name if hello else (context.headers or {}).get("user-agent", "")
    return name.casefold().startswith(MARKDOWN_CLIENTS)


def _indexed(sources: list[SourceStatus]) -> str:
    from indexer.text.versions import version_key

    # Each source's default comes last, and so is the version that stays.
    ordered = sorted(sources, key=lambda source: (source.default, version_key(source.version)))
    versions = {source.name: source.version for source in ordered}
    names = [f"{name} {version}".strip() for name, version in sorted(versions.items())]
    return f"Indexed: {_listed(names) or 'see list_sources'}."


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_LISTED]) + (", and more" if len(names) > MAX_LISTED else "")
