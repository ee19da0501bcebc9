"""The tools. Each passes its arguments to `indexer.search` and returns what comes back."""

from importlib.util import find_spec
from typing import Annotated

from pydantic import Field

from indexer.search.presenting import listings
from indexer.search.presenting.answers import Answer, read_answer, search_answer
from indexer.search.presenting.changes import changes_answer
from mcp_server.background import Background
from mcp_server.server import DocsServer
from mcp_server.settings import Settings
from mcp_server.telemetry import Record
from mcp_server.workplace import Workplace

Source = Annotated[str | None, Field(description="Only this source")]
Version = Annotated[str | None, Field(description="Such as 7.1.2 or 7.x; by default the one in use")]
Budget = Annotated[int, Field(description="The most that the answer may take")]
_QUERY = "An exact name or symbol, a few keywords, or a question. One topic at a time."


def build_server(
    workplace: Workplace, background: Background, settings: Settings, record: Record
) -> DocsServer:
    server = DocsServer(workplace, background, settings, record)
    library = background.library
    tool = server.offer

    @tool
    def search_docs(
        query: Annotated[str, Field(description=settings.query_description or _QUERY)],
        source: Source = None,
        version: Version = None,
        limit: int = settings.limit,
        max_tokens: Budget = 2000,
    ) -> Answer:
        """Search current documentation, offline. Call it before you rely on memory for an API, option or
        behaviour of anything indexed. Returns the best sections, each with its URL."""
        results = library.search(query, source, version, limit, max_tokens=max_tokens)
        return search_answer(results, query, max_tokens)

    @tool
    def read_docs(
        url: Annotated[str, Field(description="A hit's URL; without its #anchor, the whole page or file")],
        source: Source = None,
        version: Version = None,
        max_tokens: Budget = 4000,
        offset: Annotated[int, Field(description="Where to go on, from an answer that was cut")] = 0,
    ) -> Answer:
        """Read a whole section, page or source file, when a search hit was cut or you need its context."""
        return read_answer(library.read(url, source, version), max_tokens, offset)

    @tool
    def list_sources() -> Answer:
        """List the indexed sources with their versions, sizes and age."""
        return listings.sources_answer(library.status(verify=True, allow_empty=True), background.pending())

    @tool
    def list_changes(
        source: Source = None,
        from_version: str | None = None,
        to_version: str | None = None,
        query: Annotated[str | None, Field(description="Only changes that bear on this")] = None,
        max_tokens: Budget = 2000,
        offset: int = 0,
    ) -> Answer:
        """Show what changed between two versions of a source, or in the last update or upgrade: removed and
        changed API signatures, changelog entries, then diffs."""
        # Some clients send an empty text for an argument that the model left out.
        changes = library.changes(source, from_version or None, to_version or None, query)
        return changes_answer(changes, max_tokens, offset)

    @tool
    def search_code(
        query: Annotated[str, Field(description="A symbol, or what the code does")],
        source: Source = None,
        version: Version = None,
        language: Annotated[str | None, Field(description="Such as python, typescript or rust")] = None,
        path: Annotated[str | None, Field(description="A glob, such as src/**/*.py")] = None,
        limit: int = settings.limit,
        max_tokens: Budget = 2000,
    ) -> Answer:
        """Search source code at a released version, to see how something is defined. Definitions come before
        uses. Returns code with its path and lines; read_docs reads the file."""
        results = library.search(query, source, version, limit, code=True, language=language, path=path)
        return search_answer(results, query, max_tokens)

    if find_spec("duckdb"):

        @tool
        def query_sql(
            sql: Annotated[str, Field(description="One SELECT")], max_tokens: Budget = 4000
        ) -> Answer:
            """Run one DuckDB SELECT over every version of every source, to count, list or match exactly.
            Tables: pages(source, version, path, url, title, language, chunks, text) and
            chunks(source, version, path, url, title, language, ordinal, headings[], anchor, names[], text).
            language is '' for documentation. At most 1,000 rows and 10 seconds."""
            return listings.rows_answer(library.sql(sql), max_tokens)

    return server
