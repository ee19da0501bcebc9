"""Over HTTP, callers see only what some served version holds, and a proxy does not stand in for a token."""

import socket
from urllib.parse import urlsplit

import httpx

from tests.support.docs import write
from tests.support.mcp import connect, http_server, stdio

QUESTIONS = [{}, {"query": "password"}, {"query": "merger"}, {"source": "nothing"}, {"source": "docs@9"}]


def all_answers(session):
    results = [session.call("list_changes", **arguments) for arguments in QUESTIONS]
    results += [
        session.call("list_sources"),
        session.call("search_docs", query="password"),
        session.call("read_docs", url="pool.md#none"),
        session.call("query_sql", sql="SELECT * FROM _rows"),
    ]
    return "\n".join(result.model_dump_json() for result in results).lower()


def test_deleted_text_and_names_do_not_reach_callers_over_http(docdelta, docs, tiny):
    before = "# Pool\n\nThe password is hunter2.\n\n## Layoffs\n\nSoon.\n"
    write(docs, {"pool.md": before, "merger.md": "# Merger\n\nWith Initech."})
    docdelta("update", docs, "--model", tiny)
    write(docs, {"pool.md": "# Pool\n\nAsk for the password.\n"})
    (docs / "merger.md").unlink()
    docdelta("update", docs)

    with http_server("--index", "docs") as (_, url), connect(f"{url}/mcp") as session:
        answers = all_answers(session)
        assert [word for word in ("hunter2", "layoffs", "merger") if word in answers] == []
        listed = session.call("list_changes").content[0].text
        assert "1 changed, 1 removed (1 not named)" in listed
        assert "changed pool.md" in listed
    with stdio("--index", "docs") as session:
        assert all(word in all_answers(session) for word in ("hunter2", "layoffs", "merger"))
    assert "- The password is hunter2." in docdelta("changes").out


def test_versions_are_compared_over_http_only_while_both_are_served(docdelta, tmp_path, tiny):
    def add(name, version, pages):
        folder = write(tmp_path / name / version, pages)
        docdelta("update", folder, "--name", name, "--version", version, "--index", name, "--model", tiny)

    for name in ("both", "one"):
        add(name, "1.0-old", {"pool.md": "# Pool\n\nTen sockets.", "tunnels.md": "# Tunnels\n\nThey dig."})
        add(name, "2.0", {"pool.md": "# Pool\n\nTwenty sockets."})
    docdelta("remove", "one", "--version", "1.0-old", "--index", "one")

    with http_server("--index", "both", "--index", "one") as (_, url), connect(f"{url}/mcp") as session:
        for versions in ({}, {"from_version": "1.0-old", "to_version": "2.0"}):
            text = session.call("list_changes", source="both", **versions).content[0].text
            assert "- Ten sockets.\n+ Twenty sockets." in text
            assert "removed tunnels.md" in text
        for source in ("one", "one@9"):
            text = session.call("list_changes", source=source).model_dump_json()
            assert [word for word in ("Ten", "tunnels", "1.0-old") if word in text] == []


def test_a_version_that_an_update_replaced_is_not_compared_over_http(docdelta, tmp_path, tiny):
    config = 'name = "kit"\n[[sources]]\nname = "kit"\nfolder = "kit"\nversion = "{}"\n'
    for version, text in (("1.0", "The password is hunter2."), ("2.0", "Ask for the password.")):
        write(tmp_path, {"docdelta.toml": config.format(version), "kit/pool.md": f"# Pool\n\n{text}"})
        docdelta("update", "--model", tiny)
    assert "hunter2" in docdelta("changes").out
    with http_server("--index", "kit") as (_, url), connect(f"{url}/mcp") as session:
        assert "hunter2" not in all_answers(session)


def status_over_http_1_0(url, headers=""):
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"GET /health HTTP/1.0\r\nHost: {address.netloc}\r\n{headers}\r\n".encode())
        with connection.makefile() as reply:
            return int(reply.readline().split()[1])


def test_a_request_through_a_proxy_needs_a_token(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    signs = [{"X-Forwarded-For": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}, {"Via": "1.1 front"}]
    with http_server("--index", "docs") as (_, url):
        assert httpx.get(f"{url}/health").status_code == 200
        for headers in signs:
            refusal = httpx.get(f"{url}/health", headers=headers)
            assert (refusal.status_code, "DOCDELTA_TOKEN" in refusal.text) == (403, True)
            assert httpx.post(f"{url}/mcp", json={}, headers=headers).status_code == 403
        assert status_over_http_1_0(url) == 403

    token = "0123456789abcdef"
    with http_server("--index", "docs", env={"DOCDELTA_TOKEN": token}) as (_, url):
        headers = signs[0] | {"Authorization": f"Bearer {token}"}
        assert httpx.get(f"{url}/health", headers=headers).status_code == 200
        assert status_over_http_1_0(url, f"Authorization: Bearer {token}\r\n") == 200
