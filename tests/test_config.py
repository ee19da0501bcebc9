import re

import pytest

from indexer.config.project import load_config, load_project
from indexer.config.settings import Config, SourceConfig
from indexer.errors import DocdeltaError

SOURCE = '[[sources]]\nname = "a"\nfolder = "docs"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('nmae = "x"', "nmae"),
        (SOURCE + 'inclde = ["a"]', "inclde"),
        (SOURCE + 'site = "https://example.org"', "exactly one"),
        (SOURCE + 'token_env = "HOME"', "DOCDELTA_"),
        (SOURCE + 'headers_env = {A = "AWS_SECRET_ACCESS_KEY"}', "DOCDELTA_"),
        (SOURCE + SOURCE, "share a name"),
        (SOURCE + "version = 5.1", "version"),
        ('name = "../up"', "index name"),
        ('cache = "../cache.json"', "inside"),
        ('cache = "link/cache.json"', "inside"),
        ('cache = ".git/config"', "inside"),
        ("name = ", "line 1|end of document"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, text, cause):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    (tmp_path / "docdelta.toml").write_text(text)
    with pytest.raises(DocdeltaError, match=cause):
        load_project(tmp_path / "docdelta.toml").cache_copy()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            SOURCE + SOURCE + "exlude = []",
            "in source 2, there is no setting 'exlude', but there is `exclude`",
        ),
        ("[[source]]", "there is no setting 'source', but there is `sources`"),
        ("colour = 1", "there is no setting 'colour'; docs/"),
        (SOURCE + 'model = "m"', "`model` is a setting of the whole index; move it above the first"),
        ('folder = "docs"', "`folder` is a setting of a source; put it under a line [[sources]]"),
        ('[sources]\nname = "a"', "begin each source with the line [[sources]]"),
        ('sources = ["docs"]', "begin each source with the line [[sources]]"),
        (SOURCE + "version = 5.1", "in source 1, `version` must be text in quotes"),
        (SOURCE + 'include = "guide/"', "`include` must be a list"),
        (SOURCE + "include = [1]", "each item of `include` must be text in quotes"),
        (SOURCE + "headers_env = { A = 1 }", "each item of `headers_env` must be text in quotes"),
        (SOURCE + "max_pages = 0", "`max_pages` must be 1 or more"),
        ("vector_chars = 5000", "`vector_chars` must be from 50 to 2000"),
        ("vector_chars = 5", "`vector_chars` must be from 50 to 2000"),
        (SOURCE + 'render = "yes"', """`render` cannot be 'yes'; it takes "auto", "always", "never\""""),
        (SOURCE + 'preset = "x"', """`preset` cannot be 'x'; it takes "mdn\""""),
        ('[[sources]]\nfolder = "docs"', "in source 1, a source needs a `name`;"),
    ],
)
def test_a_mistake_is_told_in_the_words_of_the_file(tmp_path, text, message):
    (tmp_path / "docdelta.toml").write_text(text)
    with pytest.raises(DocdeltaError, match=re.escape(message)):
        load_config(tmp_path / "docdelta.toml")


@pytest.mark.parametrize("value", ["1.5", "2027-01-02", "[[1]]", "{ a = [1] }"])
def test_every_setting_explains_a_value_of_the_wrong_type(tmp_path, value):
    lines = [f"{name} = {value}" for name in Config.__struct_fields__]
    lines += [f"[[sources]]\n{name} = {value}" for name in SourceConfig.__struct_fields__]
    for line in lines:
        (tmp_path / "docdelta.toml").write_text(line)
        with pytest.raises(DocdeltaError, match=r"`\w+` must be "):
            load_config(tmp_path / "docdelta.toml")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_paths_are_relative_to_the_config_and_a_bom_and_crlf_change_nothing(tmp_path, encoding, line_end):
    path = tmp_path / "docdelta.toml"
    path.write_bytes(SOURCE.replace("\n", line_end).encode(encoding))
    assert load_config(path).sources[0].folder == str(tmp_path / "docs")
