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
