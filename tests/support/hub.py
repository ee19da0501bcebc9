"""A loopback imitation of the Hugging Face Hub, for the real client. It counts bytes and injects faults.

with Hub() as hub:
    hub.use(monkeypatch)  # or pass hub.environment(folder) to a subprocess
"""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

TOKEN = "hf_loopback"
ID_TOKEN = "loopback-id-token"
LFS = "filter=lfs diff=lfs merge=lfs -text"
ATTRIBUTES = f"*.parquet {LFS}\n".encode()
LARGE = 10_000_000
"""Text files below this size travel inside the commit, as base64; all others go through LFS."""


@dataclass(frozen=True)
class Blob:
    data: bytes
    lfs: bool = False

    @property
    def sha256(self):
        return hashlib.sha256(self.data).hexdigest()

    @property
    def git_id(self):
        return hashlib.sha1(b"blob %d\0%b" % (len(self.data), self.data)).hexdigest()


@dataclass
class Repo:
    private: bool = True
    commits: dict = field(default_factory=lambda: {"0" * 40: {".gitattributes": Blob(ATTRIBUTES)}})
    objects: dict = field(default_factory=dict)

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def at(self, revision):
        return self.commits[self.head if revision == "main" else revision]


@dataclass
class Reply:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    cut: int | None = None
    """Close the connection after this many bytes of the body."""


@dataclass
class Fault:
    pattern: str
    action: object
    times: int


def answer(status, **headers):
    """A fault: refuse the request."""
    return lambda serve: Reply(
        status, {"error": "injected"}, {k.replace("_", "-"): v for k, v in headers.items()}
    )


def lose_reply(serve):
    """A fault: carry the request out, then answer as a gateway that timed out."""
    serve()
    return Reply(504, {"error": "gateway time-out"})


def cut_short(serve):
    reply = serve()
    reply.cut = len(reply.body) // 2
    return reply


def corrupt(serve):
    reply = serve()
    reply.body = bytes([reply.body[0] ^ 1]) + reply.body[1:]
    return reply


