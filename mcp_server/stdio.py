"""Standard input and output, for one client.

The SDK reads, writes and flushes on worker threads, which works everywhere but costs three changes of thread
for each call. Where the streams are pipes that the event loop can wait on, we hand it these instead.
"""

import os
import stat
from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
from mcp.server.stdio import stdio_server

from mcp_server.server import DocsServer

READ_BYTES = 65_536


def serve_stdio(server: DocsServer) -> None:
    anyio.run(_serve, server)


async def _serve(server: DocsServer) -> None:
    streams = (_lines(0), _Output(_claim_stdout())) if _is_pipe(0) and _is_pipe(1) else (None, None)
    async with stdio_server(*cast(Any, streams)) as (incoming, outgoing):
        await server.serve(incoming, outgoing)


def _is_pipe(descriptor: int) -> bool:
    """Node gives its children sockets where other programs give pipes."""
    mode = os.fstat(descriptor).st_mode
    return os.name == "posix" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _claim_stdout() -> int:
    """Return the way to the client. Whatever a library prints from now on goes to stderr."""
    descriptor = os.dup(1)
    os.dup2(2, 1)
    os.set_blocking(descriptor, False)
    return descriptor


async def _lines(descriptor: int) -> AsyncIterator[str]:
    unfinished = bytearray()
    while True:
        await anyio.wait_readable(descriptor)
        data = os.read(descriptor, READ_BYTES)
        if not data:
            break
        unfinished += data
        if b"\n" in data:
            *lines, unfinished = unfinished.split(b"\n")
            for line in lines:
                yield line.decode(errors="replace")
    if unfinished:
        yield unfinished.decode(errors="replace")


class _Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode())
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)

    async def flush(self) -> None:
        """Nothing is buffered."""
