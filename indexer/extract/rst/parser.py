"""docutils, made to accept any role or directive and to read nothing but the page."""

import ast
import re
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, Parser, directives, roles
from docutils.parsers.rst.states import Inliner, RSTStateMachine
from docutils.statemachine import string2lines
from docutils.transforms import Transform
from docutils.utils import unescape

from indexer.errors import Unreadable
from indexer.extract.directives import VERBATIM
from indexer.extract.nesting import is_admonition
from indexer.extract.rst.lines import Lines
from indexer.extract.rst.transforms import AttachLabels, CheckSubstitutions, MendSubstitutions

MAX_LINE = 100_000

ENTRY = re.compile(
    r"\w+:(?!(current)?module$|namespace)[\w:-]+|(auto)?(attribute|class|data|decorator|exception|function|method"
    r"|property)|(abstract|awaitable|class|coroutine|decorator|static)(function|method)|(cmd)?option|confval"
    r"|describe|envvar|object|type"
)
"""These directives describe an API, with a signature for each argument."""
LAYOUT = re.compile(
    r"class|(\w+:)?(auto|current)?module|\w+:namespace\S*|container|cssclass|glossary|grid\S*|hlist|ifconfig|only"
    r"|program|rst-class"
)
"""The argument of these directives is not for the reader."""
_UNSEEN = re.compile(
    r"contents|default-\w+|(literal)?include|index|meta|role|sectnum|\w+author|tabularcolumns"
    r"|test(setup|cleanup)"
)
_NOT_HTML = re.compile(r"not html|(latex|man|texinfo|text)( or (latex|man|texinfo|text))*")
_PYTHON_STATEMENT = re.compile(r"^(?:@\w|(?:class|def|from|import) \w|[\w.]++(?:\(| = ))", re.MULTILINE)
# These directives are left to docutils. The rest of its own read files or the clock, or change global state.
_BUILT_IN = {"csv-table", "list-table", "table", "replace", "unicode"}
_DIRECTIVE_NAME = re.compile(r"(?<![\w:+.-])(\w(?:[\w+.-]|:(?!:))*+) ?::(?!\S)")
_ROLE_NAME = re.compile(r"(?<![\w:+.-]):(\w[\w:+.-]*+)(?<=:)`|`:(\w[\w:+.-]*):")
_OPTION = re.compile(r":([\w -]+):(?:\s+(.*)|$)")
_PROSE_ROLE = re.compile(
    r"abbr|dfn|doc|download|emphasis|guilabel|menuselection|numref|ref|strong|su[bp]\w*|term"
)
_ENDLESS_WORD = re.compile(r"(?<![\w.+:/@-])((?:\w*+[.+:/@-]){200,}+\w*+)")
_REFERENCE = re.compile(r"~\w++(?:\.\w++)++|[^<>]+\s<\w++(?:\.\w++)++>")
_NUMBERED_ROLE = {"pep": "PEP ", "rfc": "RFC "}


class directive(nodes.General, nodes.Element):
    """This is any directive. It has `name`, `arguments` (one a line), `options`, `text` and `is_code`."""


def parse(text: str) -> nodes.document:
    if max(map(len, text.splitlines()), default=0) > MAX_LINE:
        raise Unreadable(f"it has a line of over {MAX_LINE:,} characters; wrap it, or exclude the page")
    for name in {name.lower() for name in _DIRECTIVE_NAME.findall(text)} - _BUILT_IN:
        directives.register_directive(name, _AnyDirective)
    for before, after in set(_ROLE_NAME.findall(text)):
        roles.register_local_role(before.rstrip(":") or after, any_role)  # type: ignore[arg-type]
    roles.register_local_role("", _default_role)  # type: ignore[arg-type]
    settings = {
        "_disable_config": True,
        "file_insertion_enabled": False,
        "raw_enabled": False,
        "doctitle_xform": False,
        "docinfo_xform": False,
        "auto_id_prefix": "id",  # As in Sphinx, a repeated title has the anchor `id1`.
        "report_level": 5,
        "halt_level": 5,
        "line_length_limit": 8 * MAX_LINE,
    }
    document: nodes.document = publish_doctree(text, parser=_Parser(), settings_overrides=settings)
    return document


class _Parser(Parser):
    def parse(self, inputstring: str, document: nodes.document) -> None:
        # An `Inliner` cannot be subclassed: it looks its patterns up in its own class alone.
        inliner = Inliner()
        inliner.parse = partial(_parse_inline, inliner)  # type: ignore[method-assign]
        lines = Lines(string2lines(inputstring, convert_whitespace=True), source=document["source"])
        self.setup_parse(inputstring, document)
        RSTStateMachine(self.state_classes, self.initial_state).run(lines, document, inliner=inliner)
        self.finish_parse()

    def get_transforms(self) -> list[type[Transform]]:
        return [*super().get_transforms(), MendSubstitutions, CheckSubstitutions, AttachLabels]


