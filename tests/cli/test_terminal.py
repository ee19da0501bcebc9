"""The commands as a person meets them, through a real pseudo-terminal."""

import re
import shlex
import shutil
import signal
import sys
from argparse import _SubParsersAction

import pytest

from indexer.cli import build_parser
from indexer.cli.examples import EXAMPLES
from tests.support.docs import PAGES, write
from tests.support.terminal import DOCDELTA, Terminal, links, on_terminal, unstyled

POOL = {
    "my pool.md": "# Pool [bold] \x1b]0;title\x07\n\nKeep **idle** sockets. "
    "See [the RFC](https://example.org/rfc), and type `\x1b[2J`.\n\n```python\ndef close(): ...\n```\n",
}
LONG = {"long.md": "# Long\n\n" + "\n\n".join(f"Paragraph {number}." for number in range(40))}


def test_a_search_is_drawn_only_where_it_is_wanted(docdelta, make):
    folder = make("docs", POOL)
    drawn = on_terminal("search", "socket")
    assert links(drawn) == [(folder / "my pool.md").as_uri(), "https://example.org/rfc"]
    assert "\x1b[1;35msockets\x1b[0m" in drawn
    assert "\x1b[34mdef\x1b[0m" in drawn
    assert "Keep idle sockets. See the RFC" in unstyled(drawn)
    assert "Pool [bold]" in unstyled(drawn)
    assert not re.search("[\x07\x1b]", unstyled(drawn))

    piped = docdelta("search", "socket").out
    assert "Keep **idle** sockets. See [the RFC](https://example.org/rfc)" in piped
    assert "\x1b" not in piped
    assert on_terminal("search", "socket", NO_COLOR="1") == piped


def test_a_long_page_goes_to_the_pager(make):
    make("docs", PAGES | LONG)
    pager = shlex.join([sys.executable, "-c", "print('PAGED', open(0).read().count('Paragraph'))"])
    assert on_terminal("read", "long.md", rows=24, PAGER=pager) == "PAGED 40\n"
    assert "sockets open" in on_terminal("read", "pool.md", rows=24, PAGER=pager)
    assert "Paragraph 39." in on_terminal("read", "long.md", "--no-pager", rows=24, PAGER=pager)
    assert "Paragraph 39." in on_terminal("read", "long.md", rows=24, PAGER="no-such-pager")


@pytest.mark.skipif(not shutil.which("less"), reason="less is not installed")
def test_less_shows_colours_and_keeps_ctrl_c(make):
    make("docs", LONG)
    with Terminal([*DOCDELTA, "read", "long.md"], rows=24, LESS="-i") as terminal:
        terminal.wait_for("Paragraph 9.")
        assert "ESC" not in terminal.output
        terminal.process.send_signal(signal.SIGINT)
        terminal.type("G")
        terminal.wait_for("Paragraph 39.")
        terminal.type("q")
        assert terminal.finish() == 0


def test_help_and_status_load_little(make):
    folder = make("docs")
    for command, heavy in (("--help", "rich"), ("status", "markdown_it")):
        output = on_terminal(command, PYTHONPROFILEIMPORTTIME="1")
        loaded = set(re.findall(r"^import time:.*\| +(\w+)", output, re.M))
        assert "msgspec" in loaded
        assert not loaded & {heavy, "pygments", "numpy", "pyarrow", "watchfiles", "argcomplete", "filelock"}
    assert links(output) == [folder.as_uri()]
    assert "docs: 4 pages, 6 chunks, read just now" in unstyled(output)
    assert "\x1b" not in on_terminal("status", TERM="dumb")


def test_delete_asks_a_person_first(make, home):
    make("a")
    make("b")
    for answer, status in (("\n", 1), ("y\n", 0)):
        assert (home / "a/current.json").exists()
        with Terminal([*DOCDELTA, "delete", "a"]) as terminal:
            terminal.wait_for("[y/N]")
            terminal.type(answer)
            assert terminal.finish() == status
    assert "Deleted b" in on_terminal("delete", "b", "--yes")
    assert not list(home.iterdir())


def test_ctrl_c_ends_a_watch(make):
    folder = make("docs")
    with Terminal([*DOCDELTA, "update", "--watch"]) as terminal:
        terminal.wait_for(f"Watching {folder}")
        write(folder, {"new.md": "# New\n\nText."})
        terminal.wait_for("docs was updated. Pages: 1 added.")
        terminal.type("\x03")
        assert terminal.finish() == 0
        assert terminal.output.endswith("Stopped watching.\n")


def test_a_watch_tells_of_each_new_failure(make):
    folder = make("docs")
    with Terminal([*DOCDELTA, "update", "--watch"]) as terminal:
        terminal.wait_for("Watching")
        # The second failure changes nothing in the index, where the page has failed already.
        for line in (1, 2):
            write(folder, {"tour.ipynb": "\n" * (line - 1) + "{"})
            terminal.wait_for(f"not valid JSON at line {line}")
        assert "docs is unchanged" in unstyled(terminal.output).partition("at line 1")[2]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_tab_completes_commands_options_and_names(make, tmp_path):
    make("handbook", PAGES, "--index", "library", "--version", "7.1.2")
    program = (
        write(tmp_path, {"bin/docdelta": f'#!/bin/sh\nexec {shlex.join(DOCDELTA)} "$@"\n'}) / "bin/docdelta"
    )
    program.chmod(0o755)
    with Terminal(["bash", "--norc", "--noprofile"], HISTFILE="") as shell:
        shell.type(f'PATH={program.parent}:$PATH; eval "$(docdelta completion bash)"; echo $((6 * 7))ready\n')
        shell.wait_for("42ready")
        shell.type("docdelta sea\t--ind\tli\t--source h\t--version 7\t")
        shell.wait_for("docdelta search --index library --source handbook --version 7.1.2")


def test_every_command_has_examples_that_parse_and_help_that_fits(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    parser = build_parser()
    (commands,) = (action.choices for action in parser._actions if isinstance(action, _SubParsersAction))
    for name, command in {"": parser, **commands}.items():
        help = command.format_help()
        assert max(map(len, help.split("\n"))) <= 80, help
        for _, example in EXAMPLES[name]:
            assert f"docdelta {example}" in help
            assert parser.parse_args(shlex.split(example.removesuffix("--help"))).handler
