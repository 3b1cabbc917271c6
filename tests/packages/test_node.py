import json

import pytest

from tests.binding.markers import check_references, listed
from tests.packages.installed import defined, npm
from tests.support import write_files


def uses(root, *names, source):
    manifest = json.dumps({"name": "shop", "dependencies": dict.fromkeys(names, "*")})
    return write_files(root, {"package.json": manifest, "app.ts": source})


@pytest.mark.parametrize(
    ("manifest", "path", "specifier"),
    [
        ({}, "index.d.ts", "post"),
        ({"main": "lib/main.js"}, "lib/main.d.ts", "post"),
        ({"main": "lib/main"}, "lib/main.js", "post"),
        ({"main": "lib/other.js", "types": "./types/all.d.ts"}, "types/all.d.ts", "post"),
        (
            {"exports": {"require": "./a.cjs", "import": {"types": "./a.d.mts", "default": "./a.mjs"}}},
            "a.d.mts",
            "post",
        ),
        ({"exports": {"./*": {"default": "./dist/*.js"}}}, "dist/fast.d.ts", "post/fast"),
        ({"typesVersions": {"*": {"*": ["typed/*"]}}}, "typed/fast.d.ts", "post/fast"),
    ],
)
def test_an_import_leads_where_the_manifest_says(engine, root, manifest, path, specifier):
    npm(root / "node_modules/post", "post", "1.2.3", {path: "/** Mail it. */\nexport function send() {}\n"}, **manifest)
    shop = engine.add(uses(root, "post", source=f"import {{ send }} from '{specifier}'\nsend()\n"))
    (found,) = engine.find_symbol(shop, "send").symbols
    assert (found.package, found.version, found.path, found.doc) == ("post", "1.2.3", path, "Mail it.")


def test_separate_typings_describe_a_package(engine, root):
    npm(root / "node_modules/ui", "ui", "19.0.0", {"index.js": "exports.useState = function () {}\n"})
    typings = "export = Ui\ndeclare namespace Ui {\n  function useState<S>(first: S): [S, (next: S) => void]\n}\n"
    npm(root / "node_modules/@types/ui", "@types/ui", "19.1.0", {"index.d.ts": typings})
    source = "import * as Ui from 'ui'\nimport Whole, { useState } from 'ui'\nUi.useState(1)\nWhole.useState(2)\n"
    shop = engine.add(uses(root, "ui", source=source))
    assert defined(engine, shop, "useState") == ["@types/ui@19.1.0 index.d.ts:3"]
    assert listed(engine, shop, "useState") == dict.fromkeys(("app.ts:2", "app.ts:3", "app.ts:4"), "resolved")
    assert {it.package for it in engine.search_text(shop, "useState", package="ui").hits} == {"ui", "@types/ui"}


def test_a_commonjs_package_is_found_under_the_name_that_it_is_required_as(engine, root):
    files = {
        "index.js": "module.exports = require('./lib/app')\n",
        "lib/app.js": "module.exports = make\nfunction make() {}\n",
    }
    npm(root / "node_modules/web", "web", "4.0.0", files)
    shop = engine.add(uses(root, "web", source=""), {"main.js": "const web = require('web')\nweb()\n"})
    assert defined(engine, shop, "web") == ["web@4.0.0 lib/app.js:2"]
    assert listed(engine, shop, "web") == {"main.js:1": "resolved", "main.js:2": "resolved"}


def test_pnpm_links_each_package_to_its_own_versions(engine, root):
    store = root / "node_modules/.pnpm"
    for version in ("1.0.0", "2.0.0"):
        npm(store / f"core@{version}/node_modules/core", "core", version, {"index.d.ts": "export class Cache {}\n"})
    npm(store / "query@5.0.0/node_modules/query", "query", "5.0.0", {"index.d.ts": "export * from 'core'\n"})
    (store / "query@5.0.0/node_modules/core").symlink_to("../../core@2.0.0/node_modules/core")
    (root / "node_modules/query").symlink_to(".pnpm/query@5.0.0/node_modules/query")
    (root / "node_modules/core").symlink_to(".pnpm/core@1.0.0/node_modules/core")
    shop = engine.add(uses(root, "query", source="import { Cache } from 'query'\n"))
    (found,) = engine.find_symbol(shop, "Cache").symbols
    assert (found.package, found.version) == ("core", "2.0.0")
    assert engine.get_chunk(found.chunk_id).version == "2.0.0"
    assert defined(engine, shop, "Cache", package="query") == ["core@2.0.0 index.d.ts:1"]
    trace = "Error: full\n    at new Cache (/ci/node_modules/.pnpm/core@2.0.0/node_modules/core/index.d.ts:1:8)"
    assert [it.version for it in engine.search_code(shop, trace).hits if it.package] == ["2.0.0"]


