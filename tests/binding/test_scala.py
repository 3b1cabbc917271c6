from code_context.languages.reading import parse_file
from tests.binding.markers import listed
from tests.parsing.spans import spans_in


def test_packages_and_imports(check):
    check("""
        #- billing/package.scala
        package shop
        package object billing extends Rounding { def $0rate(region: String) = 1 }
        trait Rounding { def $1round = 2 }

        #- billing/Invoice.scala
        package shop
        package billing
        class Invoice(rate: Int) extends «2|Base» { val due = rate + «1|round» }
        val due = «rate»("EU")

        #- Base.scala
        package shop
        trait $2Base
        object Post { def $3rate(region: String) = 2 }

        #- Orders.scala
        package shop.orders
        import shop.billing.{«rate» => taxRate, _}
        import _root_.shop.Post
        class Order extends Base {
          val a = «taxRate»("EU") + «1|round»
          def b = { import Post.*; «3|rate»("EU") }
          def c = rate("hidden by the renaming")
          def d = { import shop.billing.«rate»; import Post._; «rate»("EU") }
        }
    """)


def test_exports_pass_members_on(check):
    check("""
        #- Copier.scala
        package office
        class Printer { def $0print() = 1; def $1status = 2 }
        object Tools { def $2staple = 3 }
        export Tools.*
        class Copier(printer: Printer, spare: Printer):
          export printer.«print» as run
          export spare.{«print» as _, *}

        #- Use.scala
        def use(c: office.Copier) = c.«run»() + c.«1|status» + office.«2|staple»
    """)


def test_a_class_and_its_companion_are_told_apart(check):
    check("""
        #- Money.scala
        case class $0Money($3cents: Long) { def $4plus(n: Long) = copy(«3|cents» = «3|cents» + n) }
        object $1Money {
          def $2apply(text: String): «Money» = new «Money»(«3|cents» = 1)
          val zero = «0,1|Money»(0L)
        }
        object Even { def $5unapply(n: Int): Option[«Money»] = None }

        #- Use.scala
        def f(any: Any, m: «Money») = {
          «1,2|Money»("1.00").«4|plus»(1)
          «1|Money».zero «4|plus» 2
          m.copy(«3|cents» = any match { case _ => 0 })
          any match {
            case whole @ «0,1|Money»(n) => whole.«4|plus»(n)
            case «5|Even»(half) => half.«3|cents»
          }
        }
    """)


def test_enums_and_their_cases(check):
    check("""
        #- Shape.scala
        enum Shape:
          case $0Dot
          case $1Circle($2radius: Int)
          def $3area = 0
        object Shape { val unit = «1|Circle»(«2|radius» = 1) }
        object Other { case object Dot }

        #- Use.scala
        import Shape.*
        def f(s: Shape) = s match
          case «Dot» | Other.Dot => Shape.«Dot».«3|area»
          case c: «1|Circle» => c.«2|radius» + c.«3|area»
    """)


def test_the_last_trait_comes_first_and_a_self_type_is_in_scope(check):
    check("""
        #- Log.scala
        trait Log { def $0write(f: Int => Int): Unit }
        trait Plain { def $1level = 1 }
        trait Loud { def $2level = 2 }
        class Both extends Plain with Loud { def f = super.«2|level» + super[Plain].«1|level» }
        trait Leveled { def level: Int }
        def h(it: Mixed) = it.«1|level»
        class Mixed extends Plain with Leveled
        trait Service { self: Log => def run() = { «‹3|write›»(_ + 1); self.«‹3|write›»(identity) } }
        class File extends Log { def $3write(f: Int => Int) = () }
        def g(log: Log) = log.«‹3|write›»(x => x)
    """)


def test_receivers_are_inferred(check):
    check("""
        #- Use.scala
        class Order(val next: Option[Order]) { def $0pay() = this; def self[A]: Order = this }
        class Bill { def pay() = 1 }
        class Box[A](a: A) { def map[B](f: A => B): Box[B] = ???; def foreach(f: A => Unit) = (); def get = a }
        def curried(n: Int)(f: Order => Int)(using Bill) = new Order(None)
        def use(orders: List[Order], byId: Map[Int, Order], either: Either[Bill, Order], box: Box[Order]) = {
          orders.head.«pay»().self.«pay»
          orders.filter(_.next.isEmpty).flatMap(_.next).map { o => o.«pay»() }
          orders(0).«pay»(); byId(1).«pay»(); byId.get(1).foreach(_.«pay»())
          byId.map { case (_, order) => order.«pay»() }
          orders.zipWithIndex.map((order, at) => order.«pay»())
          orders.foldLeft(0) { case (sum, order) => order.«pay»(); sum }
          for { a <- orders; b <- a.next if b.«pay»() != a; c = b } yield c.«pay»()
          for (held <- box) held.«pay»()
          box.map(_ => Bill()).get.pay()
          either.map(_.«pay»())
          either match { case Left(bill) => bill.pay(); case Right(order) => order.«pay»() }
          orders match { case first :: rest => first.next match { case Some(o) => o.«pay»() } }
          orders match { case a :: b :: rest => a.«pay»(); b.«pay»(); rest.head.«pay»() }
          byId.map { case (id, order) => id -> order }.values.head.«pay»()
          either.map(_ => Bill()) match { case Left(it) => it.‹pay›(); case Right(it) => it.pay() }
          total = orders.head.next match { case Some(o) => o.«pay»() }
          (??? : library.Ref[List[Bill]]).get.map(_.‹pay›())
          curried(1): order =>
            order.«pay»()
          summon[Order].«pay»(); s"${curried(1)(_ => 1).«pay»()}"
          library.fetch.‹pay›()
        }
    """)


