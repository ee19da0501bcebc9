"""A remote in a Hugging Face dataset. Reads are pinned to one commit, and a publish is one commit."""

import logging
import re
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationCopy,
    CommitOperationDelete,
    HfApi,
    get_session,
    hf_hub_url,
)
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from indexer.content.pages import blob_id
from indexer.errors import Refused
from indexer.generations.manifest import POINTER
from indexer.remotes.base import GENERATIONS, TIMEOUT_SECONDS, ByteStream, Plan, Stored, Writable
from indexer.remotes.card import dataset_card
from indexer.remotes.errors import Conflict
from indexer.remotes.hub_client import bars_on_terminals_only, hub_errors
from indexer.remotes.transfer import Meter

log = logging.getLogger(__name__)


_CARD = "README.md"
_ATTRIBUTES = ".gitattributes"
_MAX_ATTRIBUTES_BYTES = 16 << 20
_GENERATION_FOLDER = re.compile(rf"{GENERATIONS}/[0-9a-f]+/".encode())
_DATASET = "dataset"


class Hub(Writable):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._api = HfApi()
        self._exists = False
        self._commit: str | None = None
        self._listings: dict[str | None, dict[str, RepoFile]] = {}

    @property
    def _files(self) -> dict[str, RepoFile]:
        """The files at the commit that `head` read, by path."""
        if self._commit not in self._listings:
            with hub_errors(self.name):
                tree = self._api.list_repo_tree(
                    self.name, recursive=True, revision=self._commit, repo_type=_DATASET
                )
                files = {item.path: item for item in tree if isinstance(item, RepoFile)}
            self._listings[self._commit] = files
        return self._listings[self._commit]

    def head(self) -> bytes | None:
        with hub_errors(self.name):
            # By default the client waits for ever. A commit may take the Hub a minute.
            get_session().timeout = 2 * TIMEOUT_SECONDS
            try:
                info = self._api.dataset_info(self.name, timeout=TIMEOUT_SECONDS)
            except RepositoryNotFoundError as error:
                # Without a valid token the answer is 401, and says nothing about whether it exists.
                if error.response.status_code != HTTPStatus.NOT_FOUND:
                    raise
                self._exists = False
                return None
        self._exists, self._commit, self.public = True, info.sha, not info.private
        return super().head()

    def read(self, path: str) -> ByteStream:
        with hub_errors(self.name):
            url = hf_hub_url(self.name, path, repo_type=_DATASET, revision=self._commit)
            headers = build_hf_headers() | {"Accept-Encoding": "identity"}
            with get_session().stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS) as response:
                hf_raise_for_status(response)
                yield from response.iter_raw()

    def prepare(self, *, public: bool, force: bool) -> None:
        if not self._exists:
            with hub_errors(self.name):
                self._api.create_repo(self.name, repo_type=_DATASET, private=not public, exist_ok=True)
            if self.head() is not None or not self._exists:
                raise Conflict(f"{self.name} changed while it was being created", "retry")
        if self.public and not public:
            raise Refused(f"{self.name} is public, so anyone could read the index", "add --public to agree")
        others = self._files.keys() - {_CARD, "LICENSE", _ATTRIBUTES} - self.inventory().keys()
        if others and POINTER not in others and not force:
            raise Refused(f"{self.name} holds other data", "use a dataset of its own, or add --force")

    def inventory(self) -> dict[str, Stored]:
        # The client "copies" a small text file by downloading it and sending it back.
        return {
            path: Stored(file.size, file.lfs.sha256 if file.lfs else None, bool(file.lfs or file.xet_hash))
            for path, file in self._files.items()
            if path.startswith(f"{GENERATIONS}/")
        }

    def has_same_bytes(self, path: str, local: Path) -> bool:
        """A file that is too small for LFS is known by its ID in git."""
        return self._files[path].blob_id == blob_id(local.read_bytes()) or super().has_same_bytes(path, local)

    def apply(self, plan: Plan, meter: Meter) -> None:
        with hub_errors(self.name), bars_on_terminals_only():
            uploads = [CommitOperationAdd(file.path, file.local) for file in plan.uploads]
            self._api.preupload_lfs_files(self.name, uploads, repo_type=_DATASET, free_memory=False)
            for file in plan.uploads:
                meter.count(file.size)
            operations = [
                *uploads,
                *self._copies(plan),
                *self._expiries(plan),
                CommitOperationAdd(_CARD, dataset_card(self.name, plan.generation).encode()),
                CommitOperationAdd(POINTER, plan.pointer),
            ]
            log.info("Committing %d operations to %s", len(operations), self.name)
            self._api.create_commit(
                self.name,
                operations,
                commit_message=f"Publish generation {plan.generation.id}",
                repo_type=_DATASET,
                parent_commit=self._commit,
            )

    def _copies(self, plan: Plan) -> list[CommitOperation]:
        uploaded = {file.path for file in plan.uploads}
        operations: list[CommitOperation] = []
        for source, file in plan.copies:
            if source in uploaded:
                # No commit has the source yet. The Hub has its bytes, though, so a large file is not resent.
                operations.append(CommitOperationAdd(file.path, file.local))
            else:
                operations.append(CommitOperationCopy(source, file.path, src_revision=self._commit))
        return operations

    def _expiries(self, plan: Plan) -> list[CommitOperation]:
        """Delete a whole generation by one operation, since the Hub may time out on a long commit."""
        expired = set(plan.expired)
        written = [file.path for file in plan.uploads] + [file.path for _, file in plan.copies]
        staying = {_folder_of(path) for path in (*(self.inventory().keys() - expired), *written)}
        operations: list[CommitOperation] = []
        for folder in sorted({_folder_of(path) for path in expired} - staying):
            operations.append(CommitOperationDelete(folder, is_folder=True))
        for path in plan.expired:
            if _folder_of(path) in staying:
                operations.append(CommitOperationDelete(path, is_folder=False))
        if expired and _ATTRIBUTES in self._files:
            operations += self._pruned_attributes(staying)
        return operations

    def _pruned_attributes(self, staying: set[str]) -> list[CommitOperation]:
        """The Hub adds a line for each large file, removes none, and refuses a commit past 10 MiB."""
        lines = self.read_small(_ATTRIBUTES, _MAX_ATTRIBUTES_BYTES).splitlines(keepends=True)
        kept = []
        for line in lines:
            folder = _GENERATION_FOLDER.match(line)
            if folder is None or folder[0].decode() in staying:
                kept.append(line)
        return [CommitOperationAdd(_ATTRIBUTES, b"".join(kept))] if kept != lines else []


def _folder_of(path: str) -> str:
    """Return the `generations/ID/` that a path starts with."""
    return "/".join(path.split("/")[:2]) + "/"
