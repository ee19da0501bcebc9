"""`update --all` and a watch's later rounds repeat what the last attended update did."""

import json
import shutil

import pytest

from indexer import Docs
from tests.cli.test_watch import watching
from tests.support.docs import PAGES, active, files_under, write
from tests.support.lock_files import npm_project, uv_project
from tests.support.private_packages import NAMESAKE, install, machine_at, npmrc, pip_conf
from tests.support.registries import npm_files
from tests.support.site import Answer
from tests.support.workers import lasting_workers

TOKEN = "tok3n-0f-the-c0mpany"


@pytest.fixture(scope="module", autouse=True)
def workers():
    with lasting_workers():
        yield


@pytest.fixture
def machine(tmp_path, docdelta):
    with machine_at(tmp_path) as machine:
        machine.release("secret-lib")
        machine.release("@corp/secret-kit")
        yield machine
        assert machine.leaks() == []


@pytest.fixture
def update(machine, docdelta, tiny):
    """Update the index `x` by hand, in the project unless another folder is given."""

    def run(*arguments, folder=machine.project, status=0, **variables):
        with machine.shell(folder, **variables):
            return docdelta("update", *arguments, "--index", "x", "--model", tiny, status=status)

    return run


@pytest.fixture
def cron(machine, docdelta):
    """Update all indexes from a stranger's clone, with none of the user's variables."""

    def run(status=0, **variables):
        with machine.shell(machine.clone, **variables):
            return docdelta("update", "--all", status=status)

    return run


@pytest.fixture
def conda(machine, update):
    """The index follows unpinned requirements, which are installed outside the project."""
    environment = machine.root / "conda"
    install(environment, "alpha", "1.0.0")
    install(environment, "secret-lib", "0.1.0", from_path=True)
    write(machine.project, {"requirements.txt": "alpha\nsecret-lib\n"})
    update("requirements.txt", CONDA_PREFIX=environment)
    return environment


def held():
    return {info.label for info in active("x").manifest.sources if not info.previous}


def forget_as_0_2_0_did(machine):
    (machine.root / "home/x/attended.json").unlink(missing_ok=True)


def test_the_remembered_environment_counts_and_not_the_active_one(machine, conda, cron, update):
    install(machine.root / "other", "alpha", "2.0.0")
    install(machine.root / "other", "secret-lib", "1.0.0", readme=NAMESAKE)
    assert "x is up to date" in cron().out
    assert "x is up to date" in cron(VIRTUAL_ENV=machine.root / "other").out
    update()
    assert held() == {"alpha@1.0.0", "secret-lib@0.1.0"}

    install(conda, "secret-lib", "0.2.0", from_path=True)
    write(machine.project, {"requirements.txt": "alpha\nsecret-lib\nsecret-new\n"})
    install(conda, "secret-new", "0.1.0", from_path=True)
    cron()
    assert held() == {"alpha@1.0.0", "secret-lib@0.2.0", "secret-new@0.1.0"}

    assert "--trust-config" in update(VIRTUAL_ENV=machine.root / "other").err
    assert held() == {"alpha@1.0.0", "secret-lib@0.2.0", "secret-new@0.1.0"}
    assert "not installed here" in update("--trust-config", VIRTUAL_ENV=machine.root / "other", status=3).out
    assert held() == {"alpha@2.0.0", "secret-lib@0.2.0", "secret-new@0.1.0"}


def test_an_attended_update_takes_another_environment_if_nothing_private_is_at_stake(machine, cron, update):
    write(machine.project, {"requirements.txt": "alpha"})
    for version in ("2.0.0", "1.0.0"):
        install(machine.root / version, "alpha", version)
        update("requirements.txt", VIRTUAL_ENV=machine.root / version)
        cron()
        assert held() == {f"alpha@{version}"}


