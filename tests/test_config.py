import pytest

from indexer.config.project import load_config, load_project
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


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_paths_are_relative_to_the_config_and_a_bom_and_crlf_change_nothing(tmp_path, encoding, line_end):
    path = tmp_path / "docdelta.toml"
    path.write_bytes(SOURCE.replace("\n", line_end).encode(encoding))
    assert load_config(path).sources[0].folder == str(tmp_path / "docs")
