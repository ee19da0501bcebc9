"""Measures whether the entries of generated API references can be read alone, and found by name.

    python -m benchmarks.references KIND=FOLDER... --work FOLDER [--model GGUF] [--sample N] [--verbose]

Each folder becomes an index under `--work`, which a later run reuses. The entries are listed by
model-written selectors for each generator, which share no code with the extractor.

- An entry *reads back alone* if `read` of its anchor, or of its name where it has none, gives its signature
  and the start of its description, and hardly more text than the page has for it.
- It is *first* if the first hit for its qualified name is that entry, or another of the same name, such as
  an overload. An option's qualified name has its command: `git add --force`.
"""

import argparse
import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborHTMLParser

from benchmarks.extraction import LINK_TARGET, letters
from indexer import Docs
from indexer.errors import NotFound

TARGET_ALONE = 0.98
TARGET_FIRST = 0.95
HEADINGS_BEFORE = 200
"""The headings of the groups that an entry opens may come before it, with up to this many letters."""


@dataclass
class Entry:
    fragment: str
    name: str
    signature: str
    description: str
    whole: str
    has_anchor: bool = True
    other_anchor: str | None = None
    page: str = ""


def text(node):
    return " ".join(node.text().split()) if node else ""


def after(node):
    while (node := node.next) is not None:
        if node.is_element_node:
            yield node


def asciidoc(tree, path):
    """Each option, and each variable of a configuration."""
    command = path.stem.replace("git-", "git ", 1)
    runs = defaultdict(str)  # The terms that share a description are its signature.
    for term in tree.css("dt.hdlist1"):
        runs[next((node.mem_id for node in after(term) if node.tag == "dd"), None)] += text(term)
    for term in tree.css("dt.hdlist1"):
        flag = re.match(r"--?[A-Za-z][\w-]*", text(term).replace("[no-]", ""))
        is_variable = re.fullmatch(r"\w+\.[\w.<>*]+", text(term))
        meaning = next((node for node in after(term) if node.tag == "dd"), None)
        if meaning and (flag or is_variable):
            terms = runs[meaning.mem_id]
            name = flag[0].rstrip("-") if flag else text(term)
            qualified = f"{command} {name}" if flag else name
            yield Entry(
                name, qualified, terms, text(meaning.css_first("p")), terms + text(meaning), has_anchor=False
            )


def node(tree, path):
    """Each heading that is code, with at most a kind before it. An event is asked for with its class."""
    owner = ""
    for heading in tree.css("#apicontent :is(h3, h4, h5, h6)") if path.stem != "all" else ():
        code, mark = heading.css_first("code"), heading.css_first("a.mark")
        kind = text(heading).removesuffix("#").removesuffix(text(code))
        if code is None or mark is None or not re.fullmatch(r"([A-Za-z ]+: )?", kind):
            continue
        name = re.split(r"[(=]|\[=|(?<=\w) ", text(code).removeprefix("new "))[0]
        owner = name if kind == "Class: " else owner
        body = []
        for sibling in after(heading):
            if re.fullmatch(r"h\d", sibling.tag) and sibling.tag <= heading.tag:
                break
            body.append(sibling)
        first = next((text(part) for part in body if part.tag == "p"), "")
        name = f"{owner or path.stem} {name[1:-1]}" if kind == "Event: " else name
        yield Entry(mark.id, name, text(code), first, text(heading) + "".join(map(text, body)))


def doxygen(tree, path):
    """Each described member, each member that is only listed, and each value of an enumeration."""
    scope = re.match(r"(\S+) (?:Struct|Class|Union) Reference", text(tree.css_first(".title")))
    prefix = f"{scope[1]}::" if scope else ""
    tree.strip_tags([".ttc", ".mlabel"])
    for title in tree.css("h2.memtitle"):
        item, anchor = next(after(title)), title.css_first("a").attrs["href"][1:]
        name = re.sub(r"^\W+|\(\).*", "", text(title))
        listed = tree.css_first(f"tr[class='memitem:{anchor}']")
        whole = text(item) + (text(listed) if text(listed).startswith("enum") else "")
        signature, first = text(item.css_first(".memproto")), text(item.css_first(".memdoc > p"))
        yield Entry(anchor, prefix + name, signature, first, whole)
    for cell in tree.css("td.fieldname"):
        if anchor := cell.css_first("a[id]"):
            first = text(cell.parent.css_first("p"))
            yield Entry(anchor.id, prefix + text(cell), text(cell), first, text(cell.parent))
    for row in tree.css("tr[class^=memitem]"):
        if (anchor := row.css_first("a[id]")) and (name := row.css_first(".memItemRight :is(a, b)")):
            brief = text(tree.css_first(f"tr[class='memdesc:{anchor.id}']"))
            yield Entry(anchor.id, prefix + text(name), text(row), brief, text(row) + brief)


def javadoc(tree, path):
    for section in tree.css("section.detail[id]:has(> .member-signature)"):
        name, signature = text(section.css_first("h3")), text(section.css_first(".member-signature"))
        first = text(section.css_first(".block"))
        yield Entry(
            section.id,
            f"{path.stem}.{name}",
            signature,
            first,
            text(section),
            other_anchor=section.css_first("h3").id,
        )


