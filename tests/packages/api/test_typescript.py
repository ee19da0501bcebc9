import json

import pytest

from tests.support.package_api import read_npm

OPEN = "/** Opens it. */\nexport declare function open(path: string): void;"


def declared(text, **options):
    return read_npm({"index.d.ts": text}, **options)


def test_overloads_are_one_entry_with_each_comment():
    api = declared(f"{OPEN}\n/** Or by number. */\nexport declare function open(fd: number): void;")
    assert list(api.pages) == ["_api/kit/open.md"]
    assert api.text("kit.open") == (
        "```ts\nfunction open(path: string): void\nfunction open(fd: number): void\n```\n\n"
        "Opens it.\n\nOr by number."
    )


@pytest.mark.parametrize(
    ("manifest", "path"),
    [
        ({"types": "out/main.d.ts"}, "out/main.d.ts"),
        ({"typings": "./out/main"}, "out/main.d.ts"),
        ({"main": "out/main.js"}, "out/main.d.ts"),
        ({"exports": "./out/main.mjs"}, "out/main.d.mts"),
        ({"exports": {".": {"require": "./a.cjs", "import": {"types": "./b.d.ts"}}}}, "b.d.ts"),
        ({"types": "index.d.ts", "typesVersions": {">=4": {"*": ["new/*"]}}}, "new/index.d.ts"),
    ],
)
def test_the_manifest_says_where_the_declarations_are(manifest, path):
    assert "Opens it." in read_npm({"package.json": json.dumps(manifest), path: OPEN}).text("kit.open")


def test_the_declarations_for_the_newest_typescript_come_first():
    exports = {"types@<5": "./old.d.ts", "types@>=5.5": "./new.d.ts", "types": "./old.d.ts"}
    files = {"new.d.ts": OPEN, "old.d.ts": "export declare const upgradeTypeScript: never;"}
    assert "Opens it." in read_npm({"package.json": json.dumps({"exports": exports}), **files}).text(
        "kit.open"
    )


def test_subpaths_are_modules_unless_they_are_private():
    exports = {"./io": "./d/io.js", "./x/*": "./d/x/*.js", "./x/shut": None, "./internal/*": "./d/x/*.js"}
    files = {f"d/{name}.d.ts": f"export function f(): '{name}'" for name in ("io", "x/a", "x/shut", "other")}
    api = read_npm({"package.json": json.dumps({"exports": exports}), **files})
    assert api.names == ["kit/io.f", "kit/x/a.f"]


def test_without_exports_a_file_at_the_top_is_a_subpath():
    files = {"index.d.ts": "export * from './part'", "part.d.ts": OPEN, "link.d.ts": "export class Link {}"}
    assert read_npm(files).names == ["kit/link.Link", "kit.open"]


def test_a_bundle_gives_public_names_and_not_its_own():
    api = read_npm(
        {
            "index.d.ts": "import { a as make$1 } from './chunk-x7.js';\nexport { make$1 as create };",
            "chunk-x7.d.ts": "declare function make$1(p: Plugin$2): void;\nexport { make$1 as a };",
        }
    )
    assert api.pages.keys() == {"_api/kit/create.md"}
    assert api.text("kit.create") == "```ts\nfunction create(p: Plugin): void\n```"


def test_a_declaration_that_two_bundles_copy_appears_once():
    manifest = json.dumps({"exports": {".": "./a.js", "./edge": "./b.js"}})
    api = read_npm({"package.json": manifest, "a.d.ts": OPEN, "b.d.ts": OPEN})
    assert api.section("kit.open").names == ("kit.open", "kit/edge.open")


def test_re_exports_lead_into_other_packages_and_mere_mentions_do_not():
    index = "import { Big } from 'big';\nexport * from 'core';\nexport * from 'gone';\nexport let b: Big[];"
    api = declared(index, others={"core": {"index.d.ts": OPEN}})
    assert "Opens it." in api.text("kit.open")
    assert "big" not in api.asked
    assert api.unresolved == [("missing re-exported module", "gone")]


def test_types_come_from_their_own_package_only_if_there_are_none_here():
    others = {"@types/a__kit": {"index.d.ts": OPEN}}
    assert read_npm({"index.js": "exports.x = 1"}, "@a/kit", others).names == ["@a/kit.open"]
    assert declared(OPEN, name="@a/kit", others=others).asked == []


def test_an_export_assignment_gives_its_function_and_its_namespace():
    api = declared("""
        /** Makes an app. */
        declare function e(): void;
        declare namespace e {
            /** Parses JSON. */
            function json(): void;
            namespace deep.er { const level: 3; }
        }
        export = e;
    """)
    assert "function kit(): void\n```\n\nMakes an app." in api.pages["_api/kit/default.md"]
    assert "Parses JSON." in api.text("kit.json")
    assert "const level: 3" in api.text("kit.deep.er.level")


