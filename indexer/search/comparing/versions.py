"""Compare the pages of two versions, or those of one version before and after an update."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from indexer.generations.changes import Kind, PageChange, SectionChange
from indexer.search.comparing.changelog import releases_between
from indexer.search.comparing.edits import hunks
from indexer.search.comparing.findings import Findings, PageEdit, SectionEdit
from indexer.search.comparing.pages import Page, Section, Side
from indexer.search.comparing.pairing import location, pair_pages, pair_sections
from indexer.search.comparing.signatures import API_FOLDER, api_changes

MIN_MOVED_CHARS = 80
"""A shorter text may well be on two pages by chance."""
_URL = re.compile(r"https?://\S+")


def compare_versions(old: Side, new: Side, *, for_query: bool, withheld: Collection[str] = ()) -> Findings:
    """The old pages whose keys are `withheld` are not read. A query needs the text of added pages too."""
    inexact = {key for side in (old, new) for key in side.numbers if not side.source.is_exact(key)}
    before = old.load(key for key in old.numbers if key not in inexact and key not in withheld)
    after = new.load(key for key in new.numbers if key not in inexact)
    versions = (old.source.version, new.source.version)
    pairs = pair_pages(before, after, versions)
    homes = {section.body: page.url for page in after for section in page.sections}

    pages = []
    for page in after:
        was = pairs.get(page)
        if was is None:
            pages.append(PageEdit(_change("added", page, new), _whole(page) if for_query else []))
            continue
        edit = _page_edit(was, page, new, versions)
        is_moved = (
            was.key != page.key and location(was) != location(page) and not _is_same_url(was, page, versions)
        )
        if edit or is_moved:
            edit = edit or PageEdit(_change("changed", page, new))
            sections = [_followed(section, was, page, homes) for section in edit.sections]
            pages.append(replace(edit, sections=sections, moved_from=was.url if is_moved else ""))
    paired = set(pairs.values())
    pages += [_removed(page, old, homes) for page in before if page not in paired]
    # What matters most on the pages of declarations is among the signatures, so guides come first.
    pages.sort(key=lambda edit: edit.change.url.startswith(API_FOLDER))

    findings = Findings(
        api_changes(before, after, new.source, members=for_query),
        releases_between((old, before), (new, after)),
        pages,
    )
    for has, lacks in ((old.source, new.source), (new.source, old.source)):
        for what in sorted({part.what for part in has.info.parts} - {part.what for part in lacks.info.parts}):
            findings.warnings.append(f"Not found for {lacks.label}, so not compared by text: {what}.")
    if inexact:
        findings.warnings.append(
            f"Not compared: pages of {new.source.name} that are not tied to a version ({len(inexact):,})."
        )
    return findings


def compare_update(old: Side, new: Side, urls: Collection[str]) -> Findings:
    """Compare the pages with these URLs, which an update changed."""
    keys = [key for key in new.numbers if key in old.numbers and new.url(key) in urls]
    keys = [key for key in keys if old.chunk_ids(key) != new.chunk_ids(key)]
    before, after = old.load(keys), new.load(keys)
    pages = []
    for was, page in zip(before, after, strict=True):
        edit = _page_edit(was, page, new, ("", ""))
        pages.append(edit or PageEdit(_change("changed", page, new), remark="its text is the same"))
    api = api_changes(before, after, new.source, members=False)
    if any(change.kind == "removed" for change in api):
        # An entry may have gone to another page.
        elsewhere = new.snapshot.names_on(new.numbers[key] for key in new.numbers.keys() - set(keys))
        api = [change for change in api if change.kind != "removed" or change.name not in elsewhere]
    return Findings(api, [], pages)


def added_pages(new: Side, urls: Collection[str]) -> list[PageEdit]:
    pages = new.load(key for key in new.numbers if new.url(key) in urls)
    return [PageEdit(_change("added", page, new), _whole(page)) for page in pages]


def _change(kind: Kind, page: Page, side: Side, sections: Collection[SectionEdit] = ()) -> PageChange:
    changes = tuple(section.change for section in sections)
    return PageChange(kind, side.source.name, side.source.version, page.url, page.title, changes)


def _page_edit(was: Page, page: Page, side: Side, versions: tuple[str, str]) -> PageEdit | None:
    if _is_same(was.text, page.text, versions):
        return None
    sections = list(_section_edits(was, page, versions))
    remark = "" if sections else "only its order or its blank lines changed"
    return PageEdit(_change("changed", page, side, sections), sections, remark=remark)


def _section_edits(was: Page, page: Page, versions: tuple[str, str]) -> Iterator[SectionEdit]:
    pairs = pair_sections(was.sections, page.sections)
    for section in page.sections:
        if section not in pairs:
            yield _edit("added", section, "", section.text)
        elif not _is_same(pairs[section].text, section.text, versions):
            edit = _edit("changed", section, pairs[section].text, section.text)
            if edit.hunks:
                yield edit
    paired = set(pairs.values())
    yield from (
        _edit("removed", section, section.text, "") for section in was.sections if section not in paired
    )


def _edit(kind: Kind, section: Section, old: str, new: str) -> SectionEdit:
    return SectionEdit(SectionChange(kind, section.headings, section.anchor), hunks(old, new))


def _whole(page: Page) -> list[SectionEdit]:
    return [_edit("added", section, "", section.text) for section in page.sections]


def _removed(page: Page, side: Side, homes: dict[str, str]) -> PageEdit:
    """A page may have been split. `homes` has the URL of each section's text in the new version."""
    bodies = [section.body for section in page.sections if len(section.body) >= MIN_MOVED_CHARS]
    urls = dict.fromkeys(homes[body] for body in bodies if body in homes)
    return PageEdit(
        _change("removed", page, side), remark="\n".join(f"partly moved to {url}" for url in urls)
    )


def _followed(edit: SectionEdit, was: Page, page: Page, homes: dict[str, str]) -> SectionEdit:
    """Say of a removed section which other page has its text now. `homes` has each text's URL."""
    if edit.change.kind != "removed":
        return edit
    place = (edit.change.headings, edit.change.anchor)
    body = next(section.body for section in was.sections if (section.headings, section.anchor) == place)
    home = homes.get(body, page.url)
    return replace(edit, moved_to=home) if home != page.url and len(body) >= MIN_MOVED_CHARS else edit


def _is_same_url(was: Page, page: Page, versions: tuple[str, str]) -> bool:
    return was.url == page.url or (all(versions) and was.url.replace(*versions) == page.url)


def _is_same(old: str, new: str, versions: tuple[str, str]) -> bool:
    """A link that follows the version, such as one to the source code, is no edit."""
    if old == new:
        return True
    return "." in versions[0] and _URL.sub(lambda url: url[0].replace(*versions), old) == new
