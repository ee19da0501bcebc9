"""Run CLI commands in processes that are killed, or run out of disk, at a chosen point.

A server imports the libraries once and forks for each command, which makes hundreds of runs affordable.
A *step* is a change to a file or directory, or a request that changes a remote. LanceDB's native code writes
unseen between two steps, inside the staging directory; `kill_after` reaches into it.
"""

import errno
import faulthandler
import gc
import importlib
import itertools
import json
import os
import pkgutil
import resource
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.unfinished import be_eager

EXHAUSTIVE = bool(os.environ.get("DOCDELTA_EXHAUSTIVE"))
GROWING = {"open", "os.mkdir", "os.link", "os.symlink"}
_EVENTS = GROWING | {"os.rename", "os.remove", "os.rmdir", "os.truncate", "remote.write"}
_TRACE = "step: "


@dataclass
class Result:
    status: int
    out: str
    err: str
    seconds: float

    @property
    def killed(self):
        return self.status == -signal.SIGKILL

    def json(self):
        assert self.status == 0, (self.status, self.err)
        return json.loads(self.out)


class Stopper:
    def __init__(self, environment):
        self._server = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.communicate()

    def run(self, *argv, **fault):
        """The fault is `kill_at=STEP`, `kill_after=SECONDS`, `full_at=STEP` or `max_file_size=BYTES`.

        With `eager`, an update writes an unfinished generation at every chance.
        """
        return self.together([argv], **fault)[0]

    def steps(self, *argv, every_pass=EXHAUSTIVE, eager=False):
        """Run a command, and list its steps as [place in the code, pass].

        Of a loop over files, the middle pass stands for all, unless every pass is asked for.
        """
        result = self.run(*argv, trace=True, eager=eager)
        assert result.status == 0, result.err
        places = Counter(line.removeprefix(_TRACE) for line in result.err.splitlines() if _TRACE in line)
        return [
            [place, n]
            for place, count in places.items()
            for n in (range(count) if every_pass else [count // 2])
        ]

    def together(self, commands, **fault):
        request = {"commands": [[*map(str, argv), "--json"] for argv in commands], **fault}
        print(json.dumps(request), file=self._server.stdin, flush=True)
        return [Result(*result) for result in json.loads(self._server.stdout.readline())]


def _place(event):
    """Where in docdelta's code a write comes from."""
    frames = traceback.walk_stack(sys._getframe())
    lines = (f"{Path(frame.f_code.co_filename).stem}:{line}" for frame, line in frames if _is_ours(frame))
    return " ".join([event, *lines])


def _is_ours(frame):
    return frame.f_globals.get("__name__", "").startswith("indexer.")


def _watch(trace=False, kill_at=None, full_at=None):
    passes, full = defaultdict(itertools.count), threading.Event()

    def reach(event, before_dying=lambda: None):
        step = [place := _place(event), next(passes[place])]
        if trace:
            os.write(2, f"{_TRACE}{place}\n".encode())
        if step == kill_at:
            before_dying()
            os.killpg(0, signal.SIGKILL)
        if step == full_at:
            full.set()

    def hook(event, args):
        if event == "open":
            if isinstance(args[0], int) or not args[2] & (os.O_WRONLY | os.O_RDWR) or args[0] == os.devnull:
                return
        elif event not in _EVENTS or (event == "os.mkdir" and Path(args[0]).exists()):
            return
        reach(event)
        if full.is_set() and event in GROWING:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(args[0]))
        if event == "open" and args[2] & os.O_TRUNC:
            reach("write", lambda: os.open(args[0], args[2]))  # The file is there, and still empty.

    sys.addaudithook(hook)


def _announce_remote_writes():
    import httpx2

    from indexer.remotes.s3 import S3

    def announce(owner, name, writes=lambda *_, **__: True):
        original = getattr(owner, name)

        def wrapper(*args, **kwargs):
            if writes(*args, **kwargs):
                sys.audit("remote.write")
            return original(*args, **kwargs)

        setattr(owner, name, wrapper)

    announce(httpx2.Client, "send", lambda _, request, **__: request.method not in ("GET", "HEAD"))
    for name in ("put", "copy", "swap", "delete"):
        announce(S3, name)


def _start(main, argv, directory, max_file_size=None, eager=False, **fault):
    out, err = os.pipe(), os.pipe()
    if pid := os.fork():
        os.close(out[1])
        os.close(err[1])
        return pid, out[0], err[0]
    status = 70
    try:
        os.setpgid(0, 0)
        os.chdir(directory)
        os.dup2(out[1], 1)
        os.dup2(err[1], 2)
        if max_file_size is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))
        if eager:
            be_eager(setattr)
        if fault:
            _watch(**fault)
        status = main(argv)
    except SystemExit as stop:
        status = stop.code
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status or 0)


def _finish(pid, out, err, kill_after):
    started, texts, reading = time.monotonic(), {out: b"", err: b""}, {out, err}
    while reading:
        wait = None if kill_after is None else max(started + kill_after - time.monotonic(), 0)
        if not (ready := select.select(reading, [], [], wait)[0]):
            os.kill(pid, signal.SIGKILL)
            kill_after = None
        for descriptor in ready:
            texts[descriptor] += (data := os.read(descriptor, 1 << 16))
            if not data:
                reading.remove(descriptor)
                os.close(descriptor)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return status, texts[out].decode(), texts[err].decode(), time.monotonic() - started


def _serve():
    import indexer
    from indexer.cli import main
    from indexer.errors import DocdeltaError

    own = [module.name for module in pkgutil.walk_packages(indexer.__path__, "indexer.")]
    for module in (*_LIBRARIES, *(name for name in own if not name.endswith("__main__"))):
        with suppress(ImportError, DocdeltaError):  # An extra is not installed.
            importlib.import_module(module)
    _announce_remote_writes()
    gc.freeze()
    faulthandler.enable()
    warnings.filterwarnings("ignore", ".*fork")
    with tempfile.TemporaryDirectory() as directory:
        for line in sys.stdin:
            fault = json.loads(line)
            commands, kill_after = fault.pop("commands"), fault.pop("kill_after", None)
            children = [_start(main, argv, directory, **fault) for argv in commands]
            print(json.dumps([_finish(*child, kill_after) for child in children]), flush=True)


_LIBRARIES = ("filelock", "lancedb", "lancedb.table", "llama_cpp", "pyarrow.dataset", "tenacity", "tqdm")

if __name__ == "__main__":
    _serve()
