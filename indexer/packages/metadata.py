"""What a package says about itself. All of it is untrusted, and may be of any shape."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from indexer.packages.bundle import Bundle
from indexer.packages.names import Registry
from indexer.projects.settings import table

_SOURCE_LABEL = re.compile(r"source|repo|code|git", re.IGNORECASE)
_NO_SOURCE_LABEL = re.compile(r"fund|sponsor|donat|conduct|chat", re.IGNORECASE)
_README_NAMES = {"text/markdown": "README.md", "text/plain": "README.txt"}


@dataclass(frozen=True)
class About:
    repository: str = ""
    """This is the address that it gives for its source, as it wrote it."""
    links: tuple[str, ...] = ()
    """These are its other addresses, which may lead into its repository too."""
    directory: str = ""
    """This is its folder in the repository, if it says."""
    readme: tuple[str, str] | None = None
    """A Python package has its README in its metadata. This has a file name for it, and the text."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """An npm package's declarations may refer to these. Each has its range."""
    is_private: bool = False
    """It says that it is not for a public registry."""


def read_about(registry: Registry, bundle: Bundle) -> About:
    if registry == "npm":
        return _npm_about(read_package_json(bundle.text("package.json")))
    found = (path for path in bundle.places if re.fullmatch(r"[^/]+\.dist-info/METADATA", path))
    return _python_about(bundle.text(next(found, "PKG-INFO")))


def read_package_json(text: str) -> dict[str, Any]:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _text(value: object, key: str = "") -> str:
    """npm takes either a string or a table with the string under `key`."""
    value = table(value).get(key, value)
    return value.strip() if isinstance(value, str) else ""


def _npm_about(manifest: dict[str, Any]) -> About:
    kinds = ("devDependencies", "peerDependencies", "optionalDependencies", "dependencies")
    return About(
        repository=_text(manifest.get("repository"), "url"),
        links=(_text(manifest.get("homepage")), _text(manifest.get("bugs"), "url")),
        directory=_text(table(manifest, "repository").get("directory")),
        dependencies={
            name: _text(allowed) for kind in kinds for name, allowed in table(manifest, kind).items()
        },
    )


def _python_about(text: str) -> About:
    from packaging.metadata import parse_email

    fields = parse_email(text)[0]
    urls = {
        label: url
        for label, url in fields.get("project_urls", {}).items()
        if not _NO_SOURCE_LABEL.search(label)
    }
    sources = [url for label, url in urls.items() if _SOURCE_LABEL.search(label)]
    homes = [url for label, url in urls.items() if "home" in label.lower()]
    links = (*sources, *homes, fields.get("home_page", ""), *urls.values(), fields.get("download_url", ""))
    return About(
        repository=sources[0] if sources else "",
        links=links,
        is_private=any(each.startswith("Private ::") for each in fields.get("classifiers", ())),
        readme=next(_readme(fields.get("description", ""), fields.get("description_content_type", "")), None),
    )


def _readme(description: str, media_type: str) -> Iterator[tuple[str, str]]:
    first, _, rest = description.partition("\n")
    # Older tools put the text in a header, with all lines but the first indented.
    if rest and all(line.startswith(" " * 8) for line in rest.splitlines() if line.strip()):
        description = f"{first}\n{textwrap.dedent(rest)}"
    if description.strip() not in ("", "UNKNOWN"):
        name = _README_NAMES.get(media_type.partition(";")[0].strip().lower(), "README.rst")
        is_markdown = not media_type and re.search(r"^(?:#+ \w|```)", description, re.MULTILINE)
        yield "README.md" if is_markdown else name, description
