"""A MyST directive is a fence whose info is `{name} argument`, and whose body opens with options."""

import re

VERBATIM = re.compile(
    r"code|code-(block|cell|tab)|sourcecode|console|doctest|math|parsed-literal|test(code|output|setup|cleanup)"
    r"|raw|mermaid|graphviz|uml|ipython|jupyter-execute|plot"
)
"""The content of these directives is not markup."""

_OPTION = re.compile(r"[ \t]*+:([\w-]++):(?:[ \t]++(.*+))?(?:\n|\Z)")
_YAML = re.compile(r"---+[ \t]*+\n(.*?)^---+[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_YAML_OPTION = re.compile(r"^([\w-]++):[ \t]*+(.*+)", re.MULTILINE)


def split_options(body: str, *, quoted: bool = True) -> tuple[dict[str, str], str]:
    """Return the options, as `:name: value` lines or between two rules, and the content.

    MyST's values may be `quoted`. Those of reStructuredText are taken as they are.
    """
    if block := _YAML.match(body):
        pairs, end = _YAML_OPTION.findall(block[1]), block.end()
    else:
        pairs, end = [], 0
        while option := _OPTION.match(body, end):
            pairs.append((option[1], option[2] or ""))
            end = option.end()
    return {name: _unquoted(value.strip()) if quoted else value.strip() for name, value in pairs}, body[end:]


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "\"'" else value
