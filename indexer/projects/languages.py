"""The codes by which folders and file names mark a language."""

import re

DISTINCT = frozenset({"cn", "de", "en", "es", "fr", "ja", "jp", "ko", "kr", "pt", "ru", "zh"})
"""These seldom mean anything else in a path."""
_OTHERS = (
    "af|ar|az|be|bg|bn|br|bs|ca|cs|cy|cz|da|el|eo|et|eu|fa|fi|fil|ga|gl|gr|gu|he|hi|hr|hu|hy|id|is|it|ka|kk"
    "|km|kn|ku|lt|lv|mk|ml|mn|mr|ms|my|nb|ne|nl|nn|no|pa|pl|ro|si|sk|sl|sq|sr|sv|sw|ta|te|th|tl|tr|tw|ua|uk"
    "|ur|uz|vi|vn|yo"
)
_REGIONS = (
    "ar|at|au|bd|be|bg|br|ca|ch|cn|cz|de|dk|eg|es|fi|fr|gb|gr|hk|hu|id|il|in|ir|it|jp|kr|la|mx|my|nl|no|nz"
    "|pl|pt|ro|rs|ru|sa|se|sg|th|tr|tw|ua|uk|us|vn|419|hans|hant|latn|cyrl"
)

CODE = rf"(?:{'|'.join(sorted(DISTINCT))}|{_OTHERS})(?:[-_](?:{_REGIONS})){{0,2}}"
"""A pattern for `fr`, `pt-BR` or `zh_Hans_CN`, in lower case."""


def is_code(name: str) -> bool:
    return bool(re.fullmatch(CODE, name.lower()))


def base_of(code: str) -> str:
    """The language without its region or script: `pt` for `pt-BR`."""
    return re.split(r"[-_]", code.lower())[0]
