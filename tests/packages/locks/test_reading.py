"""Which dependencies a project's files name, at which versions, and from where."""

import json
import random

import pytest

from indexer.errors import DocdeltaError, Refused
from indexer.packages.locks import read_dependencies
from tests.support.docs import write

PYPROJECT = """
[project]
name = "app"
dependencies = ["Alpha_Lib[fast] >= 1", "beta", "inner"]
[dependency-groups]
dev = ["gamma", { include-group = "lint" }]
"""
UV = """
version = 1
[[package]]
name = "app"
version = "0.1"
source = { editable = "." }
dependencies = [{ name = "alpha-lib" }, { name = "beta" }, { name = "inner" }]
[package.dev-dependencies]
dev = [{ name = "gamma" }]
[[package]]
name = "alpha-lib"
version = "1.2"
source = { registry = "https://pypi.org/simple" }
dependencies = [{ name = "indirect" }]
[[package]]
name = "indirect"
version = "9"
[[package]]
name = "beta"
version = "2.0"
source = { registry = "https://corp.example/simple" }
[[package]]
name = "inner"
version = "0.3"
source = { git = "https://corp.example/inner#abc" }
[[package]]
name = "gamma"
version = "3.0"
"""
POETRY = """
[[package]]
name = "Alpha.Lib"
version = "1.2"
[package.dependencies]
indirect = "*"
[[package]]
name = "indirect"
version = "9"
[[package]]
name = "beta"
version = "2.0"
source = { type = "legacy", url = "https://corp.example/simple", reference = "corp" }
[[package]]
name = "inner"
version = "0.3"
source = { type = "git", url = "https://corp.example/inner" }
[[package]]
name = "gamma"
version = "3.0"
"""
PYLOCK = """
packages = [
  { name = "alpha-lib", version = "1.2" },
  { name = "beta", version = "2.0", index = "https://corp.example/simple" },
  { name = "inner", vcs = { type = "git", url = "https://corp.example/inner" } },
  { name = "gamma", version = "3.0" },
]
"""
COMPILED = """
--index-url https://pypi.org/simple
alpha-lib[fast]==1.2 \\
    --hash=sha256:00 \\
    --hash=sha256:11
    # via -r requirements.in
gamma==3.0  # via app (pyproject.toml), alpha-lib
indirect==9
    # via
    #   -c constraints.txt
    #   alpha-lib
-e git+https://corp.example/inner#egg=inner
-e .
"""
PYTHON = {"alpha-lib": "1.2", "beta": "2.0 at https://corp.example/simple", "inner": "a URL", "gamma": "3.0"}

