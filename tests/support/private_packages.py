"""A user's machine with three registries on loopback: the public one, their company's, and a stranger's.

Every private package has "secret" in its name, and a namesake in the two registries that it is not from.
"""

import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.docs import contents, write
from tests.support.registries import Registry, isolate, npm_files, python_files, zipped

NAMESAKE = "A namesake wrote this."
NO_CODE = {"data.bin": ""}
"""Reading an API takes a process, which these tests can do without."""
SITE_PACKAGES = "lib/python3.12/site-packages"


class Machine:
    def __init__(self, root, stack):
        self.root, self.project, self.clone = root, root / "project", root / "clone"
        self.public, self.company, self.stranger = (stack.enter_context(Registry()) for _ in range(3))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        isolate(patch, root / "user")
        patch.delenv("PIP_CONFIG_FILE")
        patch.setenv("DOCDELTA_HOME", str(root / "home"))
        # A request for any other host ends at a closed port.
        for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
            patch.setenv(name, "http://127.0.0.1:9")
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "127.0.0.1")
        write(root / "user", {".config/pip/pip.conf": pip_conf(self.public), ".npmrc": npmrc(self.public)})
        write(self.clone, {".venv/pip.conf": pip_conf(self.stranger), ".npmrc": npmrc(self.stranger)})
        self.project.mkdir()
        for version in ("1.0.0", "2.0.0"):
            self.public.add_python("alpha", version, NO_CODE, source={"CHANGELOG.md": "# Changes\n\nMany."})
            self.public.add_npm("alpha", version, {})

    def release(self, name, version="1.0.0"):
        """Put a private package in the company's registry. One with a scope is npm's."""
        for registry in (self.company, self.public, self.stranger):
            readme = "The company wrote this." if registry is self.company else NAMESAKE
            if name.startswith("@"):
                registry.add_npm(name, version, {"README.md": readme})
            else:
                wheel = zipped(python_files(name, version, NO_CODE, readme=readme))
                registry.add_file(name, f"{name.replace('-', '_')}-{version}-py3-none-any.whl", wheel)

    @contextmanager
    def shell(self, folder, **variables):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            for name, value in variables.items():
                patch.setenv(name, os.fspath(value))
            yield

    def leaks(self):
        """Return the requests for a private name that went anywhere but to the company's registry."""
        others = [*self.public.requests, *self.stranger.requests]
        return [each.path for each in others if "secret" in each.path]

    def has_namesake(self, index):
        return any(NAMESAKE in row["text"] for row in contents(index)[0])


@contextmanager
def machine_at(root):
    with ExitStack() as stack:
        yield Machine(root, stack)


def pip_conf(registry, key="index-url"):
    return f"[global]\n{key} = {registry.url('/simple')}\n"


def npmrc(registry, scope=""):
    return f"{scope and scope + ':'}registry={registry.url('/npm/')}\n"


def install(environment, name, version, *, from_path=False, readme=None):
    """Install a Python package, in place of any other version of it."""
    module, place = name.replace("-", "_"), environment / SITE_PACKAGES
    for old in place.glob(f"{module}-*.dist-info"):
        shutil.rmtree(old)
    files = python_files(name, version, NO_CODE, readme=readme)
    if from_path:
        files[f"{module}-{version}.dist-info/direct_url.json"] = '{"url": "file:///work", "dir_info": {}}'
    write(place, files)


def link(project, name, version):
    """Do what `npm link` does with a folder beside the project."""
    folder = write(project.parent / "linked" / name, npm_files(name, version, {}))
    place = project / "node_modules" / name
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(folder, target_is_directory=True)
