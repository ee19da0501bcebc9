"""What one page may cost. Pages are built in a worker process, where a page past a limit fails alone."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from indexer.config.settings import SourceConfig
from indexer.content.pages import Format, Page
from indexer.embedding.inputs import VECTOR_CHARS
from indexer.errors import DocdeltaError, NotIndexable, Opaque, Unreadable
from indexer.projects.context import Unresolved
from indexer.projects.dependencies import AskedFiles, Question, Recorder
from indexer.projects.layout import belongs_to_app
from indexer.projects.project import Placement
from indexer.system.isolation import Call, Stopped, Worker, ask
from indexer.update.resolving import Resolved, resolve
from indexer.update.rows import BuiltPage, build_page

BASE_SECONDS = 5.0
SECONDS_PER_MB = 15.0
MAX_MEMORY = 1_500_000_000
BASE_OUTPUT = 5_000_000
OUTPUT_PER_BYTE = 20


class LeftOut(NotIndexable):
    """A page may have no text just because nothing on it could be resolved."""

    def __init__(self, reason: str, unresolved: tuple[Unresolved, ...] = (), is_opaque: bool = False) -> None:
        super().__init__(reason)
        self.unresolved, self.is_opaque = unresolved, is_opaque


Result = BuiltPage | LeftOut | Unreadable

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    body: bytes
    key: str
    format: Format
    charset: str | None
    config: SourceConfig
    recorder: Recorder | None = None
    """This answers the page's questions about other files. It stays in the parent."""
    remark: str = ""
    vector_chars: int = VECTOR_CHARS

    @classmethod
    def of(cls, page: Page, config: SourceConfig, vector_chars: int) -> "Job":
        recorder = Recorder(page.dependent) if page.dependent else None
        return cls(
            page.load(), page.key, page.format, page.charset, config, recorder, page.remark, vector_chars
        )

    @property
    def seconds(self) -> float:
        """The limit on time grows with what the page includes."""
        size = len(self.body) + (self.recorder.characters if self.recorder else 0)
        return BASE_SECONDS + SECONDS_PER_MB * size / 1e6

    def answer(self, question: Question) -> tuple[object, float]:
        assert self.recorder
        return self.recorder.answer(question), self.seconds


def build_within_limits(job: Job) -> BuiltPage:
    """Build one page as an update would. Raises `NotIndexable` or `Unreadable`."""
    worker = start_worker()
    try:
        (result,) = build_in(worker, [job])
    finally:
        worker.close()
    if not isinstance(result, BuiltPage):
        raise result
    return result


def start_worker() -> Worker:
    return Worker(__name__)


def build_in(worker: Worker, jobs: Sequence[Job]) -> list[Result]:
    """Build each page. Raises `DocdeltaError` for what is no page's fault, such as a missing extra."""
    calls = list(map(_call, jobs))
    results: list[Result] = []
    for job, outcome in zip(jobs, worker.run(calls), strict=True):
        if isinstance(outcome, DocdeltaError):
            raise outcome
        results.append(_failure(job, outcome) if isinstance(outcome, Stopped) else outcome)
    return results


def _call(job: Job) -> Call:
    placement = job.recorder.dependent.placement if job.recorder else None
    return Call(_build, (job._replace(recorder=None), placement), job.seconds, MAX_MEMORY, job.answer)


def _build(job: Job, placement: Placement | None) -> Result | DocdeltaError:
    """This runs in the worker."""
    files = AskedFiles(ask)
    page = Resolved(job.body)
    try:
        if placement:
            page = resolve(job.body, job.format, placement, files)
        built = build_page(
            page.body,
            job.key,
            job.format,
            job.charset,
            job.config,
            page.publication,
            job.remark,
            job.vector_chars,
        )
    except NotIndexable as error:
        return LeftOut(str(error), page.unresolved, isinstance(error, Opaque))
    except Unreadable as error:
        # An app's page is an empty shell for good, and is no docs that failed to be read.
        is_app = placement and job.format == "html" and belongs_to_app(placement.path, files)
        return LeftOut("page of a JavaScript app") if is_app else error
    except DocdeltaError as error:
        return error
    built = replace(built, unresolved=page.unresolved)
    limit = BASE_OUTPUT + OUTPUT_PER_BYTE * (len(job.body) + files.characters)
    if sum(len(msgspec.json.encode(row)) for row in built.rows) > limit:
        return Unreadable(
            f"it would take over {limit / 1e6:,.0f} MB in the index; simplify it, or exclude it"
        )
    return built


def _failure(job: Job, stopped: Stopped) -> Unreadable:
    match stopped.cause:
        case "time":
            return Unreadable(f"reading it takes over {job.seconds:,.0f} seconds; split it, or exclude it")
        case "memory":
            return Unreadable(
                f"reading it takes too much memory (the limit is {MAX_MEMORY / 1e9:g} GB); "
                "split it, or exclude it"
            )
        case "death":
            return Unreadable(
                f"the process that read it died ({stopped.detail}); check the free memory, or exclude it"
            )
        case "exception":
            logger.info("Could not parse %r\n%s", job.key, stopped.traceback.rstrip())
            return Unreadable(
                f"it could not be parsed ({stopped.detail}); exclude it, and report what --verbose prints"
            )
