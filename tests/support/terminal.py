"""The real command, on a real pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

termios = pytest.importorskip("termios")
ROOT = Path(__file__).parent.parent.parent
DOCDELTA = [sys.executable, "-m", "indexer"]
_OURS = re.compile(r"\x1b\[[\d;]*m|\x1b\]8;[^\x1b\x07]*\x1b\\")
_TAKE_THE_TERMINAL = (
    "import os, signal, sys; os.login_tty(os.dup(0)); signal.signal(signal.SIGINT, signal.SIG_DFL); "
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


def unstyled(text):
    """Take away colours and links, and leave any other escape sequence."""
    return _OURS.sub("", text)


def links(text):
    return re.findall(r"\x1b\]8;[^;\x1b]*;([^\x1b]+)\x1b\\", text)


class Terminal:
    """`with Terminal(command) as terminal`, then `type`, `wait_for` and `finish`."""

    def __init__(self, command, rows=200, **variables):
        self._side, other = os.openpty()
        termios.tcsetwinsize(other, (rows, 80))
        unwanted = ("NO_COLOR", "PAGER", "LESS", "COLUMNS", "LINES")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        environment |= {"TERM": "xterm", "PYTHONUTF8": "1", "PYTHONPATH": str(ROOT)} | variables
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _TAKE_THE_TERMINAL, *map(str, command)], stdin=other, env=environment
        )
        os.close(other)
        self._data = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._side)

    @property
    def output(self):
        return self._data.decode(errors="replace").replace("\r\n", "\n")

    def type(self, keys):
        os.write(self._side, keys.encode())

    def wait_for(self, text):
        deadline = time.monotonic() + 120
        while text not in unstyled(self.output):
            assert time.monotonic() < deadline and self._read(), self.output

    def finish(self):
        while self._read():
            pass
        return self.process.wait(30)

    def _read(self):
        assert select.select([self._side], [], [], 120)[0], self.output
        with suppress(OSError):  # Linux ends a terminal with an error, and other systems with no data.
            data = os.read(self._side, 1 << 16)
            self._data += data
            return bool(data)
        return False


def on_terminal(*arguments, status=0, **options):
    with Terminal([*DOCDELTA, *arguments], **options) as terminal:
        assert terminal.finish() == status, terminal.output
        return terminal.output
