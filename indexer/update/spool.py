"""The pages that this update has built. Their rows wait on disk, so that memory stays level."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec

from indexer.update.rows import BuiltPage, PageRecord, Row


class Spool:
    def __init__(self, folder: Path) -> None:
        self.records: dict[str, PageRecord] = {}
        """Each page, by the hash of its text."""
        self.input_hashes: dict[int, int] = {}
        """The hash of each row's model input, by row ID."""
        self.folder = folder
        self._path = folder / "rows"
        self._file: IO[bytes] = self._path.open("wb")

    def add(self, page: BuiltPage) -> None:
        self.records[page.record.text_hash] = page.record
        for row in page.rows:
            if row["id"] not in self.input_hashes:
                self.input_hashes[row["id"]] = row["input_hash"]
                self._file.write(msgspec.json.encode(row) + b"\n")

    def rows(self) -> Iterator[Row]:
        """Yield each row once, however many pages have it."""
        self._file.flush()
        with self._path.open("rb") as file:
            yield from map(msgspec.json.decode, file)

    def close(self) -> None:
        self._file.close()
