"""What `package.json` may have in place of a version, and what a lock file says that it came to."""

import re
from base64 import b64decode
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from indexer.packages.locks.dependency import PATH, UNKNOWN_INDEX, URL, WORKSPACE, Dependency, index_at

VERSION = re.compile(r"\d+\.\d+\.\d+(?:[-+][\w.+-]*)?")

_PATH = re.compile(r"(?:file|link|portal|exec):|[./\\]|~/|[a-zA-Z]:[/\\]|[^:]*\.(?:tgz|tar\.gz|tar)$")
_RANGE_OR_TAG = re.compile(r"[\w\s.*+!<>=~^|,'()-]*", re.ASCII)


def split_name(text: str) -> tuple[str, str]:
    """Split `@scope/name@rest` into the name and the rest."""
    name, _, rest = text[1:].partition("@")
    return text[:1] + name, rest


def bad_entry(dependency: Dependency, file: str) -> Dependency:
    return replace(dependency, problem=f"its entry in {file} cannot be read")


def parse_spec(name: str, spec: object, folder: Path, file: str) -> Dependency:
    if not isinstance(spec, str):
        return bad_entry(Dependency("npm", name, folder), file)
    spec = spec.strip()
    if spec.startswith("patch:"):
        spec = split_name(unquote(spec.removeprefix("patch:").partition("#")[0]))[1]
    dependency = Dependency("npm", name, folder)
    if spec.startswith("npm:"):
        spec = spec.removeprefix("npm:")
        # Yarn writes `npm:^1.2.3` for a plain range, too.
        if re.match(r"@|[^\s<>=^~]+@|(?!v?\d|[xX]$|latest$)[a-zA-Z]", spec):
            published, spec = split_name(spec)
            dependency = replace(dependency, name=published, alias=name if name != published else "")
    if spec.startswith("workspace:"):
        return replace(dependency, private=WORKSPACE)
    if _PATH.match(spec):
        return replace(dependency, private=PATH)
    if spec.startswith(("jsr:", "catalog:")):
        return replace(dependency, private=UNKNOWN_INDEX)
    if ":" in spec or "/" in spec:
        return replace(dependency, private=URL)
    if VERSION.fullmatch(version := spec.lstrip("=v")):
        return replace(dependency, range=version, pinned=(version,), pinned_in=file)
    return replace(dependency, range=spec) if _RANGE_OR_TAG.fullmatch(spec) else bad_entry(dependency, file)


def strongest_hash(integrity: str) -> tuple[str, str] | None:
    """Return the name and the hexadecimal value of the one hash in an `integrity` that npm checks."""
    stated = dict(re.findall(r"(sha\d+)-([\w+/=]+)", integrity))
    name = next((name for name in ("sha512", "sha384", "sha256", "sha1") if name in stated), None)
    return (name, b64decode(stated[name] + "==").hex()) if name else None


def pinned_at(
    dependency: Dependency, version: str, archive: str, lock: Path, integrity: str = ""
) -> Dependency:
    """Take the version that a lock file gives, and the archive's address and hash if it has them."""
    if dependency.private:
        return dependency
    if not VERSION.fullmatch(version):
        return replace(dependency, missing_from=lock.name)
    dependency = replace(dependency, pinned=(version,), pinned_in=lock.name, problem="")
    try:
        digest = strongest_hash(integrity)
    except ValueError:
        return bad_entry(dependency, lock.name)
    # Yarn 1 ends the address with the archive's SHA-1, and at first recorded no other hash.
    if not digest and (fragment := re.search(r"#([0-9a-f]{40})$", archive)):
        digest = "sha1", fragment[1]
    if digest:
        dependency = replace(dependency, hashes=((version, ":".join(digest)),))
    if not archive:
        return dependency
    # Registries keep archives under the package's name. GitHub's has a form of its own.
    name = re.escape(dependency.name).replace("/", "(?:/|%2f)").replace("@", "(?:@|%40)")
    forms = rf"(https?://.+?)/(?:{name}/-/|download/{name}/)"
    if registry := re.match(forms, archive, re.IGNORECASE):
        return replace(dependency, indexes=(index_at(registry[1]),))
    return replace(dependency, private=PATH if _PATH.match(archive) else URL)
