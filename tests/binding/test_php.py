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