def test_a_vanished_environment_waits_for_the_user(machine, conda, cron, update):
    shutil.rmtree(conda)
    write(machine.project, {"requirements.txt": "alpha\nsecret-lib\nsecret-new\n"})
    said = cron(status=3).out
    assert "Failed alpha: its version was the installed one" in said
    assert "Failed secret-lib: it was installed from a path" in said
    assert f"Failed secret-new: the environment {conda} is gone" in said
    assert held() == {"alpha@1.0.0", "secret-lib@0.1.0"}

    write(machine.project, {"requirements.txt": "alpha\n"})
    update()
    assert "x is up to date" in cron().out
    assert held() == {"alpha@2.0.0"}


def test_only_the_user_makes_a_private_name_public(machine, docdelta, cron, update):
    install(machine.project / ".venv", "alpha", "0.1.0", from_path=True)
    update(write(machine.project, {"requirements.txt": "alpha"}) / "requirements.txt")
    install(machine.project / ".venv", "alpha", "1.0.0")
    cron(status=3)
    assert held() == {"alpha@0.1.0"}
    update()
    assert held() == {"alpha@1.0.0"}

    install(machine.project / ".venv", "alpha", "0.2.0", from_path=True)
    update()
    shutil.rmtree(machine.project / ".venv")
    assert "run `docdelta remove alpha` first" in update(status=3).out
    docdelta("remove", "alpha", "--index", "x")
    update()
    assert held() == {"alpha@2.0.0"}


def test_version_changes_are_printed(machine, cron, update):
    update(write(machine.project, uv_project(alpha="1.0.0")) / "pyproject.toml")
    write(machine.project, uv_project(alpha="2.0.0"))
    assert "Versions: alpha 1.0.0 to 2.0.0." in cron().out.splitlines()[0]
    assert "Versions" not in cron().out

    machine.public.add_npm("beta", "1.0.0")
    update("npm:beta")
    machine.public.add_npm("beta", "1.1.0")
    assert "Versions: beta 1.0.0 to 1.1.0" in update().out


def test_the_working_directory_plays_no_part_for_named_packages(machine, cron, update):
    write(machine.project, {".npmrc": npmrc(machine.company)})
    install(machine.project / ".venv", "secret-lib", "0.1.0", from_path=True)
    install(machine.clone / ".venv", "secret-lib", "9.0.0", from_path=True, readme=NAMESAKE)
    update("npm:@corp/secret-kit")
    update("pypi:secret-lib")
    update("npm:alpha", folder=machine.root)

    machine.release("@corp/secret-kit", "1.1.0")
    cron()
    update(folder=machine.clone)
    assert machine.stranger.requests == []
    assert "stay in use" in update("npm:@corp/secret-kit", folder=machine.clone).err
    assert held() == {"@corp/secret-kit@1.1.0", "secret-lib@0.1.0", "alpha@2.0.0"}
    assert not machine.has_namesake("x")


def test_registries_from_variables_serve_upgrades_and_new_dependencies(machine, cron, update):
    variables = {
        "PIP_EXTRA_INDEX_URL": machine.company.url("/simple"),
        "npm_config_@corp:registry": machine.company.url("/npm"),
    }
    write(
        machine.project,
        {"requirements.txt": "secret-lib", "package.json": '{"dependencies": {"alpha": "1"}}'},
    )
    update("requirements.txt", **variables)
    update("package.json", **variables)

    machine.release("secret-lib", "1.1.0")
    machine.release("secret-new")
    manifest = json.dumps({"dependencies": {"alpha": "1", "@corp/secret-kit": "*"}})
    write(machine.project, {"requirements.txt": "secret-lib\nsecret-new", "package.json": manifest})
    cron()
    assert held() == {"secret-lib@1.1.0", "secret-new@1.0.0", "alpha@1.0.0", "@corp/secret-kit@1.0.0"}


def test_giving_up_a_registry_needs_the_users_word(machine, update):
    machine.company.add_python("alpha", "0.5.0")
    write(machine.project, {"requirements.txt": "alpha"})
    update("requirements.txt", PIP_INDEX_URL=machine.company.url("/simple"))
    assert "add --trust-config" in update().err
    assert held() == {"alpha@0.5.0"}
    update("--trust-config")
    assert held() == {"alpha@2.0.0"}


