import json

import pytest

from indexer.errors import NotIndexable, Unreadable
from tests.support.documents import code_cell, notebook, outline_of
from tests.support.extracting import blocks_of, body_of, extracted


def read(*cells, **fields):
    return extracted(notebook(*cells, **fields), "docs/tour.ipynb")


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def shown(**data):
    return {"output_type": "display_data", "data": {kind.replace("_", "/"): data[kind] for kind in data}}


def test_cells_and_their_output_are_in_order():
    document = read(
        "# Tour\n\nSee [pools](pools.ipynb).",
        "## Open a Pool",
        code_cell("# Not a heading\npool.size", printed(["opening\n"]), shown(text_plain="4")),
        metadata={"kernelspec": {"language": "Julia"}},
    )
    assert (document.title, document.links) == ("Tour", ["pools.ipynb"])
    assert outline_of(document) == [("", ()), ("Open-a-Pool", ("Open a Pool",))]
    assert document.sections[1].aliases == ("open-a-pool",)
    assert blocks_of(document, "code") == [
        "```julia\n# Not a heading\npool.size\n```",
        "```text\nopening\n4\n```",
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (shown(image_png="iVBORw0KGgo=", text_plain="<Figure size 640x480 with 1 Axes>"), None),
        (shown(text_plain="[<matplotlib.lines.Line2D at 0x7f3a>]"), None),
        (printed("/home/ann/kit.py:3: UserWarning\n", "stderr"), None),
        (shown(text_plain="<Response [200]>"), "<Response [200]>"),
        (shown(text_html="<table>…</table>", text_plain="   a\n0  1"), "   a\n0  1"),
        (printed("10%\r50%\r\x1b[32m100%\x1b[0m\r\ndone\n"), "100%\ndone"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["…"]}, "KeyError: 'a'"),
        (printed("line\n" * 5000), "line\n" * 20 + "…"),
        (printed("x" * 5000), "x" * 1500 + "\n…"),
    ],
)
def test_only_short_text_is_kept_of_an_output(output, expected):
    fences = blocks_of(read(code_cell("run()", output)), "code")[1:]
    assert fences == ([f"```text\n{expected}\n```"] if expected else [])


def test_what_the_author_takes_off_the_page_is_left_out():
    document = read(
        code_cell("setup()", printed("one"), tags=["remove-cell"]),
        code_cell("token()", printed("two"), nbsphinx="hidden"),
        code_cell("#| include: false\nquiet()", printed("three")),
        code_cell("draw()", printed("four"), tags=["remove_input"]),
        code_cell("load()", printed("five"), tags=["remove-output", "hide-input"]),
    )
    assert blocks_of(document, "code") == ["```text\nfour\n```", "```python\nload()\n```"]


@pytest.mark.parametrize("unclosed", ["```sh\nmake", "<!-- Rewrite this."])
def test_what_a_cell_leaves_open_ends_with_it(unclosed):
    document = read("# Tour", unclosed, "## Next", code_cell("%%bash\nls"))
    assert blocks_of(document)[-2:] == ["## Next", "```bash\n%%bash\nls\n```"]


def test_front_matter_in_the_first_cell_counts():
    assert (
        read({"cell_type": "raw", "source": "---\ntitle: Tour of pools\n---"}, "Text.").title
        == "Tour of pools"
    )
    with pytest.raises(NotIndexable, match="draft"):
        read({"cell_type": "raw", "source": "---\ndraft: true\n---"}, "Text.")


def test_format_3_is_read():
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Tour"]},
        {"cell_type": "code", "input": ["1 + 1"], "outputs": [{"output_type": "pyout", "text": ["2"]}]},
    ]
    document = extracted(json.dumps({"worksheets": [{"cells": cells}]}), "old.ipynb")
    assert (document.title, body_of(document)) == (
        "Tour",
        "```python\n1 + 1\n```\n\nOutput:\n\n```text\n2\n```",
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('{\n"cells": [\n<<<<<<< HEAD\n', "not valid JSON at line 3"),
        ("[]", "does not have a notebook's cells"),
        ('{"cells": [{"cell_type": "code", "source": 4}]}', "does not have a notebook's cells"),
    ],
)
def test_a_broken_notebook_says_why(source, cause):
    with pytest.raises(Unreadable, match=cause):
        extracted(source, "tour.ipynb")


def test_a_notebook_with_no_cells_is_empty():
    with pytest.raises(NotIndexable, match="empty"):
        read(code_cell(""))
