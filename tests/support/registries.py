"""A Python index and an npm registry on loopback, and the archives that they serve."""

import base64
import hashlib
import io
import json
import os
import tarfile
import zipfile

from tests.support.git import write_files
from tests.support.site import Answer, Site


def isolate(monkeypatch, folder):
    """Hide this machine's settings for pip, uv, npm and git.

    To git, `https://HOST/PATH` is then `folder/hosts/HOST/PATH`.
    """
    for name in list(os.environ):
        is_setting = name.upper().startswith(
            ("PIP_", "UV_", "NPM_CONFIG_", "PNPM_", "YARN_", "BUN_", "GIT_CONFIG", "XDG_CONFIG")
        )
        if is_setting or name in ("VIRTUAL_ENV", "CONDA_PREFIX", "NETRC"):
            monkeypatch.delenv(name)
    write_files(folder, {".gitconfig": f'[url "{(folder / "hosts").as_uri()}/"]\ninsteadOf = https://\n'})
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NPM_CONFIG_GLOBALCONFIG", os.devnull)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def tarball(files, top="package/"):
    """A value may also be a `TarInfo`, such as a link's."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = top + name
                tar.addfile(content)
            else:
                info = tarfile.TarInfo(top + name)
                info.size = len(as_bytes(content))
                tar.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def python_files(name, version, files=None, repository=None, readme=None):
    """The files of a wheel, which are also those that it installs."""
    module = name.replace("-", "_")
    files = files or {f"{module}/__init__.py": f'def greet(name):\n    """Say hello, as {version} does."""\n'}
    info = f"{module}-{version}.dist-info"
    metadata = (
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nDescription-Content-Type: text/markdown\n"
    )
    metadata += f"Project-URL: Source, {repository}\n" if repository else ""
    readme = readme or f"# {name}\n\nIt greets people.\n"
    record = "".join(f"{path},,\n" for path in files)
    return files | {f"{info}/METADATA": f"{metadata}\n{readme}", f"{info}/RECORD": record}


def npm_files(name, version, files=None, **manifest):
    declarations = {
        "index.d.ts": f"/** Say hello, as {version} does. */\nexport function greet(name: string): void;"
    }
    return {
        "package.json": json.dumps({"name": name, "version": version, **manifest}),
        "README.md": f"# {name}\n\nIt greets people.\n",
        **(declarations if files is None else files),
    }


class Registry(Site):
    """It is a Python index at `/simple/`, and an npm registry at `/npm/`."""

    def __init__(self):
        super().__init__()
        self.links, self.listings = {}, {}

    def add_file(self, name, filename, data, *, as_json=False, yanked=False, sha256=None):
        self.routes[f"/files/{filename}"] = Answer(data, type="application/octet-stream")
        digest = sha256 or hashlib.sha256(data).hexdigest()
        link = {"filename": filename, "url": f"../../files/{filename}", "hashes": {"sha256": digest}}
        links = self.links.setdefault(name, [])
        links.append(link | {"yanked": yanked})
        anchors = "".join(
            f'<a href="{each["url"]}#sha256={each["hashes"]["sha256"]}"'
            f"{' data-yanked' * each['yanked']}>file</a>"
            for each in links
        )
        self.routes[f"/simple/{name}/"] = json.dumps({"files": links}) if as_json else anchors
        self.routes["/simple/"] = "".join(f'<a href="{each}/">{each}</a>' for each in self.links)

    def add_python(self, name, version, files=None, *, source=None, repository=None, **options):
        stem = f"{name.replace('-', '_')}-{version}"
        wheel = zipped(python_files(name, version, files, repository))
        self.add_file(name, f"{stem}-py3-none-any.whl", wheel, **options)
        if source is not None:
            data = source if isinstance(source, bytes) else tarball(source, f"{stem}/")
            self.add_file(name, f"{stem}.tar.gz", data, **options)

    def add_npm(self, name, version, files=None, *, data=None, tag="latest", commit=None, **manifest):
        data = data or tarball(npm_files(name, version, files, **manifest))
        path = f"/npm/{name}/-/{version}.tgz"
        self.routes[path] = Answer(data, type="application/octet-stream")
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        listing = self.listings.setdefault(name, {"versions": {}, "dist-tags": {}})
        listing["versions"][version] = {
            "dist": {"tarball": self.url(path), "integrity": integrity},
            "gitHead": commit,
        }
        listing["dist-tags"][tag] = version
        self.routes["/npm/" + name.replace("/", "%2f")] = json.dumps(listing)
        self.routes["/npm/-/v1/search"] = json.dumps(
            {"objects": [{"package": {"name": each}} for each in self.listings]}
        )

    def make_default(self, monkeypatch):
        monkeypatch.setenv("PIP_INDEX_URL", self.url("/simple"))
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", self.url("/npm"))

    def go_down(self):
        """Drop every connection from now on. Return a function that undoes it."""
        routes, fallback = self.routes, self.fallback
        self.routes, self.fallback = {}, Answer(fault="drop")

        def come_back():
            self.routes, self.fallback = routes, fallback

        return come_back