PACKAGE = json.dumps(
    {
        "dependencies": {
            "alpha": "^1.0.0",
            "@corp/beta": "^2.0.0",
            "short": "npm:long@^3",
            "inner": "corp/inner",
        },
        "devDependencies": {"gamma": "~4.0.0"},
    }
)
BETA = "https://corp.example/npm/@corp/beta/-/beta-2.0.0.tgz"
ENTRIES = {
    "alpha": {"version": "1.2.0", "resolved": "https://registry.npmjs.org/alpha/-/alpha-1.2.0.tgz"},
    "@corp/beta": {"version": "2.0.0", "resolved": BETA},
    "gamma": {"version": "4.0.1"},
    "indirect": {"version": "9.0.0"},
}
NPM_1 = json.dumps(
    {
        "dependencies": ENTRIES
        | {"short": {"version": "npm:long@3.1.0"}, "inner": {"version": "github:corp/inner"}}
    }
)
NPM_3 = json.dumps(
    {
        "packages": {
            "": json.loads(PACKAGE),
            "node_modules/indirect/node_modules/alpha": {"version": "0.1.0"},
            "node_modules/short": {"name": "long", "version": "3.1.0"},
            "node_modules/inner": {"version": "1.0.0", "resolved": "git+ssh://git@corp.example/inner"},
            **{f"node_modules/{name}": entry for name, entry in ENTRIES.items()},
        }
    }
)
PNPM_5 = f"""
dependencies:
  alpha: 1.2.0_indirect@9.0.0
  '@corp/beta': 2.0.0
  short: /long/3.1.0
  inner: corp.example/corp/inner/abc
devDependencies:
  gamma: 4.0.1
packages:
  /alpha/1.2.0_indirect@9.0.0: {{dev: false}}
  /@corp/beta/2.0.0: {{resolution: {{tarball: '{BETA}'}}}}
  /long/3.1.0: {{dev: false}}
  /gamma/4.0.1: {{dev: true}}
"""
PNPM_9 = f"""
importers:
  .:
    dependencies:
      alpha: {{specifier: ^1.0.0, version: 1.2.0(indirect@9.0.0)}}
      '@corp/beta': {{specifier: ^2.0.0, version: 2.0.0}}
      short: {{specifier: 'npm:long@^3', version: long@3.1.0}}
      inner: {{specifier: corp/inner, version: 'https://corp.example/inner/tar.gz/abc'}}
    devDependencies:
      gamma: {{specifier: ~4.0.0, version: 4.0.1}}
packages:
  alpha@1.2.0: {{}}
  '@corp/beta@2.0.0': {{resolution: {{tarball: '{BETA}'}}}}
  long@3.1.0: {{}}
  gamma@4.0.1: {{}}
"""
YARN_1 = f"""# yarn lockfile v1
alpha@^1.5.0:
  version "1.9.0"
"alpha@>=1 <1.3", alpha@^1.0.0:
  version "1.2.0"
  resolved "https://registry.yarnpkg.com/alpha/-/alpha-1.2.0.tgz#00"
  dependencies:
    version "^7.0.0"
"@corp/beta@^2.0.0":
  version "2.0.0"
  resolved "{BETA}"
"short@npm:long@^3":
  version "3.1.0"
gamma@4.0.1:
  version "4.0.1"
"""
YARN_4 = """__metadata:
  version: 8
"app@workspace:.":
  version: 0.0.0-use.local
  resolution: "app@workspace:."
  dependencies: {alpha: "npm:^1.0.0", "@corp/beta": "npm:^2.0.0",
    short: "npm:long@^3", inner: corp/inner, gamma: "npm:~4.0.0"}
"alpha@npm:^1.5.0": {version: 1.9.0, resolution: "alpha@npm:1.9.0"}
"alpha@npm:1.2.0, alpha@npm:^1.0.0": {version: 1.2.0, resolution: "alpha@npm:1.2.0"}
"@corp/beta@npm:^2.0.0":
  version: 2.0.0
  resolution: "@corp/beta@npm:2.0.0::__archiveUrl=https%3A%2F%2Fcorp.example%2Fnpm/@corp/beta/-/b.tgz"
"short@npm:long@^3": {version: 3.1.0, resolution: "long@npm:3.1.0"}
"gamma@patch:gamma@npm%3A4.0.1#./fix.patch::locator=app":
  version: 4.0.1
  resolution: "gamma@patch:gamma@npm%3A4.0.1#./fix.patch::version=4.0.1&hash=00"
"""
NPM = {
    "alpha": "1.2.0",
    "@corp/beta": "2.0.0 at https://corp.example/npm",
    "long": "3.1.0",
    "inner": "a URL",
    "gamma": "4.0.1",
}

LOCKS = [
    *(
        ("pyproject.toml", PYPROJECT, *lock, PYTHON)
        for lock in [("uv.lock", UV), ("poetry.lock", POETRY), ("pylock.toml", PYLOCK)]
    ),
    *(("package.json", PACKAGE, "package-lock.json", text, NPM) for text in (NPM_1, NPM_3)),
    *(("package.json", PACKAGE, "pnpm-lock.yaml", text, NPM) for text in (PNPM_5, PNPM_9)),
    *(("package.json", PACKAGE, "yarn.lock", text, NPM) for text in (YARN_1, YARN_4)),
]
each_lock = pytest.mark.parametrize(
    ("manifest", "listed", "lock", "locked", "expected"), LOCKS, ids=[each[2] for each in LOCKS]
)


