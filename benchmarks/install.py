"""Time a newcomer's first commands, with empty caches, in a fresh clone of the current commit.

    python -m benchmarks.install compile       the README's commands, which compile llama.cpp
    python -m benchmarks.install wheel FILE    a wheel from `.ci/wheel` on a loopback index, and no compiler

Both download every dependency and the default model, so the network's speed is part of each figure.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from benchmarks.common import Targets

ROOT = Path(__file__).parent.parent
QUERY, ANSWER = "roll back a bad publish", "publishing.md"
_PLACES = ("DOCDELTA_HOME", "HF_HOME", "UV_CACHE_DIR", "UV_TOOL_DIR", "UV_TOOL_BIN_DIR", "XDG_CACHE_HOME")
_DROPPED = ("CMAKE_ARGS", "HF_HUB_CACHE", "PYTHONPATH", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV")


class Newcomer:
    def __init__(self, scratch):
        self.scratch, self.clone = scratch, scratch / "fresh clone"
        subprocess.run(["git", "clone", "--quiet", ROOT, self.clone], check=True)
        self.env = {name: value for name, value in os.environ.items() if name not in _DROPPED}
        self.env |= {name: str(scratch / name) for name in _PLACES}
        self.env |= {"CCACHE_DISABLE": "1", "UV_PYTHON": str(Path(sys.executable).resolve())}
        self.installed = scratch / "UV_TOOL_BIN_DIR" / "docdelta"

    def run(self, *command, expect=""):
        """Return the seconds that the command took."""
        started, before = time.perf_counter(), os.times()
        done = subprocess.run(command, cwd=self.clone, env=self.env, capture_output=True, text=True)
        seconds, after = time.perf_counter() - started, os.times()
        if done.returncode or expect not in done.stdout:
            sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        print(f"{seconds:6.1f} s, {cpu:6.1f} s of CPU: {' '.join(map(str, command))}", flush=True)
        return seconds

    def hide_the_compiler(self):
        """Leave on the PATH only uv, git, and the programs that uv's launchers and git's scripts call."""
        folder = self.scratch / "path"
        folder.mkdir()
        for program in ("uv", "uvx", "git", "basename", "dirname", "realpath", "sed", "uname"):
            (folder / program).symlink_to(shutil.which(program))
        self.env["PATH"] = str(folder)


def with_compiler(newcomer, targets):
    targets.at_most("seconds for the first command", newcomer.run(*_uvx("update")), 150)
    # A second compile would now fail.
    newcomer.hide_the_compiler()
    newcomer.run(*_uvx("search", QUERY), expect=ANSWER)
    newcomer.run("uv", "tool", "install", ".")
    newcomer.run(newcomer.installed, "search", QUERY, expect=ANSWER)
    newcomer.run("uv", "run", "--locked", "--all-extras", "pytest", "--version")
    source = f"git+{newcomer.clone.as_uri()}"
    newcomer.run("uvx", "--from", source, "docdelta", "search", QUERY, expect=ANSWER)


def _uvx(*arguments):
    return ["uvx", "--from", ".", "docdelta", *arguments]


def with_wheel(newcomer, targets, wheel):
    index = newcomer.scratch / "index"
    index.mkdir()
    shutil.copy(wheel, index)
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    (index / "wheels.html").write_text(f'<a href="{wheel.name}#sha256={digest}">{wheel.name}</a>\n')
    newcomer.hide_the_compiler()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Downloads, directory=index)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        links = f"http://127.0.0.1:{server.server_port}/wheels.html"
        options = ["--no-sources", "--no-build-package", "llama-cpp-python", "--find-links", links]
        seconds = newcomer.run("uv", "tool", "install", ".", *options)
        server.shutdown()
    seconds += newcomer.run(newcomer.installed, "update")
    seconds += newcomer.run(newcomer.installed, "search", QUERY, expect=ANSWER)
    targets.at_most("seconds from install to the first answer", seconds, 45)


class _Downloads(SimpleHTTPRequestHandler):
    """Like GitHub with a release's files, this calls everything a download."""

    def guess_type(self, path):
        return "application/octet-stream"

    def log_message(self, *arguments):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scratch", type=Path, help="a new folder to work in and keep")
    ways = parser.add_subparsers(dest="way", required=True)
    ways.add_parser("compile")
    ways.add_parser("wheel").add_argument("file", type=Path)
    args = parser.parse_args()

    targets = Targets()
    with tempfile.TemporaryDirectory() as temporary:
        if args.scratch:
            args.scratch.mkdir(parents=True)
        newcomer = Newcomer((args.scratch or Path(temporary)).resolve())
        if args.way == "compile":
            with_compiler(newcomer, targets)
        else:
            with_wheel(newcomer, targets, args.file)
    targets.exit()


if __name__ == "__main__":
    main()
