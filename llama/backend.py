"""A build backend whose wheel is the real llama-cpp-python, compiled once with `trim.cmake`.

uvx and `uv tool install` ignore a project's build settings, but follow its `[tool.uv.sources]` here.
"""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
SETTINGS = tomllib.loads((HERE / "pyproject.toml").read_text(encoding="utf-8"))

_FAILED = """
llama.cpp could not be compiled; the cause is above. It needs a C and a C++ compiler.
docs/install.md has a command that installs docdelta without one."""


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    # uv names itself in this variable. Under pip it has to be installed.
    return [] if "UV" in os.environ else ["uv"]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    kept = _cache() / _fingerprint()
    if wheel := next(kept.glob("*.whl"), None):
        shutil.copy(wheel, wheel_directory)
        return wheel.name
    with tempfile.TemporaryDirectory() as scratch:
        wheel = _pack(_compile(Path(scratch)), Path(wheel_directory))
    with suppress(OSError):  # A home that cannot be written to only costs another compile later.
        _keep(wheel, kept)
    return wheel.name


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "docdelta" / "llama"


def _fingerprint() -> str:
    """Return a name for all that decides what the compile gives. The clone's place is no part of it."""
    variables = [key["env"] for key in SETTINGS["tool"]["uv"]["cache-keys"] if "env" in key]
    facts = [
        SETTINGS["tool"]["release"]["sha256"],
        [path.read_text(encoding="utf-8") for path in sorted(HERE.glob("*.cmake"))],
        [os.environ.get(name, "") for name in variables],
        [platform.system(), platform.machine(), platform.libc_ver(), _processor()],
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _processor() -> str:
    """Describe the processor's model and its instructions, without what varies, such as its clock."""
    if sys.platform == "linux":
        lasting = r"^(?:vendor_id|model name|flags|CPU implementer|CPU part|Features)\s*:.*"
        return "\n".join(sorted(set(re.findall(lasting, Path("/proc/cpuinfo").read_text(), re.M))))
    if sys.platform == "darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True)
    return platform.processor()


def _compile(scratch: Path) -> Path:
    """Have uv fetch the release from the user's index, check it and compile it. Return its files' folder."""
    project, digest = SETTINGS["project"], SETTINGS["tool"]["release"]["sha256"]
    requirements, files = scratch / "requirements.txt", scratch / "files"
    requirements.write_text(f"{project['name']}=={project['version']} --hash=sha256:{digest}\n")
    script = HERE / ("portable.cmake" if os.environ.get("DOCDELTA_PORTABLE") == "1" else "trim.cmake")
    command = [
        os.environ.get("UV", "uv"),
        "pip",
        "install",
        f"--requirements={requirements.name}",
        f"--target={files}",
        f"--python={sys.executable}",
        "--no-deps",
        f"--no-binary={project['name']}",
        # The compile writes libraries into its source tree, so one from uv's cache may hold another's.
        "--no-cache",
        # With these two, the folder holds exactly what the wheel did.
        "--no-compile-bytecode",
        "--no-installer-metadata",
        # A setting leaves CMAKE_ARGS to the user.
        f"--config-setting=cmake.define.CMAKE_PROJECT_llama_cpp_INCLUDE={script.as_posix()}",
        # These folders have second copies of the libraries, and their headers.
        "--config-setting=wheel.exclude=/bin;/include;/lib;/lib64",
    ]
    if subprocess.run(command, cwd=scratch).returncode:
        sys.exit(_FAILED)
    (files / ".lock").unlink(missing_ok=True)
    return files


def _pack(files: Path, folder: Path) -> Path:
    [metadata] = files.glob("*.dist-info")
    tag = re.findall(r"^Tag: (\S+)", (metadata / "WHEEL").read_text(), re.M)[0]
    archive = shutil.make_archive(str(files), "zip", files)
    return Path(shutil.move(archive, folder / f"{metadata.stem}-{tag}.whl"))


def _keep(wheel: Path, folder: Path) -> None:
    """Copy the wheel so that it appears in the folder whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(shutil.copy(wheel, scratch)).replace(folder / wheel.name)
