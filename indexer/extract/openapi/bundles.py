"""An OpenAPI spec with the files that it refers to, as one text: what `projects` hands to `extract`."""

import json
import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

_MARK = "# A bundle of docdelta: "


@dataclass(frozen=True)
class Bundle:
    root: str
    """The path of the spec itself."""
    files: dict[str, str | None]
    """The text at each path. None stands for a file that has been reported as unresolved."""

    def to_text(self) -> str:
        return _MARK + json.dumps([self.root, self.files], ensure_ascii=False)

    @classmethod
    def from_text(cls, text: str, key: str) -> "Bundle":
        """A plain spec is a bundle of one file."""
        if text.startswith(_MARK):
            return cls(*json.loads(text.removeprefix(_MARK)))
        return cls(key, {key: text})


def is_remote(target: str) -> bool:
    return bool(re.match(r"[a-zA-Z][\w+.-]*:|//", target))


def locate(target: str, base: str) -> str:
    """The path of the file that a `$ref` in the file `base` names."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(target)))
