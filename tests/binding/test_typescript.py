from tests.binding.markers import listed
from tests.support import write_files


def test_field_case_7_inherited_paths_workspaces_and_barrels(check):
    check("""
        #- tsconfig.base.json
        { // Shared.
          "compilerOptions": { "baseUrl": ".", "paths": { "@acme/lib": ["libs/core/src/index.ts"], }, },
        }

        #- apps/web/tsconfig.json
        { "extends": "../../tsconfig.base.json" }

        #- apps/web/main.ts
        import { «format» } from "@acme/lib";
        «format»();

        #- libs/core/src/index.ts
        export * from "./text";

        #- libs/core/src/text.ts
        export function $0format() {}

        #- packages/lib/package.json
        { "name": "@acme/lib", "exports": { ".": { "import": "./dist/index.js" } } }

        #- packages/lib/src/index.ts
        export { «1|format» } from "./dates.js";

        #- packages/lib/src/dates.ts
        export function $1format() {}

        #- packages/cli/run.ts
        import * as lib from "@acme/lib";
        import { format } from "date-fns";
        lib.«1|format»();
        format();
    """)


def test_a_changed_tsconfig_changes_the_links(engine, root):
    config = '{{"compilerOptions": {{"paths": {{"#lib": ["./{}.ts"]}}}}}}'
    source = "export function greet() {}\n"
    files = {"a.ts": source, "b.ts": source, "main.ts": 'import { greet } from "#lib";\n'}
    project = engine.add(root, files | {"tsconfig.json": config.format("a")})
    assert (listed(engine, project, "a.ts:greet"), listed(engine, project, "b.ts:greet")) == (
        {"main.ts:1": "resolved"},
        {},
    )

    write_files(root, {"tsconfig.json": config.format("b")})
    assert (listed(engine, project, "a.ts:greet"), listed(engine, project, "b.ts:greet")) == (
        {},
        {"main.ts:1": "resolved"},
    )

    write_files(root, {"tsconfig.json": '{"compilerOptions": {"paths'})
    assert listed(engine, project, "b.ts:greet") == {"main.ts:1": "possible"}


def test_a_type_and_a_value_of_one_name_are_apart(check):
    check("""
        #- schema.ts
        export interface $0User { name: string }
        export const $1User = { parse() {} };

        #- app.ts
        import { «0,1|User» } from "./schema";
        let current: «User»;
        «1|User».parse();
        type Parser = typeof «1|User»;
        function generic<User>(value: User) {}
    """)


def test_interfaces_and_their_implementations(check):
    check("""
        #- store.ts
        export interface Store { $0get(key: string): string }
        export class Memory implements Store { $1get(key: string) { return key; } }
        export class Service {
          constructor(private store: Store, readonly memory: Memory) {}
          run(names: Map<string, string>, anything: any) {
            this.store.‹1|«get»›("a");
            this.memory.‹«1|get»›("b");
            names.get("c");
            anything.‹0,1|get›("d");
          }
        }
    """)


def test_types_flow_through_generics_callbacks_and_promises(check):
    check("""
        #- flow.ts
        class Order { $0ship() {} }
        class Parcel { ship() {} }
        class Box<T> { constructor(public item: T) {} open(): T { return this.item; } }
        declare function load(): Promise<Order[]>;
        declare function each<T>(items: T[], visit: (item: T) => void): void;
        declare function tagged<T>(value: T): T & { tag: string };
        declare function define<T>(setUp: (made: T) => void): Box<T>;
        type Pair<T> = { first: T };

        async function run(pair: Pair<Order>, maybe?: Partial<Order> | null) {
          new Box(new Order()).open().«ship»();
          new Box<Parcel>(null).item.ship();
          const orders = await load();
          orders.filter(Boolean).forEach((order) => order.«ship»());
          each(orders, (order) => order.«ship»());
          tagged(orders[0]).«ship»();
          const { first } = pair;
          first.«ship»();
          maybe?.«ship»();
          const box: Box<Order> = define((made) => made.«ship»());
          using held = new Order();
          held.«ship»();
        }
    """)


