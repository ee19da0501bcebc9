import shutil
import subprocess
import sys

import httpx
import pytest

from mcp_server.main import main
from tests.support.collector import collector, last_metrics, request_counts
from tests.support.docs import active
from tests.support.mcp import connect, http_server

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def collecting():
    with collector() as running:
        yield running


def status(url, **headers):
    return httpx.post(f"{url}/mcp", json=LIST, headers=ACCEPT | headers, timeout=60).status_code


def test_http_serves_named_indexes_to_local_clients_and_reports_metrics(
    docdelta, built, docs, model, collecting
):
    endpoint, bodies = collecting
    docdelta("update", docs, "--index", "unnamed", "--name", "unnamed", "--model", model)
    with http_server("--index", "docs", env={"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint}) as (_, url):
        with connect(f"{url}/mcp") as session:
            assert session.urls("confidential pool")[0] == "pool.md"
            assert session.call("search_docs", query="confidential", source="unnamed").is_error
            assert session.call("confidential").is_error
        (health,) = httpx.get(f"{url}/health").json()["indexes"]
        assert (health["generation"], health["age_seconds"] >= 0) == (active("docs").id, True)
        assert (status(url), status(url, Host="evil.test"), status(url, Origin="http://evil.test")) == (
            200,
            421,
            403,
        )
        assert httpx.get(f"{url}/health", headers={"Host": "evil.test"}).status_code == 421

    assert request_counts(bodies) == {
        ("search_docs", "ok"): 1,
        ("search_docs", "error"): 1,
        ("unknown", "error"): 1,
    }
    durations = last_metrics(bodies)["docdelta.request.duration"].histogram.data_points
    assert sum(point.count for point in durations) == 3
    assert b"confidential" not in b"".join(bodies)


def test_a_token_is_required_once_it_is_set(built):
    token = "0123456789abcdef"
    with http_server("--index", "docs", env={"DOCDELTA_TOKEN": token}) as (_, url):
        assert (status(url), status(url, Authorization="Bearer wrong")) == (401, 401)
        assert httpx.get(f"{url}/health").status_code == 401
        assert status(url, Authorization=f"Bearer {token}", Host="docs.example.test") == 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--http"], "named"),
        (["--http", "--index", "a", "--host", "0.0.0.0"], "DOCDELTA_TOKEN"),
        (["--limit", "0"], "--limit"),
    ],
)
def test_unsafe_or_wrong_settings_are_refused(capsys, arguments, cause):
    assert main(arguments) == 2
    assert cause in capsys.readouterr().err


def test_metrics_are_off_unless_asked_for():
    script = "import sys; from mcp_server.telemetry import metrics\nwith metrics(): print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "opentelemetry.sdk" not in loaded


def test_clashing_sources_are_told_apart_and_a_damaged_index_is_named(built, home):
    for name in ("copy", "broken"):
        shutil.copytree(home / "docs", home / name)
    (active("broken").path / "pages.parquet").write_bytes(b"")
    with http_server("--index", "broken", "--index", "docs", "--index", "copy") as (_, url):
        with connect(f"{url}/mcp") as session:
            description = session.tools()["search_docs"].description
            assert description.endswith("Indexed: copy/docs, docs/docs. Damaged, and left out: broken.")
            for tool in ("list_sources", "list_changes"):
                text = session.call(tool).content[0].text
                assert all(part in text for part in ("copy/docs", "docs/docs", "broken was left out"))
                assert "broken/docs" not in text
        health = httpx.get(f"{url}/health").json()
    assert ([index["index"] for index in health["indexes"]], health["damaged"]) == (
        ["docs", "copy"],
        ["broken"],
    )
