"""Some clients show their model only the structured form, so they get none."""

import httpx
from mcp.types import Implementation

from tests.support.mcp import connect, http_server, stdio


def test_a_client_is_known_by_the_name_in_its_handshake(built):
    with stdio(client_info=Implementation(name="Visual Studio Code - Insiders", version="1")) as session:
        result = session.call("search_docs", query="max_idle")
    assert result.structured_content is None
    assert "Set `max_idle`" in result.content[0].text


def test_over_http_a_client_is_known_by_its_name_or_its_header(built):
    call = {"name": "search_docs", "arguments": {"query": "max_idle"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with http_server("--index", "docs") as (_, url):
        for name, is_structured in (("claude-code", False), ("codex-mcp-client", False), ("other", True)):
            with connect(f"{url}/mcp", client_info=Implementation(name=name, version="1")) as session:
                assert bool(session.call("list_sources").structured_content) == is_structured
            headers = {"Accept": "application/json, text/event-stream", "User-Agent": f"{name}/1.0"}
            reply = httpx.post(f"{url}/mcp", json=request, headers=headers, timeout=60).text
            assert "Set `max_idle`" in reply
            assert ("structuredContent" in reply) == is_structured
