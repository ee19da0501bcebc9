import random
import sys

import pytest

from indexer.errors import DocdeltaError, NotIndexable
from indexer.extract.code.grammars import load
from tests.support.extracting import blocks_of, extracted

# A line that ends in `« names` starts a section that defines those names.
SAMPLES = {
    "client.py": '''\
"""A client.""" «
import os

LIMIT = 10 « LIMIT low high
low, high = 1, 2

# Talks to the server. « Client Client.retries
@register
class Client(Base):
    retries: int = 3

    # Cached. « Client.url
    @property
    def url(self):
        def local(): pass
        scratch = 1  # Trails a line.
    @url.setter
    def url(self, value): ...

    class Error(Exception): « Client.Error
        async def explain(self): ... « Client.Error.explain

if os.name == "nt":
    def connect(): ... « connect
type Pair[T] = tuple[T, T] « Pair
''',
    "client.ts": """\
import { x } from "./x"; «
/** The limit. */ « LIMIT
export const LIMIT = 10;
export type Id = string | { local: number }; « Id
export interface Options { « Options Options.retries Options.close
  retries: number;
  close(): void;
}
export enum Color { Red, Green = 2 } « Color Color.Red Color.Green
// A client. « Client Client.count
@sealed
export class Client<T> {
  private count = 0;
  /** Sends. */ « Client.send
  @logged()
  async send(body: T) { const local = 1; }
  close = () => {}; « Client.close
}
export function parse(a: string): Id; « parse
export function parse(a: any) { return a; }
namespace Util { « Util
  export const wrap = <T>(a: T) => { const local = a; }; « Util.wrap
}
declare const VERSION: string; « VERSION
describe("x", () => { const local = 1; });
""",
    "view.tsx": """\
export const View = () => <div>{items.map((item) => <b>{item}</b>)}</div>; « View
export default function Page() { return <View />; } « Page
""",
    "store.js": """\
const fs = require("fs"); «
class Store { « Store Store.#items
  #items = [];
  get size() { return 0; } « Store.size
}
const api = { « api
  load() {}, « api.load
  save: () => {}, « api.save
};
Store.prototype.clear = function () { var local; }; « Store.clear
exports.open = () => {}; « open
(function () {
  function* walk() {} « walk
})();
""",
    "pool.rs": """\
use std::io; «
mod other;
/// A pool. « Pool Pool::size
#[derive(Debug)]
pub struct Pool<T> { size: T }
impl<T> Drop for Pool<T> { «
    /// Frees. « Pool::drop
    fn drop(&mut self) { const LOCAL: u8 = 1; }
}
pub trait Close { « Close
    fn close(&self); « Close::close
}
mod inner { « inner
    pub const MAX: usize = 1; « inner::MAX
    pub enum Mode { Fast } « inner::Mode inner::Mode::Fast
}
macro_rules! ready { () => {} } « ready
""",
    "pool.go": """\
package pool «

// Max is the limit. « Max Fast Slow
const Max = 10
const (
	Fast = iota
	Slow
)

// Pool holds things. « Pool Pool.size
type Pool[T any] struct {
	size int
}

// Get takes one. « Pool.Get
func (p *Pool[T]) Get() T { var local T; return local }

func New() {} « New
""",
    "Pool.java": """\
package pool; «
/** A pool. */ « Pool Pool.MAX
@Deprecated
public class Pool<T> {
    static final int MAX = 1;
    Pool() { int local; } « Pool.Pool
    /** Takes one. */ « Pool.get
    @Override
    public T get() { return null; }
    enum Mode { FAST } « Pool.Mode Pool.Mode.FAST
}
""",
    "pool.c": """\
#include <stdio.h> «
#define MAX 10 « MAX count
static int count = 0;
/* A pool. */ « pool_t pool pool::size
typedef struct pool {
    int size;
} pool_t;
#define MIN(a, b) (a) « MIN
#ifdef FAST
static char * « pool_get
pool_get(pool_t *pool) { int local; }
#endif
""",
    "pool.h": """\
#pragma once «
BEGIN_DECLARATIONS
namespace net { «
// A pool. « net::Pool net::Pool::size_
template <typename T>
class NET_API Pool {
  int size_;
 public:
  // Takes one. « net::Pool::get
  T& get();
  bool operator<(const Pool& other) { return true; } « net::Pool::operator<
};
template <typename T> « net::Pool::get
T& Pool<T>::get() { int local; }
using Id = int; « net::Id
}
""",
    "Pool.swift": """\
import Foundation «
/// A pool. « Pool Pool.size
@MainActor
public struct Pool<T> {
    let size: Int
    init() { let local = 1 } « Pool.init
    /// Takes one. « Pool.get
    func get() -> Int { 1 }
}
extension Pool { «
    var isEmpty: Bool { size == 0 } « Pool.isEmpty
}
protocol Closing { « Closing
    func close() « Closing.close
}
enum Mode { case fast } « Mode Mode.fast
typealias Id = Int « Id
""",
}


