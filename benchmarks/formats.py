"""Time the reading of notebooks, specs, AsciiDoc, PDF and Word files, at their size and at ten times it.

    python -m benchmarks.formats FILE...

Each file goes from bytes to rows in a worker process, within a page's budget, as in an update. The time
includes that process's start. A file is read alone, without those that it includes. The larger file repeats
the content, and may be over the size at which a source skips it. A larger PDF has no outline.
"""

import argparse
import copy
import json
import time
from io import BytesIO
from pathlib import Path

import docx
import pypdfium2
import yaml

from benchmarks.common import Targets
from indexer.config.settings import SourceConfig
from indexer.content.formats import format_of
from indexer.errors import NotIndexable, Unreadable
from indexer.extract.openapi.loading import load
from indexer.text.decoding import decode
from indexer.update.budget import Job, build_within_limits

TIMES = 10


def larger_notebook(body):
    notebook = json.loads(decode(body, None))
    return json.dumps(notebook | {"cells": notebook["cells"] * TIMES}, indent=1).encode()


def larger_spec(body):
    """Each copy of the paths refers to its own copy of the schemas."""
    text = decode(body, None)
    spec = load(text)
    original = json.dumps(spec)
    for number in range(1, TIMES):
        renamed = original
        for prefix in ("#/components/schemas/", "#/definitions/"):
            renamed = renamed.replace(prefix, f"{prefix}V{number}")
        other = json.loads(renamed)
        spec["paths"] |= {f"/v{number}{path}": item for path, item in other["paths"].items()}
        schemas_of(spec).update({f"V{number}{name}": schema for name, schema in schemas_of(other).items()})
    if text.lstrip().startswith("{"):
        return json.dumps(spec, indent=2).encode()
    return yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False).encode()


def schemas_of(spec):
    return spec.get("definitions") or spec.get("components", {}).get("schemas", {})


def larger_pdf(body):
    larger, file = pypdfium2.PdfDocument.new(), BytesIO()
    for _ in range(TIMES):
        larger.import_pages(pypdfium2.PdfDocument(body))
    larger.save(file)
    return file.getvalue()


def larger_word(body):
    document, file = docx.Document(BytesIO(body)), BytesIO()
    content = document.element.body
    content.extend([copy.deepcopy(child) for _ in range(TIMES - 1) for child in content])
    document.save(file)
    return file.getvalue()


LARGER = {
    "notebook": larger_notebook,
    "openapi": larger_spec,
    "asciidoc": lambda body: b"\n\n".join([body] * TIMES),
    "pdf": larger_pdf,
    "docx": larger_word,
}


def read(body, key, format):
    """Return the seconds and the number of chunks."""
    started = time.perf_counter()
    built = build_within_limits(Job(body, key, format, None, SourceConfig(name="docs", folder=".")))
    return time.perf_counter() - started, len(built.rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    failures, worst = 0, 0.0
    print("| File | MB | Chunks | Seconds | Larger: MB | Chunks | Seconds |\n" + "|---" * 7 + "|")
    for path in parser.parse_args().files:
        format = format_of(path.name, code=False) or "openapi"
        if format not in LARGER:
            parser.error(f"{path} is not of a format that this measures")
        cells, times = [], []
        for body in (original := path.read_bytes(), LARGER[format](original)):
            try:
                seconds, chunks = read(body, path.name, format)
            except (NotIndexable, Unreadable) as error:
                failures += 1
                cells += [f"{len(body) / 1e6:.2f}", str(error), ""]
            else:
                times.append(seconds)
                cells += [f"{len(body) / 1e6:.2f}", f"{chunks:,}", f"{seconds:.2f}"]
        if len(times) == 2:
            worst = max(worst, times[1] / times[0])
        print(f"| {path.name} | {' | '.join(cells)} |", flush=True)
    targets = Targets()
    targets.at_most("files that could not be read", failures, 0)
    targets.at_most("most that the time grows for ten times the content", worst, 1.5 * TIMES)
    targets.exit()


if __name__ == "__main__":
    main()
