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
