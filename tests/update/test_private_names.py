"""However a project keeps a package private, no update tells another registry its name.

Each way of setting one up goes through a seeded history of releases and new dependencies, and of updates
that are attended or not, in the user's own shell or in another folder and environment.
"""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle

import pytest

from tests.support.docs import active, write
from tests.support.private_packages import NAMESAKE, install, link, machine_at, npmrc, pip_conf
from tests.support.workers import lasting_workers

WAYS = {}


@dataclass(frozen=True)
class Way:
    manifest: str
    set_up: Callable
    """It is given the private packages with their versions, and may return variables for the shell."""
    covers_any_name: bool
    """It also applies to a package that the manifest does not list."""

    @property
    def registry(self):
        return "npm" if self.manifest == "package.json" else "pypi"

    def name(self, ending):
        return f"@corp/secret-kit-{ending}" if self.registry == "npm" else f"secret-lib-{ending}"


def way(manifest, covers_any_name=True):
    return lambda set_up: WAYS.setdefault(set_up.__name__, Way(manifest, set_up, covers_any_name))


def requirements(machine, needs, options=""):
    write(machine.project, {"requirements.txt": "\n".join([options, *needs])})


def pyproject(machine, needs, tools=""):
    text = f'[project]\nname = "app"\ndependencies = {json.dumps(list(needs))}\n{tools}'
    write(machine.project, {"pyproject.toml": text})


def package_json(machine, needs, files, **settings):
    manifest = {"dependencies": dict.fromkeys(needs, "*"), **settings}
    write(machine.project, {"package.json": json.dumps(manifest), **files})


def simple(machine):
    return machine.company.url("/simple")


def npm(machine):
    return machine.company.url("/npm/")


@way("requirements.txt")
def users_pip_conf(machine, needs):
    requirements(machine, needs)
    settings = f"{pip_conf(machine.public)}extra-index-url = {simple(machine)}\n"
    write(machine.root / "user", {".config/pip/pip.conf": settings})


@way("requirements.txt")
def pip_index_variable(machine, needs):
    requirements(machine, needs)
    return {"PIP_INDEX_URL": simple(machine)}


@way("requirements.txt")
def pip_extra_index_variable(machine, needs):
    requirements(machine, needs)
    return {"PIP_EXTRA_INDEX_URL": simple(machine)}


@way("requirements.txt")
def pip_config_file_variable(machine, needs):
    requirements(machine, needs)
    return {"PIP_CONFIG_FILE": write(machine.root, {"work.conf": pip_conf(machine.company)}) / "work.conf"}


@way("requirements.txt")
def active_environments_pip_conf(machine, needs):
    requirements(machine, needs)
    return {"VIRTUAL_ENV": write(machine.root / "work", {"pip.conf": pip_conf(machine.company)})}


@way("requirements.txt")
def unactivated_environments_pip_conf(machine, needs):
    requirements(machine, needs)
    write(machine.project, {".venv/pip.conf": pip_conf(machine.company)})


@way("requirements.txt", covers_any_name=False)
def requirements_option(machine, needs):
    requirements(machine, needs, f"--extra-index-url {simple(machine)}")


@way("requirements.txt", covers_any_name=False)
def installed_from_a_path(machine, needs):
    requirements(machine, needs)
    for name, version in needs.items():
        install(machine.root / "conda", name, version, from_path=True)
    return {"CONDA_PREFIX": machine.root / "conda"}


@way("pyproject.toml")
def uv_index_variable(machine, needs):
    pyproject(machine, needs)
    return {"UV_INDEX": f"corp={simple(machine)}"}


@way("pyproject.toml", covers_any_name=False)
def uv_sources(machine, needs, options="explicit = true"):
    sources = "".join(f'{name} = {{ index = "corp" }}\n' for name in needs)
    index = f'[[tool.uv.index]]\nname = "corp"\nurl = "{simple(machine)}"\n{options}\n'
    pyproject(machine, needs, f"{index}[tool.uv.sources]\n{sources}")


@way("pyproject.toml", covers_any_name=False)
def uv_index_both_default_and_explicit(machine, needs):
    uv_sources.set_up(machine, needs, "default = true\nexplicit = true")
    # uv would ask no index for a dependency that names none.
    manifest = machine.project / "pyproject.toml"
    manifest.write_text(manifest.read_text().replace("dependencies = [", 'dependencies = ["secret-untied", '))


@way("pyproject.toml", covers_any_name=False)
def uv_lock(machine, needs):
    pyproject(machine, needs)
    source = f'source = {{ registry = "{simple(machine)}" }}'
    entries = (f'[[package]]\nname = "{name}"\nversion = "{needs[name]}"\n{source}\n' for name in needs)
    write(machine.project, {"uv.lock": "version = 1\n" + "".join(entries)})


@way("pyproject.toml", covers_any_name=False)
def poetry(machine, needs):
    listed = "".join(f'{name} = {{ version = "*", source = "corp" }}\n' for name in needs)
    source = f'[[tool.poetry.source]]\nname = "corp"\nurl = "{simple(machine)}"\npriority = "explicit"\n'
    write(machine.project, {"pyproject.toml": f"[tool.poetry.dependencies]\n{listed}{source}"})


@way("pyproject.toml", covers_any_name=False)
def pdm(machine, needs):
    source = f'[[tool.pdm.source]]\nname = "corp"\nurl = "{simple(machine)}"\ninclude_packages = ["secret-*"]'
    pyproject(machine, needs, source)


