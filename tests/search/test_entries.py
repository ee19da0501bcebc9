"""Reading one entry of a reference by its name."""

import pytest

from indexer import Docs
from indexer.errors import NotFound
from tests.support.tiny_model import write_tiny_model

PAGE = """<h1>net-dial(1)</h1><h2 id="options">Options</h2><dl>
<dt>-I<dd>Skips binaries.<dt>-i<dd>Ignores case.
<dt>--port=auto<dd>Picks one.<dt>--port=any<dd>Takes any.<dt>dial.retryCount<dd>How often.</dl>"""


def test_an_entry_without_an_anchor_reads_alone_by_its_name(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/dial.html").write_text(PAGE)
    write_tiny_model(tmp_path / "tiny.gguf")
    with Docs(tmp_path / "index") as docs:
        docs.update(tmp_path / "docs", model=tmp_path / "tiny.gguf")
        assert docs.read("dial.html#-i").text == "`-i`\n\nIgnores case."
        assert (
            docs.read("dial.html#--port").text == "`--port=auto`\n\nPicks one.\n\n`--port=any`\n\nTakes any."
        )
        assert docs.read("dial.html#retryCount").text == "`dial.retryCount`\n\nHow often."
        assert docs.search("net dial -i").hits[0].headings == ["Options", "-i"]
        with pytest.raises(NotFound, match="no section #--host"):
            docs.read("dial.html#--host")
