"""An index keeps its rule for what a vector sees until it is asked for another."""

import pytest

from tests.support.docs import active, contents, write

PROSE = " ".join(f"Sentence {number} is here." for number in range(60))
PAGE = f"---\ntitle: Pools\nslug: Web/Pools\n---\n\nAbout pools.\n\n## Sizing\n\n{PROSE}\n"


@pytest.fixture
def update(docdelta, tiny, tmp_path):
    folder = write(tmp_path / "guide", {"pools/index.md": PAGE})

    def run(*arguments, index="guide", status=0):
        return docdelta(
            "update", folder, "--model", tiny, "--index", index, "--json", *arguments, status=status
        )

    return run


def seen(index="guide"):
    """Return the number of characters of the long section that its vector saw."""
    from indexer.generations.table import ChunkTable

    inputs = ChunkTable(active(index).path).read(["input"])["input"].to_pylist()
    return max(len(text.partition("\n")[2]) for text in inputs)


def test_a_new_index_sees_more_of_a_section_than_one_of_mdn(update):
    update()
    update("--preset", "mdn", index="mdn")
    assert 400 < seen() <= 600
    assert 140 < seen("mdn") <= 220


def test_an_index_keeps_its_rule_until_another_is_named(update):
    update("--vector-chars", "220")
    assert not update().json["changed"]
    assert 140 < seen() <= 220

    assert update("--vector-chars", "600").json["chunks"]["embedded"] == 1
    assert not update().json["changed"]
    update(index="fresh")
    assert contents("guide") == contents("fresh")


def test_a_config_may_name_the_rule(docdelta, tiny, tmp_path):
    config = (
        f"name = 'guide'\nmodel = '{tiny}'\nvector_chars = 100\n[[sources]]\nname = 'guide'\nfolder = 'docs'"
    )
    root = write(tmp_path / "project", {"docdelta.toml": config, "docs/pools.md": PAGE})
    docdelta("update", "--config", root / "docdelta.toml")
    assert 60 < seen() <= 100


@pytest.mark.parametrize("number", ["0", "49", "2001"])
def test_a_number_out_of_range_is_refused(update, number):
    assert "from 50 to 2000" in update("--vector-chars", number, status=2).err
