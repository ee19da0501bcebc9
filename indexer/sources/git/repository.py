"""A temporary bare clone that holds only the commits and files that are asked for."""

import logging
import re
import signal
import subprocess
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

from indexer.config.settings import SourceConfig, is_local
from indexer.errors import DocdeltaError, NotFound, Unreachable
from indexer.sources.credentials import Credentials
from indexer.sources.local_git import plain_environment
from indexer.sources.locations import local_path, without_credentials
from indexer.text.addresses import is_web

log = logging.getLogger(__name__)


_REMOTE = re.compile(r"(https?|ssh|git)://[^-]|\w[\w.-]*@\w[\w.-]*:(?![:-])", re.I)
_SSH = re.compile(r"ssh://|[\w.-]+@", re.I)
_REF = re.compile(r"(?![-+])[^\x00-\x20~^:?*[\\]+")
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")
# Git has one exit status for every failure, so only its words, in the C locale, tell them apart.
_NO_SUCH_REF = "couldn't find remote ref"
_OTHER_HASH = re.compile(r"mismatched algorithms|does not support this repository's object format")
_FORBIDDEN_PROTOCOL = re.compile(r"transport '.*' not allowed")
THROTTLED = re.compile(r"(?:returned error:|HTTP) (?:403|429)")
"""A host that limits anonymous requests answers with one of these statuses."""
_CREDENTIAL_HELPER = (
    '!f() { printf "username=%s\\npassword=%s\\n" "$DOCDELTA_GIT_USER" "$DOCDELTA_GIT_PASSWORD"; }; f'
)


class Entry(NamedTuple):
    mode: str
    id: str
    path: bytes


@contextmanager
def open_repository(config: SourceConfig) -> Iterator["Repository"]:
    with ExitStack() as stack:
        yield Repository(config, stack.enter_context(TemporaryDirectory(prefix="docdelta-git-")), stack)


