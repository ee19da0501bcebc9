"""A few lines of JSON-RPC that drive any stdio MCP server, so that no client library's time is counted."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


class StdioServer:
    def __init__(self, command, env):
        self.started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, text=True, env=dict(os.environ) | env, **pipes)
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.handshake = time.perf_counter() - self.started
        self._send(method="notifications/initialized")
        self._ask("tools/list")

    @classmethod
    def of(cls, *indexes):
        return cls([sys.executable, "-m", "mcp_server", *(f"--index={index}" for index in indexes)], {})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with self._process:
            self._process.terminate()

    def call(self, tool, **arguments):
        """The milliseconds that it took."""
        sent = time.perf_counter()
        self._ask("tools/call", name=tool, arguments=arguments)
        return (time.perf_counter() - sent) * 1000

    def peak_mb(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _ask(self, method, **params):
        self._send(id=1, method=method, params=params)
        # A server may send notifications, which have no ID, at any time.
        while "id" not in (reply := json.loads(self._process.stdout.readline())):
            pass
        result = reply["result"]
        assert not result.get("isError"), result
