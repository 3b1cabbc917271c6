import pytest

from code_context.languages.reading import parse_file
from code_context.languages.roles import role_of
from tests.binding.markers import listed


def test_packages_prefixes_combinators_and_exports(check):
    check("""
        #- pubspec.yaml
        name: shop

        #- lib/src/tax.dart
        int $0rate(String region) => 1;
        const $1limit = 5;

        #- lib/src/post.dart
        int $2rate(String size) => 2;

        #- lib/shop.dart
        export 'src/tax.dart' show «rate»;
        export 'src/post.dart' hide «2|rate»;
        export 'shop.dart';

        #- bin/main.dart
        import 'package:shop/shop.dart';
        import 'package:shop/src/tax.dart' as tax;
        import '../lib/src/post.dart' as post;
        import 'package:other/other.dart' as other;
        import 'package:limits/limits.dart';
        main() {
          «rate»('EU') + tax.«rate»('EU') + post.«2|rate»('small') + other.rate('x');
          print('at most ${tax.«1|limit»}, not $limit');
          ['EU'].map(«rate»);
          for (final rate in [1]) rate;
        }
    """)


def test_namesake_packages_are_told_apart_by_path_dependencies(check):
    check("""
        #- a/tax/pubspec.yaml
        name: tax
        #- a/tax/lib/tax.dart
        int $0rate() => 1;
        #- b/tax/pubspec.yaml
        name: tax
        #- b/tax/lib/tax.dart
        int $1rate() => 1;
        #- b/shop/pubspec.yaml
        name: shop
        dependencies:
          tax: {path: ../../a/tax}
        #- b/shop/lib/cart.dart
        import 'package:tax/tax.dart';
        final due = «rate»();
    """)


def test_parts_share_a_librarys_imports_and_private_names(check):
    check("""
        #- tax.dart
        int $0rate() => 1;
        int _hidden() => 1;

        #- cart.dart
        library shop.cart;
        import 'tax.dart' as tax;
        part 'lines.dart';
        part 'totals.dart';
        int $1_hidden() => «2|_sum»();
        class Cart { int $3_size = 0; }

        #- lines.dart
        part of 'cart.dart';
        int $2_sum() => «1|_hidden»() + tax.«rate»();

        #- totals.dart
        part of shop.cart;
        f(it) => «2|_sum»() + it.‹3|_size›;

        #- other.dart
        import 'cart.dart';
        f(it) => it._size;
    """)


def test_a_missing_file_or_pubspec_proves_nothing(check):
    check("""
        #- lib/tax.dart
        int $0rate() => 1;
        class Table { int $1size = 1; }

        #- lib/a.dart
        import 'generated.dart';
        import 'gone.dart' as gone;
        f(Made made) => ‹rate›() + gone.‹rate›() + made.‹1|size›;

        #- lib/b.dart
        import 'package:shop/tax.dart';
        f() => «rate»();

        #- lib/c.dart
        part of 'gone.dart';
        f() => ‹rate›();
    """)


def test_each_file_of_a_conditional_import_counts(check):
    check("""
        #- stub.dart
        void $0open() {}
        #- io.dart
        void $1open() {}
        #- main.dart
        import 'stub.dart' if (dart.library.io) 'io.dart';
        main() => «0,1|open»();
    """)


def test_an_import_hides_an_inherited_member_but_not_an_own_one(check):
    check("""
        #- log.dart
        void $0log() {}
        #- shop.dart
        import 'log.dart';
        class Base { void $1log() {} void $2save() {} }
        class Cart extends Base { f() { «log»(); this.«1|log»(); «2|save»(); } }
        class Bill { void $3log() {} f() => «3|log»(); }
    """)


def test_the_last_mixin_wins(check):
    check("""
        #- shop.dart
        class Base { void $0save() {} }
        mixin Loud on Base { void $1save() => super.«save»(); }
        mixin Quiet on Base { void $2save() {} }
        class Cart extends Base with Loud, Quiet {}
        class Bill = Base with Quiet, Loud;
        f(Cart cart) => cart.«2|‹0|save›»();
        g(Bill bill) => bill.«1|‹0|save›»();
    """)


