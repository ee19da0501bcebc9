"""Measures HTML extraction and chunking on whole documentation sites.

    python -m benchmarks.extraction [KIND=FOLDER]... [--generated FOLDER] [--verbose]

Without arguments it reads the four sites that Debian packages. `--generated` adds those built by
`benchmarks.generated_sites`. The extractor gets no settings. The truth comes from model-written
selectors for each kind of site, and for generated sites from the code in their Markdown.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from indexer.config.settings import SourceConfig
from indexer.content.chunking import chunk_document, join_chunks
from indexer.errors import NotIndexable, Unreadable
from indexer.extract.html import extract_html

TARGET_INTACT = 0.995
TARGET_MB_PER_SECOND = 5


@dataclass(frozen=True)
class Kind:
    content: str
    navigation: str
    folder: str = ""


KINDS = {
    "python": Kind(
        "div.body", ".related, .sphinxsidebar, .footer, .mobile-nav", "/usr/share/doc/python3.11/html"
    ),
    "postgresql": Kind("body", ".navheader, .navfooter", "/usr/share/doc/postgresql-doc-15/html"),
    "django": Kind("#yui-main", "#hd, #sidebar, #ft", "/usr/share/doc/python-django-doc/html"),
    "sqlite": Kind(
        "body",
        ".tagline, .menu, .searchmenu, .fancy_toc, p:has(#mtimelink), .nosearch > a",
        "/usr/share/doc/sqlite3",
    ),
    "mkdocs": Kind("article", ".md-header, .md-sidebar, .md-footer, .md-tabs, .md-skip, .md-top"),
    "docusaurus": Kind(".markdown", "nav, aside, footer, [role=banner], [role=region], [class*=tocMobile]"),
    "vitepress": Kind(".vp-doc", ".VPNav, .VPLocalNav, .VPSidebar, .aside, footer, .VPSkipLink"),
}
NOT_TEXT = "script, style, svg, button, select, noscript, [_id]"
LINK_TARGET = re.compile(r"\]\((?:https?:|ftp:)?//\S*?\)")


def letters(text):
    """Text as it can be compared across HTML and Markdown."""
    return re.sub(r"\W+", "", text)


def exact(code):
    """Code as a reader would copy it. Only blank lines around it may differ."""
    return re.sub(r"\A\s*\n", "", code.replace("\xa0", " ").replace("\u200b", "").rstrip())


class Truth:
    """What a page holds, by its kind's own selectors."""

    def __init__(self, body, kind):
        tree = LexborHTMLParser(body, encoding=True)
        self.anchors = {node.id for node in tree.css("[id]")} | {a.attrs["name"] for a in tree.css("a[name]")}
        self.head_title = letters("".join(node.text() for node in tree.css("head > title")))
        tree.body.strip_tags([NOT_TEXT])
        menus = tree.css(kind.navigation)
        self.phrases = {
            letters(node.text())
            for menu in menus
            for node in menu.traverse(include_text=True)
            if node.is_text_node
        }
        for menu in menus:
            menu.decompose(recursive=False)
        content = tree.css_first(kind.content) or tree.body
        for line_break in content.css("pre br"):
            line_break.replace_with("\n")
        self.code = [code for pre in content.css("pre:not(pre pre)") if (code := exact(pre.text()))]
        self.paragraphs = [text for p in content.css("p") if len(text := letters(p.text())) >= 80]
        self.text = letters(content.text()) + letters(
            " ".join(i.attrs["alt"] or "" for i in content.css("img[alt]"))
        )

    def leaks(self, text):
        """The navigation's phrases that are in `text`, though the page's own content lacks them."""
        own = self.text + self.head_title
        return [phrase for phrase in self.phrases if len(phrase) > 3 and phrase in text and phrase not in own]


def measure(kind, folder, sources, complain):
    counts, skipped = Counter(), Counter()
    config = SourceConfig(name="site", folder=str(folder))
    for path in sorted(folder.rglob("*.html")):
        body, key = path.read_bytes(), path.relative_to(folder).as_posix()
        start = time.process_time()
        try:
            chunks = chunk_document(extract_html(body, key, None, config))
        except (NotIndexable, Unreadable) as reason:
            skipped[str(reason)] += 1
            counts["failed"] += isinstance(reason, Unreadable)
            if "_modules/" in key:  # Listings of the source, which are no content.
                continue
            chunks = []
        else:
            counts.update(pages=1, bytes=len(body), seconds=time.process_time() - start)
        truth, text = Truth(body, kind), join_chunks(chunks)
        prose = letters(LINK_TARGET.sub("", text))
        codes = truth.code if sources is None else sources.get(path.stem, [])
        fences = Counter(match[2] for match in re.finditer(r"^(`{3,})[^`\n]*\n(.*?)\n\1$", text, re.M | re.S))
        anchors = [chunk.anchor for chunk in chunks if chunk.anchor]
        faults = {
            "damaged": list((Counter(codes) - fences).elements()),
            "lost": [paragraph for paragraph in truth.paragraphs if paragraph not in prose],
            "leaks": truth.leaks(prose),
            "dead": [anchor for anchor in anchors if anchor not in truth.anchors],
        }
        counts.update(code=len(codes), paragraphs=len(truth.paragraphs), anchors=len(anchors))
        for fault, found in faults.items():
            counts[fault] += len(found)
            if found:
                complain(f"{key}: {len(found)} {fault}: {found[0][:120]!r}")
    return counts, skipped


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", metavar="KIND=FOLDER", help=f"KIND is one of {', '.join(KINDS)}")
    parser.add_argument("--generated", type=Path, metavar="FOLDER")
    parser.add_argument("--verbose", action="store_true", help="name each page that has a fault")
    arguments = parser.parse_args()
    given = [site.split("=", 1) for site in arguments.sites]
    sites = [
        (name, Path(folder), None)
        for name, folder in given or [(n, k.folder) for n, k in KINDS.items()]
        if folder
    ]
    for code in sorted(arguments.generated.glob("*/code.json")) if arguments.generated else ():
        sites.append((code.parent.name, code.parent / "html", json.loads(code.read_text())))

    print("| Site | Pages | Code intact | Paragraphs kept | Navigation | Dead anchors | MB/s | Skipped |")
    print("|---|---|---|---|---|---|---|---|")
    passed = True
    for name, folder, sources in sites:
        counts, skipped = measure(
            KINDS[name], folder, sources, print if arguments.verbose else lambda _: None
        )
        if not counts["pages"]:
            sys.exit(f"no pages in {folder}")
        intact, kept = counts["code"] - counts["damaged"], counts["paragraphs"] - counts["lost"]
        speed = counts["bytes"] / counts["seconds"] / 1e6
        print(
            f"| {name} | {counts['pages']} | {intact} of {counts['code']} | {kept} of {counts['paragraphs']} "
            f"| {counts['leaks']} | {counts['dead']} of {counts['anchors']} | {speed:.1f} "
            f"| {', '.join(f'{count} {reason}' for reason, count in skipped.most_common())} |"
        )
        passed &= intact >= TARGET_INTACT * counts["code"] and speed >= TARGET_MB_PER_SECOND
        passed &= not (counts["leaks"] or counts["dead"] or counts["failed"])
    sys.exit(0 if passed else "a target was missed")


if __name__ == "__main__":
    main()
