"""The real uv installs through `llama/`. Both docdelta and the release to compile are stand-ins."""

import hashlib
import importlib.metadata
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomlkit
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LLAMA = tomllib.loads((ROOT / "llama/pyproject.toml").read_text())
UV = os.environ.get("UV") or shutil.which("uv")
PROGRAM = "import llama_cpp_python\ndef main(): print('first', llama_cpp_python.CMAKE_ARGS)\n"


def write_stand_in(folder, module, **settings):
    folder.mkdir(exist_ok=True)
    system = {"requires": [], "build-backend": "stand_in_backend", "backend-path": ["."]}
    (folder / "pyproject.toml").write_text(tomlkit.dumps({"build-system": system, **settings}))
    (folder / "module.py").write_text(module)
    shutil.copy(ROOT / "tests/support/stand_in_backend.py", folder)


class Machine:
    """It has empty caches, a folder for an index, and a clone whose path has a space."""

    def __init__(self, root):
        self.root, self.clone = root, root / "my clone"
        version = LLAMA["project"]["version"]
        release = f"llama_cpp_python-{version}"
        write_stand_in(root / release, "", project={"name": "llama-cpp-python", "version": version})
        self.archive = Path(shutil.make_archive(root / "index" / release, "gztar", root, release))

        project = {"name": "app", "version": "1", "dependencies": ["llama-cpp-python"]}
        project |= {"scripts": {"app": "app:main"}, "requires-python": ">=3.11"}
        write_stand_in(self.clone, PROGRAM, project=project, tool={"uv": PROJECT["tool"]["uv"]})
        shutil.copytree(ROOT / "llama", self.clone / "llama", ignore=shutil.ignore_patterns("__pycache__"))
        settings = tomlkit.parse((ROOT / "llama/pyproject.toml").read_text())
        settings["project"]["dependencies"] = []
        settings["tool"]["release"]["sha256"] = hashlib.sha256(self.archive.read_bytes()).hexdigest()
        (self.clone / "llama/pyproject.toml").write_text(tomlkit.dumps(settings))
        (root / "uv.toml").write_text(f"no-index = true\nfind-links = [{str(root / 'index')!r}]\n")
        (root / "builds").touch()
        self.run("git", "init")
        self.commit()

    def run(self, *command, status=0, **variables):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.root / "home"),
            "BUILDS": str(self.root / "builds"),
            "UV_CONFIG_FILE": str(self.root / "uv.toml"),
            "UV_PYTHON": sys.executable,
        }
        done = subprocess.run(
            command, cwd=self.clone, env=environment | variables, capture_output=True, text=True
        )
        assert bool(done.returncode) == bool(status), done.stderr
        return done.stderr if status else done.stdout.strip()

    def uvx(self, source=".", **options):
        return self.run(UV, "tool", "run", "--from", source, "app", **options)

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Edit")

    @property
    def compiles(self):
        builds = map(json.loads, (self.root / "builds").read_text().splitlines())
        return [build["settings"] for build in builds if build["name"] == "llama_cpp_python"]


@pytest.fixture
def machine(tmp_path):
    if not UV:
        pytest.skip("uv is not installed")
    return Machine(tmp_path)


def test_every_way_to_install_shares_one_trimmed_compile(machine):
    assert machine.uvx() == "first"
    [settings] = machine.compiles
    script = settings["cmake.define.CMAKE_PROJECT_llama_cpp_INCLUDE"]
    assert Path(script) == machine.clone / "llama/trim.cmake"

    assert machine.uvx(f"git+{machine.clone.as_uri()}") == "first"
    assert machine.run(UV, "run", "app") == "first"
    machine.run(UV, "tool", "install", ".")
    assert machine.run(machine.root / "home/.local/bin/app") == "first"
    assert len(machine.compiles) == 1


def test_a_pull_gives_the_new_code_and_compiles_only_if_the_compile_changed(machine):
    machine.uvx()
    (machine.clone / "module.py").write_text(PROGRAM.replace("first", "second"))
    (machine.clone / "llama/pyproject.toml").touch()
    machine.commit()
    assert (machine.uvx(), len(machine.compiles)) == ("second", 1)

    (machine.clone / "llama/trim.cmake").write_text("set(LLAVA_BUILD OFF)\n")
    machine.commit()
    assert (machine.uvx(), len(machine.compiles)) == ("second", 2)


