def test_packages_imports_and_nested_types(check):
    check("""
        #- src/shop/tax/Rates.java
        package shop.tax;
        public class $0Rates {
            public static int $1standard() { return 20; }
            public static class $2Table {}
        }

        #- src/shop/tax/Report.java
        package shop.tax;
        class Report { «Rates».«2|Table» table; }

        #- src/shop/fx/Rates.java
        package shop.fx;
        public class Rates { static int standard() { return Rates.standard(); } }

        #- src/shop/App.java
        package shop;
        import shop.tax.*;
        import static shop.tax.«Rates».«1|standard»;
        class App extends «Rates» {
            int a = «1|standard»();
            int b = shop.fx.Rates.standard();
            «2|Table» table;
        }

        #- src/shop/Other.java
        package shop;
        import shop.tax.*;
        import com.vendor.Rates;
        class Other { Rates rates; }
    """)


def test_overloads_by_arity_and_evident_types(check):
    check("""
        #- Log.java
        import java.util.*;
        class Log {
            void $0add(int value) {}
            void $1add(long value) {}
            void $2add(String value) {}
            void $3add(Object value) {}
            void $4add(String format, Object... values) {}
            void $5add(Collection<String> values) {}
            void $6add(int[] values) {}

            void run(short small, Integer boxed, List<String> names, int[] numbers, Log other) {
                «add»(1);
                «add»(small);
                «add»(names.size() + 1);
                «1|add»(1L);
                «2|add»("a" + 1);
                «2|add»(names.get(0));
                «3|add»(boxed);
                «3|add»(other);
                «4|add»("%s %s", 1, 2);
                other.«5|add»(names);
                «6|add»(numbers);
                «add»(numbers[0]);
                ‹0,1,2,3,4,5,6|add›(Vendor.value());
                names.add("x");
            }
        }
    """)


def test_inheritance_generics_lambdas_and_fields(check):
    check("""
        #- Shapes.java
        import java.util.*;
        interface Shape { int $0area(); }
        class Square implements Shape {
            int $2area;
            public int $1area() { return «2|area»; }
        }
        class Box<T extends Shape> {
            T item;
            int size() { return item.‹1|«area»›(); }
        }
        class Uses {
            void run(Box<Square> box, List<Square> squares, int area) {
                box.item.‹«1|area»›();
                squares.forEach(it -> it.‹«1|area»›());
                squares.stream().map(Square::‹«1|area»›);
                for (var each : squares) each.«2|area» = area;
            }
        }
    """)


def test_constructors_annotations_and_enum_labels(check):
    check("""
        #- Kinds.java
        @interface $2Audited {}
        enum Level { $3LOW, HIGH }
        class Money {
            $0Money(int cents) {}
            $1Money() { «this»(0); }
        }
        @«2|Audited»
        class Price extends Money {
            Price() { «1|super»(); }
            Money of(Level level) {
                switch (level) {
                    case «3|LOW»: return null;
                }
                return new «Money»(5);
            }
        }
    """)


def test_patterns_of_every_form(check):
    check("""
        #- p/Event.java
        package p;
        sealed interface Event {
            record $0Opened(Door door, Event cause) implements Event {}
            record Boxed<T>(T held, Door... spares) implements Event {}
        }
        class Door { int $1width() { return 1; } }
        class Wall { int width() { return 2; } }

        #- p/Use.java
        package p;
        class Use {
            int on(Object o) {
                if (o instanceof Event.«Opened»(var door, Event.«Opened»(final Door inner, _))) {
                    return door.«1|width»() + inner.«1|width»();
                }
                return switch (o) {
                    case final Door d when d.«1|width»() > 1 -> d.«1|width»();
                    case @Checked Wall d -> d.width();
                    case p.Event.«Opened»(Door d, _) when isOpen -> d.«1|width»();
                    case Event.«Opened» _, Wall _ -> 0;
                    case Event.Boxed<Door>(var held, var spares) -> held.«1|width»() + spares[0].«1|width»();
                    default -> 0;
                };
            }
        }
    """)


def test_a_pattern_variable_hides_a_field_only_where_it_has_matched(check):
    check("""
        #- Use.java
        class Use {
            Object $0size;
            void a(Object o) {
                if (o instanceof Integer size && size > 1) { print(size); } else { print(«size»); }
                print(o instanceof Long size ? size : «size»);
                switch (o) { case Short size -> print(size); default -> print(«size»); }
                switch (o) { case Short size: print(size); break; default: print(«size»); }
                if (!(o instanceof String size) || size.isEmpty()) { print(«size»); return; }
                print(size);
            }
            void b(int count) {
                class Local { int $1count; int twice() { return 2 * «1|count»; } }
            }
        }
    """)


def test_a_call_on_an_enum_may_run_any_constants_override(check):
    check("""
        #- Gear.java
        enum Gear {
            LOW { int $0ratio() { return «2|base»(); } int $2base() { return 1; } },
            HIGH { int ratio() { return 2; } };
            abstract int $1ratio();
            static int sum(Gear gear) { return LOW.«1|‹ratio›»() + gear.«1|‹ratio›»(); }
        }
    """)


def test_the_syntax_of_java_25(check):
    check("""
        #- tax/module-info.java
        module shop.tax { exports shop.tax; provides shop.tax.Source with shop.tax.«Rates»; }

        #- tax/shop/tax/Rates.java
        package shop.tax;
        public class $0Rates { public $1Rates(int base) {} }

        #- other/Rates.java
        package other;
        public class Rates {}

        #- app/Reduced.java
        import module shop.tax;
        class Reduced extends «Rates» {
            Reduced(int base) { if (base < 0) throw new Error(); «1|super»(base); }
            Object make = (Function<Integer, Object>) «0,1|Rates»::new;
        }

        #- app/Main.java
        void main() { «2|greet»(«3|name»); }
        void $2greet(String whom) {}
        String $3name = "you";
    """)


def test_what_no_source_declares_rules_nothing_out(check):
    check("""
        #- shop/City.java
        package shop;
        class City { String $0code() { return ""; } }
        @Data class User extends com.vendor.Entity { City city; void f() { getCity().‹code›(); } }

        #- shop/Use.java
        package shop;
        import java.util.*;
        import shop.generated.Rows;
        class Use {
            void f(User user, Map.Entry<String, City> entry, List<City> all, com.vendor.Locale locale) {
                user.getCity().‹code›();
                ImmutableTrip.of().end().‹code›();
                Rows.first().‹code›();
                entry.getValue().‹code›();
                Collections.max(all).«code»();
                Collections.<City>emptyList().get(0).‹code›();
                locale.country().code();
            }
        }
    """)