def test_interfaces_merge_across_files_and_lend_their_members_to_a_variable():
    api = read_npm(
        {
            "index.d.ts": """
                /// <reference path="./common/array.d.ts" />
                export = _;
                declare const _: _.Static;
                declare namespace _ { interface Static { version: string } }
            """,
            "common/array.d.ts": """
                import _ = require("../index");
                declare module "../index" { interface Static { /** Splits it. */ chunk(): void } }
            """,
        }
    )
    assert api.section("kit.chunk").anchor == "kit.Static.chunk"
    assert "version: string" in api.text("kit.Static")


def test_options_are_documented_although_their_interface_is_not_exported():
    api = declared("""
        interface Common { /** The port. \n * @default 80 */ port?: number }
        interface Options extends Common { host?: string; tls?: { /** The key. */ key: string; ca: string } }
        interface Unused { /** Never seen. */ a: 1 }
        export function serve(options: Options, more: { /** Be quiet. */ quiet: boolean }): void;
        export {};
    """)
    assert api.text("kit.Options.port") == "```ts\nport?: number\n```\n\nThe port.\n\n**Default:** `80`"
    assert "- `host?: string`" in api.text("kit.Options") and "not exported" in api.text("kit.Options")
    assert "The key." in api.text("kit.Options.tls.key")
    assert api.section("kit.Options.tls.ca") is api.section("kit.Options.tls")
    assert "Be quiet." in api.text("kit.serve.quiet") and "quiet: boolean })" in api.text("kit.serve")
    assert "Never seen" not in api.all_text


@pytest.mark.parametrize(("field", "is_followed"), [("dependencies", True), ("peerDependencies", False)])
def test_a_base_is_followed_into_a_dependency_but_not_into_a_peer(field, is_followed):
    files = {
        "package.json": json.dumps({field: {"core": "1"}}),
        "index.d.ts": "import * as core from 'core';\nexport interface Request extends core.Base<1> {}",
    }
    api = read_npm(files, others={"core": {"index.d.ts": "export interface Base<T> { ip: T }"}})
    assert ("kit.Request.ip" in api.names) == is_followed


def test_classes_enums_and_aliases_have_members_but_not_private_ones():
    api = declared("""
        export class Pool { constructor(size: number); private a; #b; _c: 1; /** @internal */ d: 1; e(): 1 }
        export enum Level { /** Loud. */ High = 1, Low }
        export type Settings = Partial<Pool> & { /** How deep. */ depth: number };
        /** @internal */
        export function hidden(): void;
    """)
    assert api.section("kit.Pool").names == (
        "kit.Pool",
        "kit.Pool.constructor",
        "kit.Settings.constructor",
        "kit.Pool.e",
        "kit.Settings.e",
    )
    assert "Loud." in api.text("kit.Level.High") and "kit.Level.Low" in api.names
    assert "How deep." in api.text("kit.Settings.depth")
    assert "hidden" not in api.all_text


def test_ambient_modules_and_globals():
    api = declared("""
        declare module "fs" {
            function read(): void;
            global { var Buffer: 1; }
        }
        declare module "node:fs" { export * from "fs"; }
        declare function describe(name: string): void;
    """)
    assert api.section("fs.read").names == ("fs.read", "node:fs.read")
    assert {"globalThis.Buffer", "globalThis.describe"} <= set(api.names)


def test_syntax_that_the_grammar_lacks_is_read_and_kept_as_written():
    api = read_npm(
        {
            "index.d.ts": """
                export type * from "./b";
                export declare const add: import("./b").Fn<1, 2>;
                export interface Box<in out T, out U extends T> { a: T }
                export interface Glob {
                  <M>(a: 1): Promise<M>
                  /** Second. */
                  <M>(a: 2): M
                }
                export default function (): void;
                export function index(using: `a \\`b\\``): void;
            """,
            "b.d.ts": "export type Fn<A, B> = (a: A) => B;",
        }
    )
    assert api.unresolved == []
    for written in (
        'add: import("./b").Fn<1, 2>',
        "Box<in out T, out U extends T>",
        "<M>(a: 2): M",
        "type Fn<",
    ):
        assert written in api.all_text


def test_a_comment_keeps_all_that_it_says():
    api = declared("""
        /**
         * Renders a {@link Node} into a
         * <div>, as {@link https://example.com/a the guide} says.
         * @param {string} [mode=fast] - How.
         * @returns The root.
         * @deprecated Use `mount`.
         * @example
         * if (a) {
         *   render()
         * }
         * @example
         * ```ts
         * @decorated class A {}
         * ```
         */
        export function render(mode?: string): void;
    """)
    assert api.text("kit.render").split("\n\n")[1:] == [
        "Renders a `Node` into a\n<div>, as [the guide](https://example.com/a) says.",
        "**Deprecated:** Use `mount`.",
        "**Parameters:**",
        "- `mode?: string = fast`: How.",
        "**Returns:** The root.",
        "**Example:**",
        "```js\nif (a) {\n  render()\n}\n```",
        "**Example:**",
        "```ts\n@decorated class A {}\n```",
    ]