def test_receivers_are_typed_through_cascades_generics_and_the_sdk(check):
    check("""
        #- shop.dart
        class Cart { int $0total() => 0; Bill bill = Bill(); Cart operator +(Cart other) => this; }
        class Bill { int $1total() => 0; }
        class Box<T> { Box(this.item); final T item; }
        typedef Visit = void Function(Cart cart);
        void each(Visit visit, {void Function(Bill)? then}) {}
        f(List<Cart> carts, Map<String, Bill> bills, Future<Cart> later, Stream<Bill> stream, dynamic any) async {
          final cart = Cart()..«total»()..bill.«1|total»()..bill = (Bill()..«1|total»());
          cart.«total»() + (cart + cart).«total»() + (await later).«total»() + Box(cart).item.«total»();
          carts.first.«total»() + carts[0].«total»() + bills['a']!.«1|total»();
          carts.where((it) => it.«total»() > 0).map((it) => it.bill).toList().last.«1|total»();
          bills.forEach((_, bill) => bill.«1|total»());
          for (final entry in bills.entries) entry.value.«1|total»();
          await for (final bill in stream) bill.«1|total»();
          later.then((it) => it.«total»());
          [any].whereType<Bill>().single.«1|total»();
          each((it) => it.«total»(), then: (it) => it.«1|total»());
          final chosen = any && any ? cart : cart;
          chosen.«total»() + any.‹0,1|total›();
        }
    """)


def test_a_generic_call_is_no_comparison(check):
    check("""
        #- shop.dart
        class Box<T> { $0Box(int size); int $1open() => 1; static Box<T> $2of<T>(int size) => throw size; }
        f(int a, int b) {
          final one = «Box»<String>(4), two = Box.«2|of»<List<int>>(a);
          one.«1|open»() + two.«1|open»() + «Box»<void>(a).«1|open»();
          return a < b && b>(a);
        }
    """)


def test_flutters_generics_are_followed_without_its_source(check):
    check("""
        #- page.dart
        import 'package:flutter/material.dart';
        class Page extends StatefulWidget { final String $0title = ''; }
        class Cart { String $1title = ''; }
        extension on BuildContext { Cart get $2cart => Cart(); }
        class _State extends State<Page> with TickerProviderStateMixin {
          final held = ValueNotifier(Cart());
          final provider = Provider((_) => Cart());
          build() => [
            AppBar(title: Text(widget.«title»)),
            context.«2|cart».«1|title»,
            held.value.«1|title»,
            context.read<Cart>().«1|‹0|title›»,
            watch(provider).‹0,1|title›,
          ];
        }
    """)


def test_extensions_apply_by_receiver_and_import(check):
    check("""
        #- text.dart
        extension Text on String { int get $0size => length; int twice() => «size» * 2; }
        extension Lists<T> on List<T> { int get $1size => length; T get head => this[0]; }
        #- unused.dart
        extension Other on String { int get $2size => 0; }
        #- shop.dart
        import 'text.dart' as text;
        class Cart { int $3total() => 0; int f() => «4|doubled»; }
        extension on Cart { int $5total() => 1; int get $4doubled => this.«3|total»() + f(); }
        f(List<Cart> carts) => 'a'.«size» + text.Text('a').«size» + carts.«1|size» + carts.head.«3|total»();
    """)


def test_constructors_and_the_fields_that_labels_set(check):
    check("""
        #- shop.dart
        int $4parse() => 1;
        class Cart {
          final int $0size;
          $1Cart({required this.«size»});
          Cart.$2sized({int size = 0}) : «size» = size;
          factory Cart.$3parse() => «1|Cart»(«size»: «4|parse»());
          Cart.none() : «1|this»(«size»: 0);
          factory Cart.other() = Cart.«2|sized»;
        }
        class Bag extends Cart {
          Bag({required super.«size»}) : assert(«size» > 0);
          Bag.big() : super.«2|sized»(size: 9);
        }
        final all = [Bag(«size»: 1), const Cart.«2|sized»(size: 1), Cart.«3|parse»().«size», «1|Cart».new];
    """)


