def test_namespaces_using_and_definitions_outside_the_class(check):
    check("""
        #- tax.hpp
        namespace shop::tax {
        int «rate»();
        class Table {
        public:
            int «1|lookup»(int key = 0) const;
            int twice() const;
        private:
            int $2size_;
        };
        }

        #- tax.cpp
        #include "tax.hpp"
        namespace shop { namespace tax {
        int $0rate() { return 1; }
        int Table::$1lookup(int key) const { return «2|size_» + «rate»(); }
        } }
        int shop::tax::Table::twice() const {
            return «1|lookup»() + «rate»();
        }

        #- main.cpp
        #include "tax.hpp"
        namespace fx { int rate() { return 2; } }
        namespace levy = shop::tax;
        using namespace shop;
        int main() {
            tax::«rate»();
            levy::«rate»();
            fx::rate();
            tax::Table table;
            return table.«1|lookup»(3);
        }
    """)


def test_overloads_and_constructors(check):
    check("""
        #- log.cpp
        #include <string>
        struct Entry {
            $3Entry() {}
            $4Entry(int level) {}
        };
        void $0add(int value) {}
        void $1add(const std::string& value) {}
        void $2add(const Entry& entry, bool flush) {}
        void run(std::string name) {
            «add»(1);
            «1|add»("text");
            «1|add»(name);
            «4|Entry» entry(2);
            «2|add»(entry, true);
            auto other = new «3|Entry»();
        }
    """)


def test_inheritance_templates_and_smart_pointers(check):
    check("""
        #- shapes.cpp
        #include <memory>
        struct Shape { virtual int $0area() const { return 0; } };
        struct Square : Shape {
            int $1area() const override { return Shape::«area»(); }
        };
        struct Field { int area() const { return 1; } };
        template <typename T> struct Box { T item; T& get() { return item; } };
        template <typename T> int any(T it) { return it.‹0,1|area›(); }

        int run(std::vector<std::unique_ptr<Shape>>& shapes, Box<Field> fields, Box<Square> squares) {
            for (auto& shape : shapes) shape->‹1|«area»›();
            fields.get().area();
            squares.get().‹«1|area»›();
            auto made = std::make_shared<Square>();
            auto later = [&] { return made->‹«1|area»›(); };
        }
    """)


def test_a_namespace_without_a_name_is_private_to_its_file(check):
    check("""
        #- a.cpp
        namespace { int $0helper() { return 1; } }
        int a() { return «helper»(); }

        #- b.cpp
        namespace { int helper() { return 2; } }
        int b() { return helper(); }
    """)


def test_a_call_finds_functions_through_its_arguments(check):
    check("""
        #- geo.hpp
        namespace geo {
        struct Point {};
        inline void $0show(Point p) {}
        inline void $2draw(const Point& p) {}
        }

        #- app.cpp
        #include "geo.hpp"
        namespace app {
        struct Pin : geo::Point {};
        void $1show(int n) {}
        void go(geo::Point p, Pin pin) {
            «show»(p);
            «show»(pin);
            «1|show»(1);
            app::«1|show»(1);
            «2|draw»(p);
        }
        template <class T> void any(T it) { ‹«1|show»›(it); }
        struct View { void show(geo::Point p) { show(p); } };
        }
    """)
