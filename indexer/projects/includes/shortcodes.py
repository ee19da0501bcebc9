"""The syntax of Hugo's shortcodes: `{{< name key="value" >}}`, which may be closed by `{{< /name >}}`."""

import re
from collections import Counter
from dataclasses import dataclass

_STRING = r"""(?:"(?:\\.|[^"\\])*+"|`[^`]*+`)"""
_TAG = re.compile(
    rf"""\{{\{{(?P<opening>[<%])/\*(?P<shown>(?:(?!\*/[>%]\}}\}}|\{{\{{[<%]/\*).)*+)\*/(?P<closing>[>%])\}}\}}
    | \{{\{{(?P<style>[<%])\s*+(?P<end>/?)\s*+(?P<name>\w(?:[\w.-]|/(?=\w))*+)
      (?P<arguments>(?:{_STRING}|(?![>%]\}}\}}|\{{\{{)[^"`]){{0,5000}}+)[>%]\}}\}}""",
    re.VERBOSE | re.DOTALL,
)
_ARGUMENT = re.compile(rf"""(?:([\w-]++)\s*+=\s*+)?({_STRING}|[^\s"`]++)""")


@dataclass(slots=True)
class Shortcode:
    name: str
    arguments: dict[str, str]
    """Positional ones are under "0", "1" and so on."""
    source: str
    position: int
    is_markdown: bool
    """A shortcode that is written with `%` has Markdown for content."""
    content: "list[str | Shortcode] | None" = None
    """It is None if the shortcode has no closing tag."""

    def argument(self, *names: str) -> str:
        """Return the first of these that it has."""
        return next((self.arguments[name] for name in names if self.arguments.get(name)), "")


def parse(text: str) -> list[str | Shortcode]:
    """Return text and shortcodes. One that is commented out, as `{{</* name */>}}`, becomes text."""
    items: list[str | Shortcode] = []
    unclosed: list[tuple[int, Shortcode]] = []
    open_names: Counter[str] = Counter()
    position = 0
    for tag in _TAG.finditer(text):
        items.append(text[position : tag.start()])
        position = tag.end()
        if tag["opening"]:
            items.append("{{" + tag["opening"] + tag["shown"] + tag["closing"] + "}}")
        elif not tag["end"]:
            arguments = tag["arguments"].rstrip()
            found = _arguments(arguments.removesuffix("/"))
            shortcode = Shortcode(tag["name"], found, tag[0], tag.start(), tag["style"] == "%")
            items.append(shortcode)
            if not arguments.endswith("/"):
                unclosed.append((len(items), shortcode))
                open_names[shortcode.name] += 1
        elif open_names[tag["name"]]:
            while True:
                start, shortcode = unclosed.pop()
                open_names[shortcode.name] -= 1
                if shortcode.name == tag["name"]:
                    break
            shortcode.content = items[start:]
            del items[start:]
    return [*items, text[position:]]


def _arguments(source: str) -> dict[str, str]:
    arguments = {}
    for index, (name, value) in enumerate(_ARGUMENT.findall(source)):
        is_quoted = value[0] in '"`' or (len(value) > 1 and value[0] == value[-1] == "'")
        arguments[name.lower() or str(index)] = value[1:-1].replace('\\"', '"') if is_quoted else value
    return arguments
