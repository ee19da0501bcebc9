"""A PyPI and an npm registry on one loopback server, whose packages are a README each."""

import io
import json
import os
import tarfile
import zipfile
from collections import defaultdict

from tests.support.site import Answer, Site


def readme(name, version):
    return f"# {name}\n\nAll about {name}.\n\n## News\n\nThis is release {version} of {name}.\n"


class StandInRegistry(Site):
    def __init__(self):
        super().__init__()
        self._releases = defaultdict(dict)

    def environment(self, folder):
        """Return the variables under which pip, uv and npm know only this registry. None means unset."""
        own = ("pip_", "uv_", "npm_", "virtual_env", "conda_prefix", "xdg_config")
        unset = dict.fromkeys(name for name in os.environ if name.lower().startswith(own))
        return unset | {
            "HOME": str(folder),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_NO_CONFIG": "1",
            "PIP_INDEX_URL": self.url("/simple/"),
            "npm_config_registry": self.url("/npm/"),
        }

    def pypi(self, name, *versions, files=None):
        releases = self._releases["pypi", name]
        for version in versions:
            stem, archive = f"{name.replace('-', '_')}-{version}", io.BytesIO()
            with zipfile.ZipFile(archive, "w") as wheel:
                wheel.writestr(f"{stem}.dist-info/METADATA", metadata(name, version))
                for path, text in (files or {}).items():
                    wheel.writestr(path, text)
            releases[version] = f"{stem}-py3-none-any.whl"
            self.routes[f"/files/{releases[version]}"] = Answer(archive.getvalue(), type=None)
        links = (f'<a href="/files/{file}">{file}</a>' for file in releases.values())
        self.routes[f"/simple/{name}/"] = "\n".join(links)

    def npm(self, name, *versions):
        releases = self._releases["npm", name]
        for version in versions:
            archive = io.BytesIO()
            with tarfile.open(fileobj=archive, mode="w:gz") as tar:
                for path, text in npm_files(name, version).items():
                    entry = tarfile.TarInfo(f"package/{path}")
                    entry.size = len(text)
                    tar.addfile(entry, io.BytesIO(text.encode()))
            path = f"/npm/{name}/-/{version}.tgz"
            self.routes[path] = Answer(archive.getvalue(), type=None)
            releases[version] = {"name": name, "version": version, "dist": {"tarball": self.url(path)}}
            self.routes[f"/npm/{name}/{version}"] = Answer(
                json.dumps(releases[version]), type="application/json"
            )
        listing = {"name": name, "versions": releases, "dist-tags": {"latest": versions[-1]}}
        for spelling in (name, name.replace("/", "%2f"), name.replace("/", "%2F")):
            self.routes[f"/npm/{spelling}"] = Answer(json.dumps(listing), type="application/json")


def metadata(name, version):
    head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nDescription-Content-Type: text/markdown"
    return f"{head}\n\n{readme(name, version)}"


def npm_files(name, version):
    return {
        "package.json": json.dumps({"name": name, "version": version}),
        "README.md": readme(name, version),
    }


def uv_project(**versions):
    """Return the files of a project that depends on these packages, locked at these versions."""
    entries = (f'[[package]]\nname = "{name}"\nversion = "{version}"\n' for name, version in versions.items())
    return {
        "pyproject.toml": f'[project]\nname = "app"\ndependencies = {json.dumps(list(versions))}\n',
        "uv.lock": "version = 1\n" + "".join(entries),
    }


def npm_project(versions):
    entries = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    return {
        "package.json": json.dumps({"dependencies": dict.fromkeys(versions, "*")}),
        "package-lock.json": json.dumps({"packages": entries}),
    }
