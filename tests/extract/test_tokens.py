"""Tokens with a well-known prefix are blanked in every format, and placeholders stay."""

import json
import time

import pytest

from tests.support.documents import code_cell, notebook, pdf, saved, word
from tests.support.extracting import blocks_of, extracted
from tests.support.tokens import SHAPES, make_token, shows

REST = "And the rest stays."


def printed(text):
    return notebook(code_cell("show()", {"output_type": "stream", "text": text}), REST)


def spec(**fields):
    return json.dumps({"openapi": "3.1.0", "info": {"title": "Kit", "description": REST}, **fields})


def operation(**fields):
    return spec(paths={"/a": {"get": fields}})


PLACES = {
    "prose.md": lambda token: f"Use {token} here.\n\n{REST}",
    "title.md": lambda token: f"---\ntitle: {token}\n---\n{REST}",
    "heading.md": lambda token: f"# Kit\n\n## {token}\n\n{REST}",
    "links.md": lambda token: f"[a](https://u:{token}@example.org/) [b](b.md?t%3D{token})\n\n{REST}",
    "escaped.md": lambda token: token.replace("_", "\\_") + f"\n\n{REST}",
    "props.mdx": lambda token: f'<Tab label="{token}">\n\n{REST}\n\n</Tab>',
    "heading.rst": lambda token: f"Kit\n===\n\n{token}\n{'-' * 200}\n\n{REST}",
    "plain.txt": lambda token: f"KEY={token}\n\n{REST}",
    "heading.adoc": lambda token: f"= Kit\n\n== {token}\n\n{REST}",
    "prose.html": lambda token: f"<title>{token}</title><p>{token}<p>{REST}",
    "spans.html": lambda token: f"<pre><i>{token[:3]}</i><i>{token[3:]}</i></pre><p>{REST}",
    "entry.html": lambda token: f"<h1>Kit</h1><h2 id='{token}'><code>{token}</code></h2><p>{REST}",
    "links.html": lambda token: f"<p><a href='b?t={token}'>b</a> <a href='//x.org/{token}'>c</a> {REST}",
    "output.ipynb": lambda token: printed(f"environ({{'KEY': '{token}'}})"),
    "coloured.ipynb": lambda token: printed(f"\x1b[32m{token}\x1b[0m"),
    "repr.ipynb": lambda token: printed(repr(f"key:\n{token}")),
    "cut.ipynb": lambda token: printed("x" * 1478 + f" {token}"),
    "heading.ipynb": lambda token: notebook("# Kit", f"## {token}", REST),
    "default.json": lambda token: spec(definitions={"A": {"properties": {"key": {"default": token}}}}),
    "names.json": lambda token: operation(operationId=token, tags=[token], summary=token),
    "path.json": lambda token: spec(paths={f"/hooks/{token}": {"get": {"summary": "Call it."}}}),
    "lines.pdf": lambda token: pdf(f"Kit.\n\n# {token[:80]}\n{REST}", title=token),
    "heading.docx": lambda token: saved(word(("Kit", "Title"), (token, "Heading 1"), token, REST)),
    "code.py": lambda token: f'KEY = "{token}"  # {REST}\n',
}


@pytest.mark.parametrize("name", PLACES)
def test_a_token_is_blanked(name):
    for shape in SHAPES:
        token, secret = make_token(shape, name)
        stored = repr(extracted(PLACES[name](token), name))
        assert not shows(stored, secret), token
        assert REST in stored


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape[0])
def test_no_random_token_passes_for_a_placeholder(shape):
    made = [make_token(shape, seed) for seed in range(300)]
    stored = "".join(blocks_of(extracted("\n".join(f"# {token}" for token, _ in made), "a.py")))
    assert [line for line in stored.splitlines() if not line.endswith("…")] == []


def test_marks_of_emphasis_in_a_token_do_not_hide_its_end():
    _, secret = make_token()
    token = f"sk-proj-{secret}-_{secret[:12]}_-{secret}"
    assert not shows(repr(extracted(f"<p>{token}", "a.html")), secret)


def test_code_keeps_its_lines_and_the_kind_of_token():
    source = 'A = "{}"\nB = 2\n'
    assert "".join(blocks_of(extracted(source.format(make_token()[0]), "a.py"))) == source.format("ghp_…")


@pytest.mark.parametrize(
    "text",
    [
        "sk-...",
        "YOUR_KEY",
        "ghp_xxxxxxxx",
        "ghp_" + "x" * 36,
        "hf_" + "X" * 34,
        "sk-proj-" + "0" * 48,
        "sk-ant-api03-" + "x" * 95,
        "sk-" + "1234567890abcdef" * 3,
        "ghp_" + "abcdefghijklmnopqrstuvwxyz0123456789",
        "sk-your-openai-api-key-goes-here-1a2b3c4d",
        "github_pat_" + "REPLACE_THIS_WITH_THE_TOKEN_THAT_YOU_WERE_GIVEN",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "xoxb-" + "0000000000-0000000000-" + "x" * 24,
        "hf_hub_download_with_retries_and_a_progress_bar",
        "hf_" + "AutoModelForSequenceClassificationHead",
        "npm_package_config_a_rather_long_name_of_a_setting",
        "sk-toggleable__label-arrow-of-the-container-id-12",
        "https://example.org/news/sk-telecom-launches-5g-network-in-2019-across-korea",
        "sk-how-to-use-azure-openai-gpt4o-with-planners",
        "docs/sk-learn-pipelines-on-k8s-with-i18n-and-sha256-sums.md",
        "task-" + make_token()[1],
        "sha256-" + make_token()[1],
    ],
)
def test_placeholders_and_identifiers_stay(text):
    assert blocks_of(extracted(f"key = '{text}'\n", "a.py")) == [f"key = '{text}'\n"]


@pytest.mark.parametrize(
    "piece", ["sk-", "sk-a", "ghp_", "SG.", "AKIA", "xoxb-Abc", "hf_Abc", "a" * 19 + " "]
)
def test_text_that_is_full_of_prefixes_costs_little(piece):
    from indexer.text.tokens import blank_tokens

    started = time.process_time()
    blank_tokens(piece * (300_000 // len(piece)))
    assert time.process_time() - started < 2  # A cost that grew with the square would be many minutes.
