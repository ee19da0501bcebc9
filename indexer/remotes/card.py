"""The dataset card: what an index holds, whose it is, and how to use it."""

from indexer.generations.index import Generation
from indexer.generations.manifest import PAGES, SourceInfo
from indexer.remotes.base import remote_path
from indexer.remotes.names import index_name
from indexer.text.markdown import escape_markdown

_MDN = "By Mozilla Contributors, under [CC BY-SA 2.5](https://creativecommons.org/licenses/by-sa/2.5/)"

_CARD = """\
---
license: other
tags:
- docdelta
- documentation
{viewer}
---

# {title}

A search index of documentation, made with docdelta. To use it:

```sh
docdelta download {repo} --index {name}
docdelta search "your question" --index {name}
```

Or give an MCP client the command `docdelta-mcp --remote {repo}`.

## Sources and licences

| Source | From | Pages | Licence |
|---|---|---|---|
{sources}

The text was extracted, converted to Markdown and split into sections. It remains under its authors' licences.

The index includes a GGUF copy of the embedding model {model} (licence: {model_license}).

Generation `{generation}`, of {created}, holds {chunks:,} chunks. Each publish rewrites this card.
"""


def dataset_card(repo: str, generation: Generation) -> str:
    manifest = generation.manifest
    viewer = "viewer: false"
    segments = manifest.layout.pages if manifest.layout else ()
    # The viewer knows nothing of dead records, and would list pages that are gone.
    if PAGES in manifest.files or (segments and not any(segment.dead for segment in segments)):
        path = remote_path(generation.id, PAGES if PAGES in manifest.files else "pages/*.parquet")
        viewer = f"configs:\n- config_name: pages\n  data_files:\n  - split: train\n    path: {path}"
    return _CARD.format(
        viewer=viewer,
        title=escape_markdown(repo),
        repo=repo,
        name=index_name(repo),
        sources="\n".join(map(_row, manifest.sources)),
        model=escape_markdown(manifest.model.name),
        model_license=escape_markdown(manifest.model.license or "not stated"),
        generation=generation.id,
        created=escape_markdown(manifest.created[:10]),
        chunks=manifest.chunks,
    )


def _row(source: SourceInfo) -> str:
    licences = [_MDN] if source.setting("preset") == "mdn" else []
    licences += [escape_markdown(source.setting("license"))] if source.setting("license") else []
    location = source.package or source.address or source.setting("base_url")
    origin = escape_markdown(location or "a local folder")
    cells = escape_markdown(source.label), origin, f"{source.pages:,}", "; ".join(licences) or "not stated"
    return f"| {' | '.join(cells)} |"
