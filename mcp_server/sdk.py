"""Import the MCP SDK for a server on stdio, in about half of the usual time.

Nothing is taken away: whatever is put off here is done when it is first needed.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import UnionType
from typing import Any

from indexer.system.deferring import deferring

UNUSED_MODULES = ("mcp", "httpx2", "sse_starlette")
"""The package's own module imports the SDK's clients, and the others are for HTTP."""


def import_for_stdio() -> None:
    # What an import makes lasts as long as the process, so the collector need never look at it.
    gc.disable()
    with _validators_on_first_use(), deferring(UNUSED_MODULES):
        import_module("mcp.server.mcpserver")
    gc.freeze()
    gc.enable()


@contextmanager
def _validators_on_first_use() -> Iterator[None]:
    """The SDK has some 500 types of message, of which a session uses about twenty."""
    from pydantic import BaseModel, ConfigDict, TypeAdapter

    config, initialize = BaseModel.model_config, TypeAdapter.__init__

    def initialize_lazily(self: TypeAdapter[Any], type: Any, **options: Any) -> None:
        # A model brings its own config, but a union of models has none.
        if isinstance(type, UnionType):
            options.setdefault("config", ConfigDict(defer_build=True))
        initialize(self, type, **options)

    BaseModel.model_config = ConfigDict(defer_build=True)
    TypeAdapter.__init__ = initialize_lazily  # type: ignore[method-assign]
    try:
        yield
    finally:
        BaseModel.model_config = config
        TypeAdapter.__init__ = initialize  # type: ignore[method-assign]