@pytest.mark.parametrize("name", [".venv/pip.conf", "requirements.txt"])
def test_a_new_registry_waits_for_the_user(machine, cron, update, name):
    machine.company.add_python("alpha", "3.0.0")
    update(write(machine.project, {"requirements.txt": "alpha"}) / "requirements.txt")
    write(machine.project, {"requirements.txt": "alpha\nsecret-lib"})
    named = f"-i {machine.company.url('/simple')}\nalpha\nsecret-lib"
    write(machine.project, {name: named if name == "requirements.txt" else pip_conf(machine.company)})
    assert "the settings name a new registry" in cron(status=3).out
    assert (machine.company.requests, held()) == ([], {"alpha@2.0.0"})

    update()
    machine.release("secret-lib", "1.1.0")
    cron()
    assert held() == {"alpha@3.0.0", "secret-lib@1.1.0"}


def test_a_missing_credential_waits_and_none_is_written_down(machine, cron, update):
    listing = machine.company.routes["/simple/secret-lib/"]
    machine.company.routes["/simple/secret-lib/"] = lambda request: (
        listing if request.headers["Authorization"] else Answer(status=404)
    )
    signed_in = machine.company.url("/simple").replace("//", f"//ada:{TOKEN}@")
    update("pypi:secret-lib", PIP_EXTRA_INDEX_URL=signed_in)
    machine.company.routes[f"/{TOKEN}/@corp%2fsecret-kit"] = machine.company.routes["/npm/@corp%2fsecret-kit"]
    update("npm:@corp/secret-kit", NPM_CONFIG_REGISTRY=machine.company.url(f"/{TOKEN}"))
    update(write(machine.root / "docs", PAGES))
    assert not any(TOKEN.encode() in data for data in files_under(machine.root / "home").values())

    write(machine.root / "docs", {"new.md": "# New\n\nText."})
    said = cron(status=3).out
    assert "Pages: 1 added" in said
    assert "Failed secret-lib: the credential for 127.0.0.1" in said
    assert "Failed @corp/secret-kit: the settings here lack the address" in said
    cron(PIP_EXTRA_INDEX_URL=signed_in, NPM_CONFIG_REGISTRY=machine.company.url(f"/{TOKEN}"))


@pytest.fixture
def uv_login(machine, monkeypatch):
    """The project names an index `corp` at a host of its choice. As the proxy, `company` answers for all."""

    def name_index(host):
        for path, answer in list(machine.company.routes.items()):
            machine.company.routes[f"http://{host}{path}"] = answer
        index = f'[[tool.uv.index]]\nname = "corp"\nurl = "http://{host}/simple"\n'
        write(machine.project, {"pyproject.toml": f'project.dependencies = ["secret-lib"]\n{index}'})

    monkeypatch.setenv("PIP_PROXY", machine.company.url())
    monkeypatch.setenv("UV_INDEX_CORP_PASSWORD", TOKEN)
    name_index("corp.invalid")
    return name_index


def test_a_project_cannot_choose_the_host_for_uvs_credentials(machine, cron, update, uv_login):
    assert "UV_INDEX_CORP_PASSWORD_HOSTS" in update("pyproject.toml", status=1).err
    assert not machine.company.requests
    update("pyproject.toml", "--trust-config")
    machine.release("secret-lib", "1.1.0")
    uv_login("corp.invalid")
    cron()
    assert held() == {"secret-lib@1.1.0"}
    assert all(each.headers["Authorization"] for each in machine.company.requests)

    machine.company.requests.clear()
    uv_login("elsewhere.invalid")
    assert "is not sent to http://elsewhere.invalid" in update("--trust-config", status=3).out
    assert not machine.company.requests


