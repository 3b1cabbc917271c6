"""What a rename changes in each language, and what it leaves."""

import pytest

from tests.renames.checking import check_rename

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
