"""Counts the directives that an index has as written, or with nothing in their place.

    python -m benchmarks.directives DOCS_FOLDER... [--indexes FOLDER] [--verbose]

Each folder holds a project's pages, in a git checkout. The whole checkout is indexed with no settings, and
with a model that costs nothing. The directives are then found in the sources by the patterns below, which
share no code with the product. One has its content if the indexed page has at least half of the lines that it
asks for. An API directive has it if a section of the page has its name and more than a heading.

A Hugo shortcode that has no content and names no file gives what its template computes. Those are counted in
a column of their own, and against the target only if they stay as written.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.common import Targets, open_library
from indexer.errors import DocdeltaError
from tests.support.tiny_model import write_tiny_model

# For each syntax: the pattern, and whether the generator also obeys it inside a fence.
INCLUDES = [
    (r"^\{\* (?P<file>\S+)(?: ln\[(?P<lines>[\d:,]+)\])?.*\*\}$", True),
    (r"\{!>? ?(?P<file>[\w./-]+\.\w+)(?:\[ln:(?P<lines>[\d,-]+)\])? ?!\}", True),
    (r"^ *-+8<-+ \"(?P<file>[^\":]+)(?::(?P<lines>[\d:,]+)|:(?P<region>[\w-]+))?\"$", True),
    (r"(?<!\\)\{\{#\w*include (?P<file>[^\s:}]+)(?::(?P<lines>[\d:]+)|:(?P<region>[\w-]+))? *\}\}", True),
    (r"^ *<<< (?P<file>[^\s#{]+)(?:#(?P<region>[\w-]+))?.*", False),
    (r"<!-- ?@include: ?(?P<file>[^\s#{]+?)(?:#(?P<region>[\w-]+))?(?:\{.*\})? ?-->", False),
    (r"^ *\.\. (?:literal)?include:: (?P<file>\S+)(?P<options>(?:\n +:.*)*)", False),
    (r"^ref: (?P<file>\S+\.md)$", False),
    (r"\{\{[<%] *(?:include|readfile) +(?:file=)?\"?(?P<file>[^\s\"]+)\"?[^}]*\}\}", True),
]
IMPORT = r"^import (\w+) from ['\"](?:.*!)?([^'\"!]+)['\"]"
ENTRY = r"^(?:::: |\ *\.\. auto(?!module)\w+:: )(?P<name>[\w.]+)$"
SHORTCODE = r"\{\{[<%] *(?!include|readfile|comment)(?P<name>\w[\w/-]*)(?:(?!\}\}).)*[>%]\}\}"
FENCE = r"^[ >]*(`{3,}|~{3,})(?!mdx-code-block).*?^[ >]*\1[`~]*$"
FAULTS = ("as written", "empty")


@dataclass
class Directive:
    written: str
    lines: list[str] | None = None
    """What it should give. None if that is computed."""
    name: str = ""


def letters(text):
    """What markup doesn't change. Link targets and labels go, since the index drops many."""
    return re.sub(r"\]\([^)]*\)|\]\[[^\]]*\]|\W|_", "", text).lower()


def find_file(page, target, files):
    """Beside the page, or else the file with the nearest path that ends as the target does."""
    if (page.parent / target).is_file():
        return page.parent / target
    ending = "/" + re.sub(r"^(@\w*/|\.*/)+", "", target)
    names = [ending, f"{ending}.md", f"{ending}/index.md"]
    found = [path for name in names for path in files[Path(name).name] if str(path).endswith(name)]
    return max(
        found, key=lambda path: (len(set(path.parts) & set(page.parts)), -len(path.parts)), default=None
    )


def referred_lines(original, page):
    """The page's own lines, and those of the original that it doesn't override, as it rewrites them."""
    _, fields, own = page.split("---\n", 2)
    for marker in set(re.findall(r"\[//\]: # '\w+'", own)):
        original = re.sub(f"(?s){re.escape(marker)}.*?{re.escape(marker)}", "", original)
    for pattern, text in (yaml.safe_load(fields).get("replace") or {}).items():
        original = re.sub(pattern, text, original)
    return (own + original.split("---\n", 2)[2]).split("\n")


def asked_lines(path, match):
    groups = match.groupdict()
    text = path.read_text(errors="replace")
    lines = text.split("\n")
    if groups.get("region"):
        marks = [
            n
            for n, line in enumerate(lines)
            if re.search(rf"(ANCHOR\w*:|start:|end:|region) ?{groups['region']}\b(?!-)", line)
        ]
        return lines[marks[0] + 1 : marks[1]] if len(marks) > 1 else lines
    ranges = groups.get("lines") or "".join(re.findall(r":lines: (.*)", groups.get("options") or ""))
    if ranges and ranges != "0":
        parts = [re.split("[:-]", part.strip()) for part in ranges.split(",")]
        return [line for part in parts for line in lines[int(part[0] or 1) - 1 : int(part[-1] or len(lines))]]
    return re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL).split("\n")


