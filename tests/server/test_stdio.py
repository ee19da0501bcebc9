import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from mcp import StdioServerParameters

from tests.support.docs import active, write
from tests.support.mcp import connect, stdio


def test_the_docs_tools_answer_and_follow_a_new_generation(built, docs):
    with stdio("--limit", "2", env={"DOCDELTA_QUERY_DESCRIPTION": "Ask away"}) as session:
        tools = session.tools()
        assert list(tools) == ["search_docs", "read_docs", "list_sources", "list_changes", "query_sql"]
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert tools["search_docs"].description.endswith("Indexed: docs.")
        assert tools["search_docs"].input_schema["properties"]["query"]["description"] == "Ask away"

        result = session.call("search_docs", query="max_idle")
        first, _ = result.structured_content["hits"]
        assert first == {
            "url": "pool.md#sizing",
            "title": "Connection pool",
            "headings": ["Sizing"],
            "text": "## Sizing\n\nSet `max_idle` to limit how many stay open.",
            "source": "docs",
            "version": "",
            "generation": active("docs").id,
        }
        assert first["text"] in result.content[0].text
        assert session.call("read_docs", url=first["url"]).structured_content["text"] == first["text"]
        assert "docs: 4 pages" in session.call("list_sources").content[0].text
        assert session.call("query_sql", sql="SELECT count(*) FROM pages").structured_content["rows"] == [[4]]
        for arguments, cause in (
            ({"query": ""}, "empty"),
            ({"query": "x", "source": "y"}, "choose from: docs"),
        ):
            refused = session.call("search_docs", **arguments)
            assert refused.is_error
            assert cause in refused.content[0].text

        write(docs, {"zebra.md": "# Zebra\n\nStripes.", "tool.py": "def stripe():\n    return 1\n"})
        built("--code")
        assert session.urls("zebra")[0] == "zebra.md"
        assert "added zebra.md" in session.call("list_changes").content[0].text
        asked = session.call("list_changes", query="stripes", from_version="", source="Docs").content[0].text
        assert "+ Stripes." in asked
        assert "no version '9'" in session.call("list_changes", to_version="9").content[0].text
        assert "docs:tool.py:1-2" in session.call("search_code", query="stripe").content[0].text


def test_stdout_is_only_json_rpc_while_the_model_loads_noisily_and_calls_overlap(built):
    script = """
import os, sys, time
from indexer.embedding.engine import Engine
from mcp_server.main import main
load = Engine.__init__
def noisy(*args, **kwargs):
    os.write(1, b"loading the model\\n")
    time.sleep(0.3)
    load(*args, **kwargs)
Engine.__init__ = noisy
main(["--tool-description", "Ours", "--verbose"])
"""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "search_docs", "arguments": {"query": "pool"}}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/call", "params": call},
        {"id": 2, "method": "tools/call", "params": call},
        {"id": 3, "method": "tools/list"},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
        server.stdin.flush()
        replies = {
            reply["id"]: reply["result"] for reply in (json.loads(server.stdout.readline()) for _ in range(4))
        }
        rest, errors = server.communicate(timeout=60)
    assert replies[1]["structuredContent"]["hits"][0]["url"] == "pool.md"
    assert replies[1] == replies[2]
    assert replies[3]["tools"][0]["description"] == "Ours"
    assert (rest, errors.count("loading the model"), server.returncode) == ("", 1, 0)
    assert ("serving generation" in errors, "search_docs: ok" in errors) == (True, True)


def test_the_handshake_needs_no_heavy_import(built):
    script = "import sys, mcp_server.main, mcp_server.tools; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"lancedb", "llama_cpp", "numpy", "pyarrow", "huggingface_hub", "duckdb"} & set(loaded)