def test_syntax_that_the_grammar_misreads_hides_no_use(check):
    check("""
        #- clock.ts
        export class Clock { $0now() { return 1 } }
        export interface Factory {
            <T>(value: T): T
            // With a name.
            <T = any>(name: string, value: T): T
            read: typeof Clock.prototype.«now»
        }
        export function left(due: number, clock?: Clock) {
            return due - clock!.«now»()
        }

        #- broken.ts
        function half( { class ‹now› ) ) => <
    """)


def test_enums_namespaces_decorators_and_overloads(check):
    check("""
        #- kinds.tsx
        export enum Level { $0Low, High }
        export namespace Text { export function $1trim() {} }
        export function $2logged(target: unknown) {}
        export function $3pick(a: string): string;
        export function pick(a: number): number;
        export function pick(a: any) { return a; }
        export interface Props { $4title: string }

        #- app.tsx
        import * as kinds from "./kinds";
        import type { Props } from "./kinds";
        const level = kinds.Level.«Low»;
        kinds.Text.«1|trim»();
        " a ".trim();
        @kinds.«2|logged»
        class Page {}
        kinds.«3|pick»(1);
        const Head = ({ «4|title» }: Props) => <h1>{title}</h1>;
        const props: Props = { «4|title»: "a" };
        const unrelated = { title: "b" };
    """)


def test_calls_with_type_arguments_after_an_operator(check, engine):
    project = check("""
        #- api.ts
        class Coin { $1flip() {} }
        class Card { flip() {} }
        declare function $0load<T>(id: string): Promise<T>;
        declare function sql<T>(text: unknown): T;
        async function main() {
          const coin = await «load»<Coin>("a");
          coin.«1|flip»();
          (await «load»<Card>("a")).flip();
          !«load»<Card>("b");
          1 + «load»<Card>("c");
          sql<Coin>`select`.«1|flip»();
        }
    """)
    assert {use.kind for use in engine.find_references(project, "load").references} == {"call"}


def test_import_types_and_variance(check):
    check("""
        #- feed.ts
        export interface $0Source<in out T> { pull(): T }
        export class Coin { $1flip() {} }
        export class Card { flip() {} }
        #- main.ts
        declare const coins: import("./feed").«Source»<import("./feed").Coin>[];
        coins[0].pull().«1|flip»();
        declare function grab<T>(): T;
        new (grab<typeof import("./feed")>().Coin)().«1|flip»();
        #- plain.ts
        export let source: import("./feed").«Source»;
    """)


def test_attributes_of_a_component_are_uses_of_its_props(check):
    check("""
        #- card.tsx
        interface Props { $0title: string; onPick(coin: Coin): void }
        interface Other { $1title: string }
        class Coin { $2flip() {} }
        export function Card(props: Props) { return <b title="plain">{props.«title»}</b>; }
        #- page.tsx
        import { Card } from "./card";
        export const page = <Card «title»="R&D" onPick={(coin) => coin.«2|flip»()} />;
    """)


def test_what_is_declared_globally(check):
    check("""
        #- env.d.ts
        export {};
        declare global {
          function $0track(): void;
          interface Array<T> { $1last(): T }
          namespace NodeJS { interface ProcessEnv { $2API_URL: string } }
        }
        #- main.ts
        export const url = process.env.‹2|API_URL›;
        «track»();
        [1].‹1|last›();
    """)


def test_a_hole_in_a_pattern_keeps_the_positions(check):
    check("""
        #- main.ts
        class Coin { $0flip() {} }
        class Card { $1flip() {} }
        function play(pair: [Coin, Card]) {
          const [, card] = pair;
          card.«1|flip»();
        }
    """)


def test_what_is_pushed_has_the_type_of_the_elements(check):
    check("""
        #- a.ts
        interface Edit { $0offset: number }
        interface Span { offset: number }
        function f(edits: Edit[], spans: Span[]) { edits.push({ «offset»: 1 }); spans.push({ offset: 2 }); }
    """)
