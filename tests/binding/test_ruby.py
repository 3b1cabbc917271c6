def test_constants_by_nesting_ancestry_and_reopening(check):
    check("""
        #- lib/shop/tax.rb
        module Shop
          class $0Tax
            $1LIMIT = 5
          end
        end

        #- lib/shop/vat.rb
        module Shop
          class Vat < «Tax»
            def limit = «1|LIMIT»
          end
        end

        #- lib/shop/parcel.rb
        class Shop::$2Parcel
        end
        module Other
          class Tax; end
          A = Tax
          B = ::Shop::«Tax»::«1|LIMIT»
          C = Shop::«2|Parcel»
        end
    """)


def test_bare_words_mixins_super_and_singletons(check):
    check("""
        #- store.rb
        class Store
          module Logs
            def $0log; end
          end
          include Logs
          def $1save
            «log»
            log = 1
            log
          end
          def self.$2save = new.«1|save»
          class << self
            def again = «2|save»
          end
        end

        #- cache.rb
        class Store
          def flush = «log»
        end
        class Cache < Store
          def save
            «1|super»
          end
        end
        class Other
          def log; end
          def run = log
        end
        Store.«2|save»
    """)


def test_receivers_are_typed_by_what_was_assigned_or_returned(check):
    check("""
        #- use.rb
        class Order
          def $1initialize(id); end
          def $0pay; end
        end
        class Bill
          def pay; end
        end
        class Shop
          attr_reader :order
          def initialize
            @order = «1|Order».new(1)
          end
          def bill = @bill ||= Bill.new
          def run(any)
            @order.«pay»
            order&.«pay»
            bill.‹pay›
            [order].each { |it| it.«pay» }
            [order].map(&:«pay»)
            any.‹pay›
            any.«pay» if any.is_a?(Order)
            order.send(:‹pay›)
          end
        end
    """)


def test_accessors_callbacks_and_specs(check):
    check("""
        #- user.rb
        class User < ApplicationRecord
          attr_accessor :$0name
          before_save :«1|tidy»
          validates :title
          def $1tidy
            self.«name» = "a"
            { «name»: }
          end
        end
        class Post
          def $2title; end
        end

        #- spec/user_spec.rb
        describe User do
          it "tidies" do
            described_class.new.«1|tidy»
          end
        end
    """)


def test_classes_that_a_call_makes(check):
    check("""
        #- fare.rb
        Fare = Struct.new(:$0base, :tip, keyword_init: true) do
          def $1total = «base» + tip
        end
        Point = Data.define(:$2x) { def $3total = «2|x» }
        class Ride < Struct.new(:$4base); end
        Express = Class.new(Fare) do
          def doubled = «1|total» * 2
        end

        #- ride.rb
        fare = Fare.new(«base»: 1)
        fare.«1|total»
        fare.«base» = 2
        Point.new(1).«3|total»
        Ride.new(1).«4|base»
        case fare
        in { ‹0,4|base›: 1 } then 1
        end
    """)


def test_endless_methods_and_anonymous_arguments(check):
    check("""
        #- pipe.rb
        class Pipe
          def $0halt(reason, &) = reason
          def todo = «halt» "later"
          def each_row(reason, &)
            «halt» reason, &
          end
        end
        Pipe.new.«halt» 1
    """)


def test_calls_that_syntax_hides(check):
    check("""
        #- count.rb
        class Count
          def $0total; end
          def total=(value); end
          def $1reset; end
        end
        class String
          def $2shout; end
        end
        class Panel
          def reset; end
          def run(other)
            Count.new.«total» += 1
            other.instance_eval { ‹1|reset› }
            "a".‹2|shout›
          end
        end
    """)


def test_an_attributes_variable_uses_it_and_a_specs_bare_word_does_not(check):
    check("""
        #- lib/search.rb
        class Search
          def initialize
            @«page» = 1
          end
          attr_reader :$0page
          def last? = @«page» > 9
        end
        class Other
          def initialize = @page = 2
        end
        module Browsing
          def $1page; end
        end

        #- spec/search_spec.rb
        describe "searching" do
          it("shows") { expect(‹1|page›).to be }
        end
    """)


def test_a_parameter_holds_what_its_callers_are_seen_to_pass(check):
    check("""
        #- config.rb
        class Config
          def $0host; end
        end
        class Other
          def $1host; end
        end

        #- commands.rb
        class Base
          def initialize(config)
            @config = config
          end

          def address = @config.«‹1|host›»
        end
        class Deploy < Base
          def initialize(config, role:)
            super(config)
            role.«‹1|host›»
          end

          def check(first, *rest, last) = [first.«‹1|host›», last.‹0,1|host›]
          def unused(config) = config.‹0,1|host›
        end

        #- main.rb
        config = Config.new
        Deploy.new(config, role: config).check(config, config, 1)
    """)


def test_a_capitalised_method_is_not_the_class_of_its_name(check):
    check("""
        #- money.rb
        class $0Money; end
        class Till
          def total = Money(1) + «Money».new
        end
    """)


def test_if_and_case_have_the_values_of_their_branches(check):
    check("""
        #- pick.rb
        class Config
          def $0host; end
        end
        def pick(given)
          first = if given then given else Config.new end
          second = case given
                   when nil then Config.new
                   else given
                   end
          [first.«host», second.«host»]
        end
    """)
