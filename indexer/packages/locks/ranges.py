"""Write a range of Python versions in the standard way, from the looser ways that the tools take."""

import re

from packaging.specifiers import InvalidSpecifier, Specifier

_CLAUSE = re.compile(r"(?:(===|[<>=!~]=|[<>=~^])\s*)?v?([\dxX*](?:[\w.*+-]|!(?!=))*+)", re.ASCII)


def standard_range(text: str) -> str:
    """Raises `ValueError` if it is no range. The standard has nothing for alternatives, so they allow any."""
    if "|" in text:
        return ""
    if _CLAUSE.sub("", text).replace(",", "").strip():
        raise ValueError(f"{text!r} is not a range")
    return ",".join(each for clause in _CLAUSE.findall(text) for each in _standard_clauses(*clause))


def _standard_clauses(operator: str, version: str) -> list[str]:
    if re.fullmatch(r"[xX*.]+", version):
        return []
    if not version[0].isdigit():
        raise ValueError(f"{version!r} is not a version")
    operator = "==" if operator in ("", "=") else operator
    version = re.sub(r"\.?\*.*|\.[xX]\b.*", ".*", version)
    if _is_standard(operator + version):
        return [operator + version]
    if operator in ("==", "!="):
        # A version from before the standard, such as pytz's `2011k`, is equal only to itself.
        return [f"==={version}"] if operator == "==" else []

    # A bound can have no `.*`, no local part such as `+cu118`, and no letters of its own invention.
    numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
    version = version.partition("+")[0]
    if not _is_standard(f">={version}"):
        version = ".".join(map(str, numbers))
    if _is_standard(operator + version):
        return [operator + version]

    # What remains is Poetry's `^1.2`, `~1.2` and `~=1`.
    fixed = min(2, len(numbers))
    if operator == "^":
        fixed = next((at for at, number in enumerate(numbers, 1) if number), len(numbers))
    limit = [*numbers[: fixed - 1], numbers[fixed - 1] + 1]
    return [f">={version}", "<" + ".".join(map(str, limit))]


def _is_standard(clause: str) -> bool:
    try:
        Specifier(clause)
    except InvalidSpecifier:
        return False
    return True
