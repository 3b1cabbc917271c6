"""One small file in each language. A line that defines symbols ends with `=> kind name; kind name`."""

import re

from tests.support import split_files

_EXPECTED = re.compile(r" +=> ((?:[a-z]+ [^;\n]+(?:; )?)+)$")

_MARKED = split_files('''
    #- cart.py
    import os

    LIMIT = 10  => constant LIMIT

    @register
    class Cart(Base):  => class Cart
        """Holds items."""

        def __init__(self, items: list[int]):  => method Cart.__init__
            self.items = items  => field Cart.items

        @property
        def size(self):  => property Cart.size
            local = len(self.items)
            return local

    async def total(cart, rate=1):  => function total
        """Adds them up."""
        def inner(): ...  => function total.inner
        return sum(each * rate for each in cart.items)

    #- cart.js
    const fs = require("fs");

    export class Cart extends Base {  => class Cart
      constructor() { this.items = []; }  => constructor Cart.constructor; field Cart.items
      get size() { return this.items.length; }  => property Cart.size
    }

    /** Adds them up. */
    export const total = async (cart) => {  => function total
      const local = cart.items.map((each) => each.price);
      return local;
    };

    Cart.prototype.clear = function () {};  => method Cart.clear
    describe("cart", () => {});  => test describe cart

    #- cart.ts
    import { Base } from "./base";

    export interface Item {  => interface Item
      price: number;  => field Item.price
    }
    export type Id = string | number;  => type Id
    enum State { Open }  => enum State; variant State.Open

    export class Cart<T extends Item> extends Base {  => class Cart
      add(item: T): this { return this; }  => method Cart.add
    }

    /** Adds them up. */
    export function total(cart: Cart<Item>): number {  => function total
      return cart.add({ price: 1 }).size;
    }

    #- Cart.java
    package shop;

    import java.util.List;

    public class Cart<T> extends Base {  => class Cart
        private List<T> items;  => field Cart.items
        Cart() { super(); }  => constructor Cart.Cart

        /** Adds them up. */
        @Override
        public int total(int rate) {  => method Cart.total
            return items.stream().mapToInt(it -> rate).sum();
        }

        enum State { OPEN }  => enum Cart.State; variant Cart.State.OPEN
    }

    #- cart.go
    package shop

    import "fmt"

    const Limit = 10  => constant Limit

    type Cart struct {  => struct Cart
        items []int  => field Cart.items
    }

    type Sizer interface {  => interface Sizer
        Size() int  => method Sizer.Size
    }

    // Adds them up.
    func (c *Cart) total() (sum int) {  => method Cart.total
        for _, each := range c.items {
            fmt.Println(each)
        }
        return
    }

    #- cart.rs
    use std::fmt::{self, Display};

    pub struct Cart<T> {  => struct Cart
        items: Vec<T>,  => field Cart.items
    }

    pub enum State { Open(u8) }  => enum State; variant State.Open

    impl<T> Cart<T> {  => impl impl Cart<T>
        /// Adds them up.
        pub fn total(&self) -> usize {  => method Cart.total
            match self.items.first() { Some(_) => 1, None => 0 }
        }
    }

    cfg_unix! {
        fn hidden() { println!("{}", 1); }  => function hidden
    }

    #- cart.c
    #include "cart.h"
    #define LIMIT 10  => macro LIMIT

    typedef struct {
        int size;  => field cart.size
    } cart;  => struct cart

    int clear(cart *it);  => prototype clear

    /* Adds them up. */
    LIB_EXPORT int total(const cart *it) {  => function total
        int local = it->size;
        return local * LIMIT;
    }

    #- cart.cpp
    #include <vector>

    namespace shop {  => namespace shop
    template <typename T>
    class Cart : public Base {  => class shop.Cart
    public:
        Cart();  => constructor shop.Cart.Cart
        std::vector<T> items;  => field shop.Cart.items
    };

    // Adds them up.
    int Order::total() const {  => method shop.Order.total
        return [this](auto rate) { return items.size() * rate; }(2);
    }
    }

    #- Cart.cs
    using System.Linq;

    public class Cart : Base  => class Cart
    {
        private int[] items;  => field Cart.items
        public int Size { get; set; }  => property Cart.Size
        public Cart() { }  => constructor Cart.Cart

        /// <summary>Adds them up.</summary>
        public int total(int rate)  => method Cart.total
        {
            return items.Sum(it => it * rate);
        }
    }

    #- Cart.kt
    package shop

    class Cart(val items: List<Int>) : Base() {  => class Cart; field Cart.items
        /** Adds them up. */
        fun total(rate: Int): Int {  => method Cart.total
            val local = items.sumOf { it * rate }
            return local
        }
    }

    interface Sized  => interface Sized

    #- Cart.scala
    package shop

    case class Cart(items: List[Int]) extends Base:  => class Cart; field Cart.items
      /** Adds them up. */
      def total(rate: Int): Int =  => method Cart.total
        val local = items.map(_ * rate).sum
        return local
      val (first, rest) = { def cut = 1; (cut, 2) }  => field Cart.first; field Cart.rest; function Cart.first.cut

    object Cart { def this() = this(1) }  => module Cart; constructor Cart.this
    trait Sized { type Unit }  => trait Sized; type Sized.Unit
    enum Size { case Small }  => enum Size; variant Size.Small
    given Ordering[Cart] = ???  => variable given_Ordering_Cart

    #- Cart.swift
    import Foundation

    struct Cart: Sized {  => struct Cart
        var items: [Int], `default` = 0  => field Cart.items; field Cart.default
        var size: Int { let local = 1; return local }  => property Cart.size
        init() {}  => constructor Cart.init

        /// Adds them up.
        func total(rate: Int) -> Int {  => method Cart.total
            let local = items.reduce(0) { $0 + $1 * rate }
            return local
        }
    }

    extension Cart {  => impl extension Cart
        enum State { case open, paid(Int) }  => enum Cart.State; variant Cart.State.open; variant Cart.State.paid
        subscript(at: Int) -> Int { 0 }  => method Cart.subscript
    }

    protocol Sized { associatedtype Unit }  => interface Sized; type Sized.Unit
    actor Till {}  => class Till
    let shared = Cart()  => variable shared

    #- cart.dart
    import 'base.dart';

    const limit = 10;  => constant limit

    class Cart extends Base {  => class Cart
      final List<int> items, spares;  => field Cart.items; field Cart.spares

      Cart(this.items) : spares = [];  => constructor Cart.Cart
      factory Cart.empty() => Cart([]);  => constructor Cart.empty

      /// Adds them up.
      @override
      int total(int rate) {  => method Cart.total
        final local = items.length * rate;
        return local;
      }

      bool get isEmpty => items.isEmpty;  => property Cart.isEmpty
    }

    enum Size { small }  => enum Size; variant Size.small

    class Line(final int count, int scale) {  => class Line; field Line.count
      new single() : this(1, 1);  => constructor Line.single
    }

    typedef Rate = int Function(Cart);  => type Rate

    #- Cart.php
    <?php

    use Shop\\Base;

    class Cart extends Base  => class Cart
    {
        const LIMIT = 10;  => constant Cart.LIMIT

        /** Adds them up. */
        public function total(int $rate): int  => method Cart.total
        {
            return array_sum($this->items) * $rate;
        }
    }

    function clear() {}  => function clear

    #- cart.rb
    require "base"

    module Shop  => module Shop
      class Cart < Base  => class Shop.Cart
        LIMIT = 10  => constant Shop.Cart.LIMIT

        # Adds them up.
        def total(rate)  => method Shop.Cart.total
          items.sum { |each| each * rate }
        end
      end
    end
''')


def unmarked(text):
    return "\n".join(_EXPECTED.sub("", line) for line in text.split("\n"))


def marks_in(text):
    marks = [(number, _EXPECTED.search(line)) for number, line in enumerate(text.split("\n"), 1)]
    return [(number, each) for number, mark in marks if mark for each in mark[1].split("; ")]


SAMPLES = {path: unmarked(text) for path, text in _MARKED.items()}


def expected_symbols(path):
    return marks_in(_MARKED[path])


def damaged(text, random):
    """The text as it may stand in the middle of an edit."""
    lines = text.split("\n")
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(lines))
        line = lines[at]
        start = random.randint(0, len(line))
        end = random.randint(start, len(line))
        lines[at : at + 1] = random.choice(
            [
                [],
                [line[:start] + line[end:]],
                [line[:start], line[start:]],
                [line] * random.choice([2, 150]),
                [line, random.choice(lines), "", " \t"],
                [line[:start] + random.choice(["→ π 😀", "\f", "(", "}", '"', "/*", "x" * 5000]) + line[start:]],
            ]
        )
    return "\n".join(lines)
