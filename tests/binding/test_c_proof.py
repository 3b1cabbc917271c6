"""In C and C++, only proof rules a use out."""


def test_names_in_a_branch_that_the_grammar_is_not_shown_are_bound_where_they_stand(check):
    check("""
        #- a.cpp
        int $0limit, $3count;
        namespace app {
        struct Gate {
            int $1limit;
            int open(int count) {
        #ifdef FAST
                if (count) {
        #else
                if («1|limit» > count && other->‹1|limit›) {
        #endif
                    return ::«limit»;
                }
            }
        };
        }
    """)


def test_a_macro_means_whatever_is_in_scope_where_it_is_used(check):
    check("""
        #- a.cpp
        int $0size;
        #define TWICE (2 * ‹1|«size»›)
        #define SIZE_OF(it) ((it)->‹1|size›)
        struct Box { int $1size; int twice() { return TWICE; } };
    """)


def test_a_macro_may_take_the_name_of_a_field(check):
    check("""
        #- a.c
        struct node { struct node *$0next; int $1link; };
        int $2link(void);
        #define AFTER(it, field) ((it)->field)
        #define LINK(it, field) AFTER(it, field) = 0
        #define EQUAL(a, b) same(a, b)
        void walk(struct node *head, struct node *next) {
            LINK(head, ‹next›);
            EQUAL(head, next);
            container_of(head, struct node, ‹1|«2|link»›);
            offsetof(struct node, «1|link»);
            use(next, «2|link»);
        }
    """)


def test_conditions_of_the_preprocessor_use_macros(check):
    check("""
        #- a.c
        #define $0FAST 1
        #if «FAST» > 1 && defined(«FAST»)
        #elifdef «FAST»
        #endif
        #ifndef «FAST»
        #endif
        int all[] = {
        #ifdef «FAST»
            1,
        #endif
        };
    """)


def test_each_branch_of_a_conditional_has_its_own_locals(check):
    check("""
        #- a.c
        struct unix_file { int $0size; };
        struct windows_file { int $1size; };
        int $2level;
        int size_of(void) {
        #ifdef _WIN32
            struct windows_file file;
            int level = file.«1|size»;
        #else
            struct unix_file file;
            use(«2|level»);
        #endif
            return file.«0,1|size»;
        }
    """)


def test_each_platform_has_its_own_header_of_one_name(check):
    check("""
        #- unix/os.h
        struct file { int $0size; };
        #define $2LIMIT 1
        #- win/os.h
        struct file { int $1size; };
        #define $3LIMIT 2
        #- main.c
        #include "os.h"
        int main(struct file *it) { return it->«0,1|size» + «2,3|LIMIT»; }
    """)


def test_initializers_and_function_pointers(check):
    check("""
        #- a.c
        struct ops { int (*$0open)(void); struct inner { int $2depth; } inner; };
        struct other { int open, depth; };
        int $1open(void) {}
        struct ops all[] = { [0] = { .«open» = «1|open» }, { .inner.«2|depth» = 1 } };
        struct ops one = { 0, { .‹2|depth› = 1 } };
        struct ops old = { «open»: 0 };
        int run(void) { auto it = &one; __auto_type same = it; return it->«open»() + same->«open»(); }
        int typed(void) { typeof(one) it; return it.‹open›(); }
    """)


def test_a_local_ends_with_its_statement(check):
    check("""
        #- a.cpp
        int $0count;
        struct A { int $1size; };
        int run(std::vector<A> all, Pair pairs[]) {
            if (int count = 1) { use(count); }
            «count»++;
            while (int count = 1) {}
            switch (int count = 1; count) {}
            «count»++;
            for (auto [name, count] : pairs) use(count);
            for (int n = «count»; auto it : all) it.«1|size»;
            auto later = [count = «count», it = all[0]] { return count + it.«1|size»; };
            auto generic = []<class A>(A it) { return it.‹1|size›; };
            return «count»;
        }
    """)


def test_dependent_names_and_specializations(check):
    check("""
        #- a.cpp
        template <class T> struct Traits { static int $0size(); };
        template <> struct Traits<int> { static int $1size(); };
        template <class T> int of() { return Traits<T>::«0,1|size»(); }
        struct Base { int $2run(); };
        template <class T> struct Mixin : T { int go() { return this->‹2|run›(); } };
        template <class T> concept Runs = requires(T it) { it.‹2|run›(); };
        template <class T> int call(typename T::type it) { return it.‹2|run›(); }
        int any(Runs auto it, auto other) { return it.‹2|run›() + other.‹2|run›(); }
    """)


def test_using_declarations_and_aliases(check):
    check("""
        #- a.hpp
        namespace lib { struct Tool { int $0run(); }; int $1make(); }
        namespace app { using lib::«1|make»; using Tool = lib::Tool; }
        namespace all { using namespace lib; }
        struct Base { void $2put(int); };
        struct Heir : Base { using Base::«2|put»; void $3put(const char *); };
        #- a.cpp
        #include "a.hpp"
        int main(app::Tool tool, Heir heir) {
            using Local = lib::Tool;
            Local local;
            heir.«2|put»(1);
            heir.«3|put»("a");
            return app::«1|make»() + all::«1|make»() + tool.«run»() + local.«run»();
        }
    """)


def test_friends_constraints_and_specifiers_use_names(check):
    check("""
        #- a.cpp
        constexpr bool $0safe = true;
        template <class T> concept $1Small = true;
        struct A {
            explicit(«safe») A(int) noexcept(«safe»);
            friend void «2|swap»(A &a);
            friend int $3hash(A a) { return 1; }
        };
        void $2swap(A &a) { «3|hash»(a); }
        template <class T> void f(T) requires «1|Small»<T> {}
        template <«1|Small» T> requires «1|Small»<T> void g(«1|Small» auto it) {}
    """)


def test_a_type_is_used_in_the_names_of_functions(check):
    check("""
        #- a.cpp
        struct $0Lock { int $1depth; ~«Lock»(); };
        «Lock»::~«Lock»() {}
        struct Guard { operator «Lock»() const; };
        template <> int size<«Lock»>() { it->~«Lock»(); return new «Lock»{.«1|depth» = 1}; }
    """)


def test_modules_are_imported_whole_and_by_partition(check):
    check("""
        #- tide.cppm
        export module tide;
        export import :buoy;
        #- buoy.cppm
        export module tide:buoy;
        export struct $0Buoy { int $1bob(); };
        #- other.cppm
        export module other;
        export struct Buoy { int bob(); };
        #- tide.cpp
        module tide;
        int inside(«Buoy» it) { return it.«1|bob»(); }
        #- main.cpp
        import tide;
        int main() { «Buoy» it; return it.«1|bob»(); }
    """)


def test_a_name_that_is_also_standard_may_be_ours(check):
    check("""
        #- a.hpp
        namespace lib { struct $0list { int $1size(); }; int $2move(int); }
        #- b.hpp
        using namespace lib;
        #- a.cpp
        #include "a.hpp"
        #include "b.hpp"
        int main(«list» it) { return it.«1|size»() + «2|move»(1); }
    """)