def _parse_inline(inliner: Inliner, text: str, *context: Any) -> tuple[list[Any], list[Any]]:
    """Parse around any word of hundreds of parts, in which docutils would look for a link from each part."""
    if max(map(len, text.split()), default=0) < 400:
        return Inliner.parse(inliner, text, *context)
    found: list[Any] = []
    messages: list[Any] = []
    for number, piece in enumerate(_ENDLESS_WORD.split(text)):
        if number % 2:
            found.append(nodes.Text(piece))
        else:
            piece_nodes, piece_messages = Inliner.parse(inliner, piece, *context)
            found += piece_nodes
            messages += piece_messages
    return found, messages


class _AnyDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        lines = list(self.content)
        first, second = [*self.block_text.split("\n", 2), ""][:2]
        has_argument = bool(first.partition("::")[2].strip())
        is_text = is_admonition(name) and name not in ("admonition", "deprecated")
        arguments: list[str] = []
        options: dict[str, str] = {}
        start = 0
        if (has_argument and not is_text) or (not has_argument and _OPTION.match(second.strip())):
            for line in lines:
                if option := _OPTION.match(line):
                    options[option[1]] = option[2] or ""
                elif not line.strip() or (arguments and not options and VERBATIM.fullmatch(name)):
                    break
                elif not options:
                    arguments.append(line.strip())
                start += 1
        text = "\n".join(lines[start:]).strip("\n")
        is_elsewhere = name == "only" and _NOT_HTML.fullmatch(" ".join(arguments))
        if (
            _UNSEEN.fullmatch(name)
            or is_elsewhere
            or (name.startswith(("doctest", "test")) and "hide" in options)
        ):
            return []
        if isinstance(self.state_machine.node, nodes.substitution_definition):
            return [nodes.inline(text=options.get("alt", ""))]
        has_sections = bool(LAYOUT.fullmatch(name) or (ENTRY.fullmatch(name) and arguments))
        is_code = bool(VERBATIM.fullmatch(name)) or (
            not (has_sections or is_text or arguments) and _is_python(text)
        )
        node = directive(name=name, arguments=arguments, options=options, text=text, is_code=is_code)
        # A signature is not markup, and each fault that was found in one would use up an anchor's number.
        inline = [] if has_sections else self.state.inline_text(" ".join(arguments), self.lineno)[0]
        node += nodes.caption("", "", *inline)
        if not is_code and name != "toctree":
            self._parse_content(node, start, has_sections)
        return [node]

    def _parse_content(self, node: directive, start: int, has_sections: bool) -> None:
        """Titles inside a directive, such as a docstring's, have an order of styles of their own."""
        memo: Any = self.state.memo
        outer, memo.title_styles = memo.title_styles, []
        self.state.nested_parse(self.content[start:], self.content_offset + start, node, has_sections)
        memo.title_styles = outer


def _is_python(text: str) -> bool:
    """Projects define directives of their own for examples. Prose is hardly ever valid Python."""
    if len(text) > MAX_LINE or not _PYTHON_STATEMENT.search(text):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False
    return True


def any_role(
    name: str, rawtext: str, text: str, *_: Any, **__: Any
) -> tuple[Sequence[nodes.Node], Sequence[nodes.system_message]]:
    """Sphinx's conventions: `title <target>` shows the title, `~a.b` shows `b`, and `!a` shows `a`."""
    role = name.lower().rpartition(":")[2]
    text = " ".join(unescape(text, restore_backslashes=role == "math").split())
    # Without a space before it, `<…>` in a role for code is a part of the name, as in `vector<int>`.
    may_have_title = _PROSE_ROLE.fullmatch(role) or " <" in text
    is_verbatim = role in ("code", "literal", "math", "samp")
    title, target = split_title(text) if may_have_title and not is_verbatim else ("", text)
    shown = title or (target.rpartition(".")[2] if target.startswith("~") else target).lstrip("~!") or text
    if role == "doc":
        return [nodes.reference(rawtext, shown, refuri=target)], []
    if role in _NUMBERED_ROLE:
        return [nodes.Text(title or _NUMBERED_ROLE[role] + shown)], []
    if _PROSE_ROLE.fullmatch(role) or " " in title:
        return [nodes.Text(shown)], []
    return [
        nodes.literal(rawtext, shown + "()" * (role in ("func", "meth") and not title and "(" not in shown))
    ], []


def _default_role(
    name: str, rawtext: str, text: str, *_: Any, **__: Any
) -> tuple[Sequence[nodes.Node], Sequence[nodes.system_message]]:
    """Many projects make text in single backticks a reference. Only one that looks it is taken as one."""
    if _REFERENCE.fullmatch(text):
        return any_role("any", rawtext, text)
    return [nodes.title_reference(rawtext, unescape(text))], []


def split_title(text: str) -> tuple[str, str]:
    """The title, which may be empty, and the target of `title <target>`."""
    title, _, target = text.rpartition("<")
    return (title.rstrip(), target[:-1]) if title and text.endswith(">") else ("", text)
