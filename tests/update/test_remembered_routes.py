"""The choice of registries in an update that repeats the last attended one."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from indexer.packages.fetching import Package
from indexer.packages.names import Wanted
from indexer.packages.registries import routes
from indexer.packages.registries.catalogs import catalog_for
from indexer.packages.store import Store
from indexer.packages.surroundings import Remembered, Surroundings
from tests.support.docs import write
from tests.support.private_packages import machine_at


@pytest.fixture
def machine(tmp_path):
    with machine_at(tmp_path) as machine:
        yield machine


def test_the_public_registry_needs_no_credential(machine):
    """An `.npmrc` often has a token for publishing, from a variable that cron lacks."""
    write(machine.root / "user", {".npmrc": "//registry.npmjs.org/:_authToken=${NPM_TOKEN}"})
    remembered = Remembered()
    wanted = Wanted("npm", "alpha", project=machine.project)
    with machine.shell(machine.project, NPM_TOKEN="for-publishing"):
        routes.note_folder(remembered, wanted)
    catalog = catalog_for(replace(wanted, surroundings=Surroundings(remembered, repeats=True)))
    assert catalog.identity == "https://registry.npmjs.org/"


def test_one_package_choosing_its_registries_holds_up_no_other(machine):
    """Without a record that choice looks at other packages, so threads that took turns would deadlock."""
    both = threading.Barrier(2, timeout=5)
    surroundings = Surroundings(Remembered(), repeats=True, may_ask=lambda package: both.wait() >= 0)
    wanted = Wanted("npm", "alpha", project=machine.project, surroundings=surroundings)
    with ThreadPoolExecutor(2) as threads:
        identities = threads.map(lambda _: Package(wanted, Store()).catalog.identity, range(2))
        assert {*identities} == {machine.public.url("/npm/")}