class Hub:
    def __init__(self):
        self.repos = {}
        self.requests = []
        self.operations = []
        """The number of operations in each commit."""
        self.bytes_in = self.bytes_out = 0
        self._faults = []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self._server.handle_error = lambda *_: None  # Clients are killed on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, home):
        """Variables that send a new process to this Hub alone, with its client's files under `home`."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "0",
        }

    def use(self, monkeypatch):
        """Send this process here. The client reads its environment once, on import."""
        from huggingface_hub import constants

        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)

    def take_traffic(self):
        """Bytes on the wire since the last call, both ways, with headers."""
        with self._lock:
            total, self.bytes_in, self.bytes_out = self.bytes_in + self.bytes_out, 0, 0
            self.requests.clear()
            return total

    def fault(self, pattern, action, times=1):
        """Let `action(serve) -> Reply` answer the next requests whose "METHOD path" matches."""
        self._faults.append(Fault(pattern, action, times))

    def heal(self):
        self._faults.clear()

    def handle(self, method, path, headers, body):
        def serve():
            with self._lock:
                return self._route(method, path, headers.get("Authorization") == f"Bearer {TOKEN}", body)

        with self._lock:
            self.requests.append(line := f"{method} {path}")
            fault = next((f for f in self._faults if f.times and re.search(f.pattern, line)), None)
            if fault:
                fault.times -= 1
        return fault.action(serve) if fault else serve()

    def _route(self, method, path, signed_in, body):
        if path == "/oauth/token":
            granted = ID_TOKEN.encode() in body
            return Reply(200, {"access_token": TOKEN, "expires_in": 3600}) if granted else Reply(401)
        if path == "/api/validate-yaml":
            yaml.safe_load(json.loads(body)["content"].split("---\n")[1])
            return Reply(200, {"errors": [], "warnings": []})
        if path == "/api/repos/create":
            return self._create(json.loads(body)) if signed_in else Reply(401, {"error": "Sign in"})
        if upload := re.fullmatch(r"/lfs/(.+)/(\w+)", path):
            assert hashlib.sha256(body).hexdigest() == upload[2]
            self.repos[upload[1]].objects[upload[2]] = Blob(body, lfs=True)
            return Reply()
        match = re.fullmatch(
            r"(?:/api)?/datasets/([^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)/([^/]+)(?:/(.+))?)?", path
        )
        if not match:
            return Reply(404, {"error": "No such route"})
        name, verb, revision, rest = match.groups()
        repo = self.repos.get(name)
        if repo is None or (repo.private and not signed_in):
            return Reply(404 if signed_in else 401, {"error": "Not found"}, {"X-Error-Code": "RepoNotFound"})
        if verb in ("preupload", "info", "commit") and not signed_in:
            return Reply(403, {"error": "Read only"})
        if verb in (None, "revision"):
            return Reply(200, {"id": name, "sha": repo.head, "private": repo.private})
        if verb == "info":
            return Reply(200, {"objects": [self._batch(name, item) for item in json.loads(body)["objects"]]})
        if verb == "commit":
            return self._commit(name, [json.loads(line) for line in body.splitlines()])
        return self._look(repo, verb, revision, rest, body)

    def _look(self, repo, verb, revision, path, body):
        tree = repo.at(revision)
        if verb == "tree":
            return Reply(200, [_entry(path, blob) for path, blob in tree.items()])
        if verb == "paths-info":
            paths = parse_qs(body.decode()).get("paths", [])
            return Reply(200, [_entry(path, tree[path]) for path in paths if path in tree])
        if verb == "preupload":
            return Reply(200, {"files": [_mode(file, tree) for file in json.loads(body)["files"]]})
        if path not in tree:
            return Reply(404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound"})
        commit = repo.head if revision == "main" else revision
        return Reply(200, tree[path].data, {"ETag": f'"{tree[path].git_id}"', "X-Repo-Commit": commit})

    def _create(self, request):
        name = f"{request['organization']}/{request['name']}"
        status = 409 if name in self.repos else 200
        self.repos.setdefault(name, Repo(private=request.get("visibility") == "private"))
        return Reply(status, {"url": f"{self.url}/datasets/{name}"})

    def _batch(self, name, item):
        if item["oid"] in self.repos[name].objects:
            return item
        return item | {"actions": {"upload": {"href": f"{self.url}/lfs/{name}/{item['oid']}"}}}

    def _commit(self, name, lines):
        repo = self.repos[name]
        if lines[0]["value"].get("parentCommit", repo.head) != repo.head:
            return Reply(412, {"error": "A commit has happened since"})
        tree = dict(repo.files)
        for line in lines[1:]:
            kind, value = line["key"], line["value"]
            if kind == "file":
                tree[value["path"]] = Blob(base64.b64decode(value["content"]))
            elif kind == "lfsFile":
                tree[value["path"]] = repo.objects[value["oid"]]
            elif kind == "deletedFolder":
                inside = [path for path in tree if path.startswith(value["path"].rstrip("/") + "/")]
                assert inside
                for path in inside:
                    del tree[path]
            else:
                del tree[value["path"]]
        _track(tree, [line["value"]["path"] for line in lines if line["key"] == "lfsFile"])
        self.operations.append(len(lines) - 1)
        repo.commits[commit := f"{len(repo.commits):040x}"] = tree
        return Reply(200, {"commitOid": commit, "commitUrl": f"{self.url}/datasets/{name}/commit/{commit}"})


def _track(tree, paths):
    """As the Hub does, give each large file that no pattern covers a line in `.gitattributes`."""
    text = tree[".gitattributes"].data.decode()
    patterns = [line.split()[0] for line in text.splitlines()]
    for path in paths:
        if not any(fnmatchcase(path, pattern) for pattern in patterns):
            text += f"{path} {LFS}\n"
    tree[".gitattributes"] = Blob(text.encode())


def _entry(path, blob):
    entry = {"type": "file", "path": path, "size": len(blob.data), "oid": blob.git_id}
    if blob.lfs:
        entry["lfs"] = {"oid": blob.sha256, "size": len(blob.data), "pointerSize": 130}
    return entry


def _mode(file, tree):
    binary = b"\0" in base64.b64decode(file["sample"]) or file["path"].endswith(".parquet")
    mode = "lfs" if binary or file["size"] >= LARGE else "regular"
    old = tree.get(file["path"])
    oid = old and (old.sha256 if old.lfs else old.git_id)
    return {"path": file["path"], "uploadMode": mode, "shouldIgnore": False, "oid": oid}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        hub = self.server.hub
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = hub.handle(self.command, unquote(urlsplit(self.path).path), self.headers, body)
        data, headers = reply.body, dict(reply.headers)
        if not isinstance(data, bytes):
            data, headers["Content-Type"] = json.dumps(data).encode(), "application/json"
        lines = [f"HTTP/1.1 {reply.status} -", f"Content-Length: {len(data)}"]
        head = "\r\n".join([*lines, *(f"{key}: {value}" for key, value in headers.items()), "", ""]).encode()
        data = b"" if self.command == "HEAD" else data[: reply.cut]
        with hub._lock:
            hub.bytes_in += len(self.raw_requestline) + len(self.headers.as_bytes()) + len(body)
            hub.bytes_out += len(head) + len(data)
        self.wfile.write(head + data)
        self.close_connection = reply.cut is not None

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
