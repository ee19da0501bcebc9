"""What every use of the Hub's client needs: its failures as one line each, and no bars in a log."""

import json
import re
import shlex
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from indexer.errors import DocdeltaError, NotFound, Unreachable
from indexer.remotes.base import TIMEOUT_SECONDS
from indexer.remotes.errors import Transient, brief, for_status, unreachable, unusable_proxy
from indexer.system.retry_after import retry_after

if TYPE_CHECKING:
    from huggingface_hub.errors import HfHubHTTPError

# Installing docdelta as a tool puts only its own commands on the PATH, and `hf` is not one of them.
LOG_IN = f"set HF_TOKEN, or run `{shlex.quote(sys.executable)} -m huggingface_hub.cli.hf auth login`"
_MAKE_ROOM = "delete data that the account no longer needs, or raise its storage quota"
# Xet reports a refusal as a network error, whose message alone has the status and the address.
_XET_REFUSAL = re.compile(r"HTTP status client error \((?P<status>4\d\d)\b[^)]*\)(?:, domain: (?P<url>\S+))?")


def bars_on_terminals_only() -> AbstractContextManager[object]:
    from huggingface_hub.utils.tqdm import disable_progress_bars

    # In the background, they would fight with the bar that the main thread draws.
    is_in_front = sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    return nullcontext() if is_in_front else disable_progress_bars()


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    """Translate the failures of the Hub's client into our errors."""
    import httpx2
    from huggingface_hub import errors, get_session
    from socksio import SOCKSError

    try:
        get_session()
    except (ValueError, httpx2.InvalidURL):
        raise unusable_proxy() from None
    try:
        try:
            yield
        except RuntimeError as error:
            # The client wraps a failed upload, and its Xet engine raises this type for some failures.
            raise error.__cause__ or ConnectionError(brief(error)) from None
    except errors.GatedRepoError as error:
        raise DocdeltaError(f"{repo} is gated", f"accept its terms on the Hub, then {LOG_IN}") from error
    except errors.RepositoryNotFoundError as error:
        raise NotFound(f"the Hub has no {repo}, or it is private", f"check the name, or {LOG_IN}") from error
    except errors.HfHubHTTPError as error:
        raise _from_answer(repo, error) from error
    except errors.OfflineModeIsEnabled as error:
        raise Unreachable(f"cannot reach {repo} while HF_HUB_OFFLINE is set", "unset it") from error
    except errors.HFValidationError as error:
        raise DocdeltaError(f"{repo!r} is no Hub name", "write it as owner/name") from error
    except (errors.OIDCError, errors.LocalTokenNotFoundError) as error:
        raise DocdeltaError(f"cannot sign in to the Hub ({brief(error)})", f"{LOG_IN}") from error
    except SOCKSError as error:
        raise unusable_proxy() from error
    except (
        httpx2.HTTPError,
        ConnectionError,
        errors.LocalEntryNotFoundError,
        errors.FileMetadataError,
        errors.XetDownloadError,
    ) as error:
        raise _from_transfer(repo, error.__cause__ or error) from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        # The client reads some replies as JSON before it looks at their status.
        raise Transient(f"the Hub answered with an error page for {repo}", "retry later") from error
    except ValueError as error:
        cause = brief(" ".join(str(error).split()))
        raise DocdeltaError(f"the Hub cannot serve {repo} ({cause})", "check the HF_* variables") from error


def _from_answer(repo: str, error: "HfHubHTTPError") -> DocdeltaError:
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    headers = error.response.headers
    wait = retry_after(headers)
    quota = parse_ratelimit_headers(headers)
    if quota and not quota.remaining:
        wait = quota.reset_in_seconds
    return _from_status(repo, error.response.status_code, error.server_message, wait)


def _from_status(repo: str, status: int, message: str | None = None, wait: float = 0) -> DocdeltaError:
    failure = for_status(f"{repo} on the Hub", status, LOG_IN, message, wait)
    if status == 402:
        remedy = (
            "the account has reached a limit, such as that on downloads: wait until it resets, or raise it"
        )
        return DocdeltaError(failure.cause, remedy)
    if status == 403 and re.search(r"storage|quota", message or "", re.I):
        return DocdeltaError(failure.cause, _MAKE_ROOM)
    if status == 403 and not message:
        return DocdeltaError(failure.cause, f"{_MAKE_ROOM}; or, if the token may not write, {LOG_IN}")
    return failure


def _from_transfer(repo: str, error: BaseException) -> DocdeltaError:
    """Tell a refusal from a network error, when the client or Xet reports one as the other."""
    import httpx2
    from huggingface_hub import constants, errors, get_session
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    if isinstance(error, errors.HfHubHTTPError):
        return _from_answer(repo, error)
    refusal = _XET_REFUSAL.search(str(error))
    if refusal is None:
        return unreachable(f"{repo} on the Hub", error)
    url = refusal["url"] or ""
    if url.startswith(f"{constants.ENDPOINT}/api/") and re.search(r"/xet-(read|write)-token\b", url):
        # The Hub refused Xet a token, and Xet dropped the reason. The same request gets it again.
        with suppress(httpx2.TransportError):
            try:
                hf_raise_for_status(
                    get_session().get(url, headers=build_hf_headers(), timeout=TIMEOUT_SECONDS)
                )
            except errors.HfHubHTTPError as answer:
                return _from_answer(repo, answer)
    return _from_status(repo, int(refusal["status"]))
