"""What a rename changes in each language, and what it leaves."""

import json

import pytest

from code_context.analysis.renames.spellings import restyled
from code_context.errors import Ambiguous, InvalidArgument
from tests.renames.checking import check_rename, contents, git_apply, reviewed

CASES = {
    "an alias keeps its name, and a namesake is left": ("tax.py:rate", "levy", """
        #- tax.py
        __all__ = ["«rate|levy»"]
        def «rate|levy»(region): ...
        #- invoice.py
        import tax
        from tax import «rate|levy» as tax_rate
        due = tax_rate("é") + tax.«rate|levy»("é") + tax.«rate|levy»("EU")
        #- shipping.py
        def rate(parcel): ...
        cost = rate("small")
    """),
    "a wrapped property, with its projection, its storage and its label": ("Row.count", "amount", """
        #- Row.swift
        struct Row: View {
            @Binding var «count|amount»: Int?
            var body: some View { if let «count|amount» { Stepper("\\(«count|amount»)", value: $«count|amount») } }
            func reset(count: Int) { _«count|amount» = .constant(count) }
        }
        let row = Row(«count|amount»: .constant([1].count))
    """),
    "a requirement with its witnesses, but not its overloads": ("Sized.size", "measure", """
        #- Sized.swift
        protocol Sized { func «size|measure»(in unit: Int) -> Int }
        extension Sized { func «size|measure»(in unit: Int) -> Int { 0 } }
        extension String: Sized { func «size|measure»(in unit: Int) -> Int { 1 } }
        struct Box: Sized {}
        extension Box { func «size|measure»(in unit: Int) -> Int { size(of: 1) }; func size(of: Int) -> Int { 2 } }
        let all = Box().«size|measure»(in: 1) + "a".«size|measure»(in: 1)
    """),
    "an alias that is the old name": ("tax.py:rate", "levy", """
        #- tax.py
        def «rate|levy»(): ...
        #- api.py
        from tax import «rate|levy» as rate
        rate()
    """),
    "overrides, above, below and beside": ("Square.area", "surface", """
        #- shapes.py
        class Shape:
            def «area|surface»(self): ...
        class Square(Shape):
            def «area|surface»(self): return super().«area|surface»()
        class Disc(Shape):
            @property
            def «area|surface»(self): ...
            @«area|surface».setter
            def «area|surface»(self, value): ...
        class Town:
            def area(self): ...
        print(Disc().«area|surface», Town().area())
    """),
    "Dart's initializing parameters, labels and patterns": ("Point.x", "left", """
        #- point.dart
        class Point {
          final int «x|left»;
          Point({required this.«x|left»});
          Point.at(int x) : «x|left» = x;
          Point copy({int? x}) => Point(«x|left»: x ?? this.«x|left»);
          String toString() => '$«x|left»';
        }
        class Dot extends Point { Dot({required super.«x|left»}); }
        final dot = Dot(«x|left»: 1).copy(x: 2);
        int of(Object it) => switch (it) { Point(«:var x|left: var x») => x, _ => 0 };
    """),
    "a Dart class with its constructors": ("cart.dart:1:Cart", "Bag", """
        #- cart.dart
        class «Cart|Bag» {
          «Cart|Bag»();
          factory «Cart|Bag».empty() = «Cart|Bag»;
          new full() : this();
        }
        #- shop.dart
        import 'cart.dart' show «Cart|Bag»;
        final all = <«Cart|Bag»>[«Cart|Bag»(), «Cart|Bag».empty()], make = «Cart|Bag».new;
    """),
    "a Dart class whose constructors do not spell its name": ("cart.dart:1:Cart", "Bag", """
        #- cart.dart
        class «Cart|Bag».of(final int size) {
          new() : this.of(1);
        }
        final all = [«Cart|Bag»(), «Cart|Bag».of(2)];
    """),
    "the label of a private field": ("_size", "_count", """
        #- cart.dart
        class Cart {
          Cart({this.«_size|_count» = 0});
          final int «_size|_count»;
        }
        #- shop.dart
        import 'cart.dart';
        final cart = Cart(«size|count»: 1);
    """),
    "a named constructor": ("Cart.empty", "none", """
        #- cart.dart
        class Cart { Cart.«empty|none»(); }
        class Bag extends Cart { Bag() : super.«empty|none»(); }
        Cart a = Cart.«empty|none»(), b = .«empty|none»();
    """),
    "a stub": ("tax.py:rate", "levy", """
        #- tax.py
        def «rate|levy»(): ...
        #- tax.pyi
        def «rate|levy»() -> int: ...
    """),
    "each platform's version": ("a_linux.go:open", "start", """
        #- a_linux.go
        package a
        func «open|start»() {}
        #- a_windows.go
        package a
        func «open|start»() {}
    """),
    "a mixin and the base beside it": ("Audited.save", "keep", """
        #- a.py
        class Audited:
            def «save|keep»(self): ...
        class Record:
            def «save|keep»(self): ...
        class Other:
            def save(self): ...
        class Order(Audited, Record): ...
    """),
    "a base's method that serves an interface": ("Job.go", "start", """
        #- A.java
        interface Job { void «go|start»(); }
        class Base { public void «go|start»() {}
            void go(int times) {} }
        class Task extends Base implements Job {}
    """),
    "an embedded method that serves an interface": ("Base.Go", "Start", """
        #- a.go
        package a
        type Job interface { «Go|Start»(); Stop() }
        type Base struct{}
        func (Base) «Go|Start»() {}
        type Task struct{ Base }
        func (Task) Stop() {}
    """),
    "a use that means two definitions": ("Cat.speak", "talk", """
        #- pets.py
        class Cat:
            def «speak|talk»(self): ...
        class Dog:
            def «speak|talk»(self): ...
        def greet(pet: Cat | Dog):
            pet.«speak|talk»()
    """),
    "Django's keywords, columns and displays": ("Order.total", "amount", """
        #- shop/models.py
        from django.db import models
        class Order(models.Model):
            «total|amount» = models.IntegerField(choices=[])
        def large():
            order = Order.objects.filter(«total|amount»__gt=5).order_by("-«total|amount»").first()
            return order.get_«total|amount»_display()
    """),
    "a shorthand's value": ("total", "sum", """
        #- a.ts
        export const «total|sum» = 1;
        export const report = { «total|total: sum» };
        #- b.ts
        import { «total|sum», report } from "./a";
        console.log(«total|sum», report.total);
    """),
    "a shorthand's key": ("Cart.total", "sum", """
        #- a.ts
        interface Cart { «total|sum»: number }
        function make(total: number): Cart { return { «total|sum: total» }; }
        function read(cart: Cart) { const { «total|sum: total» = 0 } = cart; return total + cart.«total|sum»; }
    """),
    "a file without shorthands": ("Cart.total", "sum", """
        #- a.ts
        interface Cart { «total|sum»: number; size: number }
        function make(total: number, size: number): Cart { return { «total|sum»: total, size: size }; }
    """),
    "the keys that a type picks": ("Cart.total", "sum", """
        #- a.ts
        interface Cart { «total|sum»: number; size: number }
        interface Bill { total: number }
        type Part = Pick<Cart, "size" | "«total|sum»"> & Omit<Cart, '«total|sum»'> & Pick<Bill, "total">;
    """),
    "CommonJS": ("a.js:total", "sum", """
        #- a.js
        function «total|sum»() {}
        module.exports = { «total|sum» };
        #- b.js
        const { «total|sum» } = require("./a");
        «total|sum»();
        require("./a").«total|sum»();
    """),
    "a default import": ("a.ts:total", "sum", """
        #- a.ts
        export default function «total|sum»() {}
        #- b.ts
        import «total|sum» from "./a";
        import other from "./a";
        «total|sum»(other());
    """),
    "a parameter that is a property": ("Cart.total", "sum", """
        #- a.ts
        class Cart {
          constructor(private «total|sum»: number) { console.log(«total|sum», { «total|total: sum» }); }
          add(total: number) { return this.«total|sum» + total; }
        }
    """),
    "a component's markup": ("unitPrice", "netCost", """
        #- Tag.vue
        <script setup lang="ts">
        defineProps<{ «unitPrice|netCost»: number }>()
        </script>
        <template><b>{{ «unitPrice|netCost» }}</b></template>
        #- Page.vue
        <script setup>
        import Tag from "./Tag.vue"
        </script>
        <template><div><Tag :«unit-price|net-cost»="1" /></div></template>
    """),
    "an attribute's shorthand": ("value", "text", """
        #- Field.svelte
        <script>let «value|text» = "";</script>
        <input «bind:value|bind:value={text}» /><input «{value}|value={text}» /><b>{«value|text»}</b>
    """),
    "constructors": ("Order", "Sale", """
        #- shop/Shop.java
        package shop;
        class «Order|Sale» {
            «Order|Sale»() { this(1); }
            «Order|Sale»(int count) {}
            static «Order|Sale» make() { return new «Order|Sale»(); }
        }
        class Rush extends «Order|Sale» { Rush() { super(2); } }
    """),
    "one overload, in an anonymous class too": ("A.java:2:run", "start", """
        #- A.java
        interface Job {
            void «run|start»();
            default void run(int times) { «run|start»(); }
        }
        class A { Job job = new Job() { @Override public void «run|start»() { run(1); } }; }
    """),
    "a record's component": ("Range.low", "least", """
        #- Range.java
        record Range(int «low|least», int high) {
            Range { assert «low|least» < high; }
            int size(Range other) { return high - other.«low|least»(); }
        }
    """),
    "Lombok's accessors": ("Order.total", "amount", """
        #- Order.java
        import lombok.Data;
        @Data class Order { private int «total|amount»; }
        class Shop { void copy(Order a) { a.set«Total|Amount»(a.get«Total|Amount»()); } }
    """),
    "a getter in a template": ("getTotal", "getNetAmount", """
        #- Order.java
        class Order { public int «getTotal|getNetAmount»() { return 1; } }
        #- templates/order.html
        <p th:text="${order.«total|netAmount»}"></p>
    """, ["possible"]),
    "an embedded type": ("a.go:2:Base", "Core", """
        #- go.mod
        module shop
        #- a.go
        package shop
        type «Base|Core» struct{ n int }
        type Item struct{ *«Base|Core» }
        func f() int { return Item{«Base|Core»: &«Base|Core»{}}.«Base|Core».n }
    """),
    "an implicit interface": ("Disc.Area", "Surface", """
        #- go.mod
        module shop
        #- a.go
        package shop
        type Shape interface{ «Area|Surface»() int }
        type Disc struct{}
        type Box struct{}
        func (Disc) «Area|Surface»() int { return 1 }
        func (Box) «Area|Surface»() int { return 2 }
        func f(s Shape) int { return s.«Area|Surface»() }
    """),
    "Rust's shorthands": ("Cart.total", "sum", """
        #- src/lib.rs
        pub struct Cart { «total|sum»: u32 }
        fn make(total: u32) -> Cart { Cart { «total|sum: total» } }
        fn read(cart: Cart) -> u32 { let Cart { «ref total|sum: ref total» } = cart; *total + cart.«total|sum» }
    """),
    "a prototype and a destructor": ("Cart", "Basket", """
        #- cart.hpp
        class «Cart|Basket» { public: «Cart|Basket»(); ~«Cart|Basket»(); };
        #- cart.cpp
        #include "cart.hpp"
        «Cart|Basket»::«Cart|Basket»() {}
        «Cart|Basket»::~«Cart|Basket»() {}
    """),
    "an attribute without its suffix": ("AuditAttribute", "TraceAttribute", """
        #- A.cs
        class «Audit|Trace»Attribute : System.Attribute {}
        [«Audit|Trace»] class Order {}
    """),
    "a promoted property": ("Cart.total", "sum", """
        #- Cart.php
        <?php
        class Cart {
            public function __construct(public int $«total|sum») { echo $«total|sum»; }
            function get() { return $this->«total|sum»; }
        }
        new Cart(«total|sum»: 1);
    """),
    "a class with its companion": ("Cart.scala:1:Cart", "Basket", """
        #- Cart.scala
        case class «Cart|Basket»(total: Int):
          def twice = «Cart|Basket».this.total
        end «Cart|Basket»
        object «Cart|Basket» { val empty = «Cart|Basket»(0) }
        #- Use.scala
        def f(x: Any) = x match { case «Cart|Basket»(n) => «Cart|Basket».empty }
    """),
    "a case class's field": ("Cart.total", "sum", """
        #- Cart.scala
        case class Cart(«total|sum»: Int) extends Base(«total|sum») { def text = s"$«total|sum»" }
        def f(total: Int) = Cart(«total|sum» = total).copy(«total|sum» = 1).`«total|sum»`
    """),
    "Ruby's omitted value": ("Cart.total", "sum", """
        #- cart.rb
        class Cart
          def «total|sum» = 1
          def size = 1
          def facts = { «total:|total: sum», size: }
        end
    """),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_there_and_back(engine, root, case):
    symbol, new_name, text, *include = CASES[case]
    check_rename(engine, root, symbol, new_name, text, include=include[0] if include else None)


SHOP = """
    #- shop.py
    class Cart:
        def total(self):
            '''The total.

            >>> Cart().total()
            '''
    def show(cart: Cart, other):
        print("total", cart.total())
        return other.total()
    def pick(cart, kind):
        return getattr(cart, kind + "al"), getattr(cart, "to" + kind)
    #- README.md
    Call total.
    #- CHANGELOG.md
    Added total.
"""


def test_what_is_not_certain_is_for_review_even_on_an_edited_line(engine, root):
    plan = engine.plan_rename(engine.add(root, SHOP), "Cart.total", "amount")
    assert [(it.line, it.text) for it in plan.edits] == [(2, "def amount(self):"), (8, 'print("total", cart.amount())')]
    assert {place: kind for kind, place in reviewed(plan)} == {
        "shop.py:9": "possible",
        "shop.py:11": "possible",
        "shop.py:5": "code",
        "shop.py:8": "string",
        "shop.py:3": "string",
        "README.md:1": "docs",
        "CHANGELOG.md:1": "docs",
    }
    text = plan.render()
    assert "9 return other.total()" in text and "@@" not in text
    assert "code-context rename shop.py:2:Cart.total amount --apply" in text


def test_include_takes_lines_and_kinds_but_no_history(engine, root):
    project = engine.add(root, SHOP)
    plan = engine.plan_rename(project, "Cart.total", "amount", ["./shop.py:9", {"path": "shop.py", "line": 5}, "docs"])
    assert {f"{it.path}:{it.line}" for it in plan.edits} == {"README.md:1", *(f"shop.py:{n}" for n in (2, 5, 8, 9))}
    assert {place for _, place in reviewed(plan)} == {"CHANGELOG.md:1", "shop.py:3", "shop.py:8", "shop.py:11"}
    for entry, cause in (("shop.py:1", "not in review"), ("strings", "not in review"), ("shop.py:11", "by hand")):
        with pytest.raises(InvalidArgument, match=cause):
            engine.plan_rename(project, "Cart.total", "amount", [entry])


def test_an_untyped_shorthand_may_be_the_member(engine, root):
    files = {"a.ts": "interface Cart { total: number }\nfunction f(total: number) { return { total }; }\n"}
    project = engine.add(root, files)
    assert reviewed(engine.plan_rename(project, "Cart.total", "sum")) == [("code", "a.ts:2")]
    edit = engine.plan_rename(project, "Cart.total", "sum", ["a.ts:2"]).edits[-1]
    assert edit.text == "function f(total: number) { return { sum: total }; }"


def test_a_bare_name_serves_if_all_that_have_it_go_together(engine, root):
    related = "class A:\n    def go(self): ...\nclass B(A):\n    def go(self): ...\n"
    project = engine.add(root, {"a.py": related})
    assert [it.qualified_name for it in engine.plan_rename(project, "go", "run").renamed_with] == ["B.go"]
    engine.add(root, {"b.py": "def go(): ...\n"})
    with pytest.raises(Ambiguous):
        engine.plan_rename(project, "go", "run")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_keeps_its_outputs_and_does_not_show_them(engine, root, indent):
    def notebook(name):
        output = [{"output_type": "stream", "text": ["rate is private"]}]
        sources = ([f"from tax import {name}\n", f'print("é\\t", {name}())'], f"x = 1\n{name}()")
        cells = [{"cell_type": "code", "outputs": output, "source": source} for source in sources]
        return json.dumps({"cells": cells, "metadata": {}}, indent=indent).encode()

    plan = engine.plan_rename(
        engine.add(root, {"tax.py": "def rate(): ...\n", "a.ipynb": notebook("rate")}), "rate", "levied"
    )
    git_apply(root, plan.patch)
    assert contents(root)["a.ipynb"] == notebook("levied")
    assert "private" not in plan.model_dump_json()


def test_what_else_it_implies(engine, root):
    project = engine.add(root, """
        #- shop/Order.java
        package shop;
        public class Order {}
        #- app/models.py
        from django.db import models
        class Run(models.Model):
            due = models.DateField()
            def label(self): return {"due__lt": self.job.run_set}
        #- go.mod
        module shop
        #- a.go
        package shop
        func Open() {}
        func ExampleOpen_twice() {}
    """)  # fmt: skip

    def implied(symbol):
        return [(it.kind, it.new_path) for it in engine.plan_rename(project, symbol, "Sale").implies]

    assert implied("Order") == [("file", "shop/Sale.java"), ("export", None)]
    assert ("migration", None) in implied("Run.due")
    assert ("migration", None) in implied("Run")
    assert ("migration", None) not in implied("Run.label")
    for symbol, text in (("Run.due", '"Sale__lt"'), ("Run", "job.sale_set"), ("Open", "ExampleSale_twice")):
        assert text in engine.plan_rename(project, symbol, "Sale", ["code", "string"]).edits[-1].text


@pytest.mark.parametrize(
    ("spelt", "old", "new", "wanted"),
    [
        ("$count", "count", "tally", "$tally"),
        ("total", "getTotal", "amount", None),
        ("get_cart", "GetCart", "FetchBasket", "fetch_basket"),
        ("GetCartAsync", "GetCart", "Fetch", "FetchAsync"),
        ("published", "scopePublished", "scopeOnSale", "onSale"),
    ],
)
def test_other_spellings_follow_the_name(spelt, old, new, wanted):
    assert restyled(spelt, old, new) == wanted


def test_it_says_which_other_projects_use_it(engine, root):
    library = {"pyproject.toml": '[project]\nname = "tax"\n', "tax/__init__.py": "def rate(): ...\n"}
    user = {"pyproject.toml": '[project]\nname = "till"\ndependencies = ["tax"]\n', "a.py": "from tax import rate\n"}
    engine.index_project(engine.add(root.parent / "till", user))
    plan = engine.plan_rename(engine.add(root, library), "rate", "levy")
    assert [it.path for it in plan.edits] == ["tax/__init__.py"]
    assert "Project till uses it, and is not in the patch: a.py:1." in plan.render()


def test_code_outside_an_inner_function_is_only_counted(engine, root):
    files = {"a.py": "def outer():\n    def match(): ...\n    a().match()\ndef other(it):\n    it.match()\n"}
    plan = engine.plan_rename(engine.add(root, files), "match", "fits")
    assert (plan.review, [it.lines for it in plan.elsewhere]) == ([], [2])


def test_a_licence_is_no_code(engine, root):
    files = {"a.py": "def version(): ...\n", "LICENSE-APACHE": "the original version of the Work\n"}
    assert reviewed(engine.plan_rename(engine.add(root, files), "version", "issue")) == [("docs", "LICENSE-APACHE:1")]