def test_the_users_cmake_arguments_arrive_unchanged_and_get_a_compile_of_their_own(machine):
    arguments = '-DGGML_CUDA=on -DCUDAToolkit_ROOT="/opt/my cuda"'
    assert machine.uvx() == "first"
    assert machine.uvx(CMAKE_ARGS=arguments) == f"first {arguments}"
    assert machine.uvx() == "first"
    assert len(machine.compiles) == 2


def test_a_portable_wheel_is_kept_apart(machine):
    machine.run(UV, "build", "--wheel", "llama", DOCDELTA_PORTABLE="1")
    machine.uvx()
    scripts = [Path(each["cmake.define.CMAKE_PROJECT_llama_cpp_INCLUDE"]).name for each in machine.compiles]
    assert scripts == ["portable.cmake", "trim.cmake"]


def test_a_cache_that_cannot_be_written_does_not_stop_the_install(machine):
    no_folder = str(machine.archive)
    assert machine.uvx(XDG_CACHE_HOME=no_folder, UV_CACHE_DIR=str(machine.root / "cache")) == "first"


def test_a_failed_compile_shows_its_cause_and_the_way_round(machine):
    message = " ".join(machine.uvx(status=1, CMAKE_ARGS="-DFAIL=ON").split())
    assert "No CMAKE_CXX_COMPILER" in message
    assert "docs/install.md" in message
    assert not list(machine.root.glob("home/.cache/docdelta/**/*.whl"))


def test_a_release_with_other_bytes_is_not_compiled(machine):
    release = machine.archive.name.removesuffix(".tar.gz")
    (machine.root / release / "module.py").write_text("CHANGED = True")
    shutil.make_archive(machine.root / "index" / release, "gztar", machine.root, release)
    assert "Hash mismatch" in machine.uvx(status=1)
    assert machine.compiles == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /proc/cpuinfo")
def test_a_wheel_is_for_one_kind_of_processor_at_any_clock(monkeypatch):
    fingerprint, read_text = runpy.run_path(ROOT / "llama/backend.py")["_fingerprint"], Path.read_text

    def on(processor):
        def read(path, **options):
            return processor if path == Path("/proc/cpuinfo") else read_text(path, **options)

        monkeypatch.setattr(Path, "read_text", read)
        return fingerprint()

    x86 = "model name\t: Xeon\ncpu MHz\t\t: 2100.0\nflags\t\t: sse2 avx2 avx512f\n\n"
    arm = "BogoMIPS\t: 50.00\nFeatures\t: fp asimddp i8mm\nCPU part\t: 0xd40\n\n"
    assert on(x86) == on(x86.replace("2100", "3400") * 8)
    kinds = [x86, x86.replace(" avx512f", ""), arm, arm.replace(" i8mm", ""), arm.replace("d40", "d4f")]
    assert len(set(map(on, kinds))) == len(kinds)


def test_the_metadata_repeats_that_of_the_release():
    release = importlib.metadata.distribution("llama-cpp-python")
    needs = {requirement for requirement in map(Requirement, release.requires) if not requirement.marker}
    assert LLAMA["project"]["version"] == release.version
    assert set(map(Requirement, LLAMA["project"]["dependencies"])) == needs
    [ours] = (each for each in map(Requirement, PROJECT["project"]["dependencies"]) if "llama" in each.name)
    assert release.version in ours.specifier


def test_a_release_lists_its_wheels_where_the_manual_says(tmp_path):
    steps = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["release"]["steps"]
    [listing] = (step["run"] for step in steps if step.get("working-directory") == "wheels")
    (tmp_path / "a.whl").write_bytes(b"wheel")
    github = {"GITHUB_SERVER_URL": "https://forge.test", "GITHUB_REPOSITORY": "a/b", "GITHUB_REF_NAME": "v1"}
    subprocess.run(["bash", "-ec", listing], cwd=tmp_path, env=os.environ | github, check=True)

    name = re.search(r"releases/latest/download/(\S+)", (ROOT / "docs/install.md").read_text())[1]
    address = (
        f"https://forge.test/a/b/releases/download/v1/a.whl#sha256={hashlib.sha256(b'wheel').hexdigest()}"
    )
    assert (tmp_path / name).read_text() == f'<a href="{address}">a.whl</a>\n'