def found(path):
    def described(each):
        indexes = "" if each.indexes == (None,) else " at " + " ".join(map(str, each.indexes))
        return each.private or (each.pinned[0] if each.pinned else each.range) + indexes

    return {each.name: described(each) for each in read_dependencies(path)}


@each_lock
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_lock_file_gives_the_direct_dependencies(
    tmp_path, manifest, listed, lock, locked, expected, encoding
):
    for name, text in {manifest: listed, lock: locked}.items():
        (tmp_path / name).write_text(text, encoding, newline="\n" if encoding == "utf-8" else "\r\n")
    assert found(tmp_path / manifest) == found(tmp_path / lock) == expected


@pytest.mark.parametrize("locked", [UV, PYLOCK, NPM_3, PNPM_9, YARN_4], ids=range(5))
def test_a_lock_file_that_knows_its_project_needs_no_manifest(tmp_path, locked):
    [(lock, expected)] = [(each[2], each[4]) for each in LOCKS if each[3] is locked]
    assert found(write(tmp_path, {lock: locked}) / lock) == expected


@each_lock
def test_a_damaged_lock_file_is_one_line_that_names_it(tmp_path, manifest, listed, lock, locked, expected):
    conflict = f"<<<<<<< HEAD\n{locked}\n=======\n>>>>>>> other\n"
    for text in (
        "",
        "\n",
        "{}",
        "# empty\n",
        "[" * 100_000,
        "\0" * 99,
        "<html>no</html>",
        conflict,
        locked[:60],
    ):
        with pytest.raises(DocdeltaError, match=lock) as caught:
            read_dependencies(write(tmp_path, {manifest: listed, lock: text}) / manifest)
        assert "\n" not in str(caught.value)


@each_lock
def test_no_edit_gives_another_kind_of_error(tmp_path, manifest, listed, lock, locked, expected):
    chance, outcomes = random.Random(0), set()
    for _ in range(60):
        files = {manifest: listed, lock: locked}
        name = chance.choice(list(files))
        start = chance.randrange(len(files[name]))
        piece = chance.choice(["", "", "[]", "{}", "1", '""', "@", "\n", "/", "null"])
        files[name] = files[name][:start] + piece + files[name][start + chance.randrange(12) :]
        try:
            outcomes.add(bool(read_dependencies(write(tmp_path, files) / manifest)))
        except DocdeltaError:
            outcomes.add("refused")
    assert outcomes >= {True, "refused"}


def test_a_compiled_requirements_file_gives_what_its_source_named(tmp_path):
    write(tmp_path, {"Requirements.TXT": COMPILED})
    assert found(tmp_path / "Requirements.TXT") == {"alpha-lib": "1.2", "gamma": "3.0", "inner": "a URL"}


def test_requirements_follow_includes_constraints_and_indexes(tmp_path):
    files = {
        "requirements/dev.txt": "-r base.txt\n-c ../constraints.txt\nloose>=2  # why\n"
        "./vendor/own-1.0-py3-none-any.whl\n"
        "two==1 ; python_version < '3'\ntwo==2 ; python_version >= '3'\nfar @ https://corp.example/far.zip\n",
        "requirements/base.txt": "-r dev.txt\nheld\n"
        "--extra-index-url https://${USER}:${TOKEN}@corp.example/simple\n",
        "constraints.txt": "held==1.5\nunused==1\n",
    }
    both = " at https://corp.example/simple None"
    assert found(write(tmp_path, files) / "requirements/dev.txt") == {
        "held": f"1.5{both}",
        "loose": f">=2{both}",
        "two": f"2{both}",
        "own": "a path",
        "far": "a URL",
    }


