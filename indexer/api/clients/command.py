"""The command with which a client starts the server. It needs no PATH, network or compiler."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import indexer
from indexer.errors import DocdeltaError
from indexer.generations.files import link_or_copy
from indexer.generations.home import home

SERVER_MODULE = "mcp_server"
PASSED_ON = (
    "DOCDELTA_LIMIT",
    "DOCDELTA_IDLE_SECONDS",
    "DOCDELTA_REFRESH_MINUTES",
    "DOCDELTA_TOOL_DESCRIPTION",
    "DOCDELTA_QUERY_DESCRIPTION",
    "CUDA_VISIBLE_DEVICES",
    "LLAMA_CPP_LIB_PATH",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
)
"""The server reads these, and a client would not pass them on. None of them holds a secret."""
_COPIED_FROM = "copied-from.txt"
_WHERE = f"import indexer, {SERVER_MODULE}; print(ascii(indexer.__file__))"


@dataclass(frozen=True)
class Command:
    program: str
    arguments: list[str]
    environment: dict[str, str]
    copy: Path | None
    """If we run from a cache, this is the lasting copy of our installation that the command uses."""


def server_command() -> Command:
    """Return a command that runs the server of the very installation that is running now.

    Python would put the client's working directory first on its path, and so run a project's own `indexer`
    or `mcp_server`. Both -I and -P prevent that; -I also ignores the PYTHONPATH of the user's shell.
    """
    python, package, copy = Path(sys.executable), Path(indexer.__file__), None
    if _is_in_a_cache(Path(sys.prefix)):
        original, copy = _virtual_environment(), home().resolve() / ".server"
        _keep_copy(original, copy)
        python = copy / python.relative_to(sys.prefix)
        if package.is_relative_to(original):
            package = copy / package.relative_to(original)
    # This one variable stands for all that decide where the indexes are, such as XDG_DATA_HOME.
    environment = {"DOCDELTA_HOME": str(home().resolve())}
    environment |= {name: os.environ[name] for name in PASSED_ON if os.environ.get(name)}
    is_installed = _finds(python, package)
    if not is_installed:
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folders = [package.parent.parent, *(Path(folder).absolute() for folder in inherited)]
        environment["PYTHONPATH"] = os.pathsep.join(map(str, dict.fromkeys(folders)))
    return Command(str(python), ["-I" if is_installed else "-P", "-m", SERVER_MODULE], environment, copy)


def _finds(python: Path, package: Path) -> bool:
    """Tell whether Python imports our package from that place with no help from its surroundings."""
    found = subprocess.run([python, "-I", "-c", _WHERE], capture_output=True, text=True)
    return found.stdout.strip() == ascii(str(package))


def _is_in_a_cache(folder: Path) -> bool:
    """uvx and `pipx run` install into folders that they mark as caches, and may empty at any time."""
    return any(os.path.lexists(parent / "CACHEDIR.TAG") for parent in folder.parents)


def _virtual_environment() -> Path:
    """Return the environment that has our libraries. With `uv run --with`, sys.prefix only points to it."""
    import msgspec

    for folder in Path(msgspec.__file__).parents:
        if (folder / "pyvenv.cfg").is_file():
            return folder
    raise DocdeltaError(
        f"docdelta runs from {sys.prefix}, which is in a cache that may be emptied",
        "install it with `uv tool install`, and run this again",
    )


def _keep_copy(original: Path, copy: Path) -> None:
    """Copy an environment, through hard links where that is possible. Every client uses the one copy."""
    stamp = f"{original}\n{(original / 'pyvenv.cfg').stat().st_mtime_ns}\n".encode()
    if (copy / _COPIED_FROM).is_file() and (copy / _COPIED_FROM).read_bytes() == stamp:
        return

    def place(source: str, target: str) -> None:
        file = Path(source)
        if file.is_symlink() and file.parent == original / "bin":
            # The interpreter has to stay beside its standard library, which is not in the cache.
            Path(target).symlink_to(file.readlink())
        else:
            link_or_copy(file.resolve(), Path(target))

    new, old = copy.with_name(f"{copy.name}-new"), copy.with_name(f"{copy.name}-old")
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    shutil.copytree(original, new, ignore=shutil.ignore_patterns("lib64"), copy_function=place)
    if (original / "lib64").exists():
        (new / "lib64").symlink_to("lib")
    (new / _COPIED_FROM).write_bytes(stamp)
    if copy.exists():
        copy.rename(old)
    new.rename(copy)
    shutil.rmtree(old, ignore_errors=True)
