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


def test_context_parameters_guards_and_backing_fields(check):
    check("""
        #- a.kt
        class $0Log { fun $1note() {}; val $2isOn = true }
        class Other { fun note() {}; val isOn = false }
        class Till(given: «Log») {
            context(log: «Log», _: Other) fun ring() = log.«1|note»()
            context(log: Other)
            val total get() = log.note()
            context(«Log») fun old() = «1|note»()
            fun run(block: context(«Log») () -> Unit) {}
            val logs: Any
                field = given

            fun see(x: Any, log: Other) = when (x) {
                is «Log» if x.«2|isOn» -> x.«1|note»()
                is Other if (x.isOn) -> x.note()
                else if log.isOn -> logs.«1|note»()
                else -> log.note()
            }
        }
    """)


def test_generic_calls_are_not_comparisons(check):
    check("""
        #- a.kt
        class $0Box<T>(val item: T) { fun $1open() {} }
        class Pen { fun $2write() {} }
        inline fun <reified T> $3make(block: () -> Unit = {}): T = TODO()
        fun use(pen: Pen) {
            «3|make»<Pen> { }.«2|write»()
            «Box»<Pen>(pen).item.«2|write»()
            val pair = 1 to «3|make»<«Box»<Pen>,>()
            val (_, box) = pair
            box.«1|open»()
            mapOf("a" to pen)["a"]?.«2|write»()
        }
    """)


def test_smart_casts_hold_where_their_tests_do(check):
    check("""
        #- a.kt
        class Denied : Exception() { fun $0reason() = 1 }
        class Lost : Exception() { fun reason() = 2 }
        class Failure(val cause: Exception) {
            fun a() = if (cause is Denied) cause.«reason»() else 0
            fun b(other: Failure) = other.cause is Denied && other.cause.«reason»() > 0
            fun c(error: Exception): Int {
                if (error is Lost) return error.reason()
                if (error !is Denied) return 0
                return error.«reason»()
            }
            fun d(error: Exception): Int {
                require(error is Denied)
                return error.«reason»()
            }
            fun e(error: Exception) = when (error) {
                !is Denied -> 0
                else -> error.«reason»()
            }
            fun f() {
                var error: Exception = Exception()
                error = Denied()
                error.«reason»()
            }
        }
        fun Exception.g() = if (this is Denied) «reason»() else 0
    """)


def test_named_arguments_use_the_properties_that_they_set(check):
    check("""
        #- a.kt
        open class Named(val $0title: String)
        data class Book(val $1title: String, val pages: Int = 0)
        class Chapter(title: String) : Named(«title» = title)
        enum class Shelf(val $2size: Int) { TOP(«2|size» = 1) }
        annotation class Tag(val $3key: String)
        fun show(title: String) {}

        @Tag(«3|key» = "a")
        fun use(book: Book, lost: Missing) {
            Book(pages = 1, «1|title» = "a")
            book.copy(«1|title» = "b")
            lost.get().copy(‹0,1|title› = "c")
            Chapter(title = "d")
            show(title = "e")
            lost.show(title = "f")
        }
    """)


def test_receivers_that_are_unknown_or_labelled(check):
    check("""
        #- a.kt
        class Form { var $0name = "" }
        fun form(block: Form.() -> Unit) {}
        class Page {
            var $1name = ""
            fun a(lost: Missing) = lost.get().apply { «1|‹name›» = "" }
            fun b() = form { this@Page.«1|name» = this@form.«name» }
            fun Form.c() = listOf(1).map { this@c.«name» }
            fun d() = $$"$name $$«1|name» ${name}" + "\\\\$«1|name» \\$name ${"$«1|name»"}"
        }
    """)


def test_companions_enum_entries_and_java_callers(check):
    check("""
        #- shop/Util.kt
        package shop
        fun $0tidy() {}
        open class Maker { fun $1make() {} }
        class Cart : Exception() { companion object Factory : Maker() { fun $2empty() {} } }
        enum class Gear { LOW { override fun $3ratio() = 1 }; abstract fun ratio(): Int }
        fun use(gear: Gear) { Cart.«1|make»(); Cart.Factory.«2|empty»(); Gear.LOW.‹3|ratio›(); gear.‹3|ratio›() }

        #- shop/Names.kt
        @file:JvmName("Naming")
        package shop
        fun $4label() {}

        #- shop/Old.java
        package shop;
        class Old { void f() { UtilKt.«tidy»(); Naming.«4|label»(); } }
    """)