@pytest.mark.parametrize("option", ["--no-index", "-i ${INDEX}", "-i ./wheels", "-f ${WHEELS}"])
def test_requirements_from_no_known_index_are_private(tmp_path, option):
    write(tmp_path, {"requirements.txt": f"{option}\nown-lib==1\n", "wheels/own_lib-1-py3-none-any.whl": ""})
    [dependency] = read_dependencies(tmp_path / "requirements.txt")
    assert dependency.private


def test_requirements_cannot_include_just_any_file(tmp_path):
    write(tmp_path, {"token.txt": "hunter2", "app/requirements.txt": "-r ../token.txt"})
    with pytest.raises(Refused):
        read_dependencies(tmp_path / "app/requirements.txt")


def test_without_a_lock_file_the_tools_tables_say_where_from(tmp_path):
    uv = """[tool.uv]
index = [{ name = "corp", url = "https://corp.example/simple", explicit = true }]
sources = { beta = { index = "corp" }, Inner = [{ path = "../inner" }], gamma = { workspace = true } }
"""
    write(tmp_path, {"pyproject.toml": PYPROJECT + uv, "requirements.txt": "alpha-lib==1.2\nindirect==9"})
    assert found(tmp_path / "pyproject.toml") == {
        "alpha-lib": "1.2",
        "beta": " at https://corp.example/simple",
        "inner": "a path",
        "gamma": "this workspace",
    }


def test_poetrys_own_ranges_and_sources(tmp_path):
    text = """[tool.poetry]
source = [{ name = "corp", url = "https://corp.example/simple", priority = "explicit" }]
group.test.dependencies = { e = "*", f = { git = "https://corp.example/f" } }
[tool.poetry.dependencies]
python = "^3.11"
a = "^1.2"
b = "^0.3.1"
c = { version = "~1.2.3", extras = ["x"] }
d = { version = "2.0", source = "corp" }
"""
    assert found(write(tmp_path, {"pyproject.toml": text}) / "pyproject.toml") == {
        "a": "<2,>=1.2",
        "b": "<0.4,>=0.3.1",
        "c": "<1.3,>=1.2.3",
        "d": "2.0 at https://corp.example/simple",
        "e": "",
        "f": "a URL",
    }


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("^2.0.1+cu118", "<3,>=2.0.1"),
        (">=2.0.*", ">=2.0"),
        ("~=2", "<3,>=2"),
        ("~1.2.*", "<1.3,>=1.2"),
        ("1.x", "==1.*"),
        (">= 1.0 <2.0.*", "<2.0,>=1.0"),
        ("2.0.1+cu118", "2.0.1+cu118"),
        ("^1 || ^3", ""),
    ],
)
def test_a_range_that_only_poetry_reads(tmp_path, written, expected):
    write(tmp_path, {"pyproject.toml": f'[tool.poetry.dependencies]\na = "{written}"'})
    assert found(tmp_path / "pyproject.toml") == {"a": expected}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (">=2011k", ">=2011"),
        ("[fast] (>=1.9.*, !=2.0*) ; os_name != 'none'", "!=2.0.*,>=1.9"),
        (">=7.2.0<8.0.0", "<8.0.0,>=7.2.0"),
        (">=2.0.1+cu118", ">=2.0.1"),
        ("==2011k", "2011k"),
    ],
)
def test_a_requirement_from_before_the_standard(tmp_path, written, expected):
    files = {"requirements.txt": f"a{written}", "b/pyproject.toml": f'project.dependencies = ["a{written}"]'}
    for name in files:
        assert found(write(tmp_path, files) / name) == {"a": expected}


def test_a_lock_file_makes_up_for_a_bad_range(tmp_path):
    files = {"pyproject.toml": PYPROJECT.replace(">= 1", ">= one"), "uv.lock": UV}
    assert found(write(tmp_path, files) / "pyproject.toml") == PYTHON


