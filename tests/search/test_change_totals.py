"""The counts beside an upgrade are that package's own, or are said not to be."""

from indexer.search.presenting.changes import totals
from indexer.search.results import ChangeList, Compared, PageDiff


def summary(*sources):
    pages = [PageDiff(kind="added", source=name, version="", url="a.md", title="A") for name in sources]
    return totals(
        ChangeList(
            generations=[],
            compared=[Compared("kit", "1", "2")],
            counts={"added": len(pages), "changed": 0, "removed": 0},
            api=[],
            changelog=[],
            pages=pages,
            unnamed=0,
            damaged=[],
            warnings=[],
        )
    )


def test_another_source_s_pages_are_not_counted_under_an_upgrade():
    assert summary("kit") == "kit from 1 to 2: 1 page added, 0 changed, 0 removed"
    assert summary("kit", "handbook") == (
        "2 pages added, 0 changed, 0 removed; these totals are of all sources, and include kit from 1 to 2"
    )
