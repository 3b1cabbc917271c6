def test_field_case_5_a_function_passed_as_a_callback_is_used(check):
    check("""
        #- store.js
        export const $0save = async () => {};

        #- app.js
        import { «save» } from "./store.js";
        items.map(«save»);
    """)


def test_default_exports_are_followed_under_any_name(check):
    check("""
        #- ui/button/index.jsx
        export default function $0Button() {}

        #- ui/card.jsx
        export default function Button() {}

        #- ui/index.js
        export { «default» as Action } from "./button";

        #- page.jsx
        import «Primary» from "./ui/button";
        import Button from "./ui/card";
        import { «Action» } from "./ui";
        const page = [
          <«Primary» />,
          <«Action» label="go" />,
          <Button />,
        ];
    """)


def test_commonjs(check):
    check("""
        #- lib/utils.js
        exports.$0compile = function () {};
        function $1parse() {}
        module.exports.read = «1|parse»;

        #- lib/view.js
        module.exports = «2|View»;
        function $2View() {}
        «2|View».prototype.$3render = function () {};
        «2|View».prototype.show = function () {
          this.«3|render»();
        };

        #- lib/app.js
        var app = module.exports = {};
        app.$4listen = function () {};
        app.start = function () {
          this.«4|listen»();
        };

        #- index.js
        const utils = require("./lib/utils");
        const { «compile»: build } = require("./lib/utils");
        var read = require("./lib/utils").«1|read»;
        var Template = «2|require("./lib/view")»;
        utils.«compile»();
        «build»();
        «1|read»();
        new «2|Template»().«3|render»();
        require("./lib/app").«4|listen»();
        require("http").listen();
    """)


def test_an_object_of_functions_stands_for_them(check):
    check("""
        #- utils.js
        const $0isDate = (value) => true;
        export default {
          «isDate»,
        };

        #- app.js
        import utils from "./utils.js";
        utils.«isDate»(1);
    """)


def test_block_scope_hoisting_and_closures(check):
    check("""
        #- scopes.js
        export function $0next() {}
        export class Job {
          $1run() {}
        }

        function shadows([next]) { next(); }
        function inBlock() {
          { const next = 1; }
          «next»();
        }
        function later() {
          const call = () => next();
          const next = pick();
        }
        function hoisted() {
          next();
          function next() {}
        }
        for (const next of []) next();
        describe("job", () => {
          let job;
          it("runs", () => job.«1|run»());
          beforeEach(() => { job = new Job(); });
        });
    """)


def test_classes(check):
    check("""
        #- shapes.js
        export class Shape {
          $0constructor() {}
          $1area() {}
          static $2area() {}
          $3#secret() {}
          reveal() { return this.«3|#secret»(); }
        }
        export class Square extends Shape {
          constructor() {
            «super»();
            this.inner = new «Shape»();
          }
          total(other) {
            super.«1|area»();
            this.inner.«1|‹2|area›»();
            Square.«2|area»();
            other.‹1,2|area›();
          }
        }
    """)


def test_field_case_15_scripts_that_each_define_a_name_keep_to_their_own(check):
    others = "".join(f"#- scripts/s{number}.js\nfunction init() {{}}\ninit();\n" for number in range(40))
    check(others + "#- scripts/main.js\nfunction $0init() {}\n«init»();\n#- scripts/page.js\n‹init›();\n")


def test_a_variable_may_hold_whatever_is_assigned_in_any_way(check):
    check("""
        #- main.js
        class Disk { save() {} }
        class Cloud { $0save() {} }
        function swapped(others) {
          let store = new Disk(), plain = { save() {} }, kept = new Disk();
          store.‹save›();
          plain.‹save›();
          kept.save();
          [store] = others;
          for (plain of others) {}
        }
        function early(flag) {
          if (flag) setTimeout(() => { store = new Cloud(); });
          let store = new Disk();
          setTimeout(() => store.‹save›());
        }
        function picked(key, options = new Disk()) {
          const { [key]: chosen } = new Disk();
          chosen.‹save›();
        }
    """)


def test_a_required_module_may_be_replaced(check):
    check("""
        #- disk.js
        exports.$0save = function () {};
        #- cloud.js
        exports.$1save = function () {};
        #- main.js
        let store = require("./disk");
        if (process.env.CLOUD) store = require("./cloud");
        store.«0,1|save»();
    """)


def test_require_and_import_choose_their_own_conditions(check):
    check("""
        #- package.json
        { "name": "kit", "exports": { "import": "./new.mjs", "require": "./old.cjs" } }
        #- new.mjs
        export function $0run() {}
        #- old.cjs
        exports.$1run = function () {};
        #- main.js
        import { «run» } from "kit";
        require("kit").«1|run»();
    """)


def test_globals_and_standard_types_may_hold_what_is_ours(check):
    check("""
        #- setup.js
        Array.prototype.$0last = function () {};
        class Store { $1save() {} $2push() {} }
        #- main.js
        [1].‹last›();
        [1].push(2);
        window.store.‹1|save›();
        it.‹1|save›();
    """)
