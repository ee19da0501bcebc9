"""Fixtures for every test. Hub and S3 clients point at loopback, with dummy credentials."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

TEST_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ROOT = Path(__file__).parent.parent

# Only the model's download sees the real environment. Workers of `pytest -n` inherit it from here.
_REAL = json.loads(os.environ.setdefault("DOCDELTA_TEST_ENVIRONMENT", json.dumps(dict(os.environ))))
os.environ.update(
    HF_ENDPOINT="http://127.0.0.1:9",
    HF_TOKEN="hf_dummy",
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_EC2_METADATA_DISABLED="true",
)
for name in [name for name in os.environ if name.startswith("OTEL_") or name == "DOCDELTA_REMOTE"]:
    del os.environ[name]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    """A GGUF of MiniLM, downloaded and converted once for this checkout."""
    script = f"from indexer.embedding.models import obtain; print(obtain({TEST_MODEL!r}))"
    environment = _REAL | {"DOCDELTA_HOME": str(ROOT / ".model_cache")}
    found = subprocess.run(
        [sys.executable, "-c", script],
        env=environment,
        cwd=ROOT,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    return Path(found.stdout.strip())


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A model with random weights, for tests in which ranking does not matter."""
    from tests.support.tiny_model import write_tiny_model

    return write_tiny_model(tmp_path_factory.mktemp("tiny") / "tiny.gguf")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty DOCDELTA_HOME."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DOCDELTA_HOME", str(path))
    return path


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def docdelta(tmp_path, monkeypatch):
    """Run the CLI in this process, from `tmp_path`, and check its exit status unless that is None."""
    from indexer.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                code = main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code
        result = Run(code, out.getvalue(), err.getvalue())
        assert status in (None, code), result
        return result

    return run


@pytest.fixture
def docs(tmp_path):
    """A folder of four pages."""
    from tests.support.docs import PAGES, write

    return write(tmp_path / "docs", PAGES)


@pytest.fixture
def built(docdelta, docs, model):
    """The folder `docs`, indexed under that name. Returns a function that updates it."""
    docdelta("update", docs, "--model", model)
    return lambda *options: docdelta("update", docs, "--json", *options).json


@pytest.fixture
def in_pieces(monkeypatch):
    """Store a few pages as thousands are stored: in many fragments and segments, with packed changes."""
    from tests.support.generations import store_in_pieces

    store_in_pieces(monkeypatch)