def test_uvs_credentials_go_to_a_host_that_the_user_has_named(machine, update, uv_login):
    update("pyproject.toml", "--dry-run", UV_INDEX="corp=http://corp.invalid/simple")
    update("pyproject.toml", UV_INDEX_CORP_PASSWORD_HOSTS="http://corp.invalid")


def test_uvs_credentials_go_on_to_where_0_2_0_sent_them(machine, cron, update, uv_login):
    update("pyproject.toml", "--trust-config")
    forget_as_0_2_0_did(machine)
    (machine.root / "home/.bindings.json").unlink()
    cron()


def test_a_package_that_its_registry_loses_is_not_looked_for_further(machine, cron, update):
    requirements = f"--extra-index-url {machine.company.url('/simple')}\nalpha\nsecret-lib"
    update(write(machine.project, {"requirements.txt": requirements}) / "requirements.txt")
    del machine.company.routes["/simple/secret-lib/"]
    cron(status=3)
    update(status=3)
    assert held() == {"alpha@2.0.0", "secret-lib@1.0.0"}


def test_what_a_package_re_exports_goes_to_its_scopes_registry(machine, cron, update):
    (machine.root / "user/.npmrc").unlink()
    variables = {
        "npm_config_registry": machine.public.url("/npm"),
        "npm_config_@corp:registry": machine.company.url("/npm"),
    }
    machine.public.add_npm("outer", "1.0.0", {})
    update("npm:outer", **variables)
    declarations = {"index.d.ts": 'export * from "@corp/secret-kit";'}
    machine.public.add_npm("outer", "2.0.0", declarations, dependencies={"@corp/secret-kit": "1"})
    cron()
    assert held() == {"outer@2.0.0"} and machine.company.requests


def test_a_dependency_that_a_private_package_re_exports_keeps_its_own_registry(machine, update):
    declarations = {"index.d.ts": 'export * from "alpha";'}
    machine.company.add_npm("@corp/outer", "1.0.0", declarations, dependencies={"alpha": "1"})
    machine.company.add_npm("alpha", "1.0.0")
    manifest = json.dumps({"dependencies": {"@corp/outer": "1", "alpha": "*"}})
    write(machine.project, {".npmrc": npmrc(machine.company, "@corp"), "package.json": manifest})
    update("package.json")
    machine.public.add_npm("alpha", "3.0.0", {})
    update()
    assert held() == {"@corp/outer@1.0.0", "alpha@3.0.0"}


def test_packages_that_the_config_gains_are_read_as_in_its_project(machine, docdelta, cron, tiny):
    config = write(machine.project, {"docs/a.md": "# A\n\nText."}) / "docdelta.toml"
    config.write_text(f'name = "x"\nmodel = "{tiny}"\n[[sources]]\nname = "docs"\nfolder = "docs"\n')

    def gain(package, **variables):
        with machine.shell(machine.project, **variables):
            docdelta("update")
        config.write_text(f'{config.read_text()}[[sources]]\npackage = "{package}"\n')

    gain("pypi:alpha")
    cron()
    gain("pypi:secret-lib", PIP_EXTRA_INDEX_URL=machine.company.url("/simple"))
    cron()
    assert held() == {"docs", "alpha@2.0.0", "secret-lib@1.0.0"}

    variables = {"PIP_EXTRA_INDEX_URL": machine.company.url("/simple")}
    gain("npm:@corp/secret-kit", NPM_CONFIG_REGISTRY=machine.company.url("/npm"), **variables)
    assert "Failed @corp/secret-kit: the index has no record" in cron(status=3).out


def test_later_rounds_of_a_watch_keep_to_the_first_ones_registries(machine, tiny):
    write(machine.project, {"requirements.txt": "alpha==1.0.0"})
    with machine.shell(machine.project), watching(Docs("x"), "requirements.txt", model=tiny) as following:
        following()
        named = f"-i {machine.stranger.url('/simple')}\nsecret-lib"
        write(machine.project, {"requirements.txt": named})
        assert "new registry" in following().failures["secret-lib"]["secret-lib"]


