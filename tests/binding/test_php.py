def test_namespaces_use_lines_and_the_global_fallback(check):
    check(r"""
        #- Billing/Tax.php
        <?php
        namespace Shop\Billing;
        class $0Tax { const $2LIMIT = 5; }
        function $1rate() {}
        function own(«Tax» $tax) { return «1|rate»() + «3|helper»(); }

        #- helpers.php
        <?php
        function $3helper() {}

        #- Orders.php
        <?php
        namespace Shop;
        use Shop\Billing\{«Tax» as Levy};
        use function Shop\Billing\«1|rate»;
        $a = new «Levy»();
        $b = Billing\«Tax»::«2|LIMIT»;
        $c = \Shop\Billing\«Tax»::class;
        $d = «1|rate»();

        #- Shipping.php
        <?php
        namespace Shop\Shipping;
        use Vendor\Tax;
        function rate() {}
        $a = new Tax(rate());
    """)


def test_receivers_are_typed_by_hints_doc_comments_and_assignments(check):
    check(r"""
        #- use.php
        <?php
        class Order { public function $0pay() {} public function again(): static {} }
        class Bill { public function pay() {} }
        class Shop {
            private $built;
            private \DateTime $date;
            /** @var Order[] */
            private array $all;
            public function __construct(private ?Order $given) { $this->built = new Order(); }
            /** @return array<int, Order> */
            private function load(): array {}
            /** @param Order|null $old */
            public function run($old, Bill $bill, $any, \DateTime $date) {
                $this->given?->again()->«pay»();
                $this->built->«pay»();
                $this->all[0]->«pay»();
                foreach ($this->load() as $id => $each) { $each->«pay»(); }
                $old->«pay»();
                $bill->pay();
                $date->pay();
                $any->‹pay›();
                if ($any instanceof Order) { $any->«pay»(); }
                if ($this->date instanceof Order) { $this->date->«pay»(); }
                ($old->pay)();
                /** @var Bill $found */
                $found = lookup();
                $found->pay();
                $later = fn(Order $it) => $it->«pay»();
                register([$old, '‹pay›']);
                register([Bill::class, 'pay']);
            }
        }
    """)


def test_inheritance_traits_statics_and_constructors(check):
    check(r"""
        #- store.php
        <?php
        trait Logs { function $0log() {} }
        class Store {
            use Logs { «log» as note; }
            public static $$2size = 0;
            function $3__construct() {}
            function $1size() { return self::$«2|size»; }
            static function make() { return new «3|static»(); }
        }
        class Cache extends Store {
            function size() {
                $this->«log»();
                $this->«note»();
                return parent::«1|size»();
            }
        }
        $a = new «3|Cache»();
        $b = new class extends Store { function run() { $this->«log»(); } };
    """)


def test_named_arguments_use_promoted_properties(check):
    check("""
        #- a.php
        <?php
        #[Attribute]
        class Book {
            function __construct(readonly string $$0title, public private(set) int $$1new = 0, int $pages = 0) {}
            static function blank() { return new static(«title»: ''); }
            function renamed() { return clone($this, ['«title»' => 'a']); }
        }
        class Novel extends Book { function __construct($title) { parent::__construct(«title»: $title); } }
        class Essay extends Book {}
        function show($title) {}

        #[Book(«title»: 'a')]
        function use_them($class) {
            new Book(pages: 1, «1|new»: 2, «title»: 'b');
            new Essay(«title»: 'c');
            new Novel(title: 'd');
            new class(«title»: 'e') extends Book {};
            new $class(‹title›: 'f');
            show(title: 'g');
        }
    """)


def test_hooks_pipes_and_first_class_callables(check):
    check("""
        #- a.php
        <?php
        class Money { function $0round(): Money {} }
        class Time { function round() {} }
        function $1price(Time $at): Money {}
        class Base { public Money $$2total; function $3get() {} }
        class Cart extends Base {
            public Money $total {
                get => parent::$«2|total»::get()->«round»();
                set(Time $given) { $given->round(); }
            }
            function __construct(public Money $tax { set => $value->«round»(); }) {}
            function f(Time $at) {
                ($at |> «1|price»(...))->«round»();
                $later = new Money()->«round»(...);
                $later()->«round»();
            }
        }
    """)


def test_a_variable_that_may_change_rules_nothing_out(check):
    check("""
        #- a.php
        <?php
        class A { function run() {} }
        class B { function $0run() {} }
        $outer = new A;
        function scopes() { $outer->‹run›(); $own = new A; $own->run(); return fn() => $own->run(); }
        function loop(A $x) { while (more()) { $x->‹run›(); $x = next_one(); } }
        function closure() { $x = new A; $f = function () use (&$x) { $x = make(); }; $f(); $x->‹run›(); }
        function alias() { $x = new A; $y = &$x; $y = make(); $x->‹run›(); }
        function kept() { static $x = new A; $x->‹run›(); global $g; $g->‹run›(); }
        function caught() { $x = new A; try { go(); } catch (Throwable $x) {} $x->‹run›(); }
        function added() { $all = [new A]; $all[] = make(); $all[1]->‹run›(); }
        function named(string $class) { $class::‹run›(); (new $class)->‹run›(); }
        function tested(A $x) { $x->run(); if ($x instanceof B) { $x->«run»(); } }
        function matched($n) { (match ($n) { 1 => new A, default => new B })->«run»(); }
    """)


def test_a_doc_comment_names_the_subtype_of_a_declared_type(check):
    check("""
        #- Render.php
        <?php
        class Node {}
        class Heading extends Node { function $0level() {} }
        class Floor { function $1level() {} }

        /** @param Heading $node */
        function render(Node $node) { return $node->«level»(); }
    """)