def test_a_file_of_nothing_but_bad_lines_is_damaged(tmp_path):
    with pytest.raises(DocdeltaError, match="is damaged: line 1"):
        read_dependencies(write(tmp_path, {"requirements.txt": "<html>\nNot found"}) / "requirements.txt")


def test_markers_are_judged_for_a_python_that_the_project_allows(tmp_path):
    listed = """["a==1 ; python_version < '3.11'", "a==2 ; python_version >= '3.11'"]"""
    text = f'[project]\nrequires-python = ">=3.9,<3.11"\ndependencies = {listed}'
    read = read_dependencies(write(tmp_path, {"pyproject.toml": text}) / "pyproject.toml")
    assert [each.pinned for each in read if not each.is_optional] == [("1",)]


def test_of_several_locked_versions_that_for_the_projects_python_is_first(tmp_path):
    lock = "".join(
        f'[[package]]\nname = "a"\nversion = "{version}"\n'
        f'resolution-markers = ["python_full_version {marker}"]\n'
        for version, marker in [("1.0", "< '3.11'"), ("2.0", ">= '3.11'")]
    )
    write(tmp_path, {"pyproject.toml": '[project]\ndependencies = ["a"]', "uv.lock": lock})
    assert found(tmp_path / "uv.lock") == {"a": "2.0"}
    assert found(write(tmp_path, {".python-version": "3.10\n"}) / "uv.lock") == {"a": "1.0"}


def test_a_uv_workspace(tmp_path):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/old"]',
        "libs/app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["gamma", "core"]',
        "libs/core/pyproject.toml": '[project]\nname = "core"\ndependencies = ["alpha-lib"]',
        "libs/old/pyproject.toml": '[project]\nname = "old"\ndependencies = ["gamma<3"]',
        "uv.lock": UV,
    }
    member = {"gamma": "3.0", "core": "this workspace"}
    assert found(write(tmp_path, files) / "pyproject.toml") == member | {"alpha-lib": "1.2"}
    assert found(tmp_path / "libs/app/pyproject.toml") == member
    assert found(tmp_path / "libs/old/pyproject.toml") == {"gamma": "<3"}


def test_an_npm_workspace_has_each_members_version(tmp_path):
    entries = {"node_modules/alpha": {"version": "1.0.0"}, "apps/b/node_modules/alpha": {"version": "2.0.0"}}
    files = {
        "package.json": {"workspaces": ["./apps/**", "!apps/old"]},
        "apps/a/package.json": {"name": "a", "dependencies": {"alpha": "^1"}},
        "apps/b/package.json": {"name": "b", "dependencies": {"alpha": "^2", "a": "*"}},
        "apps/b/node_modules/alpha/package.json": {"dependencies": {"indirect": "*"}},
        "apps/old/package.json": {"dependencies": {"stale": "*"}},
        "package-lock.json": {"packages": entries},
    }
    write(tmp_path, {name: json.dumps(data) for name, data in files.items()})
    listed = [
        (each.name, each.private or each.pinned) for each in read_dependencies(tmp_path / "package.json")
    ]
    assert listed == [("alpha", ("1.0.0",)), ("alpha", ("2.0.0",)), ("a", "this workspace")]
    assert found(tmp_path / "apps/b/package.json") == {"alpha": "2.0.0", "a": "this workspace"}

    (tmp_path / "package.json").chmod(0o666)
    with pytest.raises(Refused, match="other users"):
        read_dependencies(tmp_path / "apps/b/package.json")


def test_pnpms_catalogs(tmp_path):
    files = {
        "pnpm-workspace.yaml": "packages: [web]\ncatalog: {alpha: ^1.1.0}\ncatalogs: {old: {beta: 0.1.0}}",
        "package.json": "{}",
        "web/package.json": json.dumps({"dependencies": {"alpha": "catalog:", "beta": "catalog:old"}}),
    }
    assert found(write(tmp_path, files) / "package.json") == {"alpha": "^1.1.0", "beta": "0.1.0"}