def test_a_session_on_stdio_never_loads_the_parts_of_the_sdk_that_were_put_off(built):
    script = """
import sys
from indexer.search.library import Library
from indexer.errors import NotFound
from mcp_server.main import main
def read(*arguments):
    loaded = {"mcp.client", "httpx2._client", "uvicorn"} & set(sys.modules)
    raise NotFound(f"loaded: {sorted(loaded)}")
Library.read = read
main([])
"""
    command = StdioServerParameters(command=sys.executable, args=["-c", script], env=dict(os.environ))
    for mode in ("auto", "legacy"):
        with connect(command, mode=mode) as session:
            assert session.tools() and session.urls("pool")
            assert session.call("search_docs", query=5).is_error
            assert session.call("read_docs", url="x").content[0].text.endswith("loaded: []")


def test_messages_larger_than_a_pipe_pass_both_ways_and_a_file_can_stand_in_for_one(built, tmp_path):
    with stdio() as session:
        sql = f"SELECT length('{'é' * 90_000}') AS n, repeat('é', 100) AS text FROM range(900)"
        result = session.call("query_sql", sql=sql, max_tokens=250_000)
        assert result.structured_content["rows"] == [[90_000, "é" * 100]] * 900

    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + "\n"
    command, answers = [sys.executable, "-m", "mcp_server"], tmp_path / "answers"
    with answers.open("w") as file, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file) as server:
        server.stdin.write(ping.encode())
        server.stdin.flush()
        assert json.loads(eventually(answers.read_text))["result"] == {}


def eventually(probe):
    for _ in range(600):
        if found := probe():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


def test_a_remote_is_awaited_downloaded_refreshed_and_served_offline(docdelta, built, docs, tmp_path):
    remote, reader = tmp_path / "remote", {"DOCDELTA_HOME": str(tmp_path / "reader")}
    with stdio("--remote", remote, "--refresh-minutes", "0.003", env=reader) as session:
        eventually(
            lambda: "could not be downloaded" in session.call("search_docs", query="pool").content[0].text
        )
        docdelta("publish", remote)
        eventually(lambda: not session.call("search_docs", query="pool").is_error)
        write(docs, {"zebra.md": "# Zebra"})
        built()
        docdelta("publish", remote)
        eventually(lambda: session.urls("zebra")[0] == "zebra.md")
    remote.rename(tmp_path / "gone")
    with stdio("--remote", remote, env=reader) as session:
        assert session.urls("zebra")[0] == "zebra.md"


def test_null_means_the_default_and_no_argument_makes_a_long_answer(built):
    with stdio() as session:
        required = {"query": "pool", "url": "pool.md", "sql": "SELECT 1"}
        for name, tool in session.tools().items():
            nulls = {key: required.get(key) for key in tool.input_schema["properties"]}
            given = {key: value for key, value in nulls.items() if value}
            result = session.call(name, **nulls)
            assert not result.is_error
            assert result.content == session.call(name, **given).content
        for name, arguments, cause in (
            ("read_docs", {"url": "x" * 9000}, "use the URL of a hit"),
            ("read_docs", {"url": "x" * 100_000}, "`url` is over"),
            ("query_sql", {"sql": " " * 100_001}, "shorten"),
            ("x" * 100_000, {}, "Unknown tool"),
        ):
            text = session.call(name, **arguments).content[0].text
            assert (cause in text, len(text) <= 2000) == (True, True)


def test_calls_that_never_end_fail_while_the_server_goes_on(built):
    script = """
import threading
from indexer.search.library import Library
from mcp_server import main, server
server.MAX_CALL_SECONDS = 1
Library.read = lambda *arguments: threading.Event().wait()
main.main([])
"""
    command = StdioServerParameters(command=sys.executable, args=["-c", script], env=dict(os.environ))
    with connect(command) as session, ThreadPoolExecutor(50) as pool:
        calls = [pool.submit(session.call, "read_docs", url="pool.md") for _ in range(50)]
        assert all("took over 1 seconds" in call.result(60).content[0].text for call in calls)
        assert "search_docs" in session.tools()
