"""A read-only remote: a published folder behind any web server."""

import os
from urllib.parse import urlsplit

import httpx
from socksio import SOCKSError

from indexer import __version__
from indexer.errors import DocdeltaError
from indexer.generations.manifest import POINTER
from indexer.remotes.base import TIMEOUT_SECONDS, ByteStream, Remote
from indexer.remotes.errors import for_status, unreachable, unusable_proxy
from indexer.remotes.names import require_https
from indexer.system.retry_after import retry_after


def token_variable(url: str) -> str:
    """A token is named for its host, so that refreshing one mirror never sends it another's."""
    host = (urlsplit(url).hostname or "").upper()
    return "DOCDELTA_TOKEN_" + host.replace("-", "__").replace(".", "_").replace(":", "_")


class Mirror(Remote):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._variable = token_variable(name)
        # Bytes are counted as they arrive, so a compressed reply cannot swell past its declared size.
        headers = {"User-Agent": f"docdelta/{__version__}", "Accept-Encoding": "identity"}
        if token := os.environ.get(self._variable, "").strip():
            if not (token.isascii() and token.isprintable()):
                raise DocdeltaError(f"{self._variable} holds characters that no token has", "set it again")
            headers["Authorization"] = f"Bearer {token}"
        try:
            self._client = httpx.Client(
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                follow_redirects=True,
                event_hooks={"request": [lambda request: require_https(str(request.url))]},
            )
        except (ValueError, httpx.InvalidURL):
            raise unusable_proxy() from None

    def read(self, path: str) -> ByteStream:
        url = f"{self.name}/{path}"
        headers = {"Cache-Control": "no-cache"} if path == POINTER else {}
        try:
            with self._client.stream("GET", url, headers=headers) as response:
                if response.status_code != 200:
                    wait = retry_after(response.headers)
                    raise for_status(url, response.status_code, f"set {self._variable}", retry_after=wait)
                yield from response.iter_raw()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise unreachable(url, error) from error
        except SOCKSError as error:
            raise unusable_proxy() from error

    def close(self) -> None:
        self._client.close()
