"""The Python API, as its page in the manual shows it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import indexer
from tests.support.docs import PAGES, write

PAGE = (Path(__file__).parent.parent / "docs/python.md").read_text()


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys, model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("indexer.update.model.DEFAULT_MODEL", str(model))
    write(tmp_path / "handbook", PAGES | {"drafts/next.md": "# Next"})
    printed = []
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.S):
        exec(example, {})
        out, err = capsys.readouterr()
        assert err == ""
        printed.append(out)
    expected = [
        r"4 pages added\nConnection pool .*max_idle.*added cache\.md",
        r"[1-9]\d+ bytes for generation [0-9a-f]{16}",
        r"copy unchanged \nhandbook unchanged \n[1-9]\d+ bytes freed",
        r"PageCounts\(added=0, changed=0, removed=0, unchanged=4",
        r"there is no page absent\.md - search",
        r"Reading handbook 1 of 4",
    ]
    for pattern, out in zip(expected, printed, strict=True):
        assert re.match(pattern, out, re.S), out


def test_every_public_name_exists_and_is_in_the_manual():
    for name in indexer.__all__:
        assert getattr(indexer, name).__name__ == name
        assert re.search(rf"`(indexer\.)?{name}`", PAGE)


@pytest.mark.parametrize(
    ("statement", "absent"),
    [("import indexer", "msgspec"), ("from indexer import Docs; Docs().close()", "numpy")],
)
def test_importing_is_light(statement, absent):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {absent, "lancedb", "llama_cpp", "httpx", "pyarrow"} & set(loaded)


def test_failures_have_types(tmp_path, docs, tiny):
    with indexer.Docs(tmp_path / "index") as opened:
        with pytest.raises(indexer.NotFound):
            opened.search("pool")
        with pytest.raises(indexer.UsageError):
            opened.update(name="lonely")
        assert opened.update(docs, model=tiny, exclude="guide/").pages.added == 2
        with pytest.raises(indexer.Refused) as caught:
            opened.update(exclude="*.md", source=docs)
        assert "--allow-shrink" in caught.value.remedy
        with opened.choice.one_index().lock(), pytest.raises(indexer.Busy):
            opened.update()
        with pytest.raises(indexer.DocdeltaError, match="Not a directory"):
            indexer.Docs(docs / "pool.md/index").update(docs)
