"""What a page needs from other files, in a form that the page cache can publish and check again.

A *need* is a question about the tree, and the page's hash covers the answers:

- `=PATH` asks for the content of a file that was read.
- `/FOLDER` asks for the names in a folder.
- `?FOLDER/XX` asks about the names in a folder whose hash is `XX`. It stands for a file that was looked for,
  whose own name may be private. Two digits fit too many names to give one away.

Paths start at the source's folder, as keys do, so they say nothing of where that folder is.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from xxhash import xxh3_64_hexdigest

from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.projects.project import Placement
from indexer.projects.tree import MISSING, TOO_LARGE, TreeFiles, text_of

MAX_NEEDS = 20_000
MAX_CHARACTERS = 50_000_000
"""One page may read this much in all."""

Question = tuple[Literal["read", "exists", "names"], str]


class Answers:
    """The answers to needs, as the tree gives them now."""

    def __init__(self, files: TreeFiles, source: str) -> None:
        self.files, self._source = files, source
        self._answers: dict[str, str] = {}
        self._buckets: dict[str, dict[str, list[str]]] = {}

    def need(self, kind: str, path: str) -> str:
        return kind + paths.as_key(path, self._source)

    def to_all(self, needs: Iterable[str]) -> dict[str, str]:
        return {need: self.to(need) for need in needs}

    def to(self, need: str) -> str:
        if need not in self._answers:
            self._answers[need] = self._answer(need[:1], paths.join(self._source, need[1:]))
        return self._answers[need]

    def has_withdrawn(self, needs: Iterable[str]) -> bool:
        """Whether one of the files that were read is still there, but may no longer be used."""
        obstacles = (self.files.obstacle(paths.join(self._source, key)) for key in files_read(needs))
        return any(reason != MISSING for _, reason in filter(None, obstacles))

    def _answer(self, kind: str, path: str) -> str:
        if kind == "/":
            return repr(self.files.names(path))
        if kind == "?":
            folder = paths.parent(path)
            names = self._bucketed(folder).get(paths.name_of(path), [])
            start = folder and folder + "/"
            return repr(sorted(self.files.refusal(start + name) or f"/{name}" for name in names))
        try:
            return self.files.file(path).hash
        except Unavailable as error:
            return str(error)

    def _bucketed(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._buckets:
            buckets = defaultdict(list)
            for name in self.files.listing(folder):
                buckets[_bucket(name.rstrip("/"))].append(name)
            self._buckets[folder] = buckets
        return self._buckets[folder]


class Recorder:
    """Answers the questions of one page, and records them as its needs."""

    def __init__(self, dependent: "Dependent") -> None:
        self.dependent = dependent
        self.needs: dict[str, str] = {}
        """The answer to each."""
        self.unreadable: dict[str, str] = {}
        """The files that are there and may be used but could not be read, by their key, with the reason."""
        self.characters = 0
        self._answers, self._files = dependent.answers, dependent.answers.files
        self._counted: set[str] = set()

    def answer(self, question: Question) -> str | bool | list[str] | Unavailable:
        method, path = question[0], paths.join("", question[1])
        if len(self.needs) >= MAX_NEEDS:
            obstacle: tuple[str, str] | None = "", TOO_LARGE
        elif method == "names":
            obstacle = self._files.obstacle(path + "/") if path else None
        else:
            obstacle = self._files.obstacle(path)
        if obstacle:
            self._look_for(obstacle[0])
            if method == "read":
                return Unavailable(obstacle[1])
            return [] if method == "names" else False
        if method == "exists":
            self._look_for(path)
            return True
        if method == "names":
            self._need("/", path)
            if path:
                self._look_for(path)
            return self._files.names(path)
        try:
            return self._read(path)
        except Unavailable as error:
            self.unreadable[self._answers.need("", path)] = str(error)
            return error

    def _read(self, path: str) -> str:
        need = self._answers.need("=", path)
        try:
            file = self._files.file(path)
        except Unavailable as error:
            self.needs[need] = str(error)
            raise
        # This is the hash of what is read, even if the file is being edited meanwhile.
        self.needs[need] = file.hash
        text = text_of(file)
        if path not in self._counted:  # A page that is built a second time asks again.
            if self.characters + len(text) > MAX_CHARACTERS:
                raise Unavailable(TOO_LARGE)
            self._counted.add(path)
            self.characters += len(text)
        return text

    def _look_for(self, path: str) -> None:
        self._need("?", paths.join(paths.parent(path), _bucket(paths.name_of(path))))

    def _need(self, kind: str, path: str) -> None:
        need = self._answers.need(kind, path)
        self.needs[need] = self._answers.to(need)


class AskedFiles:
    """The `Files` of a page that is built in a worker. Each question goes once to the page's `Recorder`."""

    def __init__(self, ask: Callable[[Question], Any]) -> None:
        self.characters = 0
        self._ask = ask
        self._known: dict[Question, Any] = {}

    def read(self, path: str) -> str:
        answer = self._answer(("read", path))
        if isinstance(answer, Unavailable):
            raise Unavailable(*answer.args)
        return str(answer)

    def exists(self, path: str) -> bool:
        return bool(self._answer(("exists", path)))

    def names(self, directory: str) -> list[str]:
        return list(self._answer(("names", directory)))

    def _answer(self, question: Question) -> Any:
        if question not in self._known:
            answer = self._known[question] = self._ask(question)
            self.characters += len(answer) if isinstance(answer, str) else 0
        return self._known[question]


@dataclass(frozen=True, slots=True)
class Dependent:
    """A page of a tree, whose rows may depend on its project and on other files."""

    placement: Placement
    own_hash: str
    """This is the hash of its bytes."""
    site_hash: str
    answers: Answers
    broken_config: str = ""
    """The key of a generator's configuration above the page that cannot be parsed."""

    def hash(self, answers: Mapping[str, str]) -> str:
        """Return the page's hash, given the answers to its needs. It starts with `own_hash`."""
        if not answers and not self.site_hash:
            return self.own_hash
        covered = (self.site_hash, self.placement.path, self.placement.title, sorted(answers.items()))
        return f"{self.own_hash}+{digest(covered)}"


def own_hash(page_hash: str) -> str:
    return page_hash.partition("+")[0]


def digest(value: object) -> str:
    return xxh3_64_hexdigest(ascii(value).encode())


def files_read(needs: Iterable[str]) -> Iterator[str]:
    return (need[1:] for need in needs if need.startswith("="))


def _bucket(name: str) -> str:
    return xxh3_64_hexdigest(name.encode(errors="replace"))[:2]
