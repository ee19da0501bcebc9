"""The stores on slow lines, behind proxies, and on services and file systems that lack something."""

import errno
import json
import os
import socketserver
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub import close_session

from indexer.errors import DocdeltaError
from indexer.generations import files
from indexer.remotes import download, publish, s3
from indexer.remotes.address import open_remote
from indexer.remotes.base import Plan
from indexer.remotes.errors import Conflict
from indexer.remotes.transfer import Meter
from tests.support.generations import advance, blob, whole
from tests.support.stores import relay


def publish_four(writer, store):
    """Return the number of generations that the store then holds."""
    for _ in range(4):
        advance(writer)
        assert publish(writer, store.write_to).changed
    return len({path.split("/")[1] for path in store.paths() if path.startswith("generations/")})


def test_a_plan_may_change_only_the_pointer(store, writer):
    generation = advance(writer)
    publish(writer, store.write_to)
    paths = store.paths()
    with closing(open_remote(store.write_to)) as first, closing(open_remote(store.write_to)) as second:
        for remote in (first, second):
            pointer = json.loads(remote.head())
            remote.prepare(public=False, force=False)
        long = json.dumps(pointer | {"note": "x" * 4_000_000}).encode()
        first.apply(Plan(generation, long), Meter(None))
        with pytest.raises(Conflict):
            second.apply(Plan(generation, json.dumps(pointer | {"note": ""}).encode()), Meter(None))
    with closing(open_remote(store.read_from)) as remote:
        assert (remote.head() == long, store.paths()) == (True, paths)


def test_an_upload_may_take_longer_than_a_silence(bucket, s3_endpoint, monkeypatch, tmp_path):
    monkeypatch.setattr(s3, "TIMEOUT_SECONDS", 0.1)
    (file := tmp_path / "file").write_bytes(blob("slow", 300_000))
    with relay(s3_endpoint, lambda data: time.sleep(0.05)) as slow:
        monkeypatch.setenv("AWS_ENDPOINT_URL", slow)
        open_remote(bucket.write_to).put("file", file)
    assert bucket.get("file") == file.read_bytes()


def test_generations_expire_without_bulk_delete(bucket, s3_endpoint, writer, monkeypatch):
    with relay(s3_endpoint, lambda data: b"?delete" in data and 501) as limited:
        monkeypatch.setenv("AWS_ENDPOINT_URL", limited)
        assert publish_four(writer, bucket) == 3


def test_a_failure_to_expire_is_a_warning(bucket, s3_endpoint, writer, monkeypatch, caplog):
    with relay(s3_endpoint, lambda data: data.startswith(b"DELETE") and 403) as limited:
        monkeypatch.setenv("AWS_ENDPOINT_URL", limited)
        assert publish_four(writer, bucket) == 4
    [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "still readable" in warning
    assert "denies access" in warning


@pytest.fixture(params=["dataset", "mirror"])
def proxied(request, writer, monkeypatch):
    """Return a remote that holds an index, its server's URL, and a function that sets the proxy."""
    store = request.getfixturevalue(request.param)
    advance(writer)
    publish(writer, store.write_to)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    close_session()
    server = store.hub if request.param == "dataset" else store.server
    yield store.read_from, server.url, lambda proxy: monkeypatch.setenv("ALL_PROXY", proxy)
    close_session()


def test_a_socks_proxy_is_used(proxied, writer, reader):
    remote, url, use_proxy = proxied
    with relay(url, (sent := []).append, socks=True) as proxy:
        use_proxy(proxy)
        download(reader, remote)
    assert whole(reader) == whole(writer)
    assert any(b"model.gguf" in data for data in sent)


class NoProxy(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(256)
        self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")


def test_a_bad_proxy_is_one_line_without_its_password(proxied, reader):
    remote, _, use_proxy = proxied

    def check(proxy):
        close_session()
        use_proxy(proxy)
        with pytest.raises(DocdeltaError, match=r"\A.*ALL_PROXY.*\Z") as error:
            download(reader, remote)
        assert "hunter2" not in str(error.value)

    with socketserver.TCPServer(("127.0.0.1", 0), NoProxy) as server:
        address = f"me:hunter2@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for proxy in (f"socks5://{address}", f"socks4://{address}", f"http://{address}x"):
            check(proxy)
        server.shutdown()
    check(f"socks5://{address}")  # Nothing listens there now.


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_folder_needs_neither_hard_links_nor_inode_numbers(folder, writer, reader, monkeypatch):
    def stat(path, real=Path.stat, **options):
        facts = real(path, **options)
        return os.stat_result((facts[0], 0, *facts[2:])) if path.is_relative_to(folder.root) else facts

    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    monkeypatch.setattr(Path, "stat", stat)
    assert publish_four(writer, folder) == 3
    assert publish(writer, folder.write_to).files_transferred == 0
    download(reader, folder.read_from)
    assert whole(reader) == whole(writer)


@pytest.mark.parametrize(
    ("code", "remedy"), [(errno.EROFS, "permissions"), (errno.ENOSPC, "disk space"), (errno.EIO, "mounted")]
)
def test_a_folder_that_cannot_be_written_names_the_cause(folder, writer, monkeypatch, code, remedy):
    advance(writer)
    monkeypatch.setattr(files, "sync", failing(code))
    with pytest.raises(DocdeltaError, match=f"{os.strerror(code)}; .*{remedy}"):
        publish(writer, folder.write_to)
