import hashlib

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from indexer.text import terms as module
from indexer.text.terms import bag, terms


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("call `addEventListener()`", "event listeners"),
        ("call `addEventListener()`", "addeventlistener"),
        ("XMLHttpRequest", "http request"),
        ("pg_stat_activity", "activity"),
        ("pass `--dry-run`.", "--dry-run"),
        ("a ??= b", "??="),
        ("use `**` here", "**"),
        ("std::vector<int>", "std::vector"),
        ("Café", "cafe"),
        ("接続プールの設定", "プール"),
        ("连接池的大小", "池"),
        ("Настройка ПУЛА", "пула"),
        ("हिन्दी भाषा", "हिन्दी"),
        ("zero\u200bwidth", "zerowidth"),
        ("in C++, yes", "c++"),
    ],
)
def test_a_query_has_only_terms_of_the_page(page, query):
    assert terms(query)
    assert set(terms(query)) <= set(terms(page))


def test_a_whole_name_has_a_term_that_its_words_lack():
    assert "font-size" in set(terms("font-size")) - set(terms("font size"))


@given(st.text())
def test_stored_terms_split_back_into_the_same_terms(text):
    assert set(bag(terms(text)).split()) == set(terms(text))


ROOTS = "add bar commun egg emerg even gener geolog hop intern late news organ past rel sky try univers vy"
ENDINGS = (
    "s es ies ied ed eed ing ingly edly y ly li ational tional enci anci izer ization ation ator alism aliti "
    "fulness ousli ousness iveness iviti biliti ist alize icate iciti ical ful ness ative al ance ence er ic "
    "able ible ant ement ment ent ism ate iti ous ive ize ion e ll"
)
SAMPLES = (
    "getHTTPResponse2 snake_case_name font-size --no-x :hover ::after @media $var a.b.c for...of C# c++ "
    "?. => **bold** `**` 1.5em 404 12345 "
    "Ünï ﬁn İstanbul ΣΟΦΟΣ Настройка हिन्दी 한국어 连接池 ไทย 🚀 a\u200bb " + "Ab" * 60
)
KNOWN = {"2": "9e29a15b21d58a6e"}
"""By identity, a hash of the terms of the words above. Add to it, and never change an entry."""


def test_the_terms_do_not_change_without_their_identity():
    words = [root + ending for root in ROOTS.split() for ending in ("", *ENDINGS.split())]
    found = terms(" ".join([*words, SAMPLES, *sorted(module.STOP_WORDS)]))
    made = " ".join([*found, bag(found), bag(filter(module.is_word, found))])
    digest = hashlib.sha256(made.encode()).hexdigest()[:16]
    assert KNOWN.get(module.identity()) == digest, "raise terms.VERSION, and add its identity to KNOWN"


@pytest.mark.parametrize(("name", "value"), [("VERSION", 99), ("_stemmer", Stemmer.Stemmer("porter"))])
def test_the_identity_follows_the_version_and_the_stemmer(monkeypatch, name, value):
    before = module.identity()
    monkeypatch.setattr(module, name, value)
    assert module.identity() != before


def test_long_words_are_not_remembered():
    caches = module._cached_stems, module._cached_word_terms
    before = [cache.cache_info().misses for cache in caches]
    assert terms("q" * 5000)
    assert [cache.cache_info().misses for cache in caches] == before
