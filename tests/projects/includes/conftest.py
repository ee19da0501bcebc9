import pytest

from indexer.projects.context import Context, Unavailable


class Tree:
    """Files in memory. One whose text is None is there, but ignored."""

    def __init__(self, files):
        self.files = files

    def read(self, path):
        assert not path.startswith(("/", "../"))
        if self.files.get(path) is None:
            raise Unavailable("ignored" if path in self.files else "missing")
        return self.files[path]

    def exists(self, path):
        return self.files.get(path) is not None

    def names(self, directory):
        prefix = f"{directory}/" if directory else ""
        inside = (path.removeprefix(prefix) for path in self.files if path.startswith(prefix))
        return sorted({"".join(path.partition("/")[:2]) for path in inside})


@pytest.fixture
def expanding():
    """Gives a page's text without needless blank lines, and the kinds of what is unresolved."""

    def expand(module, text, files, *options, path="docs/page.md"):
        context = Context(path, Tree({path: text, **files}))
        lines = [line.rstrip() for line in module.expand(text, context, *options).split("\n")]
        kept = [line for line, before in zip(lines, ["", *lines], strict=False) if line or before]
        return "\n".join(kept).strip("\n"), [unresolved.kind for unresolved in context.unresolved]

    return expand
