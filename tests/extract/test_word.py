import zipfile
from io import BytesIO

import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from indexer.errors import NotIndexable, Unreadable
from tests.support.documents import outline_of, saved, word
from tests.support.extracting import blocks_of, body_of, extracted


def read(document):
    return extracted(saved(document), "docs/manual.docx")


def with_xml(document, xml):
    for element in parse_xml(f"<w:body {nsdecls('w', 'r')}>{xml}</w:body>"):
        document.element.body.sectPr.addprevious(element)
    return document


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def test_styles_give_the_title_sections_and_lists():
    document = word(("Kit manual", "Title"), ("Pools", "Heading 1"), "Pools are shared.")
    document.styles.add_style("Überschrift der Firma", 1).base_style = document.styles["Heading 2"]
    document.add_paragraph("pool_size", "Überschrift der Firma")
    for text, style in (("Open", "List Number"), ("Close", "List Number"), ("Mind", "List Bullet")):
        document.add_paragraph(text, style)
    document.sections[0].header.paragraphs[0].text = "Running head"
    page = read(document)
    assert page.title == "Kit manual"
    assert outline_of(page) == [("", ()), ("pools", ("Pools",)), ("pool_size", ("Pools", "pool_size"))]
    assert page.sections[2].names == ("pool_size",)
    assert blocks_of(page, "prose") == ["Pools are shared.", "1. Open\n2. Close\n- Mind"]


def test_the_title_falls_back_to_the_properties_and_then_the_name():
    document = word(("A", "Heading 1"), ("B", "Heading 1"))
    assert read(document).title == "manual"
    document.core_properties.title = "Stated"
    assert read(document).title == "Stated"


def test_a_monospaced_font_is_code():
    document = word()
    for line in ("def f():", "    pass"):
        document.add_paragraph().add_run(line).font.name = "Consolas"
    paragraph = document.add_paragraph("Call ")
    for part in ("f", "() "):
        paragraph.add_run(part).font.name = "Courier New"
    paragraph.add_run("once.").bold = True
    assert body_of(read(document)) == "```\ndef f():\n    pass\n```\n\nCall `f()` **once.**"


def test_marks_that_change_the_meaning_are_kept():
    raised = run("6", "<w:vertAlign w:val='superscript'/>")
    document = with_xml(word(), f"<w:p>{run('1000 ', '<w:strike/>')}{run('10')}{raised}</w:p>")
    assert body_of(read(document)) == "~~1000~~ 10^6"


def test_a_table_keeps_its_columns():
    document = word()
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for row, column, text in ((0, 0, "Kind"), (0, 1, "Size"), (1, 0, "a|b"), (1, 1, "4"), (2, 1, "8")):
        table.cell(row, column).text = text
    assert body_of(read(document)) == "| Kind | Size |\n| --- | --- |\n| a\\|b | 4 |\n| a\\|b | 8 |"


def test_it_reads_as_with_changes_accepted_and_nothing_hidden():
    document = word()
    document.styles.add_style("toc 1", 1)
    document.add_paragraph("Pools\t1", "toc 1")
    with_xml(
        document,
        f"<w:sdt><w:sdtContent><w:p>{run('It is ')}<w:del>{run('four')}</w:del><w:ins>{run('eight')}</w:ins>"
        f"{run(' secret', '<w:vanish/>')}<w:r><w:instrText>PAGEREF</w:instrText></w:r>"
        "</w:p></w:sdtContent></w:sdt>",
    )
    document.add_comment(document.add_paragraph().add_run("Agreed."), "Is it?")
    assert body_of(read(document)) == "It is eight\n\nAgreed."


def test_links_footnotes_and_text_boxes_are_kept():
    document = word()
    link = document.part.relate_to("https://example.com/a", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    note = f"<w:footnote w:id='2'><w:p>{run('Mostly.')}</w:p></w:footnote>"
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    part = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    with_xml(
        document,
        f"<w:p><w:hyperlink r:id='{link}'>{run('Site')}</w:hyperlink><w:r><w:footnoteReference w:id='2'/>"
        f"<w:pict><w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent></w:pict></w:r></w:p>",
    )
    assert body_of(read(document)) == "[Site](https://example.com/a)\n\n> Note: Mostly.\n\nBoxed."


def test_an_archive_that_unpacks_to_too_much_is_refused():
    file = BytesIO(saved(word("Text.")))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/media/zeros.bin", bytes(101_000_000))
    with pytest.raises(Unreadable, match="unpacks to over 100 MB"):
        extracted(file.getvalue(), "manual.docx")


def test_entities_bring_in_no_file(tmp_path):
    (tmp_path / "private").write_text("secret")
    file = BytesIO()
    with zipfile.ZipFile(BytesIO(saved(word("Text: NAME")))) as source, zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            declaration = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><w:document '
            data = source.read(name).replace(b"<w:document ", declaration.encode())
            archive.writestr(name, data.replace(b"Text: NAME", b"Text: &e;"))
    assert body_of(extracted(file.getvalue(), "manual.docx")) == "Text:"


@pytest.mark.parametrize(
    ("key", "body", "error", "cause"),
    [
        ("a.docx", b"Only text.", Unreadable, "not a Word document, or is damaged"),
        ("a.docx", saved(word("Text."))[:5000], Unreadable, "not a Word document, or is damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), NotIndexable, "encrypted"),
        ("~$a.docx", b"\x03Ann", NotIndexable, "lock file"),
        ("a.docx", saved(word("")), NotIndexable, "empty"),
    ],
    ids=["text", "cut short", "encrypted", "lock", "empty"],
)
def test_what_cannot_be_read_says_why(key, body, error, cause):
    with pytest.raises(error, match=cause):
        extracted(body, key)
