"""Private keys in the formats that are not plain text."""

import json

import pytest

from tests.extract.test_private import KEY, SPELLINGS, assert_blanked
from tests.support.documents import code_cell, notebook, pdf, saved, word
from tests.support.extracting import extracted

REST = "And the rest stays."


def spec(schema):
    info = {"title": "Kit", "description": REST}
    # Some writers of JSON escape the plus sign.
    return json.dumps({"swagger": "2.0", "info": info, "definitions": {"A": schema}}).replace("+", "\\u002b")


def printed(text):
    return {"output_type": "stream", "text": text.splitlines(True)}


PLACES = {
    "text.adoc": lambda key: f"{key}\n\n{REST}",
    "cell.ipynb": lambda key: notebook(key, REST),
    "code.ipynb": lambda key: notebook(code_cell(key), REST),
    "cut output.ipynb": lambda key: notebook(code_cell("show()", printed("x" * 1440 + "\n" + key)), REST),
    "description.json": lambda key: spec({"description": key}),
    "default.json": lambda key: spec({"properties": {"key": {"default": key}}}),
    "example.json": lambda key: spec({"example": {"key": key}}),
    "lines.pdf": lambda key: pdf(key.replace("# ", ""), REST),
    "paragraphs.docx": lambda key: saved(word(*key.split("\n"), REST)),
}


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize("spelling", ["plain", "json", "joined", "heading", "encrypted", "cut off"])
def test_a_private_key_is_blanked(name, spelling):
    assert_blanked(extracted(PLACES[name](SPELLINGS[spelling]), name))


def test_a_key_that_runs_over_a_page_is_blanked():
    lines = KEY.split("\n")
    assert_blanked(extracted(pdf("\n".join(lines[:4]), "\n".join(lines[4:]), REST, foot=str), "a.pdf"))