@way("package.json")
def projects_npmrc(machine, needs):
    package_json(machine, needs, {".npmrc": npmrc(machine.company, "@corp")})


@way("package.json")
def npm_registry_variable(machine, needs):
    package_json(machine, needs, {})
    return {"npm_config_registry": npm(machine)}


@way("package.json")
def npm_scope_variable(machine, needs):
    package_json(machine, needs, {})
    return {"npm_config_@corp:registry": npm(machine)}


@way("package.json", covers_any_name=False)
def npm_lock(machine, needs):
    entries = {
        f"node_modules/{name}": {"version": version, "resolved": f"{npm(machine)}{name}/-/{version}.tgz"}
        for name, version in needs.items()
    }
    package_json(machine, needs, {"package-lock.json": json.dumps({"packages": entries})})


@way("package.json", covers_any_name=False)
def npm_link(machine, needs):
    package_json(machine, needs, {})
    for name, version in needs.items():
        link(machine.project, name, version)


@way("package.json")
def yarnrc(machine, needs):
    settings = f"npmScopes:\n  corp:\n    npmRegistryServer: {npm(machine)}\n"
    package_json(machine, needs, {".yarnrc.yml": settings}, packageManager="yarn@4.1.0")


@way("package.json")
def pnpm_workspace(machine, needs):
    package_json(machine, needs, {"pnpm-workspace.yaml": f'registries:\n  "@corp": {npm(machine)}\n'})


@way("package.json")
def pnpm_auth(machine, needs):
    package_json(machine, needs, {}, packageManager="pnpm@11.0.0")
    write(machine.root / "user", {".config/pnpm/auth.ini": npmrc(machine.company, "@corp")})


@way("package.json")
def bunfig(machine, needs):
    package_json(machine, needs, {"bunfig.toml": f'[install.scopes]\ncorp = "{npm(machine)}"\n'})


class History:
    """A project with a Python part and an npm part, whose index is `x`."""

    def __init__(self, machine, ways, docdelta, chance):
        self.machine, self.ways, self.docdelta, self.chance = machine, ways, docdelta, chance
        self.needs = {way: {} for way in ways}
        self.named = {}
        self.variables = {}

    def release(self, ending, version):
        """Release a package of each kind, which the project takes up."""
        for way, needs in self.needs.items():
            self.machine.release(way.name(ending), version)
            needs[way.name(ending)] = version
            self.variables |= way.set_up(self.machine, needs) or {}

    def release_named(self, way, version):
        self.machine.release(way.name("named"), version)
        self.named[way.name("named")] = version

    def attend(self, *arguments):
        self.update(self.machine.project, self.variables, *arguments, "--index", "x")

    def stray(self, *arguments):
        """Update without the user's variables, in any folder, and with any environment active."""
        machine = self.machine
        other = machine.root / "other"
        install(other, "secret-lib-a", "9.0.0", readme=NAMESAKE)
        environments = [{}, {"VIRTUAL_ENV": other}, {"CONDA_PREFIX": other}]
        if "--all" in arguments:
            environments.append({"VIRTUAL_ENV": machine.clone / ".venv"})
        folder = self.chance.choice([machine.clone, machine.clone, machine.project, machine.root])
        self.update(folder, self.chance.choice(environments), *arguments)

    def update(self, folder, variables, *arguments):
        with self.machine.shell(folder, **variables):
            run = self.docdelta("update", *arguments, status=None)
        assert self.machine.leaks() == []
        assert self.machine.stranger.requests == []
        assert run.status in (0, 3), run
        assert not self.machine.has_namesake("x")

    def assert_current(self, names=None):
        held = {info.name: info.version for info in active("x").manifest.sources if not info.previous}
        wanted = self.named | {name: each for needs in self.needs.values() for name, each in needs.items()}
        assert {name: held.get(name) for name in names or wanted} == {
            name: wanted[name] for name in names or wanted
        }


def pairs():
    python, node = ([name for name in WAYS if WAYS[name].registry == each] for each in ("pypi", "npm"))
    return list(zip(python, cycle(node)))


@pytest.fixture(scope="module", autouse=True)
def workers():
    with lasting_workers():
        yield


@pytest.mark.parametrize(("python", "node"), pairs())
def test_only_the_right_registry_hears_a_private_name(python, node, tmp_path, docdelta, tiny):
    chance, ways = random.Random(python + node), (WAYS[python], WAYS[node])
    with machine_at(tmp_path) as machine:
        history = History(machine, ways, docdelta, chance)
        history.release("a", "1.0.0")
        for each in ways:
            history.attend(each.manifest, "--model", tiny)
        named = chance.choice(ways)
        if named.covers_any_name:
            history.release_named(named, "1.0.0")
            history.attend(f"{named.registry}:{named.name('named')}")
            history.release_named(named, "2.0.0")

        history.release("a", "2.0.0")
        history.release("b", "1.0.0")
        for arguments in chance.sample([["--all"], ["--index", "x"]], 2):
            history.stray(*arguments)
            if arguments == ["--all"]:
                history.assert_current([*history.named, *(each.name("a") for each in ways)])

        # An index that was downloaded, or made by 0.2.0, has no record of an attended update.
        (tmp_path / "home/x/attended.json").unlink(missing_ok=True)
        history.release("c", "1.0.0")
        history.stray("--all")
        history.attend()
        history.assert_current()
