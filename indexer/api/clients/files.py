"""Edit a text file that belongs to someone else, and leave all else about it as it was."""

import codecs
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import Busy, Refused
from indexer.generations.files import sync


@dataclass(frozen=True)
class TextFile:
    path: Path
    data: bytes | None
    """These are its bytes when it was read, or None if there was no file."""

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        try:
            return cls(path, path.read_bytes())
        except FileNotFoundError:
            return cls(path, None)

    @property
    def text(self) -> str:
        """Return the text without a BOM. If all its lines end in CRLF, they end in LF here."""
        try:
            text = (self.data or b"").decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise Refused(
                f"{self.path} is not UTF-8, and was left as it is", "save it as UTF-8, and run this again"
            ) from error
        return text.replace(self._line_end, "\n")

    def write(self, text: str, new_mode: int) -> None:
        """Replace the file, or the target of its link, in one step. A new file gets `new_mode`."""
        bom = codecs.BOM_UTF8 if self.data and self.data.startswith(codecs.BOM_UTF8) else b""
        target = self.path.resolve()
        if self.data is not None and not os.access(target, os.W_OK):
            raise Refused(f"{target} is read-only", "make it writable, and run this again")
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
        # The file may hold other servers' keys, so nobody else may read the copy while it is written.
        temporary.touch(new_mode if self.data is None else 0o600, exist_ok=False)
        try:
            temporary.write_bytes(bom + text.replace("\n", self._line_end).encode())
            if self.data is not None:
                _copy_access(target, temporary)
            sync(temporary)
            if TextFile.read(self.path) != self:
                raise Busy(f"another program is changing {self.path}", "run this again")
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

    @property
    def _line_end(self) -> str:
        data = self.data or b""
        return "\r\n" if 0 < data.count(b"\r\n") == data.count(b"\n") else "\n"


def _copy_access(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        owner = source.stat()
        with suppress(PermissionError):
            os.chown(target, owner.st_uid, owner.st_gid)
    shutil.copymode(source, target)
