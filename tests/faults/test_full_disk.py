import random

import pytest

from tests.support.stopper import GROWING


def check_failure(result, index, before):
    assert (result.status, index.pointer()) == (1, before), result.err
    (line,) = result.err.splitlines()
    assert any(cause in line for cause in ("No space left", "too large", "disk")), line
    assert not (index.path / "docdelta.tmp").exists()


@pytest.mark.parametrize("name", ["update", "download", "publish", "rollback"])
def test_the_disk_fills_at_each_new_file(world, name):
    steps = [step for step in world.stopper.steps(*world.begin(name).argv) if step[0].split()[0] in GROWING]
    assert len(steps) >= 2
    for step in steps:
        scenario = world.begin(name)
        before = scenario.index.pointer()
        result = world.stopper.run(*scenario.argv, full_at=step)
        if result.status:
            check_failure(result, scenario.index, before)
        world.check_recovery(name, scenario)


@pytest.mark.parametrize("name", ["update", "download", "publish"])
def test_the_kernel_refuses_a_write_part_way(world, name):
    scenario = world.begin(name)
    before = scenario.index.pointer()
    check_failure(world.stopper.run(*scenario.argv, max_file_size=2000), scenario.index, before)
    world.check_recovery(name, scenario)


def test_lancedb_runs_out_of_room(world):
    scenario, chance = world.begin("compact"), random.Random(0)
    (world.docs / "long.md").write_text("\n\n".join(chance.randbytes(200).hex(" ", 4) for _ in range(300)))
    world.stopper.run(*world.update).json()
    before = scenario.index.pointer()
    check_failure(world.stopper.run(*scenario.argv, max_file_size=50_000), scenario.index, before)
    world.stopper.run(*scenario.argv).json()
