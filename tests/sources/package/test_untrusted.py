"""Archives and addresses that a package supplies."""

import io
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import Damaged, DocdeltaError, Refused
from indexer.packages import archives
from indexer.packages.registries import requests
from indexer.packages.repositories import parse_address
from indexer.packages.store import FOLDER, Store
from tests.support.git import Repo, write_files
from tests.support.registries import npm_files, python_files, tarball, zipped
from tests.support.site import Site

FILES = npm_files("kit", "1.0.0")


@pytest.mark.parametrize("path", ["package/../../out.md", "/out.md", "C:/out.md", "package/..\\..\\out.md"])
@pytest.mark.parametrize("name", ["kit.tgz", "kit.whl"])
def test_an_unsafe_path_refuses_the_whole_archive(path, name, home):
    files = {"package/README.md": "Text", path: "Text"}
    data = zipped(files) if name.endswith(".whl") else tarball(files, "")
    with pytest.raises(Refused, match="has an unsafe path"):
        archives.unpack(io.BytesIO(data), name, Store())
    assert not (home / FOLDER).exists()


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (requests, "MAX_ARCHIVE_BYTES", 100),
        (archives, "MAX_UNPACKED_BYTES", 100),
        (archives, "MAX_MEMBERS", 2),
    ],
)
def test_an_archive_past_a_limit_is_one_line(registry, docdelta, monkeypatch, module, limit, value):
    registry.add_npm("kit", "1.0.0")
    monkeypatch.setattr(module, limit, value)
    failed = docdelta("update", "npm:kit", "--dry-run", status=1)
    assert failed.err.count("\n") == 1 and "kit-1.0.0.tgz is past the limit" in failed.err


def test_a_huge_header_is_not_read():
    info = tarfile.TarInfo()
    info.pax_headers = {"comment": "x" * 2 * archives.MAX_HEADER_BYTES}
    with pytest.raises(Damaged, match="header is too long"):
        archives.unpack(io.BytesIO(tarball({"a": info})), "kit.tgz", Store())


@pytest.mark.parametrize(
    ("name", "data"), [("kit.tgz", tarball(FILES)), ("kit.whl", zipped(FILES))], ids=["tar", "zip"]
)
@settings(max_examples=150)
@given(draws=st.data())
def test_any_damage_is_an_error_of_ours(name, data, draws):
    damaged = bytearray(data[: draws.draw(st.integers(1, 2 * len(data)))])
    damaged[draws.draw(st.integers(0, len(damaged) - 1))] = draws.draw(st.integers(0, 255))
    store = Store(keep=False)
    try:
        assert len(archives.unpack(io.BytesIO(damaged), name, store)) <= len(FILES)
    except DocdeltaError as error:
        assert name in str(error) and "\n" not in str(error)
    store.close()


def test_an_archive_must_have_its_hash(registry, scan):
    registry.add_python("kit", "1.0.0", sha256="0" * 64)
    with pytest.raises(Damaged, match="does not have the hash"):
        scan("pypi:kit")


def test_a_bad_source_archive_costs_only_itself(registry, scan):
    registry.add_python("kit", "1.0.0", source=tarball({"../out.md": "Text"}, ""))
    for _ in range(2):
        found = scan("pypi:kit@1.0.0")
        assert found.api and "has an unsafe path" in found.said
    assert registry.paths().count("/files/kit-1.0.0.tar.gz") == 1


def test_links_and_records_lead_to_nothing_outside(registry, scan, tmp_path):
    write_files(tmp_path, {"secret.md": "# Secret\n\nhunter2", "secret.py": "def f(): 'hunter2'"})
    link = tarfile.TarInfo()
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret.md")
    registry.add_npm("kit", "1.0.0", data=tarball(FILES | {"API.md": link}))
    write_files(tmp_path / "node_modules/lib", npm_files("lib", "1.0.0"))
    (tmp_path / "node_modules/lib/API.md").symlink_to(tmp_path / "secret.md")
    site = tmp_path / ".venv/lib/python3.12/site-packages"
    record = f"kit/__init__.py,,\nkit/linked.py,,\n../../../../secret.py,,\n{tmp_path}/secret.md,,\n"
    write_files(site, python_files("kit", "1.0.0") | {"kit-1.0.0.dist-info/RECORD": record})
    (site / "kit/linked.py").symlink_to(tmp_path / "secret.py")
    for location in ("npm:kit@1.0.0", "npm:lib@1.0.0", "pypi:kit@1.0.0"):
        found = scan(location)
        assert found.api and "hunter2" not in str(found.pages)


def test_a_registry_cannot_point_to_a_local_file(registry, scan, tmp_path):
    write_files(tmp_path, {"kit-1.0.0-py3-none-any.whl": zipped(python_files("kit", "1.0.0"))})
    registry.routes["/simple/kit/"] = f'<a href="{tmp_path.as_uri()}/kit-1.0.0-py3-none-any.whl">kit</a>'
    with pytest.raises(Refused, match="local file"):
        scan("pypi:kit")


@pytest.mark.parametrize(
    ("written", "url", "directory"),
    [
        ("acme/kit", "https://github.com/acme/kit", ""),
        ("gitlab:acme/kit#main", "https://gitlab.com/acme/kit", ""),
        ("git@github.com:acme/kit.git", "https://github.com/acme/kit.git", ""),
        ("git+https://me:secret@www.github.com/acme/kit/issues", "https://github.com/acme/kit", ""),
        ("git://github.com:22/acme/kit", "https://github.com/acme/kit", ""),
        ("https://github.com/acme/kit/tree/main/libs/core", "https://github.com/acme/kit", "libs/core"),
        ("https://gitlab.com/a/b/kit/-/tree/main/core", "https://gitlab.com/a/b/kit", "core"),
        *[
            (written, None, None)
            for written in (
                "/srv/kit",
                "../kit",
                "file:///srv/kit",
                "ext::sh -c id",
                "--upload-pack=id",
                "https://github.com/../kit",
                "https://github.com/sponsors/acme",
            )
        ],
    ],
)
def test_only_the_safe_form_of_an_address_is_used(written, url, directory):
    address = parse_address(written)
    assert (address and address.url, address and address.directory) == (url, directory)


def test_a_repository_in_the_users_network_is_read_only_once_it_is_listed(
    registry, scan, tmp_path, monkeypatch
):
    repository = Repo(tmp_path / "inner")
    repository.commit({"docs/use.md": "# Use\n\nText."}, tag="v1.0.0")
    registry.add_npm("local", "1.0.0", repository=repository.url)
    assert scan("npm:local").guides == ["README.md"]
    with Site() as host:
        host.fallback = repository.serve
        registry.add_npm("kit", "1.0.0", repository=host.url("/repo.git"))
        assert "DOCDELTA_REPOSITORY_HOSTS" in scan("npm:kit").said and not host.requests
        monkeypatch.setenv("DOCDELTA_REPOSITORY_HOSTS", "127.0.0.1")
        assert "docs/use.md" in scan("npm:kit").guides
