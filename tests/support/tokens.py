"""Tokens that look real. They are made at run time, so that no scanner of secrets finds one in this file."""

import random
import string
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from indexer.update import budget, builder
from tests.support.forensics import every_row

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
HEX = "0123456789abcdef"

SHAPES = [
    ("ghp_", ALNUM, 36),
    ("ghs_", ALNUM, 36),
    ("github_pat_", ALNUM + "_", 82),
    ("glpat-", URL_SAFE, 20),
    ("sk-", ALNUM, 48),
    ("sk-", HEX, 32),
    ("sk-proj-", URL_SAFE, 156),
    ("sk-ant-api03-", URL_SAFE, 95),
    ("sk_live_", ALNUM, 24),
    ("hf_", string.ascii_letters, 34),
    ("AKIA", string.ascii_uppercase + "234567", 16),
    ("AIza", URL_SAFE, 35),
    ("ya29.", URL_SAFE, 120),
    ("xoxb-20471-93310-", ALNUM, 24),
    ("npm_", ALNUM, 36),
    ("pypi-AgEIcHlwaS5vcmc", URL_SAFE, 150),
    ("dop_v1_", HEX, 64),
    ("gsk_", ALNUM, 52),
]


def make_token(shape=SHAPES[0], seed=0):
    """Return a token, and its random part."""
    prefix, alphabet, length = shape
    secret = "".join(random.Random(f"{prefix}{seed}").choices(alphabet, k=length))
    return prefix + secret, secret


def shows(text, secret):
    """Tell whether any ten characters of a secret are in a text, in whatever letter case."""
    text, secret = text.lower(), secret.lower()
    return any(secret[start : start + 10] in text for start in range(len(secret) - 9))


def stored_text(folder):
    """All that the generations in an index or a remote hold, with their deleted rows."""
    texts = []
    for generation in Path(folder).glob("generations/*"):
        texts.append(repr(every_row(generation)))
        texts += [repr(pq.read_table(path).to_pylist()) for path in generation.rglob("*.parquet")]
        texts += [path.read_text() for path in generation.glob("*.json")]
    assert texts
    return "\n".join(texts)


@contextmanager
def tokens_unrecognised():
    """Update as a release did that knew no tokens. Pages are built in this process, which is patched."""
    with pytest.MonkeyPatch.context() as patch:
        with suppress(ImportError):
            patch.setattr("indexer.text.tokens.find_secrets", lambda text: ())
            patch.setattr("indexer.update.rows.WITHOUT_TOKENS", "")
        patch.setattr("indexer.extract.VERSION", 2)
        patch.setattr(builder, "build_in", lambda worker, jobs: [budget._build(job, None) for job in jobs])
        yield