def test_circles_end_and_a_bad_file_costs_only_itself():
    api = read_npm(
        {
            "index.d.ts": "export * from './a';\nexport * from './bad';\nexport * as self from './index';",
            "a.d.ts": f"export * from './index';\nexport {{ x }} from './a';\n{OPEN}\n"
            "export interface A extends B {}\nexport interface B extends A {}",
            "bad.d.ts": "export interface ((( {",
        }
    )
    assert "Opens it." in api.text("kit.open")
    assert api.unresolved == [
        ("partly unreadable API source", "kit/bad.d.ts"),
        ("missing re-exported name", "kit.x"),
    ]


def test_a_damaged_manifest_is_reported():
    api = read_npm({"package.json": "{", "index.d.ts": OPEN})
    assert api.names == ["kit.open"]
    assert api.unresolved == [("unreadable API source", "kit/package.json")]


FUNCTION = "/** Opens it. */\nfunction open(path, mode = 1) { secret() }\n"


@pytest.mark.parametrize(
    "script",
    [
        "/** Opens it. */\nexport function open(path, mode = 1) { secret() }",
        "// Opens it.\nexport const open = (path, mode = 1) => { secret() }",
        "/** Opens it. */\nexports.open = function (path, mode = 1) { secret() }",
        "module.exports = { /** Opens it. */ open(path, mode = 1) { secret() } }",
        f"{FUNCTION}module.exports = {{ open }}",
        f"(function () {{ {FUNCTION}exports.open = open }})()",
        "if (a) { module.exports = require('./lib') } else { module.exports = require('./lib') }",
        "const { open } = require('./lib'); module.exports.open = open",
        "__exportStar(require('./lib'), exports)",
        "var l = require('./lib');"
        "Object.defineProperty(exports, 'open', { get: function () { return l.open } })",
    ],
)
def test_without_declarations_the_exports_of_the_code_are_read(script):
    text = read_npm({"index.js": script, "lib/index.js": f"{FUNCTION}exports.open = open"}).text("kit.open")
    assert "(path, mode = 1)" in text and text.endswith("Opens it.")
    assert "secret" not in text


def test_a_constructor_function_has_the_members_of_its_prototype():
    script = """
        module.exports = Pool;
        function Pool(size) {}
        /** Lends one. */
        Pool.prototype.take = function (wait) {};
        /** Closes all. */
        module.exports.drain = function () {};
    """
    api = read_npm({"index.js": script})
    assert "Lends one." in api.text("Pool.take") and "Closes all." in api.text("kit.drain")


def test_a_plugin_adds_to_the_entry_of_its_own_package():
    plugin = """
        import { Day } from "kit";
        export declare const plugin: 1;
        declare module "kit" { interface Day { utc(): Day }; export function utc(): Day }
    """
    api = read_npm({"index.d.ts": "export class Day { add(): Day }", "plugin/utc.d.ts": plugin})
    assert api.section("kit.Day.utc") is api.section("kit.Day.add")
    assert {"kit.utc", "kit/plugin/utc.plugin"} <= set(api.names)


def test_adding_to_another_package_does_not_hide_it():
    index = "export * as Core from 'core';\ndeclare module 'core' { interface Hooks { mine: 1 } }"
    assert {"kit.Core.open", "core.Hooks.mine"} <= set(
        declared(index, others={"core": {"index.d.ts": OPEN}}).names
    )


def test_declarations_of_a_subpath_alone_do_not_stand_for_the_package():
    manifest = json.dumps({"exports": {".": "./main.js", "./web": "./web.js"}})
    files = {"package.json": manifest, "main.js": "", "web.d.ts": "export const a: 1"}
    assert read_npm(files, others={"@types/kit": {"index.d.ts": OPEN}}).names == ["kit.open"]


@pytest.mark.parametrize(
    "link", ["export {{ deep }} from './{}';", "/// <reference path='./{}' />\nexport {{}};"]
)
def test_a_chain_too_long_to_follow_is_reported(link):
    files = {f"lib/{number}.d.ts": link.format(number + 1) for number in range(1000)}
    api = read_npm({"index.d.ts": f"{link.format('lib/0')}\n{OPEN}", **files})
    assert "Opens it." in api.text("kit.open") and len(api.unresolved) == 1


def test_no_section_is_only_the_head_of_an_interface():
    api = declared("export interface Full { /** How deep. */ depth: 1 }\nexport interface Empty {}")
    assert api.text("kit.Full").endswith("**Members:** `depth`")
    assert "- `interface Empty`" in api.text("kit")
