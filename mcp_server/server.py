"""An MCP server whose tool list follows what is indexed, and whose calls are bounded and timed."""

import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from indexer import __version__
from indexer.errors import DocdeltaError
from indexer.search.opening.shelf import NoIndex
from indexer.search.presenting.answers import Answer
from indexer.text.lines import visible_line
from mcp_server.background import Background
from mcp_server.handshake import Handshake
from mcp_server.settings import Settings
from mcp_server.telemetry import Record
from mcp_server.workplace import Workplace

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
    def __init__(
        self, workplace: Workplace, background: Background, settings: Settings, record: Record
    ) -> None:
        handshake = Handshake(workplace, background)

        @asynccontextmanager
        async def lifespan(server: MCPServer[None]) -> AsyncIterator[None]:
            background.start()
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(handshake.announce_changes)
                yield
                tasks.cancel_scope.cancel()

        super().__init__(
            "docdelta",
            version=__version__,
            lifespan=lifespan,
            log_level="WARNING",
            subscriptions=handshake.bus,
            middleware=[handshake],
        )
        self._handshake, self._background = handshake, background
        self._settings, self._record = settings, record
        self._names: set[str] = set()
        self._calls = anyio.CapacityLimiter(MAX_CALLS)

    async def serve(self, incoming: Any, outgoing: Any) -> None:
        """Serve one client on a transport's streams. The SDK's own `run` takes no streams."""
        server = self._lowlevel_server
        await server.run(incoming, outgoing, server.create_initialization_options())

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
        contents = await self._handshake.contents()
        tools = {tool.name: tool for tool in await super().list_tools()}
        search_docs, search_code = tools["search_docs"], tools["search_code"]
        described = f"{search_docs.description} {contents.docs}"
        search_docs.description = self._settings.tool_description or described
        # Claude Code would otherwise show its model only this tool's name, until the model looks it up.
        search_docs.meta = {"anthropic/alwaysLoad": True}
        search_code.description = f"{search_code.description} {contents.code}"
        self._background.hurry()
        return [tool for tool in tools.values() if contents.code or tool is not search_code]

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
        try:
            self._background.wait_until_loaded()
            return function(**arguments).without_controls()
        except NoIndex as error:
            raise ToolError(visible_line("; ".join(self._background.pending()) or str(error))) from error
        except (DocdeltaError, OSError) as error:
            log.debug("%s failed", function.__name__, exc_info=True)
            raise ToolError(visible_line(str(error))) from error


def _shows_only_structure(context: Context[None, Any]) -> bool:
    """A request over HTTP belongs to no session, so it may name its client only in a header."""
    hello = context.session.client_params
    name = hello.client_info.name if hello else (context.headers or {}).get("user-agent", "")
    return name.casefold().startswith(MARKDOWN_CLIENTS)
