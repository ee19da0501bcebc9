"""`search` and `read` on a terminal."""

import re

from rich.text import Text

from indexer.cli.views import canvas
from indexer.cli.views.canvas import indented, linked, styled, to_ansi, wrapped
from indexer.cli.views.markdown import code_lines, markdown_lines
from indexer.cli.views.reports import sentence_lines
from indexer.search.presenting import answers
from indexer.search.query import Query
from indexer.search.results import Hit, Reading, Results
from indexer.text.terms import STOP_WORDS, terms

_WORD = re.compile(r"\w+")


def search_view(
    results: Results, excerpts: list[str], links: list[str | None], query: Query, width: int
) -> str:
    def mark(text: Text) -> None:
        _mark_matches(text, query)

    parts = [sentence_lines(note, width, canvas.WARNING) for note in answers.notes_on(results)]
    for number, (hit, excerpt, link) in enumerate(zip(results.hits, excerpts, links, strict=True), 1):
        label = styled(f"{number}. ", canvas.TITLE)
        room = width - len(label)
        if hit.is_code:
            body = code_lines(excerpt, hit.language, mark)
        else:
            body = markdown_lines(excerpt, room, mark, spaced=False)
        title = wrapped(_title(hit), room)
        parts.append(indented([*title, _citation(hit, link), *body], label))
    return "\n\n".join(map(to_ansi, parts))


def reading_view(reading: Reading, width: int) -> str:
    if reading.is_code:
        return to_ansi(code_lines(reading.text, reading.language))
    return to_ansi(markdown_lines(reading.text, width))


def _title(hit: Hit) -> Text:
    return styled(" › ", canvas.QUIET).join(styled(part, canvas.TITLE) for part in (hit.title, *hit.headings))


def _citation(hit: Hit, url: str | None) -> Text:
    """It stays on one line, so that it can be copied and given to `read`."""
    citation = answers.citation(hit)
    where, space, source = (citation, "", "") if hit.is_code else citation.rpartition(" (")
    return Text.assemble(linked(where, url), styled(space + source, canvas.QUIET))


def _mark_matches(text: Text, query: Query) -> None:
    """Mark the words that match as the search matches them, so `sockets` for `socket`."""
    wanted = set(query.terms) - STOP_WORDS or set(query.terms)
    plain = text.plain
    spans = [found.span() for found in query.spelling.finditer(plain)]
    for word in _WORD.finditer(plain):
        matching = wanted.intersection(terms(word[0]))
        # A script without spaces is matched by pairs of characters, and only those are marked.
        pairs = [term for term in matching if len(term) <= 2 and not term.isascii() and term in word[0]]
        if not pairs and matching:
            spans.append(word.span())
        for pair in pairs:
            if len(pair) == 2 or len(query.text) == 1:
                inside = re.compile(re.escape(pair)).finditer(plain, *word.span())
                spans += [found.span() for found in inside]
    for start, end in spans:
        text.stylize(canvas.MATCH, start, end)
