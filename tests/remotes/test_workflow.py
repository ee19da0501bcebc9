"""The update workflow's own shell steps, run as a cold runner would, against the loopback Hub."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from indexer.cli.automation import is_public
from indexer.config.settings import SourceConfig
from tests.support.git import Repo, write_files
from tests.support.hub import ID_TOKEN, TOKEN, answer
from tests.support.site import Answer, Site, page
from tests.support.tiny_model import write_tiny_model

ROOT = Path(__file__).parents[2]
WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/update.yml").read_text())
DATASET = "team/handbook"


def git(directory, *args):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *args]
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True).stdout


class GitHub:
    """A repository, an Actions cache, and just enough of a runner for this workflow.

    The environment that runs the tests stands in for *Install*, and `gh` only records its arguments.
    """

    def __init__(self, root, hub, model):
        self.root, self.hub, self.runs, self.cached = root, hub, 0, None
        self.origin, self.author, self.tools = root / "origin.git", root / "author", root / "bin"
        git(root, "init", "--bare", "--initial-branch=main", self.origin)
        git(root, "init", "--initial-branch=main", self.author)
        git(self.author, "remote", "add", "origin", self.origin)
        self.tools.mkdir()
        (self.tools / "gh").write_text(f'#!/bin/sh\necho "$@" >> "{root}/gh.log"\n')
        (self.tools / "gh").chmod(0o755)
        self.config = f'model = "{model}"\ncache = "cache.json"\n[[sources]]\nname = "docs"\n'
        self.push(
            {
                "docdelta.toml": self.config + 'folder = "docs"',
                "docs/travel.md": "# Travel\n\nTake the train.\n",
            }
        )

    def push(self, contents):
        if self.runs:
            git(self.author, "pull", "origin", "main")
        for name, text in contents.items():
            (self.author / name).parent.mkdir(exist_ok=True)
            (self.author / name).write_text(text)
        git(self.author, "add", ".")
        git(self.author, "commit", "-m", "Edit")
        git(self.author, "push", "origin", "main")

    def run(self, fails_at=None, **settings):
        """Run the job from an empty directory, and return its summary. `vars_X=…` sets `vars.X`."""
        self.runs += 1
        temp = self.root / f"run {self.runs}"
        temp.mkdir()
        git(temp, "clone", "--depth=1", self.origin.as_uri(), "checkout")
        context = {"vars.DOCDELTA_REMOTE": DATASET, "secrets.HF_TOKEN": TOKEN, "runner.temp": str(temp)}
        context |= {key if "." in key else key.replace("_", ".", 1): value for key, value in settings.items()}

        def value(term):
            return term.strip("'") if term.startswith("'") else context.get(term, "")

        def expand(text):
            return re.sub(
                r"\$\{\{ (.+?) }}", lambda m: next(filter(None, map(value, m[1].split(" || "))), ""), text
            )

        environment = os.environ | self.hub.environment(temp / "hub")
        del environment["HF_TOKEN"]
        environment |= {
            "PATH": os.pathsep.join([str(self.tools), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "DOCDELTA_HOME": str(temp / "home"),
            "HF_OIDC_ID_TOKEN": ID_TOKEN,
            "RUNNER_ENVIRONMENT": "github-hosted",
            "RUNNER_TEMP": str(temp),
            "GITHUB_REF_NAME": "main",
            "GITHUB_OUTPUT": str(output := temp / "output"),
            "GITHUB_STEP_SUMMARY": str(summary := temp / "summary"),
        }
        job, failed, self.log = WORKFLOW["jobs"]["update"], None, ""
        for step in job["steps"]:
            condition = step.get("if", "")
            if failed and not condition.startswith("always() && "):
                continue
            if len(set(map(value, condition.removeprefix("always() && ").split(" == ")))) > 1:
                continue
            if step.get("uses", "").startswith("actions/cache/"):
                self._cache(step["uses"], Path(expand(step["with"]["path"])))
            elif "run" in step and step["name"] != "Install":
                output.write_text("")
                added = {key: expand(text) for key, text in (job["env"] | step.get("env", {})).items()}
                shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                done = subprocess.run(
                    shell, cwd=temp / "checkout", env=environment | added, capture_output=True, text=True
                )
                self.log += done.stdout + done.stderr
                failed = failed or (step["name"] if done.returncode else None)
                context[f"steps.{step.get('id')}.outcome"] = "failure" if done.returncode else "success"
                for key, text in (line.split("=") for line in output.read_text().split()):
                    context[f"steps.{step['id']}.outputs.{key}"] = text
        assert failed == fails_at, self.log
        return summary.read_text() if summary.exists() else ""

    def _cache(self, action, path):
        if "/save@" in action:
            self.cached = path
        elif self.cached:
            shutil.copytree(self.cached, path)

    def cached_bytes(self):
        return b"".join(file.read_bytes() for file in self.cached.iterdir())

    def published(self, name):
        files = self.hub.repos[DATASET].files
        generation = json.loads(files["current.json"].data)["generation"]
        return files[f"generations/{generation}/{name}"].data.decode()

    def commits(self):
        return int(git(self.origin, "rev-list", "--count", "main"))


@pytest.fixture
def github(tmp_path, hub):
    return GitHub(tmp_path, hub, write_tiny_model(tmp_path / "tiny.gguf"))


def test_three_months_of_a_private_dataset(github, hub):
    assert "Pages: 1 added" in github.run()
    assert hub.repos[DATASET].private

    github.push({"docs/salaries.md": "# Salaries\n\nPaid monthly.\n"})
    summary = github.run()
    assert "1 added, 0 changed, 0 removed, 0 failed. Chunks: 1 embedded, of 2." in summary
    assert "salaries" not in summary.lower()
    assert git(github.origin, "show", "main:cache.json") == github.published("cache.json")
    assert "salaries" in github.published("cache.json")

    on_hub, on_github = len(hub.repos[DATASET].commits), github.commits()
    assert "Nothing new" in github.run()
    assert (len(hub.repos[DATASET].commits), github.commits()) == (on_hub, on_github + 1)


def test_a_public_build_over_two_jobs_with_trusted_publishing(github, hub):
    github.push({"docs/leave.md": "# Leave\n\nAsk first.\n"})
    settings = {"vars_DOCDELTA_PUBLIC": "true", "secrets_HF_TOKEN": ""}
    assert "Another continues" in github.run(vars_DOCDELTA_TIME_LIMIT="0.000001", **settings)
    assert (github.root / "gh.log").read_text() == "workflow run update.yml --ref main --raw-field round=2\n"
    assert (hub.repos, github.commits()) == ({}, 2)

    summary = github.run(inputs_round="2", **settings)
    assert "Chunks: 1 embedded, of 2." in summary
    assert "travel" in summary
    assert not hub.repos[DATASET].private
    assert "POST /oauth/token" in hub.requests


def test_the_vectors_of_a_failed_publish_serve_the_next_run(github, hub):
    github.push({"docs/leave.md": "# Leave\n\nAsk first.\n"})
    hub.fault("/commit/", answer(403))
    github.run(fails_at="Publish")
    assert b"SQLite" in github.cached_bytes()

    github.push({"docs/leave.md": "# Leave\n\nJust go.\n"})
    assert "2 added, 0 changed, 0 removed, 0 failed. Chunks: 1 embedded, of 2." in github.run()
    assert b"SQLite" not in github.cached_bytes()


@pytest.fixture
def private_site(github):
    """Three pages behind a token, of which one fails."""
    routes = {
        "/": page("Home", "salaries", "mergers"),
        "/salaries": page("Salaries"),
        "/mergers": Answer(status=418),
    }
    with Site(routes) as site:
        source = f'site = "{site.url("/")}"\ntoken_env = "DOCDELTA_SOURCE_TOKEN"'
        github.push({"docdelta.toml": f"max_failed_pages = 1\n{github.config}{source}"})
        yield {"secrets_DOCDELTA_SOURCE_TOKEN": "loopback-token-1"}


def test_a_public_repository_shows_nothing_of_a_private_source(github, hub, private_site):
    hub.fault("/commit/", answer(403))
    github.run(fails_at="Publish", **private_site)
    assert len(github.cached_bytes()) > 4096
    assert b"SQLite" not in github.cached_bytes()

    summary = github.run(**private_site)
    assert "1 failed. Chunks: 0 embedded, of 2." in summary
    assert not re.search(
        "salaries|mergers|crawling", summary + github.log + git(github.origin, "log", "--patch"), re.I
    )


def test_private_work_is_never_saved_without_a_key(github, private_site):
    settings = private_site | {"secrets_HF_TOKEN": "", "vars_DOCDELTA_TIME_LIMIT": "0.000001"}
    github.run(fails_at="Pack what is not published", **settings)
    assert (github.cached, "DOCDELTA_WORK_KEY" in github.log) == (None, True)

    assert "Another continues" in github.run(secrets_DOCDELTA_WORK_KEY="one key", **settings)
    assert b"pending" not in github.cached_bytes()

    github.run(**private_site, **{"github.event.repository.private": "true"})
    assert "encrypted with another key" in github.log
    assert "crawling" in github.log
    assert "salaries" in git(github.origin, "show", "main:cache.json")


def test_which_sources_are_public(tmp_path):
    repo = Repo(tmp_path / "checkout")
    repo.commit({"docs/a.md": "A", "mixed/a.md": "A", ".gitignore": "built/"})
    write_files(tmp_path, {f"{name}/b.md": "B" for name in ("checkout/mixed", "checkout/built", "outside")})
    for settings, expected in [
        ({"folder": str(repo.path / "docs")}, True),
        ({"site": "https://example.org/docs/"}, True),
        ({"git": "https://example.org/kit.git"}, True),
        ({"folder": str(repo.path / "mixed")}, False),
        ({"folder": str(repo.path / "built")}, False),
        ({"folder": str(tmp_path / "outside")}, False),
        ({"site": "https://example.org/docs/?token=a"}, False),
        ({"site": "https://example.org/", "headers_env": {"Cookie": "DOCDELTA_COOKIE"}}, False),
        ({"git": "git@example.org:kit.git"}, False),
    ]:
        assert is_public(SourceConfig(name="docs", **settings), repo.path) == expected, settings


def test_the_saved_work_is_read_more_often_than_it_expires():
    update, keep = WORKFLOW["jobs"]["update"], WORKFLOW["jobs"]["keep"]
    cron = WORKFLOW[True]["schedule"][1]["cron"]  # YAML reads the key `on` as true.
    assert re.fullmatch(r"\d+ \d+ \*/[1-6] \* \*", cron)
    assert f"schedule == '{cron}'" in keep["if"]
    assert f"schedule != '{cron}'" in update["if"]
    assert keep["steps"][0]["with"] in [step.get("with") for step in update["steps"]]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint():
    workflows = sorted((ROOT / ".github/workflows").glob("*.yml"))
    result = subprocess.run(["actionlint", *workflows], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
