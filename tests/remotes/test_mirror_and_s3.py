import pytest

from indexer.errors import DocdeltaError
from indexer.remotes import download, publish
from indexer.remotes.errors import Transient
from indexer.remotes.mirror import token_variable
from indexer.remotes.names import require_https
from indexer.remotes.s3 import S3
from tests.support.generations import advance, blob, whole
from tests.support.stores import file_server


@pytest.fixture
def published(mirror, writer):
    advance(writer)
    publish(writer, mirror.write_to)
    return mirror


def test_a_mirror_is_read_only(published, writer):
    with pytest.raises(DocdeltaError, match="read-only"):
        publish(writer, published.read_from)


def test_a_token_goes_to_its_own_host_only(published, writer, reader, monkeypatch):
    monkeypatch.setenv("DOCDELTA_TOKEN_DOCS_EXAMPLE", "another host's")
    with file_server(published.root) as storage:
        published.server.intercept = lambda request: (
            (302, {"Location": storage.url + request.path})
            if request.headers["Authorization"] == "Bearer secret"
            else (401, {})
        )
        with pytest.raises(DocdeltaError, match="set DOCDELTA_TOKEN_127_0_0_1"):
            download(reader, published.read_from, allow_missing=True)
        assert published.server.seen == [("/current.json", None)]
        monkeypatch.setenv("DOCDELTA_TOKEN_127_0_0_1", "secret\n")
        download(reader, published.read_from)
    assert {token for _, token in storage.seen} == {None}
    assert whole(reader) == whole(writer)
    assert b"secret" not in (reader.path / "state.json").read_bytes()
    assert token_variable("https://my-docs.example:8/a") == "DOCDELTA_TOKEN_MY__DOCS_EXAMPLE"


def test_a_busy_mirror_is_retried(published, writer, reader):
    refusals = iter([(429, {"Retry-After": "0"}), (503, {}), None, (502, {})])
    published.server.intercept = lambda _: next(refusals, None)
    download(reader, published.read_from)
    assert whole(reader) == whole(writer)


def test_plain_http_is_for_loopback():
    for url in ("https://docs.example", "http://localhost:1", "http://127.0.0.2", "http://[::1]:1"):
        require_https(url)
    for url in (
        "http://docs.example",
        "http://127.0.0.1.example",
        "http://localhost.example",
        "http://192.0.2.1",
    ):
        with pytest.raises(DocdeltaError, match="use https"):
            require_https(url)


def test_a_missing_bucket_or_server_is_not_an_empty_remote(bucket, reader, tmp_path, monkeypatch):
    with pytest.raises(DocdeltaError, match=r"bucket .* does not exist"):
        download(reader, "s3://absent/docs", allow_missing=True)
    with file_server(tmp_path) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        for status, complaint in (403, "denies access"), (503, "cannot reach"):
            server.intercept = lambda _, status=status: (status, {})
            with pytest.raises(DocdeltaError, match=rf"\A.*{complaint}.*\Z"):
                download(reader, bucket.read_from, allow_missing=True)


def test_a_swap_that_times_out_but_lands_and_a_multipart_upload(bucket, writer, reader, monkeypatch):
    def swap(self, pointer, original=S3.swap):
        original(self, pointer)
        raise Transient("timed out")

    monkeypatch.setattr(S3, "swap", swap)
    advance(writer, {"model.gguf": blob("large", 6 << 20)})
    assert publish(writer, bucket.write_to).changed
    download(reader, bucket.read_from)
    assert whole(reader) == whole(writer)