def test_extensions_implicit_classes_and_conversions(check):
    check("""
        #- Syntax.scala
        package shop
        class Cart; class Rich { def $3boast = 1 }
        object Cart:
          extension (cart: Cart) def $0total = 1
          given Conversion[Cart, Rich] = ???
        object Syntax {
          extension (text: String) def $1total(rate: Int) = Cart()
          implicit class Counted(n: Int) { def $2total = 3 }
          implicit def enrich(flag: Boolean): Rich = ???
        }

        #- Use.scala
        package web
        import shop.Syntax._
        def f(cart: shop.Cart) = {
          cart.«total» + "a".«1|total»(2).«total» + 4.«2|total»
          cart.«3|boast» + true.«3|boast»
          unknown.‹0,1,2|total›
        }
    """)


def test_givens_and_local_definitions(check):
    check("""
        #- Show.scala
        trait Show[A] { def text(a: A): String }
        given $0ints: Show[Int] with { def text(a: Int) = ""; def $1width = 1 }
        def $2loop = «ints».«1|width»
        def f(loop: Int) = loop
        val g = {
          if «2|loop» > 1 then
            «3|loop»(1)
            def $3loop(n: Int): Int = «3|loop»(n)
          «2|loop»
        }
        def h(width: Int) = new Show[Int] { def $4width = 2; def text(a: Int) = s"$«4|width»" }
    """)


def test_overloads_are_chosen_by_their_arguments(check):
    check("""
        #- Log.scala
        object Log {
          def $0put(n: Int) = 1
          def $1put(text: String, level: Int = 0) = 2
          def $2put = 3
          def $3each(f: Int => Int) = «4|each»((a, b) => a)
          def $4each(f: (Int, Int) => Int) = «3|each»(_ + 1)
          «put»(1); «1|put»("a"); «1|put»(level = 1, text = "a"); «2|put»; ‹0,1,2|put›(unknown)
        }
    """)


def test_java_kotlin_and_scala_share_packages(check):
    check("""
        #- Cart.java
        package shop;
        public class Cart { public static Cart $0open() { return null; }
          public int $1size() { return Tax.«2|rate»(); } }

        #- Fees.kt
        package shop
        class Fees { fun $3flat() = Tax.«2|rate»() }

        #- Tax.scala
        package shop
        class Tax
        object Tax { def $2rate: Int = Cart.«open».«1|size» + new Fees().«3|flat»() }
    """)


def test_an_operator_is_used_by_its_assignment_too(engine, root):
    source = "class Bits { def |(b: Bits) = b }\nvar a = Bits()\nval b = a | a\ndef f() = a |= a\nval c = 1 | 2\n"
    project = engine.add(root, {"a.scala": source})
    assert listed(engine, project, "a.scala:1:|") == {"a.scala:3": "resolved", "a.scala:4": "resolved"}


def test_programs_start_at_main_methods_and_applications(engine, root):
    files = {
        "A.scala": "object A { def main(args: Array[String]) = () }",
        "B.scala": "@main def serve() = ()",
        "C.scala": "object C extends IOApp.Simple",
        "D.scala": "class D { def main(args: Array[String]) = () }",
    }
    found = engine.get_overview(engine.add(root, files)).entry_points
    assert [it.path for it in found] == ["A.scala", "B.scala", "C.scala"]


def test_the_blocks_of_a_suite_are_tests():
    source = 'class S extends Suite {\n test("adds") {}\n "A cart" should "be empty" in { val x = 1 }\n}'
    assert [(it.kind, it.name) for it in parse_file("S.scala", source).symbols[1:]] == [
        ("test", "test adds"),
        ("test", "A cart should be empty"),
    ]


ODD = """package `a b`
import x.{`type` as `é`, given}
class Größe[+F[_] <: G[?], `T`](val `val`: Int, `é`: => Int*) extends A(1)(2) with B derives C { `self` =>
  private[Größe] lazy val (Big @ _, `b`, c :: d) = s"$é ${`val`}" match { case r"a$x" | Some(`y`, z @ _*) => x }
  extension [A](a: A) def +:(n: Int) = for case (k, v) <- a; w = k do try -w catch case e: E => <a b={e}>{v}</a>
  given [T: Ord as o] => Ord[T] = new { def f = this(1) }
end Größe
"""


def test_every_span_spells_its_name_however_much_is_typed():
    for end in range(len(ODD) + 1):
        assert all(spelt == name for _, spelt, name in spans_in("a.scala", ODD[:end])), ODD[:end]