def source_of(key):
    return "".join(line.partition(" «")[0] + "\n" for line in SAMPLES[key].splitlines())


@pytest.mark.parametrize("key", SAMPLES)
def test_sections_start_at_definitions(key):
    marked = [line.partition(" «") for line in SAMPLES[key].splitlines()]
    expected = [(line, names.split()) for line, mark, names in marked if mark]
    document = extracted(source_of(key), key)
    found = [(section.blocks[0].text.split("\n")[0], list(section.names)) for section in document.sections]
    assert found == expected
    assert "".join(blocks_of(document, "source")) == source_of(key)


def test_a_section_is_titled_by_path_and_symbol():
    document = extracted(source_of("pool.rs"), "src/pool.rs")
    assert (document.title, document.language) == ("src/pool.rs", "rust")
    assert [(section.headings, section.anchor) for section in document.sections[:4]] == [
        ((), ""),
        (("Pool",), "Pool"),
        (("Pool",), "Pool-1"),
        (("Pool", "drop"), "Pool::drop"),
    ]


@pytest.mark.parametrize("key", SAMPLES)
def test_a_damaged_file_is_still_whole(key):
    chance = random.Random(key)
    for _ in range(60):
        text = source_of(key)
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text))
            noise = chance.choice(["", "{", "}", "(", '"', "/*", "\n", "é\u2028", "\f", "class "])
            text = text[:at] + noise + text[at + chance.randrange(12) :]
        blocks = blocks_of(extracted(text, key))
        assert "".join(blocks) == text
        assert all(blocks) and all(block.endswith("\n") for block in blocks[:-1])


def test_windows_line_ends_and_a_byte_order_mark_change_nothing():
    source = source_of("client.py")
    assert extracted(source.replace("\n", "\r\n").encode("utf-8-sig"), "a.py") == extracted(source, "a.py")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"\x47\x40\x00\x10\x00\x00\xb0\x0d\xff\xfe\x00\x01" * 200, "binary"),
        ("// Code generated by stringer. DO NOT EDIT.\nconst a = 1\n", "generated"),
        ("/*\n * Licence.\n *\n * This file was automatically generated.\n */\n", "generated"),
        ("/* @generated */\nconst a = 1\n", "generated"),
        ("/*! v1 */\n" + "var a=function(b){return b};" * 200, "minified"),
    ],
    ids=lambda value: value[:20],
)
def test_files_that_are_skipped(body, reason):
    with pytest.raises(NotIndexable, match=reason):
        extracted(body, "a.ts")


@pytest.mark.parametrize(
    "source",
    [
        'const HEADER = "-----BEGIN PRIVATE' + ' KEY-----";\n',
        'const BANNER = "// Code generated by us. DO NOT EDIT.";\n',
        "// Helpers for the generated client.\nconst a = 1;\n",
    ],
)
def test_code_that_only_mentions_keys_or_generation_is_kept(source):
    assert "".join(blocks_of(extracted(source, "a.ts"))) == source


def test_a_missing_grammar_names_the_extra(monkeypatch):
    load.cache_clear()
    monkeypatch.setitem(sys.modules, "tree_sitter_go", None)
    with pytest.raises(DocdeltaError, match=r"docdelta\[code\]"):
        extracted("package a\n", "a.go")
