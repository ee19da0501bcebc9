"""What one page may cost. Pages are built in a worker process, where a page past a limit fails alone."""

import logging
from collections.abc import Sequence

import msgspec

from indexer.config.settings import SourceConfig
from indexer.content.pages import Format
from indexer.errors import DocdeltaError, NotIndexable, Unreadable
from indexer.system.isolation import Call, Stopped, Worker
from indexer.update.rows import BuiltPage, build_page

BASE_SECONDS = 5.0
SECONDS_PER_MB = 15.0
MAX_MEMORY = 1_500_000_000
BASE_OUTPUT = 5_000_000
OUTPUT_PER_BYTE = 20

Job = tuple[bytes, str, Format, str | None, SourceConfig]
"""These are the arguments of `build_page`."""
Result = BuiltPage | NotIndexable | Unreadable

logger = logging.getLogger(__name__)


def build_within_limits(
    body: bytes, key: str, format: Format, charset: str | None, config: SourceConfig
) -> BuiltPage:
    """Build one page as an update would. Raises `NotIndexable` or `Unreadable`."""
    worker = start_worker()
    try:
        (result,) = build_in(worker, [(body, key, format, charset, config)])
    finally:
        worker.close()
    if not isinstance(result, BuiltPage):
        raise result
    return result


def start_worker() -> Worker:
    return Worker(__name__)


def build_in(worker: Worker, jobs: Sequence[Job]) -> list[Result]:
    """Build each page. Raises `DocdeltaError` for what is no page's fault, such as a missing extra."""
    calls = [Call(_build, job, BASE_SECONDS + SECONDS_PER_MB * len(job[0]) / 1e6, MAX_MEMORY) for job in jobs]
    results: list[Result] = []
    for call, outcome in zip(calls, worker.run(calls), strict=True):
        if isinstance(outcome, DocdeltaError):
            raise outcome
        results.append(_failure(call, outcome) if isinstance(outcome, Stopped) else outcome)
    return results


def _build(
    body: bytes, key: str, format: Format, charset: str | None, config: SourceConfig
) -> Result | DocdeltaError:
    """This runs in the worker."""
    try:
        built = build_page(body, key, format, charset, config)
    except (NotIndexable, Unreadable, DocdeltaError) as error:
        return error
    limit = BASE_OUTPUT + OUTPUT_PER_BYTE * len(body)
    if sum(len(msgspec.json.encode(row)) for row in built.rows) > limit:
        return Unreadable(
            f"it would take over {limit / 1e6:,.0f} MB in the index; simplify it, or exclude it"
        )
    return built


def _failure(call: Call, stopped: Stopped) -> Unreadable:
    match stopped.cause:
        case "time":
            return Unreadable(f"reading it takes over {call.seconds:,.0f} seconds; split it, or exclude it")
        case "memory":
            return Unreadable(
                f"reading it takes too much memory (the limit is {call.memory / 1e9:g} GB); "
                "split it, or exclude it"
            )
        case "death":
            return Unreadable(
                f"the process that read it died ({stopped.detail}); check the free memory, or exclude it"
            )
        case "exception":
            logger.info("Could not parse %r\n%s", call.arguments[1], stopped.traceback.rstrip())
            return Unreadable(
                f"it could not be parsed ({stopped.detail}); exclude it, and report what --verbose prints"
            )
