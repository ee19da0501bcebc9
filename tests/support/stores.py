"""Each kind of remote on loopback, with a back door through which a test can see and damage its files."""

import logging
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from uuid import uuid4

from indexer.generations.files import list_files
from tests.support.hub import Blob


class FolderStore:
    def __init__(self, root):
        self.root = root
        self.write_to = self.read_from = str(root)

    def paths(self):
        return list_files(self.root)

    def get(self, path):
        return (self.root / path).read_bytes()

    def put(self, path, data):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).unlink(missing_ok=True)
        (self.root / path).write_bytes(data)

    def delete(self, path):
        (self.root / path).unlink()


class HubStore:
    def __init__(self, hub, name="team/docs"):
        self.hub = hub
        self.write_to = self.read_from = name

    @property
    def _files(self):
        return self.hub.repos[self.write_to].files

    def paths(self):
        return sorted(self._files)

    def get(self, path):
        return self._files[path].data

    def put(self, path, data):
        self._files[path] = Blob(data, lfs=b"\0" in data)

    def delete(self, path):
        del self._files[path]


class BucketStore:
    def __init__(self, endpoint):
        import httpx
        from obstore.store import S3Store

        bucket = uuid4().hex
        httpx.put(f"{endpoint}/{bucket}", verify=False).raise_for_status()
        self.write_to = self.read_from = f"s3://{bucket}/team/docs"
        self._store = S3Store(bucket, prefix="team/docs", client_options={"allow_http": True})

    def paths(self):
        return sorted(item["path"] for item in self._store.list().collect())

    def get(self, path):
        return bytes(self._store.get(path).bytes())

    def put(self, path, data):
        self._store.put(path, data)

    def delete(self, path):
        self._store.delete(path)


def s3_environment(endpoint):
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@contextmanager
def s3_server():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    finally:
        server.stop()


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers.get("Authorization")))
        if not (refusal := self.server.intercept(self)):
            return super().do_GET()
        status, headers = refusal
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        return self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def file_server(root):
    """Serve a folder. `server.intercept(request)` may return a status and headers to send instead."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=root)) as server:
        server.url, server.seen, server.intercept = (
            f"http://127.0.0.1:{server.server_port}",
            [],
            lambda _: None,
        )
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        if self.server.socks:
            client.recv(256)
            client.sendall(b"\5\0")  # No authentication is needed.
            client.recv(256)
            client.sendall(b"\5\0\0\1" + bytes(6))  # It is connected.
        with socket.create_connection(self.server.target) as upstream, suppress(OSError):
            while True:
                sender = select.select([client, upstream], [], [])[0][0]
                if not (data := sender.recv(1 << 16)):
                    return
                if sender is upstream:
                    client.sendall(data)
                elif refusal := self.server.intercept(data):
                    client.sendall(
                        b"HTTP/1.1 %d -\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % refusal
                    )
                else:
                    upstream.sendall(data)


@contextmanager
def relay(url, intercept, socks=False):
    """Pass every connection on to one loopback server, and yield the relay's own address.

    `intercept(data)` sees each piece that a client sends, and may return a status with which to refuse it.
    """
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as server:
        server.target, server.daemon_threads = ("127.0.0.1", urlsplit(url).port), True
        server.intercept, server.socks = intercept, socks
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{'socks5' if socks else 'http'}://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