def directives_of(page, files):
    source = page.read_text(errors="replace")
    outside_code = re.sub(
        FENCE, "", re.sub(r"(?ms)^```mdx-code-block\n(.*?)^```$", r"\1", source), flags=re.S | re.M
    )
    outside_code = re.sub(r"`[^`\n]+`", "", outside_code)

    def including(written, target, match):
        path = find_file(page, target, files)
        if path and written.startswith("ref:"):
            return Directive(written, referred_lines(path.read_text(), source))
        return Directive(written, asked_lines(path, match) if path else [])

    for pattern, works_in_fences in INCLUDES:
        for match in re.finditer(pattern, source if works_in_fences else outside_code, re.MULTILINE):
            yield including(match[0].strip().split("\n")[0], match["file"], match)
    for match in re.finditer(IMPORT, outside_code, re.MULTILINE):
        if "raw-loader" in match[0] or match[2].endswith((".md", ".mdx")):
            for use in re.findall(rf"<{match[1]}\b[^>]*>|\{{{match[1]}\}}", outside_code):
                yield including(use, match[2], match)
    for match in re.finditer(ENTRY, outside_code, re.MULTILINE):
        if "." in match["name"] or page.suffix == ".rst":
            yield Directive(match[0].strip(), name=match["name"])
    for match in re.finditer(SHORTCODE, source, re.DOTALL):
        name = re.escape(match["name"])
        closing = re.compile(rf"\{{\{{[<%] *(/?) *{name}[\s>%]").search(source, match.end())
        is_paired = closing and closing[1] and not match[0][:-3].rstrip().endswith("/")
        content = source[match.end() : closing.start()] if is_paired else ""
        content = re.sub(r"\{\{[<%].*?[>%]\}\}", "\n", content, flags=re.DOTALL)
        yield Directive(match[0], content.split("\n") if letters(content) else None)


def verdict(directive, source, text, named):
    """`text` is the indexed page, and `named` the names of its sections that have more than a heading."""
    # Generators' own docs show directives, escaped or in code, beside the ones that they use.
    shown = re.sub(r"\\(?=\{\{)|(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})", "", source).count(directive.written)
    shown -= source.count(directive.written) - source.count("\\" + directive.written)
    searched = re.sub(FENCE, "", text, flags=re.S | re.M) if directive.written.startswith("<") else text
    if len(re.findall(re.escape(directive.written) + r"(?![\w.])", searched)) > shown:
        return "as written"
    if directive.name:
        last = "." + directive.name.rpartition(".")[2]
        is_there = any(f".{name}".endswith(last) or name.startswith(directive.name + ".") for name in named)
        return "resolved" if is_there else "empty"
    if directive.lines is None:
        return "computed"
    visible = (line for line in directive.lines if not re.search(r"^\[.*\]: |ANCHOR|8<--", line))
    wanted = list(filter(None, map(letters, visible)))
    page = letters(text)
    return "resolved" if wanted and 2 * sum(line in page for line in wanted) >= len(wanted) else "empty"


def measure(folder, indexes, model, verbose):
    root = Path(
        subprocess.check_output(["git", "-C", folder, "rev-parse", "--show-toplevel"], text=True).strip()
    )
    index = indexes / root.name
    command = [sys.executable, "-m", "indexer", "update", root, "--index", index, "--model", model]
    if code := subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        print(f"  The update of {root.name} exited with {code}. Pages that failed count as empty.")
    library = open_library(index)
    files = defaultdict(list)
    for name in subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True).split("\0"):
        files[Path(name).name].append(root / name)
    rows = library.sql(
        "SELECT path, string_agg(array_to_string(names, ' '), ' ') FROM chunks"
        " WHERE len(names) > 0 AND contains(trim(text), chr(10))"
        " GROUP BY path, ordinal // 100"
    )
    named = defaultdict(list)
    for path, names in rows.rows:
        named[path] += names.split()

    counts = Counter()
    for page in sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".mdx", ".rst")):
        path = page.relative_to(root).as_posix()
        directives = list(directives_of(page, files))
        if not directives:
            continue
        try:
            text = library.read(path).text
        except DocdeltaError:
            # A partial is no page. Any other page that is not there has lost its directives.
            if re.search(r"/_(?!index)", f"/{path}"):
                continue
            text = ""
        for directive in directives:
            result = verdict(directive, page.read_text(errors="replace"), text, named[path])
            counts["API" if directive.name else "other", result] += 1
            if verbose and result in FAULTS:
                print(f"  {result}: {path}: {' '.join(directive.written.split())[:100]}")
    return root.name, counts


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--indexes", type=Path, help="keep the indexes in this folder")
    parser.add_argument("--verbose", action="store_true", help="list each directive that is not resolved")
    arguments = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        indexes = (arguments.indexes or Path(scratch)).resolve()
        indexes.mkdir(exist_ok=True)
        model = indexes / "tiny.gguf"
        if not model.exists():
            write_tiny_model(model)
        for folder in arguments.folders:
            name, counts = measure(folder.resolve(), indexes, model, arguments.verbose)
            results[name] = counts
    results["All"] = sum(results.values(), Counter())
    print("| Project | Includes and shortcodes | As written | Empty | Computed | API | As written | Empty |")
    for name, counts in results.items():
        cells = [name]
        for kind, shown in (("other", (*FAULTS, "computed")), ("API", FAULTS)):
            cells.append(sum(count for (found, _), count in counts.items() if found == kind))
            cells += [counts[kind, result] for result in shown]
        print("|", " | ".join(map(str, cells)), "|")
    targets = Targets()
    for name, counts in results.items():
        if judged := counts.total() - counts["other", "computed"]:
            faults = sum(count for (_, result), count in counts.items() if result in FAULTS)
            targets.at_most(f"{name}: % of directives left as written or empty", 100 * faults / judged, 1)
    targets.exit()


if __name__ == "__main__":
    main()
