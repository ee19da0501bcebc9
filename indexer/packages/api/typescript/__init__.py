"""An npm package's public API, from its declarations, from those in `@types`, or else from its JavaScript.

`statements` reads one file into `scopes`, with `declaring` for each declaration and `commonjs` for what is
exported by assigning. `manifest` says which file a specifier means, `program` follows names across files,
and `entries` and `surface` find what users can import. `describing` and `comments` make items of that.
"""

from collections.abc import Collection

from indexer.packages.api.items import Api
from indexer.packages.api.pages import write_pages
from indexer.packages.api.typescript.describing import describe
from indexer.packages.api.typescript.program import Lookup, Program
from indexer.packages.api.typescript.surface import Surface
from indexer.projects.context import Files


def read_api(name: str, files: Files, lookup: Lookup, shown: Collection[str] = ()) -> Api:
    """`files` have package.json at their root. Names in `shown` are left out.

    `lookup` gives the files of another package, by its name, or None if they cannot be had.
    """
    program = Program(name, files, lookup)
    modules = describe(Surface(program, name))
    return Api(write_pages(modules, shown), list(program.unresolved))