def test_the_hosts_of_repositories_are_remembered(machine, cron, update):
    with type(machine.public)() as host:
        machine.public.add_python("beta", "1.0.0", repository=host.url("/team/beta"))
        update("pypi:beta", DOCDELTA_REPOSITORY_HOSTS="127.0.0.1")
        machine.public.add_python("beta", "2.0.0", repository=host.url("/team/moved"))
        cron()
        assert any(path.startswith("/team/moved") for path in host.paths())


def test_an_index_that_remembers_nothing_keeps_what_was_installed(machine, conda, cron, update):
    forget_as_0_2_0_did(machine)
    cron(status=3)
    assert held() == {"alpha@1.0.0", "secret-lib@0.1.0"}
    update(status=3)
    assert "secret-lib@0.1.0" in held()
    update(CONDA_PREFIX=conda)
    cron()


def test_an_index_that_remembers_nothing_reads_what_is_locked_and_installed(machine, cron, update):
    def upgrade(version):
        write(machine.project, npm_project({"alpha": version}))
        write(machine.project / "node_modules/alpha", npm_files("alpha", version))

    upgrade("1.0.0")
    update("package.json")
    forget_as_0_2_0_did(machine)
    upgrade("2.0.0")
    cron()
    assert held() == {"alpha@2.0.0"} and not machine.public.requests


@pytest.mark.parametrize("is_installed", [False, True])
def test_an_index_that_remembers_nothing_asks_for_the_types_that_it_has_asked_for(
    machine, cron, update, is_installed
):
    def upgrade(version):
        machine.public.add_npm("@types/alpha", version)
        write(machine.project, npm_project({"alpha": version}))
        if is_installed:
            write(machine.project / "node_modules/alpha", npm_files("alpha", version, {}))

    upgrade("1.0.0")
    update("package.json")
    forget_as_0_2_0_did(machine)
    upgrade("2.0.0")
    assert "No registry was asked" not in cron().err
    assert "/npm/@types/alpha/-/2.0.0.tgz" in machine.public.paths()


def test_an_index_that_remembers_nothing_asks_only_where_it_has_asked(machine, cron, update):
    write(machine.project, {".npmrc": npmrc(machine.company)} | uv_project(alpha="1.0.0"))
    update("pyproject.toml")
    update("npm:@corp/secret-kit")
    forget_as_0_2_0_did(machine)
    write(machine.project, uv_project(alpha="2.0.0"))
    assert "Failed @corp/secret-kit: the index has no record" in cron(status=3).out
    update(folder=machine.clone, status=3)
    assert held() == {"alpha@2.0.0", "@corp/secret-kit@1.0.0"}
    update()
    cron()


def test_asking_another_registry_for_its_types_is_no_leave_to_ask_for_a_package(machine, cron, update):
    machine.public.add_npm("@types/alpha", "1.0.0")
    write(machine.project / "node_modules/alpha", npm_files("alpha", "1.0.0", {}))
    write(machine.project, npm_project({"alpha": "1.0.0"}))
    write(machine.project, {".npmrc": f"@types:registry={machine.public.url('/npm/')}"})
    update("package.json")
    forget_as_0_2_0_did(machine)
    write(machine.project, npm_project({"alpha": "2.0.0"}))

    cron(status=3)

    assert not [path for path in machine.public.paths() if path.startswith("/npm/alpha")]


def test_a_fresh_checkout_goes_on_from_a_download(machine, conda, docdelta, update):
    docdelta("publish", machine.root / "remote", "--index", "x")
    published = files_under(machine.root / "remote")
    assert not any(str(conda).encode() in data for data in published.values())

    shutil.rmtree(machine.root / "home")
    docdelta("download", machine.root / "remote", "--index", "x")
    write(machine.project, {"requirements.txt": "alpha==2.0.0\nsecret-lib==0.1.0\n"})
    update("requirements.txt", "--trust-config")
    assert held() == {"alpha@2.0.0", "secret-lib@0.1.0"}
