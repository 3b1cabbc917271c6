def test_packages_imports_and_aliases(check):
    check("""
        #- billing/Tax.kt
        package shop.billing
        fun $0rate(region: String) = 1
        const val $1LIMIT = 5

        #- billing/Invoice.kt
        package shop.billing
        val due = «rate»("EU")
        fun local(rate: (String) -> Int) = rate("EU")
        val text = "at most $«1|LIMIT»"

        #- Orders.kt
        package shop
        import shop.billing.«rate» as taxRate
        import shop.billing.*
        val a = «taxRate»("EU")
        val b = «1|LIMIT»
        val c = listOf("EU").map(::«taxRate»)

        #- Shipping.kt
        package shop.shipping
        fun rate(parcel: String) = 2
        val cost = rate("small")
    """)


def test_receivers_are_typed_by_declarations_casts_and_collections(check):
    check("""
        #- Use.kt
        class Order(val next: Order?) {
            fun $0pay() {}
        }
        class Bill {
            fun pay() {}
        }
        class Use(private val given: Order, first: Order) {
            val late by lazy { Order(null) }
            val byId = mutableMapOf<String, Order>()
            init {
                first.«pay»()
            }
            fun load() = Order(null)
            fun run(orders: List<Order>, any: Any, bill: Bill) {
                given.next?.next!!.«pay»()
                late.«pay»()
                byId["a"]?.«pay»()
                load().«pay»()
                bill.pay()
                for (each in orders) each.«pay»()
                for ((key, value) in byId) value.«pay»()
                orders.filter { it.next != null }.forEach { it.«pay»() }
                orders.forEach(Order::«pay»)
                if (any is Order) any.«pay»()
                when (any) {
                    is Order -> any.«pay»()
                    is Bill -> any.pay()
                }
                (any as? Bill)?.pay()
                inject<Order>().‹pay›()
            }
        }
    """)


def test_scope_functions_and_lambdas_with_a_receiver(check):
    check("""
        #- Use.kt
        class Page {
            var $1title = ""
            fun $0render() {}
        }
        fun page(size: Int = 1, build: Page.() -> Unit): Page = Page()
        fun each(visit: (Page) -> Unit) {}
        class Use {
            fun render() {}
            fun run(given: Page) {
                page { «render»() }
                page(2) { «1|title» = "a" }
                each { it.«render»() }
                each { render() }
                given.apply { «1|title» = "b" }.«render»()
                given.let { it.«render»() }
                with(given) { «render»() }
                render()
            }
        }
    """)


def test_extensions_follow_imports_and_the_receivers_type(check):
    check("""
        #- text/Slugs.kt
        package text
        open class Entity {
            val $3id = 1
        }
        class Order : Entity()
        fun String.$0slug() = this
        fun Entity.$1slug() = «3|id».toString().«slug»()
        val Entity.$2label: String
            get() = this.«1|slug»()

        #- Use.kt
        import text.Order
        import text.«0,1|slug»
        import text.«2|label»
        fun use(order: Order, name: String) {
            name.«slug»()
            order.«1|slug»()
            order.«2|label»
        }

        #- Unrelated.kt
        fun unrelated(name: String) = name.slug()
    """)


def test_overloads_defaults_constructors_and_companions(check):
    check("""
        #- Log.kt
        data class Entry(val $3level: Int)
        open class Log(name: String) {
            $2constructor(level: Int) : this("a")
            fun $0write(value: Int) {}
            fun $1write(entry: Entry, flush: Boolean = false) {}
            companion object {
                fun $4create() = «2|Log»(1)
            }
        }
        class FileLog : «2|Log»(2)
        fun use(entry: Entry) {
            val log = Log.«4|create»()
            log.«write»(1)
            log.«1|write»(entry)
            log.«1|write»(flush = true, entry = entry)
            Log("b")
            Entry(«3|level» = 1)
            entry.copy(«3|level» = 2)
        }
    """)


def test_inheritance_objects_and_java(check):
    check("""
        #- Store.java
        package shop;
        public class Store { public void $0save() {} }

        #- Cache.kt
        package shop
        enum class Colour { $2RED, BLUE }
        object Cache : Store() {
            override fun save() {
                super.«save»()
            }
            fun $1clear(colour: Colour = Colour.«2|RED») {}
        }
        val stub = object : Store() {
            fun twice() = «save»()
        }
        fun use() = Cache.«1|clear»()

        #- Use.java
        package shop;
        class Use { Object a = Colour.«2|RED»; }
    """)


def test_javas_accessors_are_kotlins_properties(check):
    check("""
        #- Store.java
        public class Store {
            private int size;
            public int $0getSize() { return size; }
            int use(Cart cart) { return cart.«1|getTotal»(); }
        }

        #- Cart.kt
        class Cart(val $1total: Int) {
            class $2Line
            fun first() = «2|Line»()
            fun room(store: Store) = store.«size»
        }
    """)
