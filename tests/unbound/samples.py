"""One small file in each language without binding, marked as in `tests/parsing/samples.py`.

Each defines `total` with a doc, uses it once on the line that holds `42`, and names it in a comment and a string.
"""

from tests.support import split_files

MARKED = split_files(r'''
    #- cart.sh
    LIMIT=10  => constant LIMIT
    LIMIT=11
    export root="$(pwd)"  => variable root
    DEBUG=1 run 'total'

    # Adds them up.
    total() {  => function total
      local sum=0
      echo "$sum"
    }
    function cart::empty { :; }  => function cart::empty
    show-cart() { echo "$(total 42)"; }  # total  => function show-cart

    #- cart.ex
    defmodule Shop.Cart do  => module Shop.Cart
      @moduledoc """
      def total(example), do: 1
      """
      defstruct [:owner, items: []]  => field Shop.Cart.owner; field Shop.Cart.items
      @type t :: %__MODULE__{}  => type Shop.Cart.t
      @callback price(t) :: integer  => function Shop.Cart.price

      @doc "Adds them up."
      @deprecated "total"
      def total(cart) when is_map(cart) do  => function Shop.Cart.total
        sum(cart)
      end

      defp empty?([]), do: true  => function Shop.Cart.empty?
      defp empty?(_), do: 42 |> total  => function Shop.Cart.empty?
      defmacro twice(x), do: x  => macro Shop.Cart.twice
      test "adds" do  => test test adds
      end
    end

    #- cart.graphql
    type Cart implements Node {  => struct Cart
      "Adds them up."
      total(rate: Int): Int  => field Cart.total
    }
    extend type Cart { owner: ID @deprecated(reason: "total") }  => struct Cart; field Cart.owner
    interface Node { id: ID! }  => interface Node; field Node.id
    input Filter { least: Int }  => struct Filter; field Filter.least
    enum State { OPEN }  => enum State; variant State.OPEN
    union Thing = Cart  # total  => type Thing
    scalar Money  => type Money
    query Sum { cart { total(rate: 42) } }  => function Sum
    fragment Owned on Cart { owner }  => function Owned

    #- Cart.groovy
    import shop.*

    @Canonical(excludes = ['total'])
    class Cart extends Base  => class Cart
            implements Priced {
        static final int LIMIT = 10  => constant Cart.LIMIT
        Map<String, List<Item>> items = [:]  => field Cart.items
        def pattern = ~/[{"]/  // total  => field Cart.pattern
        Cart(List items) { this.items = items }  => constructor Cart.Cart

        /** Adds them up. */
        @Override
        BigDecimal total(rate = 1) {  => method Cart.total
            def sum = 0
            items.each(it) { sum += it }
        }
        def "sums it"() { println "is ${total(42)}" }  => test sums it
        enum State { OPEN(1), SHUT }  => enum Cart.State; variant Cart.State.OPEN; variant Cart.State.SHUT
    }
    interface Priced { int price() }  => interface Priced; method Priced.price
    def call(Map options) { }  => function call
    def greet = { name -> name }  => function greet
    task bundle(type: Zip) { }  => function bundle
    stage('build') { }

    #- cart.tf
    variable "region" {}  => variable var.region
    locals {
      # Adds them up.
      total = 1 + 2  => constant local.total
    }
    resource "aws_s3_bucket" "cart-logs" {  => struct aws_s3_bucket.cart-logs
      bucket = "${local.total}-42"
      dynamic "rule" {
        name = "total"  # total
      }
    }
    data "aws_ami" "base" {}  => struct data.aws_ami.base
    module "network" {}  => module module.network
    output "arn" { value = 1 }  => constant output.arn

    #- cart.lua
    local json = require("total")
    local insert = table.insert
    local Cart = {}  => variable Cart
    Cart.LIMIT = 10  => constant Cart.LIMIT

    --- Adds them up.
    local function total(items)  => function total
      local sum = 0
      return sum
    end
    function Cart.new() return total(42) end  => function Cart.new
    function Cart:empty() end  -- total  => method Cart.empty
    Cart.size = function() end  => function Cart.size
    return { load = function() end, [insert] = function() end }  => function load

    #- Cart.m
    #import "total.h"
    NS_ASSUME_NONNULL_BEGIN
    #define LIMIT 10  => macro LIMIT
    typedef NS_ENUM(NSInteger, State) {  => enum State
        StateOpen API_AVAILABLE(ios(9.0)) = 1,  => variant State.StateOpen
    };
    typedef void (^Done)(BOOL);  => type Done
    FOUNDATION_EXPORT NSString *const CartKey;  => variable CartKey
    @protocol Later;
    @protocol Priced <NSObject>  => interface Priced
    - (instancetype)initWithItems:(id)all rate:(int)rate NS_DESIGNATED_INITIALIZER;  => method Priced.initWithItems
    @end
    @interface Cart : NSObject {  => class Cart
        int _count;  => field Cart._count
    }
    #if TARGET_OS_IOS
    @property (nonatomic, copy, nullable) NSString *owner;  // total  => property Cart.owner
    #endif
    @end
    @implementation Cart (Sums)  => class Cart
    /// Adds them up.
    + (int)total:(int)rate {  => method Cart.total
        int sum = MOST_ITEMS;
        return sum;
    }
    @end
    static int twice(void) { return [Cart total:42]; }  => function twice
    NS_ASSUME_NONNULL_END

    #- Cart.ps1
    $script:Limit = $limits[0]  => variable Limit
    $script:limit = 'total'
    <#
    .SYNOPSIS
    Adds them up.
    #>
    function total {  => function total
        param([int]$Rate)
        $sum = "function hidden { `" "
        filter inner { }  => function total.inner
    }
    Function global:Get-Cart($id) { "is $(total 42)" }  # total  => function Get-Cart
    [Flags()] enum State { Open = 1; Shut }  => enum State; variant State.Open; variant State.Shut
    class Cart : Base {  => class Cart
        [ValidateNotNull()]
        hidden [string[]] $Items  => field Cart.Items
        Cart() { }  => constructor Cart.Cart
        static [int] Size() { return 1 }  => method Cart.Size
    }
    Describe 'carts' {  => test carts
        It "adds" -Skip { }  => test adds
    }

    #- postgres.sql
    CREATE TABLE IF NOT EXISTS shop."orders" (  => struct shop.orders
        id serial PRIMARY KEY,  => field shop.orders.id
        key varchar(9) DEFAULT '\',  => field shop.orders.key
        price numeric(9, 2),  -- total  => field shop.orders.price
        CONSTRAINT positive CHECK (price > 0)
    );
    ALTER TABLE orders ADD COLUMN note text, ADD CONSTRAINT one UNIQUE (id);  => field orders.note
    CREATE UNIQUE INDEX CONCURRENTLY by_key ON orders (key);  => constant by_key
    CREATE INDEX ON orders (price);

    -- Adds them up.
    CREATE OR REPLACE FUNCTION total(rate int) RETURNS int AS $body$  => function total
    DECLARE sum int;
    BEGIN
    CREATE TEMP TABLE scratch (n int);
    END;
    $body$ LANGUAGE plpgsql;
    DO $$ BEGIN CREATE TYPE state AS ENUM ('total'); END $$;  => type state
    CREATE MATERIALIZED VIEW ${schema}.sums AS (SELECT total(42));  => struct sums
    COMMENT ON TABLE orders IS $$CREATE TABLE quoted (n int)$$;
    COPY orders (key) FROM stdin;
    it's CREATE TABLE copied
    \.
    CREATE SEQUENCE numbers;  => constant numbers

    #- mysql.sql
    # total's table
    CREATE TABLE `orders` (  => struct orders
      `key` int COMMENT 'it\'s total',  => field orders.key
      KEY by_key (`key`)
    ) ENGINE=InnoDB;
    DELIMITER $$
    -- Adds them up.
    CREATE DEFINER=`root`@`localhost` FUNCTION total(rate INT) RETURNS INT  => function total
    BEGIN
      IF rate THEN SET @sum = CASE WHEN 1 THEN 2 END; END IF;
      RETURN @sum;
    END$$
    DELIMITER ;
    /*!50001 CREATE*/ /*!50001 VIEW `sums` AS select total(42) */;  => struct sums

    #- sqlite.sql
    CREATE TABLE [orders] ([id] INTEGER, bare DEFAULT 'total');  => struct orders; field orders.id; field orders.bare
    CREATE VIRTUAL TABLE notes USING fts5(body, tokenize='porter');  => struct notes; field notes.body
    /* Adds them up. */
    CREATE TRIGGER total AFTER INSERT ON orders BEGIN  => function total
      UPDATE orders SET id = 1;
      UPDATE orders SET sum = 2;
    END;
    DROP TRIGGER total; SELECT 42;

    #- cart.zig
    const std = @import("total");
    const Allocator = std.mem.Allocator;
    pub const limit = 10;  // total  => constant limit
    var count: u8 = 0;  => variable count
    const State = enum { open };  => enum State; variant State.open
    const Failure = error{Full};  => enum Failure; variant Failure.Full
    pub const Cart = struct {  => struct Cart
        items: []u8,  => field Cart.items

        /// Adds them up.
        pub fn total(rate: u8) u8 {  => method Cart.total
            const sum = rate;
            return sum;
        }
    };
    test "adds" {  => test test adds
        var got = Cart.total(42);
    }
''')
