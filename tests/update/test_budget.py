"""A page past its budget fails alone, with its cause."""

import logging
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, NotIndexable, Unreadable
from indexer.update import budget
from indexer.update.budget import Job, build_within_limits
from indexer.update.builder import Builder
from tests.support.docs import write
from tests.support.workers import before_building

CONFIG = SourceConfig(name="docs", folder=".")
HANG_IN_C = "import re; re.match('(a+)+$', 'a' * 99 + 'b')"


def job(key, text="# Title\n\nText."):
    return Job(text.encode(), key, "markdown", None, CONFIG)


def build(*keys):
    with closing(Builder()) as builder:
        results = [result for _, result in builder.build((key, job(key)) for key in keys)]
    return [str(result) if isinstance(result, Exception) else result.record.url for result in results]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (HANG_IN_C, "takes over 1 seconds"),
        ("import time; held = b'x' * 300_000_000; time.sleep(60)", "too much memory"),
        ("bytearray(1 << 60)", "too much memory"),
        ("import os; os.kill(os.getpid(), 9)", "died (signal 9)"),
        ("[][0]", "(IndexError); exclude it, and report what --verbose prints"),
    ],
)
def test_a_small_page_fails_alone(tmp_path, monkeypatch, fault, cause):
    monkeypatch.setattr(budget, "BASE_SECONDS", 1)
    monkeypatch.setattr(budget, "MAX_MEMORY", 200_000_000)
    before_building(monkeypatch, f"if key == 'bad.md': {fault}")
    first, bad, last = build("a.md", "bad.md", "z.md")
    assert (first, last) == ("a.md", "z.md")
    assert cause in bad


def test_reserved_address_space_is_not_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "MAX_MEMORY", 200_000_000)
    before_building(monkeypatch, "import mmap, time; held = mmap.mmap(-1, 1 << 30); time.sleep(0.3)")
    assert build("a.md") == ["a.md"]


def test_a_worker_killed_once_costs_no_page(tmp_path, monkeypatch):
    mark = str(tmp_path / "killed")
    before_building(
        monkeypatch, f"import os\nif not os.path.exists({mark!r}): os.mkdir({mark!r}); os._exit(9)"
    )
    assert build("a.md", "b.md") == ["a.md", "b.md"]
    assert (tmp_path / "killed").exists()


def test_a_page_is_not_blamed_for_memory_that_others_left(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "MAX_MEMORY", 200_000_000)
    before_building(monkeypatch, "import time; setattr(indexer, key, b'x' * 100_000_000); time.sleep(0.2)")
    assert build("a.md", "b.md") == ["a.md", "b.md"]


def test_the_traceback_from_a_worker_is_logged(tmp_path, monkeypatch, caplog):
    before_building(monkeypatch, "indexer.update.rows.extract = lambda *arguments: [][0]")
    with caplog.at_level(logging.INFO, "indexer"):
        build("a.md")
    assert all(part in caplog.text for part in ("a.md", "Traceback", "in build_page", "IndexError"))


def test_an_interrupted_build_ends_its_workers_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "BASE_SECONDS", 1e4)
    monkeypatch.setattr("indexer.update.builder.BATCH_BYTES", 1)
    before_building(monkeypatch, HANG_IN_C)
    before = set(psutil.Process().children())

    def jobs():
        yield from ((key, job(key)) for key in ("a.md", "b.md"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), closing(Builder()) as builder:
        list(builder.build(jobs()))
    assert set(psutil.Process().children()) <= before


def test_output_is_bounded():
    page = f"[a]: https://example.com/{'x' * 1500}\n\n" + "[a]\n\n" * 4000
    with pytest.raises(Unreadable, match="over 5 MB in the index"):
        build_within_limits(job("a.md", page))


def test_one_page_gives_its_rows_or_its_reason():
    assert build_within_limits(job("a.md")).record.title == "Title"
    with pytest.raises(NotIndexable, match="empty page"):
        build_within_limits(job("a.md", ""))


def test_what_is_no_pages_fault_ends_the_update(monkeypatch):
    before_building(monkeypatch, "import sys; sys.modules['tree_sitter_go'] = None")
    with pytest.raises(DocdeltaError, match=r"docdelta\[code\]"):
        build_within_limits(Job(b"package a\n", "a.go", "code", None, CONFIG))
    monkeypatch.setattr(sys, "path", [])
    with pytest.raises(DocdeltaError, match="could not start"):
        build_within_limits(job("a.md"))


def test_a_worker_imports_nothing_from_the_current_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"pickle.py": "raise SystemExit(1)", "yaml.py": "raise SystemExit(1)"}))
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    assert build("a.md") == ["a.md"]


def test_an_update_with_no_change_starts_no_worker(built, docs, monkeypatch):
    commands, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen,
        "__init__",
        lambda self, command, **options: commands.append(command[0]) or start(self, command, **options),
    )
    built()
    assert sys.executable not in commands
    write(docs, {"pool.md": "# Changed", "cache.md": "# Changed too"})
    built()
    assert commands.count(sys.executable) == 1