def test_primary_constructors(check):
    check("""
        #- shop.dart
        class Base.$3tagged({required var String $2tag});
        class const Cart<T>(final int $0size, int count, {required super.«2|tag», final T? $4_note}) extends Base {
          final int $1count = count + «size»;
          this : super.«3|tagged»() { print(count); }
          new $5empty() : this(0, 0, «2|tag»: '}', «4|note»: null);
          factory $6full() => .«5|empty»();
          int get twice => «1|count» * 2;
        }
        enum Size(final int $7grams) { small(1); }
        f() => Cart.«6|full»().«size» + Size.small.«7|grams»;
    """)


def test_patterns_records_and_promotion(check):
    check("""
        #- shop.dart
        sealed class Shape {}
        class Disc extends Shape { int $0size = 1; Box box = Box(); }
        class Box extends Shape { int $1size = 1; }
        enum Side { $2left, right }
        (Disc, {Box box}) pair() => (Disc(), box: Box());
        class Holder { final Shape _shape = Box(); f() => _shape is Box ? _shape.«1|size» : 0; }
        f(Shape shape, Object any, Side side) {
          final (disc, :box) = pair();
          disc.«size» + box.«1|size» + pair().box.«1|size»;
          if (shape case Disc(:final «size», box: Box(«1|size»: > 1)) when size > 1) shape.«size»;
          switch (shape) {
            case Disc(:var box): box.«1|size»;
            case Box it: it.«1|size»;
          }
          switch (side) { case Side.«2|left»: case .«2|left»: }
          if (any is Disc && any.«size» > 1 || side == .«2|left») any.‹0,1|size›;
          if (any is! Box) return;
          any.«1|size»;
        }
        g(Shape shape) {
          switch (shape) { case Disc(): return; case Box(): }
          shape.«1|‹0|size›»;
        }
    """)


def test_tests_are_symbols_and_reach_what_they_call(engine, root):
    files = {
        "lib/cart.dart": "int total() => 0;\n",
        "test/cart_test.dart": "import '../lib/cart.dart';\nmain() {\n  test('adds', () {\n    total();\n  });\n}\n",
    }
    (use,) = engine.find_references(engine.add(root, files), "total").references
    assert (use.line, use.symbol) == (4, "test adds")


@pytest.mark.parametrize(("more", "unused"), [("", ["_old"]), ("publish_to: 'none'", ["_old", "spare"])])
def test_only_an_applications_public_names_can_be_dead(engine, root, more, unused):
    code = "import 'package:flutter/widgets.dart';\nmain() => Page().twice;\nspare() {}\n_old() {}\n"
    code += "extension Twice on Page {\n  int get twice => 2;\n}\n"
    code += "class Page extends StatelessWidget {\n  @override\n  build(context) {}\n}\n"
    project = engine.add(root, {"pubspec.yaml": f"name: shop\n{more}\n", "lib/main.dart": code})
    assert sorted(it.qualified_name for it in engine.find_dead_code(project).candidates) == unused


def test_a_call_of_a_route_is_found(engine, root):
    files = {
        "app.py": 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/api/carts/{id}")\ndef read(id): ...\n',
        "cart.dart": "a(id) => dio.get('/api/carts/$id');\nb(id) => http.get(Uri.parse('/api/carts/${id}'));\n",
    }
    found = listed(engine, engine.add(root, files), "GET /api/carts/7")
    assert found == {"cart.dart:1": "resolved", "cart.dart:2": "resolved"}


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("lib/cart.g.dart", "generated"),
        ("lib/cart.freezed.dart", "generated"),
        ("integration_test/app.dart", "test"),
        ("lib/samples/cart.dart", "source"),
        ("example/lib/main.dart", "example"),
    ],
)
def test_roles(path, role):
    assert role_of(path) == role


@pytest.mark.parametrize(
    "source",
    [
        "class A; mixin M; extension type Id(final int value); extension E on A; class B = A with M;",
        "class A<T extends List<T>>._(var int a, [final b = '(']) implements I<(int, int)>;",
        "class A { external factory({int a}); @b const new c(); f() => new D(); g() => a ? this : b; }",
        "/* /* class A(; */ */ var a = '''class B(${'}'}''', b = r'\\'; class C(final int c);",
    ],
)
def test_syntax_that_is_newer_than_the_grammar(source):
    assert parse_file("a.dart", source).error_lines is None
