"""A real MCP client on the real server."""

import os
import subprocess
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def urls(self, query, **arguments):
        result = self.call("search_docs", query=query, **arguments)
        assert not result.is_error, result.content
        return [hit["url"] for hit in result.structured_content["hits"]]


@contextmanager
def connect(target, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(target, **options)) as client,
    ):
        yield Session(portal, client)


def stdio(*arguments, env=None, **options):
    command = ["-m", "mcp_server", *map(str, arguments)]
    return connect(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ) | (env or {})),
        **options,
    )


@contextmanager
def http_server(*arguments, env=None):
    """Yields the process and its URL, without the `/mcp`."""
    command = [sys.executable, "-m", "mcp_server", "--http", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=dict(os.environ) | (env or {})
    ) as process:
        try:
            line = process.stderr.readline()
            assert "serving http" in line, line
            yield process, line.split()[-1].removesuffix("/mcp")
        finally:
            process.terminate()
            process.communicate(timeout=30)