class Repository:
    def __init__(
        self, config: SourceConfig, directory: str, stack: ExitStack, *, is_anonymous: bool = False
    ) -> None:
        """An anonymous clone does not use the credential helpers and headers of the user's own git."""
        location = config.location.removeprefix("git+")
        self._credentials = Credentials.of(config)
        self._url = _remote_url(location)
        self._scratch, self._stack = Path(directory), stack
        self._environment = _environment(self._url, self._credentials, is_anonymous)
        self._may_sign_in = not is_anonymous
        self._sizes: dict[str, int] = {}
        self._lock = threading.RLock()
        """The threads that serve workers download and read too."""
        self._create("sha1")

    def _create(self, hash: str) -> None:
        """Start an empty clone. The hash must be the origin's, whatever the user's own default is."""
        self._directory = str(self._scratch / hash)
        self._git("init", "--quiet", "--bare", "--template=", f"--object-format={hash}")

    def answers_within(self, seconds: float) -> bool:
        """Git waits minutes for a host that never answers. This asks for nothing, and waits less."""
        command = self._command("ls-remote", "--heads", "origin", "no-such-branch")
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=self._environment, start_new_session=True
        ) as probe:
            try:
                probe.wait(seconds)
            except subprocess.TimeoutExpired:
                _end(probe.pid)
                return False
        return True

    def tags(self) -> list[str]:
        listing = self._git("ls-remote", "--tags", "--refs", "origin").decode(errors="replace")
        return [line.partition("\trefs/tags/")[2] for line in listing.splitlines()]

    def fetch(self, refs: Sequence[str]) -> list[str]:
        """Get the trees of branches, tags or commits, without their files. Return each commit's ID."""
        for ref in refs:
            if not _REF.fullmatch(ref):
                raise DocdeltaError(f"{ref!r} is not the name of a branch, tag or commit", "correct `ref`")
        names = [f"refs/docdelta/{number}" for number in range(len(refs))]
        refspecs = [f"+{ref}:{name}" for ref, name in zip(refs, names, strict=True)]
        try:
            self._fetch(refspecs, "--depth=1")
        except DocdeltaError:
            if not _COMMIT_ID.fullmatch(refs[0]):
                raise
            # Only the history can expand a short commit ID. Stating a depth makes git refuse a server of
            # plain files, from which a filtered fetch would start itself again without end.
            self._fetch(["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], f"--depth={2**31 - 1}")
            names = list(refs)
        return self._arrived(names)

    def fetch_commit(self, commit: str) -> str:
        """Unlike `fetch`, this never falls back on the whole history."""
        self._fetch([f"+{commit}:refs/docdelta/0"], "--depth=1")
        return self._arrived(["refs/docdelta/0"])[0]

    def _arrived(self, names: Sequence[str]) -> list[str]:
        """Take note of what a fetch has brought, and return the IDs of the commits with these names."""
        self._measure([], "--batch-all-objects", "--unordered")
        peeled = [name + "^{}" for name in names]  # An annotated tag has an ID of its own.
        found = self._git("cat-file", "--batch-check=%(objectname)", lines=peeled).decode().splitlines()
        for name, commit in zip(names, found, strict=True):
            if not _COMMIT_ID.fullmatch(commit):
                raise NotFound(f"{self._url} has no branch, tag or single commit {name}", "correct `ref`")
        return found

    def listing_exceeds(self, commit: str, limit: int) -> bool:
        """Whether the list of a commit's files has over `limit` bytes. No more than that is read."""
        command = self._command("ls-tree", "-r", "-z", commit)
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self._environment) as trial:
            size = len(trial.stdout.read(limit + 1)) if trial.stdout else 0
            trial.kill()
        return size > limit

    def entries(self, commit: str) -> Iterator[Entry]:
        for line in self._git("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, _, id = facts.decode().split()
            yield Entry(mode, id, path)

    def download(self, blobs: Iterable[str]) -> None:
        """Get, in one request, those of the files that are not here yet."""
        with self._lock:
            if missing := sorted({blob for blob in blobs if not self.has(blob)}):
                self._fetch(missing)
                self._measure(missing)

    def has(self, blob: str) -> bool:
        return blob in self._sizes

    def size(self, blob: str) -> int:
        """Return a file's size, or zero if it was not downloaded."""
        return self._sizes.get(blob, 0)

    def read(self, blob: str) -> bytes:
        with self._lock:
            self.download([blob])
            return self._read(blob)

    def _read(self, blob: str) -> bytes:
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests and replies
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise DocdeltaError(f"git lost a file of {self._url}", "check the space for temporary files")
        size = int(header[2])
        return replies.read(size + 1)[:size]  # A line feed follows the file.

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        command = self._command("cat-file", "--batch")
        pipe = subprocess.PIPE
        return self._stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=self._environment)
        )

    def _fetch(self, wanted: Sequence[str], *options: str) -> None:
        command = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "--stdin", *options, "origin")
        try:
            self._git(*command, lines=wanted)
        except DocdeltaError as error:
            if not _OTHER_HASH.search(error.cause):
                raise
            # Asking for the hash first would cost every other repository a connection.
            self._create("sha256")
            self._git(*command, lines=wanted)

    def _measure(self, blobs: Sequence[str], *options: str) -> None:
        listing = self._git("cat-file", "--batch-check=%(objectname) %(objectsize)", *options, lines=blobs)
        for line in listing.decode().splitlines():
            id, size = line.split()
            self._sizes[id] = int(size)

    def _command(self, *arguments: str) -> list[str]:
        return ["git", "--git-dir", self._directory, *arguments]

    def _git(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        done = self._run(arguments, lines)
        if done.returncode and THROTTLED.search(done.stderr.decode(errors="replace")) and self._sign_in():
            done = self._run(arguments, lines)
        if done.returncode:
            raise self._failure(done.stderr)
        return done.stdout

    def _run(self, arguments: Sequence[str], lines: Sequence[str] = ()) -> subprocess.CompletedProcess[bytes]:
        # The credentials are in the environment, so neither the arguments nor the URL has any.
        log.debug("Running git %s on %s, with %d lines of input", " ".join(arguments), self._url, len(lines))
        try:
            done = subprocess.run(
                self._command(*arguments),
                input="".join(f"{line}\n" for line in lines).encode(),
                capture_output=True,
                env=self._environment,
                start_new_session=bool(_SSH.match(self._url)),  # With no terminal, ssh cannot prompt.
            )
        except FileNotFoundError as error:
            raise DocdeltaError("git is not installed", "install it to index a repository") from error
        if done.returncode == -signal.SIGINT:
            raise KeyboardInterrupt  # Python tells only its main thread, and the host is not at fault.
        return done

    def _sign_in(self) -> bool:
        """Send the user's credentials with every later request. Return False if there are none to try.

        Git sends them only after a 401, which a host that throttles anonymous requests never gives.
        """
        if not self._may_sign_in:
            return False
        self._may_sign_in = False
        real_url = self._run(["ls-remote", "--get-url", "origin"]).stdout.decode().strip()
        answer = self._run(["credential", "fill"], [f"url={real_url}"]).stdout
        fields = dict(re.findall(rb"^(username|password)=(.*)", answer, re.MULTILINE))
        if len(fields) != 2:
            return False
        login = b64encode(fields[b"username"] + b":" + fields[b"password"]).decode()
        settings = _headers(real_url, {"Authorization": f"Basic {login}"})
        self._environment = _with_settings(self._environment, settings)
        return True

    def _failure(self, stderr: bytes) -> DocdeltaError:
        said = self._credentials.redact(stderr).decode(errors="replace").splitlines()
        cause = next((line for line in said if line.startswith(("fatal:", "error:", "ssh:"))), "git failed")
        remedy = "check its address and `ref`, and for a private one `token_env`"
        if _FORBIDDEN_PROTOCOL.search(cause):
            remedy = "your git forbids that, by `protocol.allow` or GIT_ALLOW_PROTOCOL"
        elif THROTTLED.search(cause):
            remedy = "try again later, or sign in with a credential helper of git or with `token_env`"
        failure = NotFound if _NO_SUCH_REF in cause else Unreachable
        cause = cause.removeprefix("fatal: ").rstrip(".")
        return failure(f"cannot read the repository {self._url}: {cause}", remedy)


def _end(pid: int) -> None:
    """End git, and the helper that it started to make the connection."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (*process.children(recursive=True), process):
            each.kill()


def _remote_url(location: str) -> str:
    """Return a URL that can be shown, and that git cannot take for an option or a command."""
    if is_local(location):
        return str(local_path(location))
    if not _REMOTE.match(location) or not location.isprintable():
        raise DocdeltaError(
            f"{without_credentials(location)!r} is not a git address",
            "use https://, ssh://, git:// or a path",
        )
    return without_credentials(location)


def _environment(url: str, credentials: Credentials, is_anonymous: bool) -> dict[str, str]:
    """Settings travel in variables, so that no secret is in a file or in the list of processes."""
    environment = plain_environment()
    settings = [
        ("remote.origin.url", url),
        ("fetch.negotiationAlgorithm", "noop"),
        ("fetch.recurseSubmodules", "false"),
        ("fetch.unpackLimit", "1"),
        ("maintenance.auto", "false"),
        ("gc.auto", "0"),
        ("http.lowSpeedLimit", "1"),
        ("http.lowSpeedTime", "120"),
    ]
    if is_anonymous:
        settings += [("credential.helper", ""), ("http.extraHeader", "")]
    if is_local(url):
        settings.append(("remote.origin.uploadpack", "git -c uploadpack.allowFilter=true upload-pack"))
    if is_web(url):
        login = ("x-access-token", credentials.token) if credentials.token else credentials.login
        if login:
            parts = urlsplit(url)
            origin = f"{parts.scheme}://{parts.netloc}"
            settings += [("credential.helper", ""), (f"credential.{origin}.helper", _CREDENTIAL_HELPER)]
            environment["DOCDELTA_GIT_USER"], environment["DOCDELTA_GIT_PASSWORD"] = login
        if credentials.headers:
            settings += _headers(url, credentials.headers)
    # GIT_ALLOW_PROTOCOL is left alone, since setting it would override the user's `protocol.allow`.
    return _with_settings(environment, settings) | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "GCM_INTERACTIVE": "never",
        "SSH_ASKPASS_REQUIRE": "never",
        "LC_ALL": "C",
    }


def _headers(url: str, headers: dict[str, str]) -> list[tuple[str, str]]:
    """Return the settings that send secret headers. Redirects are off, since git would send them along."""
    # A setting for this very URL wins over the user's own for its host.
    section = f"http.{without_credentials(url)}"
    extra = [(f"{section}.extraHeader", f"{name}: {value}") for name, value in headers.items()]
    return [(f"{section}.followRedirects", "false"), *extra]


def _with_settings(environment: dict[str, str], settings: list[tuple[str, str]]) -> dict[str, str]:
    """Add settings of git to those that the variables already hold."""
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | added
