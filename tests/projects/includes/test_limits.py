"""What holds for the includes of every generator."""

import random
import re
import time

import pytest

from indexer.projects.includes import asciidoc, expansion, hugo, mdbook, mdx, mkdocs, plain, sphinx, vitepress

MKDOCS = mkdocs.Options("docs", "docs")
SYNTAXES = {
    "snippets": (mkdocs, [MKDOCS], "md", '--8<-- "FILE"'),
    "mdx_include": (mkdocs, [MKDOCS], "md", "{! FILE !}"),
    "include-markdown": (mkdocs, [MKDOCS], "md", '{% include-markdown "./FILE" %}'),
    "rst": (sphinx, [sphinx.Options("docs")], "rst", ".. include:: FILE"),
    "myst": (sphinx, [sphinx.Options("docs")], "md", "```{include} FILE\n```"),
    "mdbook": (mdbook, [], "md", "{{#include FILE}}"),
    "vitepress": (vitepress, [vitepress.Options("docs")], "md", "<!--@include: FILE-->"),
    "mdx": (mdx, [mdx.Options()], "mdx", "import Part from './FILE'\n\n<Part />"),
    "hugo": (hugo, [hugo.Options("", "docs")], "md", '{{% include "FILE" %}}'),
}


@pytest.fixture(params=SYNTAXES)
def including(request, expanding):
    """Expand a page. In it and in the files, a line `>name` includes that file."""
    module, options, suffix, directive = SYNTAXES[request.param]

    def written(text):
        lines = text.split("\n")
        return "\n\n".join(directive.replace("FILE", line[1:]) if line[:1] == ">" else line for line in lines)

    def expand(text, files, save=lambda text: text):
        files = {f"docs/{name}": text and save(written(text)) for name, text in files.items()}
        text, kinds = expanding(module, save(written(text)), files, *options, path=f"docs/page.{suffix}")
        return [line for line in text.split("\n") if line and not line.startswith("import ")], kinds

    return expand


def test_includes_nest(including):
    files = {"a.md": "two\n>b.md\nfour", "b.md": "three"}
    assert including("one\n>a.md\nfive", files) == (["one", "two", "three", "four", "five"], [])


def test_files_saved_on_windows_give_the_same(including):
    def on_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert including(">a.md\ntwo", {"a.md": ">b.md", "b.md": "one"}, on_windows) == (["one", "two"], [])


@pytest.mark.parametrize(
    ("target", "kind"),
    [("gone.md", "missing include"), ("hidden.md", "ignored include"), ("../../up.md", "outside include")],
)
def test_a_file_that_cannot_be_used_costs_only_its_block(including, target, kind):
    assert including(f"before\n>{target}\nafter", {"hidden.md": None}) == (["before", "after"], [kind])


def test_a_circle_is_followed_once(including):
    files = {"a.md": "a\n>b.md", "b.md": "b\n>a.md"}
    assert including(">a.md\nend", files) == (["a", "b", "end"], ["circular include"])


def test_depth_is_bounded(including):
    lines, kinds = including(">0.md", {f"{n}.md": f"level\n>{n + 1}.md" for n in range(50)})
    assert (len(lines), kinds) == (expansion.MAX_DEPTH, ["too deep include"])


def test_includes_that_multiply_are_stopped(including, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_READS", 200)
    files = {f"{n}.md": "word" + f"\n>{n + 1}.md" * 10 for n in range(8)} | {"8.md": "word"}
    lines, kinds = including(">0.md\nend", files)
    assert len(lines) <= 201 and lines[-1] == "end"
    assert set(kinds) == {"too large include"}


def test_size_is_bounded(including, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_ADDED", 2500)
    lines, kinds = including(">a.md\n" * 5 + "end", {"a.md": "x" * 1000})
    assert (lines, kinds) == (["x" * 1000] * 2 + ["end"], ["too large include"] * 3)


def test_text_that_does_not_fit_is_not_prepared_for_ever(expanding, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_ADDED", 500)
    monkeypatch.setattr(expansion, "MAX_REFUSED", 2500)
    files = {"docs/a.md": "x" * 1000, "docs/b.md": "small"}
    text, _ = expanding(mdbook, "{{#include a.md}}\n{{#include b.md}}\n" * 5, files)
    assert text.split() == ["small"] * 2


SPHINX = (sphinx, [sphinx.Options("docs")], "rst")
VITEPRESS = (vitepress, [vitepress.Options("docs")], "md")
PARTS = {
    "pyobject": (*SPHINX, ".. literalinclude:: a.py\n   :pyobject: f_N", "def f_N():\n    BODY"),
    "start-after": (
        *SPHINX,
        ".. literalinclude:: a.py\n   :start-after: <N>\n   :end-before: </N>",
        "# <N>\nBODY\n# </N>",
    ),
    "snippets": (mkdocs, [MKDOCS], "md", '--8<-- "a.py:sN"', "# --8<-- [start:sN]\nBODY\n# --8<-- [end:sN]"),
    "mdbook": (mdbook, [], "md", "{{#include a.py:sN}}", "# ANCHOR: sN\nBODY\n# ANCHOR_END: sN"),
    "region": (*VITEPRESS, "<<< ./a.py#sN", "# region sN\nBODY\n# endregion sN"),
    "heading": (*VITEPRESS, "<!--@include: a.py#part-N-->", "## Part N\nBODY"),
    "asciidoc": (asciidoc, [], "adoc", "include::a.py[tag=sN]", "# tag::sN[]\nBODY\n# end::sN[]"),
}


@pytest.mark.parametrize("syntax", PARTS)
def test_a_page_can_take_every_part_of_a_large_file(expanding, syntax):
    module, options, suffix, directive, part = PARTS[syntax]
    numbers = range(1200)
    bodies = [f"print({number}, '{'x' * 70}')" for number in numbers]
    file = "\n".join(re.sub("(?<!A)N(?!D)", str(n), part).replace("BODY", bodies[n]) for n in numbers)
    page = "\n\n".join(directive.replace("N", str(number)) for number in numbers)
    started = time.process_time()
    text, kinds = expanding(module, page, {"docs/a.py": file}, *options, path=f"docs/page.{suffix}")
    assert kinds == []
    assert re.findall(r"print\(.*", text) == bodies
    assert (
        time.process_time() - started < 1.5
    )  # To go through the file for each part takes several times this.


def test_no_mixture_of_syntaxes_raises(expanding):
    pieces = [directive.replace("FILE", "a.md") for *_, directive in SYNTAXES.values()]
    pieces += [
        *"{}<>%\"'`:#-,[]*!/\\\n\n\n 019",
        "```",
        "a.md",
        "{* a.md ln[",
        "<<< ",
        ":lines: ",
        "{{< /",
        "---\n",
    ]
    chance = random.Random(0)
    for _ in range(300):
        mixed = [chance.choice(pieces) for _ in range(12)]
        for _ in range(6):
            index = chance.randrange(12)
            cut = chance.randint(0, len(mixed[index]))
            mixed[index] = mixed[index][:cut] + chance.choice(pieces) + mixed[index][cut:]
        text = "\n".join(mixed)
        for module, options, suffix, _ in [*SYNTAXES.values(), (plain, [], "md", "")]:
            _, kinds = expanding(module, text, {"docs/a.md": "1\n2\n3"}, *options, path=f"docs/page.{suffix}")
            assert not any("a.md" in kind for kind in kinds)
