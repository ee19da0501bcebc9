"""A real git repository to index, which can also be served over HTTP."""

import gzip
import os
import subprocess
from email import message_from_bytes
from pathlib import Path

from tests.support.site import Answer

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_SYSTEM": os.devnull,
    **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def write_files(root, files):
    """Write text or bytes to each relative path, or for None delete it."""
    for name, content in files.items():
        path = Path(root, name)
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


class Repo:
    def __init__(self, path, hash="sha1"):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", f"--object-format={hash}")

    @property
    def url(self):
        return f"git+{self.path.as_uri()}"

    def git(self, *arguments):
        command = ["git", "-C", str(self.path), *arguments]
        return subprocess.check_output(command, env=os.environ | _ENVIRONMENT, text=True).strip()

    def commit(self, files, tag=None):
        """Apply `write_files`, commit everything, and return the commit's ID."""
        write_files(self.path, files)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        if tag:
            self.git("tag", "--annotate", "--message=Release", tag)
        return self.git("rev-parse", "HEAD")

    def serve(self, request):
        """A route for a `Site`, which serves the repository as `/repo.git`."""
        path, _, query = request.path.removeprefix("/repo.git").partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": f"/.git{path}",
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        if "Content-Encoding" in request.headers:
            request.body = gzip.decompress(request.body)
        command = ["git", "-c", "uploadpack.allowFilter=true", "http-backend"]
        output = subprocess.check_output(
            command, input=request.body, env=os.environ | _ENVIRONMENT | variables
        )
        head, _, body = output.partition(b"\r\n\r\n")
        headers = message_from_bytes(head)
        return Answer(body, int(headers.get("Status", "200")[:3]), headers["Content-Type"], etag=False)
