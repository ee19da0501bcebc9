"""What a component's properties tell a reader: its label, and facts such as a field's type and default."""

import re

from indexer.extract.markdown.patterns import BRACES

_PROPERTY = re.compile(rf"""(?<![\w-])([\w-]++)(?:=(?:"([^"]*+)"|'([^']*+)'|({BRACES})))?|{BRACES}""")
_LABELS = (
    *("label", "title", "name", "path", "query", "body", "header", "cookie", "summary"),
    *("file-name", "filename", "fileName", "text", "alt", "value"),
)
_PLACES = ("path", "query", "body", "header", "cookie")
_FLAGS = re.compile(
    r"required|optional|deprecated|nullable|(read|write)-?only|experimental|beta", re.IGNORECASE
)
_FACTS = re.compile(
    r"default(-?value)?|since|added(-?in)?|version|enum|format|unit|min(imum)?|max(imum)?", re.IGNORECASE
)
_FIELD = re.compile(r"Field|Param|Prop(?!s)|Option(?!s)|Attribute|Argument|Setting(?!s)")
_LOOKS = re.compile(r"class(Name)?|style|id|key|icon\w*|color|size|href|description|caption|on[A-Z]\w*")


class Properties:
    def __init__(self, component: str, source: str) -> None:
        self._component = component
        self.values: dict[str, str] = {}
        """These have a string for a value."""
        self._others: dict[str, str] = {}
        """These have an expression, as written, or no value, which means "true"."""
        for match in _PROPERTY.finditer(source):
            name, expression = match[1], " ".join((match[4] or "{true}")[1:-1].split())
            if match[2] is not None or match[3] is not None:
                self.values[name] = " ".join((match[2] or match[3] or "").split())
            elif string := re.fullmatch(r"""(["'`])((?:(?!\1).)*)\1""", expression):
                self.values[name] = string[2]
            elif name:
                self._others[name] = expression
        self._label_name = next((name for name in _LABELS if name in self.values), "")

    @property
    def label(self) -> str:
        """Return what it is called on the page. That of an endpoint is its method and path."""
        address = next((self.values[name] for name in ("path", "url", "endpoint") if name in self.values), "")
        if address and "method" in self.values:
            return f"{self.values['method'].upper()} {address}"
        return self.values.get(self._label_name, "")

    @property
    def description(self) -> str:
        """Return its text. A numbered one starts with its number, such as "Listing 7-8"."""
        text = self.values.get("description") or self.values.get("caption", "")
        number = f"{self._component} {self.values['number']}" if "number" in self.values else ""
        return ": ".join(filter(None, [number, text]))

    def facts(self) -> list[str]:
        """Return all of a field's properties but its looks, and of other components the known facts."""
        is_field = bool(_FIELD.search(self._component))
        facts = [self.values["type"]] if self.values.get("type") and self._label_name else []
        if "Param" in self._component and self._label_name in _PLACES:
            facts.append(f"in {self._label_name}")
        for name, value in (self.values | self._others).items():
            if name in ("type", self._label_name) or _LOOKS.fullmatch(name):
                continue
            if _FLAGS.fullmatch(name):
                facts += {"true": [name], "": [name], "false": []}.get(value, [f"{name}: {value}"])
            # A tab's `default` only says that it is the one that is open.
            elif is_field or (_FACTS.fullmatch(name) and "Tab" not in self._component):
                facts.append(f"{name}: " + (value or '""'))
        return facts
