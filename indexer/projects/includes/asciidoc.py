"""AsciiDoc's `include::`, with line ranges and tagged regions, and Antora's ways to name a file."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent, indent

import yaml

from indexer.extract.asciidoc.preprocessor import DIRECTIVE, Preprocessor, read_options
from indexer.projects.context import Context, Unavailable
from indexer.projects.includes.expansion import MISSING, OUTSIDE, Expansion, NotIncluded
from indexer.projects.includes.selection import NO_PART, lines_of, marked_lines, numbered, spans

_ASCIIDOC = (".adoc", ".asciidoc", ".asc", ".ad", ".txt")
_TAG = re.compile(r"\b(tag|end)::([^\s\[]++)\[\](?!\S)")
_TAG_START = re.compile(r"\btag::([^\s\[]++)\[\](?!\S)")
_MODULE = re.compile(r"(?P<component>(?:.*/)?)modules/(?P<module>[^/]+)/(?:pages|partials)/")
_RESOURCE = re.compile(r"(?:(?:[^:$]*+:)??([^:$]*+):)?(?:(page|partial|example|attachment)\$)?([^:$]++)")


def expand(text: str, context: Context) -> str:
    """Replace each `include::` whose conditions hold, and set the attributes of an Antora component."""
    if "include::" not in text and not _MODULE.match(context.path):
        return text
    return "\n".join(_Page(context).lines(text)) + "\n"


class _Page:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._expansion = Expansion(context)
        self._preprocessor = Preprocessor(self._include)

    def lines(self, text: str) -> Iterator[str]:
        name = posixpath.splitext(posixpath.basename(self._context.path))[0]
        folder = "/" + posixpath.dirname(self._context.path)
        self._preprocessor.attributes.update(docname=name, docdir=folder)
        if module := _MODULE.match(self._context.path):
            self._preprocessor.attributes.update(partialsdir="partial$", examplesdir="example$")
            entries = "".join(self._component_entries(module["component"]))
            text = f"{entries}\n{text}" if entries else text
        return self._preprocessor.lines(text)

    def _component_entries(self, component: str) -> Iterator[str]:
        with suppress(Unavailable, yaml.YAMLError, RecursionError, AttributeError):
            settings = yaml.load(self._context.files.read(component + "antora.yml"), yaml.BaseLoader)
            for name, value in settings.get("asciidoc", {}).get("attributes", {}).items():
                if isinstance(value, str) and value not in ("false", "~"):
                    # A final @ only says that a page may set the attribute again.
                    yield f":{name}: {' '.join(value.removesuffix('@').split())}\n"

    def _include(self, target: str, written: str) -> Iterator[str]:
        options = read_options(written)
        try:
            file = self._expansion.read(self._locate(target))
            text = _selected(file.text, options)
            self._expansion.grow(len(text))
            if not file.path.lower().endswith(_ASCIIDOC):
                # Another kind of file is only text, when the page is extracted too.
                yield from (f"\\{line}" if DIRECTIVE.fullmatch(line) else line for line in text.split("\n"))
                return
            if offset := options.get("leveloffset"):
                before = self._preprocessor.attributes.level_offset
                text = f":leveloffset: {offset}\n\n{text}\n\n:leveloffset!:\n:leveloffset: {before}\n"
            with self._expansion.inside(file.path, written):
                yield from self._preprocessor.lines(text + "\n")
        except NotIncluded as error:
            if "optional" not in options.get("opts", "") or str(error) != MISSING:
                self._expansion.report(error, target)

    def _locate(self, target: str) -> str:
        if "://" in target:
            return target
        if target.startswith("/"):
            # Only `{docdir}` gives a path from the root. Any other is a path on the author's machine.
            if not target.startswith(self._preprocessor.attributes.get("docdir", "").rstrip("/") + "/"):
                raise NotIncluded(OUTSIDE)
            return target.lstrip("/")
        module = _MODULE.match(self._expansion.path) or _MODULE.match(self._context.path)
        if module and (resource := _RESOURCE.fullmatch(target)) and (resource[1] or resource[2]):
            name, family, target = resource[1] or module["module"], resource[2] or "page", resource[3]
            if not target.startswith("./"):
                return f"{module['component']}modules/{name}/{family}s/{target}"
        return self._expansion.beside(target)


def _selected(text: str, options: dict[str, str]) -> str:
    if ranges := options.get("lines"):
        text = numbered(text, spans(re.split("[;,]", ranges), ".."))
    elif tags := options.get("tags") or options.get("tag"):
        text = "\n".join(_in_tags(text, re.split(r"\s*[;,]\s*", tags)))
    else:
        text = text.removesuffix("\n")
    if re.fullmatch(r"\d", width := options.get("indent", "")):
        return indent(dedent(text), " " * int(width))
    return text


def _in_tags(text: str, tags: list[str]) -> list[str]:
    """`name` takes a region and `!name` leaves it out. `*` is every region, and `**` every line."""
    wanted = {tag.removeprefix("!"): not tag.startswith("!") for tag in tags}
    takes_untagged = wanted.get("**", not any(wanted.values()))
    regions: list[tuple[str, bool]] = [("", takes_untagged)]
    lines, starts = lines_of(text), marked_lines(text, _TAG_START)
    places = [place for name in wanted for place in starts.get(name, ())]
    # If only named regions are wanted, nothing outside them has to be looked at.
    is_narrow = places and not takes_untagged and "*" not in wanted
    first, last = (min(places), max(places)) if is_narrow else (0, len(lines))
    kept = []
    for place in range(first, len(lines)):
        if place > last and not any(is_taken for _, is_taken in regions):
            break
        line = lines[place]
        if not (marker := _TAG.search(line)):
            if regions[-1][1]:
                kept.append(line)
        elif marker[1] == "tag":
            inherited = regions[-1][1]
            is_left_out_above = len(regions) > 1 and not inherited
            unnamed = wanted.get("*", inherited) and not is_left_out_above
            regions.append((marker[2], wanted.get(marker[2], unnamed)))
        elif regions[-1][0] == marker[2]:
            regions.pop()
        else:
            regions = [region for region in regions if region[0] != marker[2]]
    if not kept and any(name not in starts and name not in ("*", "**") for name in wanted):
        raise NotIncluded(NO_PART)
    return kept
