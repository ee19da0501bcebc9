from io import BytesIO
from string import ascii_letters

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from indexer.errors import NotIndexable, Unreadable
from tests.support.documents import outline_of, pdf, text_at
from tests.support.extracting import blocks_of, body_of, extracted

FULL = "A pool keeps its connections open, so that a request need not wait for one to be"
TOPICS = ["Pools are shared.", "Keys rotate.", "Queues drain.", "Logs are kept.", "Retries wait."]


def read(*pages, **options):
    return extracted(pdf(*pages, **options), "docs/manual.pdf")


def test_the_outline_gives_the_sections_and_each_cites_its_page():
    document = read(
        "Read this first.\n\n# Pools\nPools are shared.",
        "They close when idle.\n\n## pool_size\nIt is four.\n\n## Waiting\nCallers queue.",
        "# Keys\nKeys rotate.",
        title="Kit manual",
    )
    assert document.title == "Kit manual"
    assert [(*place, text_at(document, place[0])) for place in outline_of(document)] == [
        ("page=1", (), "Read this first."),
        ("page=1&section=pools", ("Pools",), "Pools are shared."),
        ("page=2", ("Pools", "Page 2"), "They close when idle."),
        ("page=2&section=pool_size", ("Pools", "pool_size"), "It is four."),
        ("page=2&section=waiting", ("Pools", "Waiting"), "Callers queue."),
        ("page=3", ("Keys",), "Keys rotate."),
    ]
    assert document.sections[3].names == ("pool_size",)


def test_without_an_outline_large_lines_are_headings():
    text = f"{FULL} opened.\n"
    document = read(
        f"! Kit manual\n\n{text}\n!! Pools\n{text}", f"!!! Size\n{text}", title="Microsoft Word - a.doc"
    )
    assert document.title == "Kit manual"
    assert [headings for _, headings in outline_of(document)] == [(), ("Pools",), ("Pools", "Size")]
    assert blocks_of(document).count("Kit manual") == 0


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        (lambda page: "Kit manual", lambda page: f"Page {page} of 5"),
        (lambda page: f"Chapter on {TOPICS[page - 1][:4]} {page + 20}", None),
        (
            lambda page: "Kit" if page % 2 else "Version 2",
            lambda page: ["i", "ii", "iii", "1", "2"][page - 1],
        ),
    ],
)
def test_running_heads_go(head, foot):
    assert body_of(read(*TOPICS, head=head, foot=foot)) == "\n\n".join(TOPICS)


@pytest.mark.parametrize(
    "pages",
    [
        [f"{topic}\n\n\nMore follows." for topic in TOPICS],
        [f"Step {number} of the setup." for number in range(1, 6)],
        [f"Name Size\n{topic}\nEnd of row." for topic in TOPICS],
    ],
)
def test_text_at_the_top_of_each_page_stays(pages):
    assert body_of(read(*pages, head=lambda page: "Kit", foot=str)).split() == " ".join(pages).split()


def test_a_foot_goes_from_a_page_that_is_full_to_the_bottom_too():
    full = "\n".join(f"Line {letter}." for letter in ascii_letters + "!")
    document = read(*TOPICS, full, foot=lambda page: f"Kit manual, page {page}")
    assert body_of(document) == "\n\n".join([*TOPICS, full])


def test_lines_become_paragraphs_and_code():
    document = read(
        f"{FULL} estab-\nlished. It is read-only.\n\n{FULL} read-\nonly.\n\n• One\n• Two\n\n"
        "|def f():\n|    # Waits.\n\n|    pass\n\nAfter."
    )
    assert blocks_of(document)[1:] == [
        f"{FULL} established. It is read-only.",
        f"{FULL} read-only.",
        "- One\n- Two",
        "```\ndef f():\n    # Waits.\n\n    pass\n```",
        "After.",
    ]


def test_a_table_of_contents_goes_but_other_dotted_lines_stay():
    contents = "\n".join(f"{topic[:4]} . . . . . . 2" for topic in TOPICS)
    limits = "\n".join(f"{topic[:4]} ........ 500" for topic in TOPICS)
    assert body_of(read(contents, limits)) == limits


def scanned(*texts):
    file = BytesIO()
    canvas = Canvas(file)
    for text in texts:
        canvas.drawImage(ImageReader(Image.new("L", (20, 20))), 0, 0, 500, 700)
        canvas.drawString(72, 400, text)
        canvas.showPage()
    canvas.save()
    return extracted(file.getvalue(), "scan.pdf")


def test_a_scan_says_that_it_has_no_text():
    with pytest.raises(NotIndexable, match="no text, such as a scan"):
        scanned("", "")
    document = scanned("", "Typed.")
    assert (text_at(document, "page=2"), document.oddities) == (
        "Typed.",
        ["PDF page with no text, such as a scan"],
    )


def test_only_a_pdf_that_needs_a_password_to_open_is_skipped():
    with pytest.raises(NotIndexable, match="encrypted PDF"):
        read("Text.", encrypt="password")
    assert body_of(read("Text.", encrypt=StandardEncryption("", "owner", canModify=0))) == "Text."


@pytest.mark.parametrize("body", [b"<html>Not found</html>", pdf("Text.")[:300]])
def test_a_damaged_file_says_so(body):
    with pytest.raises(Unreadable, match="not a PDF, or is damaged"):
        extracted(body, "manual.pdf")
