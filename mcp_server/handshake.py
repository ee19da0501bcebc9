"""What the server and a client tell each other besides calls: instructions, open folders and changes."""

import logging
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import anyio.to_thread
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ToolsListChanged
from mcp.shared.exceptions import MCPError
from mcp.types import ListRootsRequest, ListRootsResult
from pydantic import ValidationError

from mcp_server.background import Background
from mcp_server.describing import Contents, instructions
from mcp_server.workplace import Workplace

POLL_SECONDS = 2.0
MAX_ROOTS_SECONDS = 2.0
log = logging.getLogger(__name__)


class Handshake:
    """This is a middleware, which sees every message from a client."""

    def __init__(self, workplace: Workplace, background: Background) -> None:
        self.bus = InMemorySubscriptionBus()
        """Clients of the protocol of 2026 subscribe to changes here."""
        self._workplace, self._background = workplace, background
        self._session: ServerSession | None = None
        """An earlier client on stdio hears of them through its session."""
        self._announced: Contents | None = None
        self._asking = anyio.Lock(fast_acquire=True)

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method.startswith("tools/") and self._asking.locked():
            async with self._asking:
                pass
        # A request over HTTP belongs to no session, so nothing can be sent after its answer.
        has_session = ctx.request is None
        if has_session and ctx.method in ("notifications/initialized", "notifications/roots/list_changed"):
            async with self._asking:
                result = await call_next(ctx)
                self._session = ctx.session
                await self._ask_for_open_folders(ctx.session)
            return result
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            result["instructions"] = await anyio.to_thread.run_sync(self._instructions)
            if has_session:
                result["capabilities"]["tools"]["listChanged"] = True
        return result

    async def contents(self) -> Contents:
        """Return what to describe the tools with. From the first time on, changes are announced."""
        contents = Contents.of(await anyio.to_thread.run_sync(self._background.status))
        self._announced = self._announced or contents
        return contents

    async def announce_changes(self) -> None:
        """Other processes write the indexes, and one may appear anywhere, so this looks again and again."""
        while True:
            await anyio.sleep(POLL_SECONDS)
            try:
                await self._announce_a_change()
            except Exception:
                # A call that fails ends only itself, and a look that fails must not end the server either.
                log.debug("could not look for changes", exc_info=True)

    async def _announce_a_change(self) -> None:
        if self._announced and (contents := await self.contents()) != self._announced:
            self._announced = contents
            log.debug("the tools have changed")
            await self.bus.publish(ToolsListChanged())
            if self._session:
                await self._session.send_tool_list_changed()

    def _instructions(self) -> str:
        return instructions(self._background.status(), self._background.awaited())

    async def _ask_for_open_folders(self, session: ServerSession) -> None:
        """An editor may start its servers anywhere, but can say which folders it has open."""
        hello = session.client_params
        if self._workplace.is_fixed or hello is None or hello.capabilities.roots is None:
            return
        with anyio.move_on_after(MAX_ROOTS_SECONDS):
            try:
                answer = await session.send_request(ListRootsRequest(), ListRootsResult)
            except (MCPError, ValidationError) as error:
                log.debug("the client did not name its folders: %s", error)
            else:
                self._workplace.open_folders[:] = [_folder(str(root.uri)) for root in answer.roots]


def _folder(uri: str) -> Path:
    from urllib.request import url2pathname

    # Editors write the colon of a drive as %3A, which url2pathname would not see.
    return Path(url2pathname(urlsplit(uri).path.replace("%3A", ":"))).resolve()
