"""Running the git that is installed here."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

# Git sets these for a hook. They describe the hook's repository, which is not the one that is read.
_INHERITED = re.compile(r"GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|\w*OBJECT_DIRECTOR\w+|TRACE\w*)")


def plain_environment() -> dict[str, str]:
    """Return this process's variables, without those that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if not _INHERITED.fullmatch(name)}


def ask_git(work_tree: Path, *arguments: str) -> str | None:
    """Return what a read-only command prints, or None if git is absent or has no answer.

    The repository's settings cannot make it start a monitor or reach a server.
    """
    with suppress(OSError, subprocess.CalledProcessError):
        done = subprocess.run(
            ["git", "-C", work_tree, "-c", "core.fsmonitor=", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            env=plain_environment() | {"GIT_ALLOW_PROTOCOL": "none"},
        )
        return os.fsdecode(done.stdout).removesuffix("\n")
    return None
