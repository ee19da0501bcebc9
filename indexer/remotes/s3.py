"""A remote on S3 or a compatible store, configured by the standard `AWS_*` variables."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from obstore import exceptions
from obstore.store import S3Store

from indexer.errors import DocdeltaError, NotFound
from indexer.generations.manifest import POINTER
from indexer.remotes.base import GENERATIONS, TIMEOUT_SECONDS, ByteStream, ObjectStore, Stored
from indexer.remotes.errors import Conflict, Missing, Transient, brief
from indexer.remotes.names import require_https

if TYPE_CHECKING:
    from obstore import PutMode
    from obstore.store import ClientConfig

PART_BYTES = 5 << 20
PART_SECONDS = 3600
"""One request of an upload may take this long. With every thread sending, that needs 20 kB/s in all."""

_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")


class S3(ObjectStore):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        endpoints = [url for variable in _ENDPOINT_VARIABLES if (url := os.environ.get(variable))]
        for endpoint in endpoints:
            require_https(endpoint)
        bucket, _, prefix = name.removeprefix("s3://").partition("/")
        if not re.fullmatch(r"[\w.-]+", bucket, re.ASCII) or re.search(r"/\.{0,2}/", f"{bucket}/{prefix}"):
            raise DocdeltaError(f"{name} is no bucket and prefix", "write it as s3://bucket/path")
        self._etags: dict[str, str | None] = {}

        def connect(time_limits: "ClientConfig") -> S3Store:
            with self._errors():
                return S3Store(
                    bucket,
                    prefix=prefix or None,
                    disable_bulk_delete=True,  # Some compatible stores have only the single delete.
                    client_options={**time_limits, "allow_http": bool(endpoints)},
                    retry_config={"max_retries": 1},
                )

        self._store = connect(
            {"timeout": timedelta(hours=12), "read_timeout": timedelta(seconds=TIMEOUT_SECONDS)}
        )
        # `read_timeout` also runs while a body is sent, so it would end a steady upload on a slow line.
        self._uploader = connect({"timeout": timedelta(seconds=PART_SECONDS)})

    @contextmanager
    def _errors(self, path: str = "") -> Iterator[None]:
        try:
            yield
        except (exceptions.PreconditionError, exceptions.AlreadyExistsError) as error:
            raise Conflict(f"{self.name} changed meanwhile", "retry") from error
        except (exceptions.BaseError, FileNotFoundError) as error:
            code = re.search(r"<Code>(\w+)</Code>", str(error))
            cause = code[1] if code else brief(error)
            if cause == "NoSuchBucket":
                raise NotFound(f"the bucket of {self.name} does not exist", "create it") from error
            if isinstance(error, FileNotFoundError | exceptions.NotFoundError):
                raise Missing(f"{self.name} has no {path}", "publish again") from error
            if isinstance(error, exceptions.PermissionDeniedError | exceptions.UnauthenticatedError):
                raise DocdeltaError(
                    f"{self.name} denies access ({cause})", "check the AWS_* variables"
                ) from error
            raise Transient(
                f"cannot reach {self.name} ({cause})", "check the network and the AWS_* variables"
            ) from error

    def read(self, path: str) -> ByteStream:
        with self._errors(path):
            result = self._store.get(path)
            self._etags[path] = result.meta["e_tag"]
            for data in result.stream(min_chunk_size=1 << 18):
                yield bytes(data)

    def head(self) -> bytes | None:
        self._etags.pop(POINTER, None)
        return super().head()

    def prepare(self, *, public: bool, force: bool) -> None:
        """The bucket and its policy are the operator's."""

    def inventory(self) -> dict[str, Stored]:
        with self._errors():
            listed = self._store.list(GENERATIONS).collect()
        self._etags |= {item["path"]: item["e_tag"] for item in listed}
        return {item["path"]: Stored(item["size"]) for item in listed}

    def has_same_bytes(self, path: str, local: Path) -> bool:
        """An ETag is usually made of MD5 sums. Where it is not, as with KMS encryption, the file is read."""
        etag = (self._etags.get(path) or "").strip('"')
        return etag in _usual_etags(local) or super().has_same_bytes(path, local)

    def put(self, path: str, local: Path) -> None:
        with self._errors(path):
            self._uploader.put(path, local, chunk_size=PART_BYTES, max_concurrency=2)

    def copy(self, source: str, path: str) -> None:
        with self._errors(source):
            self._uploader.copy(source, path)

    def swap(self, pointer: bytes) -> None:
        mode: PutMode = {"e_tag": self._etags[POINTER]} if POINTER in self._etags else "create"
        with self._errors(POINTER):
            self._uploader.put(POINTER, pointer, mode=mode, attributes={"Cache-Control": "no-cache"})

    def delete(self, paths: list[str]) -> None:
        with self._errors():
            self._store.delete(paths)


def _usual_etags(local: Path) -> tuple[str, str]:
    """Return the ETag of a file that was stored at once, and of one that was stored in parts."""
    md5 = partial(hashlib.md5, usedforsecurity=False)
    whole, parts = md5(), []
    with local.open("rb") as file:
        while part := file.read(PART_BYTES):
            whole.update(part)
            parts.append(md5(part).digest())
    return whole.hexdigest(), f"{md5(b''.join(parts)).hexdigest()}-{len(parts)}"
