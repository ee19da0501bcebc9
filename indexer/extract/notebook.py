"""A Jupyter notebook: its Markdown and code cells, and the start of what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from indexer.content.documents import Document
from indexer.errors import NotIndexable, Unreadable
from indexer.extract.markdown.page import MarkdownPage
from indexer.extract.outline import github_slug
from indexer.extract.raw import RawPage, refuse_draft
from indexer.extract.secrets import blank_secrets
from indexer.text.decoding import decode
from indexer.text.lines import printable
from indexer.text.markdown import closing_fence, fenced, open_fence

MAX_OUTPUT_LINES = 20
MAX_OUTPUT_CHARS = 1500

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PLACEHOLDER = re.compile(r"\[?<[^\n]*>\]?")
"""What Python prints for an object with no text of its own, such as `<Figure size 640x480>`."""
_OTHER_LANGUAGE = re.compile(r"%%(bash|sh|html|javascript|js|sql|R|ruby|perl|latex)\b")
_QUARTO_OPTION = re.compile(r"^#\| *(include|echo|output): *false *$", re.MULTILINE)
_HIDDEN_BY_QUARTO = {"include": "cell", "echo": "input", "output": "output"}

Json = dict[str, Any]


def read(page: RawPage) -> Document:
    text = decode(page.body, page.charset)
    if not text.strip():
        raise NotIndexable("empty page")
    try:
        markdown = _markdown(json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"the notebook is not valid JSON at line {error.lineno}; repair it, or exclude it"
        ) from None
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("it does not have a notebook's cells; save it from Jupyter, or exclude it") from None
    refuse_draft(markdown)
    markdown = blank_secrets(markdown.replace("\0", ""))
    if page.generator.startswith("mkdocs"):
        return MarkdownPage(markdown, page.key, generator=page.generator, title=page.title).document()
    document = _NotebookPage(markdown, page.key, title=page.title).document()
    for section in document.sections:
        # Some generators publish a notebook with the anchors that they give to Markdown.
        if (alias := github_slug(section.anchor)) != section.anchor:
            section.aliases = (*section.aliases, alias)
    return document


class _NotebookPage(MarkdownPage):
    def slug(self, text: str) -> str:
        """Jupyter keeps a heading's letter case and punctuation."""
        return text.replace(" ", "-")


def _markdown(notebook: Json) -> str:
    if "worksheets" in notebook:  # Before format 4, cells were in worksheets.
        cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    else:
        cells = notebook["cells"]
    metadata = notebook.get("metadata") or {}
    language = (
        (metadata.get("language_info") or {}).get("name")
        or (metadata.get("kernelspec") or {}).get("language")
        or "python"
    )
    parts: list[str] = []
    for cell in cells:
        parts += _cell(cell, "".join(language.lower().split()), is_first=not parts)
    return "\n\n".join(parts) + "\n"


def _cell(cell: Json, language: str, is_first: bool) -> Iterator[str]:
    source = _text(cell.get("source") or cell.get("input")).strip("\n")
    hidden = _hidden_parts(cell, source)
    if "cell" in hidden or not source.strip():
        return
    match cell["cell_type"]:
        case "code":
            if "input" not in hidden:
                magic = _OTHER_LANGUAGE.match(source)
                yield fenced(source, magic[1].lower() if magic else language)
            if "output" not in hidden and (output := _short_output(cell.get("outputs") or [])):
                yield "Output:\n\n" + fenced(output, "text")
        case "heading":
            yield f"{'#' * min(cell.get('level', 1), 6)} {source}"
        case "raw" if not (is_first and source.startswith("---\n")):
            yield fenced(source, "")
        case _:
            # What a cell leaves open ends with the cell.
            if opener := open_fence(source):
                source += "\n" + closing_fence(opener)
            elif re.search(r"^ {0,3}<!--", source.rpartition("-->")[2], re.MULTILINE):
                source += "-->"
            yield source


def _hidden_parts(cell: Json, source: str) -> set[str]:
    """Which of "cell", "input" and "output" the author keeps off the published page."""
    metadata = cell.get("metadata") or {}
    tags = (re.fullmatch(r"remove[-_](cell|input|output)s?", tag) for tag in metadata.get("tags") or ())
    hidden = {tag[1] for tag in tags if tag}
    hidden |= {_HIDDEN_BY_QUARTO[option] for option in _QUARTO_OPTION.findall(source)}
    if metadata.get("nbsphinx") == "hidden":
        hidden.add("cell")
    return hidden


def _short_output(outputs: list[Json]) -> str:
    text = _COLOUR.sub("", "".join(map(_output, outputs)))
    # A progress bar returns to the start of its line, and only its last state shows.
    lines = [line.rstrip().rpartition("\r")[2] for line in text.strip("\n").split("\n")]
    whole = blank_secrets(printable("\n".join(lines))).rstrip()
    start = "\n".join(whole.split("\n")[:MAX_OUTPUT_LINES])[:MAX_OUTPUT_CHARS]
    return whole if start == whole else f"{start}\n…"


def _output(output: Json) -> str:
    match output.get("output_type"):
        case "stream":
            # Standard error has warnings and progress, with the paths of the author's machine.
            is_stderr = "stderr" in (output.get("name"), output.get("stream"))
            return "" if is_stderr else _text(output.get("text"))
        case "error" | "pyerr":
            return f"{output.get('ename', 'Error')}: {output.get('evalue', '')}\n"
    data = output.get("data") or {"text/plain": output.get("text")}
    if "application/vnd.jupyter.widget-view+json" in data:
        return ""
    text = _text(data.get("text/markdown") or data.get("text/plain")).strip("\n")
    stands_for_picture = any(kind != "text/plain" for kind in data) or " at 0x" in text
    return "" if not text or (stands_for_picture and _PLACEHOLDER.fullmatch(text)) else text + "\n"


def _text(lines: list[str] | str | None) -> str:
    """Notebooks store text whole, or as a list of lines."""
    return "".join(lines or ()).replace("\r\n", "\n")
