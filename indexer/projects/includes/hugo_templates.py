"""What can be told from the template of a Hugo shortcode without running it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from indexer.projects.context import Files, Unavailable
from indexer.projects.includes.expansion import clean

_COMMENT = re.compile(r"\{\{-?\s*+/\*.*?(?:\*/\s*+-?\}\}|\Z)", re.DOTALL)
_ACTION = re.compile(r"\{\{-?(.*?)(?:-?\}\}|\Z)", re.DOTALL)
_OPENS_BLOCK = re.compile(r"(?:if|range|with|define|block)\b")
_ASSIGNS = re.compile(r"\$\w*+\s*+:?=")
_READS = re.compile(r"[rR]eadFile\b|\.(?:RenderShortcodes|RawContent|Content)\b")
_HIGHLIGHTS = re.compile(r"\bhighlight +[$.(]|transform\.Highlight|<pre\b")
_FOLDER = re.compile(r"""["`]/?([\w./-]+/)(?:%[sv][\w.]*)?["`]""")
_MAX_FOLDERS = 5


class Template:
    def __init__(self, source: str) -> None:
        self._source = _COMMENT.sub("", source)
        self.reads_files = bool(_READS.search(self._source))
        self.highlights = bool(_HIGHLIGHTS.search(self._source))
        self.folders: list[str] = _FOLDER.findall(self._source)[:_MAX_FOLDERS]
        """It may look for its file in these."""

    def parts(self) -> Iterator[tuple[str, bool]]:
        """Yield the text and the actions that it always writes, each with whether it is an action.

        A condition or a loop is given by its opening action alone.
        """
        depth = 0
        for index, part in enumerate(_ACTION.split(self._source)):
            is_action = index % 2 == 1
            part = part.strip() if is_action else part
            if not depth and not (is_action and _ASSIGNS.match(part)):
                yield part, is_action
            if is_action:
                depth = max(0, depth + bool(_OPENS_BLOCK.match(part)) - (part == "end"))


class Templates:
    """This finds a site's templates: its own first, then its themes'."""

    def __init__(self, files: Files, root: str) -> None:
        self._files = files
        self._root = root
        self._found: dict[str, Template] = {}

    def __getitem__(self, name: str) -> Template:
        """A template that the repository lacks is empty."""
        if name not in self._found:
            self._found[name] = Template(self._source(name))
        return self._found[name]

    def _source(self, name: str) -> str:
        for path in (f"{folder}/{name}.{suffix}" for folder in self._folders for suffix in ("html", "md")):
            try:
                return clean(self._files.read(posixpath.normpath(path)))
            except Unavailable:
                continue
        return ""

    @cached_property
    def _folders(self) -> list[str]:
        themes = posixpath.join(self._root, "themes")
        names = [name for name in self._files.names(themes) if name.endswith("/")]
        sites = [self._root, *(posixpath.join(themes, name) for name in names)]
        return [
            f"{folder}/{name[:-1]}"
            for folder in (posixpath.join(site, "layouts") for site in sites)
            for name in self._files.names(folder)
            if name in ("_shortcodes/", "shortcodes/")
        ]
