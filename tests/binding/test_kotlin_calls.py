"""Which of Kotlin's functions, extensions and overloads a call means."""


def test_a_builders_method_is_not_taken_for_the_standard_one_of_its_name(check):
    check("""
        #- a.kt
        import ui.Modifier
        fun Modifier.$0rounded() = this
        fun use(given: Modifier) = given.size(2).‹rounded›()
    """)


def test_a_call_passes_over_variables_that_cannot_be_called(check):
    check("""
        #- Options.kt
        class Check { operator fun invoke() {} }
        fun Command.$0option(name: String) = name
        fun $1label(text: String) = text
        fun $2verify() {}

        #- Command.kt
        class Command(val $3option: String, val $4verify: Check) {
            fun run(label: String) {
                «option»(«3|option»)
                «1|label»(label)
                «4|verify»()
            }
            fun other(label: (String) -> Unit, verify: Check) {
                label("a")
                verify()
            }
        }
    """)


def test_a_name_that_is_not_called_means_no_function(check):
    check("""
        #- Use.kt
        class Form
        fun Form.$0title() = ""
        fun Form.show() = «title»()
        fun Form.edit() = unknown { print(title) }
    """)


def test_a_property_that_holds_a_function_yields_to_an_extension_that_fits(check):
    check("""
        #- Option.kt
        class Option(val $1convert: (List<String>) -> Int)

        #- Use.kt
        fun Option.$0convert(block: () -> Unit) {}
        fun use(option: Option) {
            option.«convert» { }
            option.«1|convert»(listOf("a"))
        }
    """)


def test_an_import_hides_no_extension_of_another_receiver(check):
    check("""
        #- a/A.kt
        package a
        class Option
        fun Option.$0default() {}

        #- b/B.kt
        package b
        class Argument
        fun Argument.$1default() {}

        #- Use.kt
        import a.Option
        import a.«default»
        import b.*
        fun use(option: Option, argument: Argument) {
            option.«default»()
            argument.«1|default»()
        }
    """)


def test_extensions_are_told_apart_by_type_arguments_labels_and_a_last_lambda(check):
    check("""
        #- Use.kt
        class Order
        class Bill
        fun List<Order>.$0total() = 1
        fun List<Bill>.$1total(taxed: Boolean = true) = 2
        fun Order.$2ask(text: String = "", hidden: Boolean = false) {}
        fun Order.$3ask(count: Int = 0, block: () -> Unit = {}) {}
        fun use(orders: List<Order>, bills: List<Bill>, order: Order) {
            orders.«total»()
            bills.«1|total»()
            order.«2|ask»(hidden = true)
            order.«3|ask» { }
        }
        class Shop {
            fun open() = «4|greet»("a")
        }
        fun Shop.$4greet(name: String) {}
        fun Shop.greet() {}
    """)


def test_named_and_default_lambdas_know_their_parameters(check):
    check("""
        #- Use.kt
        class Order { fun $0pay() {} }
        class Bill { fun pay() {} }
        class Button(val label: String = "", val onClick: (Order) -> Unit)
        fun show(title: String = "", onPick: (Order) -> Unit, onDone: Order.() -> Unit = { «pay»() }) {}
        fun use() {
            show(onPick = { it.«pay»() })
            Button(onClick = { it.«pay»() })
        }
    """)


def test_values_pass_through_collections_and_star_projections(check):
    check("""
        #- Use.kt
        class Order(val next: Order?) { fun $0pay() {} }
        class Bill(val orders: List<Order>) { fun pay() {} }
        class Box<T : Order>(val held: T)
        fun use(bills: List<Bill>, byId: Map<String, Order>, things: List<Any>, box: Box<*>, order: Order) {
            bills.flatMap { it.orders }.forEachIndexed { _, each -> each.«pay»() }
            bills.associateWith { it.orders.first() }.values.last().«pay»()
            byId.entries.maxOf { it.value.«pay»() }
            byId.values.groupBy { 1 }.forEach { (_, group) -> group[0].«pay»() }
            things.filterIsInstance<Order>().fold(0) { _, each -> each.«pay»() }
            generateSequence(order) { it.next }.last().«pay»()
            (1 to order).second.«pay»()
            box.held.«pay»()
        }
    """)


def test_an_alias_passes_its_type_arguments_on(check):
    check("""
        #- Use.kt
        class Order { fun $0pay() {} }
        typealias Queue<T> = List<T>
        fun use(orders: Queue<Order>) = orders.first().«pay»()
    """)


def test_a_bare_call_goes_to_the_receiver_that_takes_its_arguments(check):
    check("""
        #- Use.kt
        class Writer { fun $1emit(text: String) {} }
        fun written(block: Writer.() -> Unit) = ""
        class Spec {
            fun $0emit(writer: Writer) {}
            fun text() = written { «emit»(this); «1|emit»("a") }
        }
    """)


def test_spread_arguments_enums_and_classes_choose_overloads(check):
    check("""
        #- Use.kt
        enum class Mode { OPEN }
        fun $0add(vararg modes: Mode) {}
        fun add(modes: Iterable<Mode>) {}
        fun $1of(type: KClass<*>) {}
        fun $2of(type: Class<*>) {}
        fun use(modes: Array<Mode>) {
            «add»(*modes)
            «add»(Mode.OPEN)
            «1|of»(Mode::class)
            «2|of»(Mode::class.java)
        }
    """)


def test_labels_of_a_bare_copy_and_of_two_constructors(check):
    check("""
        #- Use.kt
        data class Page(val $0title: String)
        fun Page.cleared() = copy(«title» = "")
        class Name(val $1text: String, val size: Int) {
            constructor(text: String) : this(text, 0)
        }
        val name = Name(‹1|text› = "a")
    """)


def test_a_smart_cast_of_this_chooses_the_extension(check):
    check("""
        #- Use.kt
        sealed class Member
        class Field : Member()
        fun Member.$0plain(): Member = when (this) {
            is Field -> «1|plain»()
            else -> «plain»()
        }
        fun Field.$1plain() = this
    """)