def rustdoc(tree, path):
    """Each method, field, variant, and associated type or constant. A trait's implementors only repeat it."""
    kind, _, owner = path.stem.partition(".")
    tree.strip_tags(["a.tooltip", "a.src", *([".impl-items"] if kind == "trait" else [])])
    for section in tree.css("section[id], span.structfield"):
        member = re.fullmatch(r"(?:\w*method|structfield|variant|associated\w+)\.(\w+)(?:-\d+)?", section.id)
        if member is None:
            continue
        if section.parent.tag == "summary":
            docs = [*after(section), *after(section.parent)]
        else:
            docs = [n for n in list(after(section))[:1] if "docblock" in (n.attrs.get("class") or "")]
        signature = text(section.css_first(".code-header, code"))
        first = text(docs[-1].css_first("p") or docs[-1]) if docs else ""
        whole = text(section) + "".join(map(text, docs))
        yield Entry(section.id, f"{owner}::{member[1]}", signature, first, whole)


def typedoc(tree, path):
    """Each member, and each function, variable and type that has a page."""
    owner = path.stem.rpartition(".")[2]
    members = tree.css("section.tsd-member")
    for member in members:
        heading = member.css_first("h3")
        name, signature = text(heading.css_first("span")), text(member.css_first(".tsd-signature"))
        first = text(member.css_first(".tsd-comment > p"))
        yield Entry(heading.id, f"{owner}.{name}", signature, first, text(member))
    content = tree.css_first(".col-content")
    if not members and (signature := tree.css_first(".tsd-signature")):
        first = text(content.css_first(".tsd-comment > p"))
        yield Entry("", re.sub(r"-\d+$", "", owner), text(signature), first, text(content))


KINDS = {lister.__name__: lister for lister in (asciidoc, node, doxygen, javadoc, rustdoc, typedoc)}


def list_entries(kind, folder):
    for path in sorted(folder.rglob("*.html")):
        if not path.is_symlink():
            for entry in KINDS[kind](LexborHTMLParser(path.read_bytes(), encoding=True), path):
                entry.page = path.relative_to(folder).as_posix()
                yield entry


def plain(markdown):
    """Letters, without what Markdown adds: targets of links, languages of code, numbers of items."""
    return letters(re.sub(r"(?m)^```\w+$|^\s*\d+\. ", "", LINK_TARGET.sub("", markdown)))


def reads_alone(docs, entry):
    try:
        found = plain(docs.read(f"{entry.page}#{quote(entry.fragment)}").text)
    except NotFound:
        return False
    start = found.find(letters(entry.signature))
    if start < 0 or letters(entry.description)[:30] not in found:
        return False
    if not entry.fragment:
        return len(found) <= 1.05 * len(letters(entry.whole)) + 20
    return start <= HEADINGS_BEFORE and len(found) - start <= 1.05 * len(letters(entry.whole)) + 20


def is_hit(hit, entry):
    page, _, anchor = hit.url.partition("#")
    if unquote(page) != entry.page:
        return False
    if entry.has_anchor:
        return unquote(anchor) in (entry.fragment, entry.other_anchor)
    found = plain(hit.text)
    return 0 <= found.find(letters(entry.signature)) <= HEADINGS_BEFORE and (
        letters(entry.description)[:30] in found
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", metavar="KIND=FOLDER", help=f"KIND is one of {', '.join(KINDS)}")
    parser.add_argument("--work", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--model")
    parser.add_argument("--sample", type=int, metavar="N", help="try this many entries of each folder")
    parser.add_argument("--verbose", action="store_true", help="name each miss")
    arguments = parser.parse_args()
    complain = print if arguments.verbose else lambda _: None

    print("| Generator | Entries | Tried | Read back alone | First hit | Failed pages |")
    print("|---|---|---|---|---|---|")
    passed = True
    for site in arguments.sites:
        kind, folder = site.split("=", 1)
        entries = list(list_entries(kind, Path(folder)))
        if not entries:
            sys.exit(f"no entries in {folder}")
        namesakes = defaultdict(list)
        for entry in entries:
            namesakes[entry.name].append(entry)
        tried = random.Random(0).sample(entries, min(len(entries), arguments.sample or len(entries)))
        alone = first = 0
        with Docs(arguments.work.resolve() / f"{kind}-{Path(folder).name}") as docs:
            docs.update(folder, name=kind, include=["*.html"], model=arguments.model, allow_shrink=True)
            failed = docs.status().indexes[0].sources[0].failed
            for entry in tried:
                if reads_alone(docs, entry):
                    alone += 1
                else:
                    complain(f"not alone: {entry.page}#{entry.fragment}")
                hits = docs.search(entry.name, limit=1).hits
                if hits and any(is_hit(hits[0], namesake) for namesake in namesakes[entry.name]):
                    first += 1
                else:
                    complain(f"not first: {entry.name}: {[(hit.url, hit.headings[-1:]) for hit in hits]}")
        count = len(tried)
        print(f"| {kind} | {len(entries)} | {count} | {alone / count:.1%} | {first / count:.1%} | {failed} |")
        passed &= alone >= TARGET_ALONE * count and first >= TARGET_FIRST * count and not failed
    sys.exit(0 if passed else "a target was missed")


if __name__ == "__main__":
    main()
