"""Run calls in a process of their own, and end it when one takes too much time or memory.

Only a process can be stopped in the middle of C code. It is a fresh interpreter, not a fork, so it
has none of its parent's threads, locks or memory.
"""

import faulthandler
import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any, Literal

from indexer.errors import DocdeltaError
from indexer.system.runtime import collect_garbage_rarely

CHECK_SECONDS = 0.05
WAITING_FACTOR = 10
"""A call that uses no processor, or whose parent has died, ends after this many times its seconds."""

# With -P, no module is imported from the current directory, which may hold what is being indexed.
_START = ("-P", "-c", f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.serve(sys.argv[1])")


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    """This limits processor time, which a busy machine does not use up."""
    memory: int
    """This limits the process's resident bytes. Address space that is only reserved does not count."""
    answer: Callable[[Any], tuple[Any, float]] | None = None
    """This runs in the parent when the function calls `ask`. It returns the reply, and the new `seconds`."""
    by_clock: bool = False
    """With this, `seconds` limits the time that passes, for a caller that has promised an answer by then."""
    once: bool = False
    """With this, the call is never tried again in a fresh process, which would lack what it relies on."""


@dataclass(frozen=True)
class _Question:
    value: Any


@dataclass(frozen=True)
class Stopped:
    """This is the outcome of a call that did not return."""

    cause: Literal["time", "memory", "death", "exception"]
    detail: str = ""
    """This has the exit status of a process that died, or the name of an exception."""
    traceback: str = ""


class Worker:
    """A worker is one process, which is replaced when a call ends it.

    One thread at a time may `run` calls.
    """

    def __init__(self, module: str, check_seconds: float = CHECK_SECONDS) -> None:
        """Start the process, which imports `module` while the caller goes on."""
        self._module, self._check_seconds = module, check_seconds
        self._lock = threading.Lock()
        self._is_closed = False
        self._process = _Process(module, check_seconds)

    def run(self, calls: Sequence[Call]) -> list[Any]:
        """Return what each call returns, or `Stopped`. A call that is stopped costs the others nothing."""
        outcomes: list[Any] = []
        retried = None
        while True:
            try:
                outcomes += self._process.run(calls[len(outcomes) :])
            except Exception:
                self._restart()  # It would wait for an answer for ever.
                raise
            if len(outcomes) == len(calls):
                return outcomes
            call = calls[len(outcomes)]
            stopped = self._process.why_it_ended(call)
            # The process may have been killed from outside, or filled by earlier calls.
            is_in_doubt = stopped.cause == "death" or (stopped.cause == "memory" and self._process.is_used)
            if is_in_doubt and call is not retried and not call.once:
                retried = call
            else:
                outcomes.append(stopped)
            self._restart()

    def _restart(self) -> None:
        with self._lock:
            if self._is_closed:
                raise DocdeltaError("the worker process was closed")
            self._process = _Process(self._module, self._check_seconds)

    def close(self) -> None:
        """End the process at once. Any thread may call this."""
        with self._lock:
            self._is_closed = True
            self._process.close()


class _Process:
    def __init__(self, module: str, check_seconds: float) -> None:
        self._check_seconds = check_seconds
        self._child = subprocess.Popen(
            [sys.executable, *_START, module, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._answers = self._child.stdin, self._child.stdout
        self._current: Call | None = None
        self._exceeded: tuple[Call, Stopped] | None = None
        self._seconds = 0.0
        self._is_ready = False
        self.is_used = False

    def run(self, calls: Sequence[Call]) -> Iterator[Any]:
        """Yield the outcomes in order, and stop early if the process ends."""
        done = threading.Event()
        threading.Thread(target=self._watch, args=(done,), daemon=True).start()
        try:
            # A pipe that `close` has closed raises ValueError.
            with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
                self._is_ready = self._is_ready or pickle.load(self._answers)
                pickle.dump([replace(call, answer=None) for call in calls], self._requests)
                self._requests.flush()
                for call in calls:
                    self._seconds, self._current = call.seconds, call
                    while isinstance(outcome := pickle.load(self._answers), _Question) and call.answer:
                        reply, self._seconds = call.answer(outcome.value)
                        pickle.dump((reply, self._seconds), self._requests)
                        self._requests.flush()
                    self._current, self.is_used = None, True
                    yield outcome
        finally:
            done.set()

    def why_it_ended(self, call: Call) -> Stopped:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)  # Its pipe closes a moment before it exits.
        self.close()
        status = self._child.returncode
        if status > 0 and not self._is_ready:
            raise DocdeltaError(f"{sys.executable} could not start a worker process; reinstall docdelta")
        if self._exceeded and self._exceeded[0] is call:
            return self._exceeded[1]
        return Stopped("death", f"signal {-status}" if status < 0 else f"exit status {status}")

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in (self._requests, self._answers):
            with suppress(OSError):
                pipe.close()

    def _watch(self, done: threading.Event) -> None:
        watched, started = None, 0.0
        while not done.wait(self._check_seconds):
            call = self._current
            seconds, memory = usage(self._child.pid)
            if call and call.by_clock:
                seconds = time.monotonic()
            if call is not watched:
                watched, started = call, seconds
            if call and (memory > call.memory or seconds - started > self._seconds):
                self._exceeded = call, Stopped("memory" if memory > call.memory else "time")
                self._child.kill()
                return


def usage(pid: int) -> tuple[float, int]:
    """Return a process's processor seconds and resident bytes, or zeros if it has ended."""
    import psutil

    try:
        process = psutil.Process(pid)
        # On Windows, a virtual environment's Python is a launcher that starts the real one.
        parts = [process, *process.children()] if sys.platform == "win32" else [process]
        seconds = sum(part.cpu_times().user + part.cpu_times().system for part in parts)
        return seconds, sum(part.memory_info().rss for part in parts)
    except psutil.Error:
        return 0.0, 0


_to_parent: list[IO[bytes]] = []
"""In a worker, this holds the pipe that `ask` writes to."""


def ask(question: object) -> Any:
    """Return what the running call's `answer` says. The parent may take as long as it needs."""
    (pipe,) = _to_parent
    pickle.dump(_Question(question), pipe)
    pipe.flush()
    faulthandler.cancel_dump_traceback_later()
    reply, seconds = pickle.load(sys.stdin.buffer)
    faulthandler.dump_traceback_later(WAITING_FACTOR * seconds, exit=True)
    return reply


def serve(module: str) -> None:
    """Answer calls until the parent closes the pipe or dies. This is the process's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    collect_garbage_rarely()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not mix with answers.
    _to_parent.append(answers)
    importlib.import_module(module)
    pickle.dump(True, answers)
    answers.flush()
    with suppress(EOFError):
        while True:
            for call in pickle.load(sys.stdin.buffer):
                answers.write(_answer(call))
                answers.flush()


def _answer(call: Call) -> bytes:
    faulthandler.dump_traceback_later(WAITING_FACTOR * call.seconds, exit=True)
    try:
        return pickle.dumps(call.function(*call.arguments))
    except MemoryError:
        stopped = Stopped("memory")
    except Exception as error:
        stopped = Stopped("exception", type(error).__name__, traceback.format_exc())
    finally:
        faulthandler.cancel_dump_traceback_later()
    return pickle.dumps(stopped)
