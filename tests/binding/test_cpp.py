import pytest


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


@pytest.mark.parametrize("needs_repair", ["", "API_EXPORT Other* open_other();"])
def test_the_body_of_a_test_sees_the_members_of_its_fixture(check, needs_repair):
    check(f"""
        #- store_test.cc
        struct $0Store {{ void $1put(); }};
        void $2repair() {{}}
        struct $3StoreTest : testing::Test {{ «Store» store; void $4repair(); }};
        TEST_F(«3|StoreTest», Store) {{ store.«1|put»(); «4|repair»(); }}
        TEST_CASE_METHOD(«3|StoreTest», "puts") {{ this->store.«1|put»(); }}
        BOOST_FIXTURE_TEST_CASE(repair, «3|StoreTest») {{ «4|repair»(); }}
        TEST(Store, put) {{ «2|repair»(); }}
        {needs_repair}
    """)


def test_a_nested_class_may_be_defined_outside_its_holder(check):
    check("""
        #- table.h
        struct Base { void $3flush(); };
        class Table {
            struct «Rep»;
            enum { $2limit = 4 };
            static const int sizes[«2|limit»];
            std::unique_ptr<«Rep»> rep;
            int size();
        };
        #- table.cc
        #include "table.h"
        struct Table::$0Rep : Base { int $1count = «2|limit»; };
        const int Table::sizes[«2|limit»] = {«2|limit»};
        int Table::size() { rep->«3|flush»(); return rep->«1|count»; }
    """)


def test_an_opaque_type_is_named_by_its_typedef_and_has_the_members_of_its_struct(check):
    check("""
        #- db.h
        typedef struct db_t $0db_t;
        #- db.cc
        #include "db.h"
        struct db_t { int $1open; };
        int is_open(«db_t»* db) { return db->«1|open»; }
    """)


def test_a_prototype_that_takes_a_function_is_that_of_its_definition(check):
    check("""
        #- walk.h
        struct Tree { void «each»(bool (*visit)(int)); void each(bool (*visit)(int, int)); };
        #- walk.cc
        #include "walk.h"
        void Tree::$0each(bool (*visit)(int)) {}
        void Tree::each(bool (*visit)(int, int)) {}
    """)


def test_a_subscript_on_a_pointer_is_not_that_of_its_target(check):
    check("""
        #- a.cc
        struct Cell { int $0size(); };
        struct Row { Cell operator[](int at); int $1size(); };
        struct $2Narrow { int $3width(); };
        struct Wide : «2|Narrow» {};
        int f(const Row* rows, Row row, Wide wide) {
            return rows[0].«1|size»() + row[0].«size»() + rows[0][1].«size»() + wide.«2|Narrow»::«3|width»();
        }
    """)


def test_overloads_that_differ_in_unknown_types_are_only_possible(check):
    check("""
        #- a.cc
        struct Key {};
        void $0show(std::vector<Key>::iterator at) {}
        void $1show(std::vector<Key>::reverse_iterator at) {}
        void f(std::vector<Key> keys) { ‹0,1|show›(keys.rbegin()); }
    """)


def test_macros_after_a_comment_and_after_an_array_are_uses(check):
    check("""
        #- a.h
        #define $0LIB_EXPORT
        #define $1GUARDED_BY(lock) __attribute__((guarded_by(lock)))
        class Cache { int $2mutex; int hits[4] «1|GUARDED_BY»(«2|mutex»); };
        // Makes one.
        «LIB_EXPORT» Cache* make_cache(int size);
    """)


@pytest.mark.parametrize(
    "sign", ["#include <string>", "std::string text();", "struct Wide : Narrow {};", "int f(int a = 0);"]
)
def test_a_header_of_structs_is_told_from_one_of_c(check, sign):
    check(f"""
        #- piece.h
        {sign}
        struct Piece {{ static int $0size(Piece& piece) {{ return 0; }} }};
        #- a.cc
        #include "piece.h"
        int f(Piece piece) {{ return Piece::«size»(piece); }}
    """)


def test_iterators_and_smart_pointers_that_are_written_out_reach_their_content(check):
    check("""
        #- a.cc
        struct Edge { int $0id; };
        struct Node { int $1id; };
        typedef std::map<Edge*, Node> Ends;
        int f(std::vector<Edge*>::const_iterator edge, Ends::iterator end) {
            auto made = std::unique_ptr<Node>(new Node);
            return (*edge)->«id» + end->first->«id» + end->second.«1|id» + made->«1|id»;
        }
    """)


def test_text_fits_no_list_of_arguments_and_no_class_that_cannot_be_made_from_it(check):
    check("""
        #- a.cc
        struct Node { Node(std::string path, int bits); };
        struct Piece { Piece(const char* text); };
        void $0warn(const char* format, va_list arguments) {}
        void $1warn(const char* format, ...) {}
        void $2add(Node* node) {}
        void $3add(const std::string& path) {}
        void $4put(Node* node) {}
        void $5put(Piece path) {}
        void f(va_list rest) { «warn»("%s", rest); «1|warn»("%s", "a"); «3|add»("a"); «5|put»("a"); }
    """)