def test_a_workspace_has_hoisted_and_nested_packages_and_its_members_are_no_libraries(engine, root):
    write_files(
        root,
        """
        #- package.json
        {"workspaces": ["apps/*"]}
        #- apps/web/package.json
        {"name": "web", "dependencies": {"post": "2", "kit": "*"}}
        #- apps/web/main.ts
        import { send } from "post"
        import { helper } from "kit"
        #- apps/kit/package.json
        {"name": "kit", "dependencies": {"post": "1"}}
        #- apps/kit/index.ts
        import { send } from "post"
        export function helper() {}
        """,
    )
    for folder, version in ((root, "1.0.0"), (root / "apps/web", "2.0.0")):
        npm(folder / "node_modules/post", "post", version, {"index.d.ts": "export function send(): void\n"})
    (root / "node_modules/kit").symlink_to("../apps/kit")
    shop = engine.add(root)
    assert listed(engine, shop, "post@2.0.0:index.d.ts:send") == {"apps/web/main.ts:1": "resolved"}
    assert listed(engine, shop, "post@1.0.0:index.d.ts:send") == {"apps/kit/index.ts:1": "resolved"}
    assert [it.package for it in engine.find_symbol(shop, "helper").symbols] == [None]


def test_the_projects_types_flow_through_generics_and_callbacks(engine, root):
    typings = """
        #- index.d.ts
        export interface Result<T> { data: T }
        export declare function useQuery<T>(load: () => T): Result<T>
        export declare function each<T>(items: T[], visit: (item: T) => void): void
        export declare function anything(): any
    """
    npm(root / "node_modules/query", "query", "5.0.0", typings)
    check_references(
        engine,
        uses(root, "query", source=""),
        """
        #- cart.ts
        import { anything, each, useQuery } from "query"
        class Cart { $0total = 0 }
        class Bill { total = 0 }
        function load(): Cart { return new Cart() }
        useQuery(load).data.«total»
        useQuery<Bill>(anything()).data.total
        each([load()], (cart) => cart.«total»)
        anything().‹total›
        """,
    )


def test_attributes_are_bound_through_conditional_indexed_and_mapped_types(engine, root):
    react = """
        #- index.d.ts
        export = React
        export as namespace React
        declare namespace React {
          interface FC<P> { (props: P): void }
          interface ButtonAttributes { disabled?: boolean }
          interface FormAttributes { disabled?: boolean }
          type ComponentProps<T> = T extends (props: infer P) => void ? P : JSX.IntrinsicElements[T]
          namespace JSX { interface IntrinsicElements { button: ButtonAttributes; form: FormAttributes } }
        }
    """
    kit = """
        #- index.d.ts
        import * as React from "react"
        type Flat<T> = { [K in keyof T]: T[K] }
        export declare const Plain: { [E in "button" | "form"]: React.FC<Flat<React.ComponentProps<E>>> }
        export declare const toast: { warn(text: string, options: { disabled: boolean }): void }
    """
    npm(root / "node_modules/@types/react", "@types/react", "19.0.0", react)
    npm(root / "node_modules/kit", "kit", "1.0.0", kit)
    page = """import { Plain, toast } from "kit"
function Button(props: React.ComponentProps<typeof Plain.button>) {}
<button disabled />;
<form disabled />;
<Plain.button disabled />;
<Button disabled />;
toast.warn("a", { disabled: true })
React.missing
"""
    shop = engine.add(uses(root, "react", "kit", source=""), {"page.tsx": page})
    buttons = listed(engine, shop, "React.ButtonAttributes.disabled")
    assert buttons == dict.fromkeys(("page.tsx:3", "page.tsx:5", "page.tsx:6"), "resolved")
    assert listed(engine, shop, "toast.warn.disabled") == {"page.tsx:7": "resolved"}
    assert defined(engine, shop, "missing") == []
