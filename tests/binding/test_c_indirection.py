"""In C and C++, a receiver's type is followed through operators, initializers and the library, or left in doubt."""


def test_operators_give_other_types(check):
    check("""
        #- a.cpp
        struct Job { int $0go(); };
        struct Span { int $1go(); };
        template <class T> struct Ref { T *operator->(); T &operator*(); };
        struct Time { int $2go(); Span operator-(Time); };
        struct Lock { Job *operator->(); int $3go(); int again() { return this->«3|go»(); } };
        int run(Ref<Job> job, Time now, Lock lock) {
            job->«go»() + (*job).«go»();
            lock->«0,3|go»() + lock.«3|go»();
            return (now - now).‹0,1,3|«2|go»›();
        }
    """)


def test_a_pointer_to_a_collection_is_no_iterator(check):
    check("""
        #- a.cpp
        struct Job { int $0size(); };
        struct Key { int $1size(); };
        int run(std::vector<Job> *all, std::map<Key, Job> named, std::unique_ptr<Job> one) {
            all->size() + all->at(0).«size»() + all->begin()->«size»() + (*all->begin()).«size»();
            auto found = named.find({});
            return found->first.«1|size»() + found->second.«size»() + (*one).«size»();
        }
    """)


def test_a_type_that_the_library_makes_of_ours_may_be_ours(check):
    check("""
        #- a.cpp
        struct Job { int $0go(); };
        int run(std::vector<Job>::iterator it, std::conditional_t<true, Job, int> either, std::decay<Job>::type plain) {
            return it->«go»() + either.‹go›() + plain.‹go›();
        }
    """)


def test_an_inner_list_is_for_an_element_or_for_a_field(check):
    check("""
        #- a.c
        struct inner { int $0size; };
        struct outer { struct inner first; int $1size; struct inner more[2]; };
        struct outer one = { { .‹0,1|size› = 1 }, .«1|size» = 2, .more = { { .‹1|«size»› = 1 } } };
        struct outer all[][2] = { { { .«1|size» = 1 } }, [1] = { { { .‹0,1|size› = 1 }, .«1|size» = 1 } } };
        void run(void) { use((struct outer[]){ { .«1|size» = 1 } }, (struct outer){ .first = { .«size» = 1 } }); }
    """)


def test_a_prototype_inside_a_function_is_no_local(check):
    check("""
        #- a.c
        int $0helper(thing *it) { return 1; }
        int $1other(int it) { return 1; }
        int run(void) { int «helper»(thing *); return (*«helper»)(0); }
        #- b.cpp
        struct Lock { Lock(int); int $2held(); };
        struct Gate {
            int $3mutex;
            int run() { int «1|other»(int); Lock lock(«3|mutex»); return «1|other»(1) + lock.«2|held»(); }
            void more(int at) { Lock a(Gate::«3|mutex»), b(«1|other»(«3|mutex»), at), c(all[«3|mutex»]); b.«2|held»(); }
        };
    """)


def test_arguments_are_looked_through_beside_a_using_and_in_the_global_namespace(check):
    check("""
        #- a.cpp
        namespace geo { struct Point {}; void $0swap(Point &a, Point &b) {} }
        struct Plain {};
        void $1show(Plain it) {}
        namespace app {
        void $2show(int it) {}
        struct Shape {
            geo::Point at;
            void $3swap(Shape &other) { using std::swap; «swap»(at, other.at); «1|show»(Plain{}); «2|show»(1); }
        };
        }
    """)


def test_what_reads_as_a_type_may_be_a_value(check):
    check("""
        #- a.cpp
        constexpr int $0size = 2;
        struct $3Job { Job(int); static const int $1most = 1; int $2go(); std::array<«3|Job» *, «1|most»> next; };
        static Holder holder(«size», «3|Job»::«1|most»);
        std::array<«3|Job», «size»> all;
        int run() { Table<«3|Job»::«1|most»> table; constexpr int size = 1; Table<size> other; return all[0].«2|go»(); }
    """)


def test_deduced_arguments_and_specializations_rule_nothing_out(check):
    check("""
        #- a.cpp
        struct Job { int $0go(); };
        template <class T> void $1show(T it) {}
        template <> void show<int>(int it) {}
        int run(Job job) { std::vector all{job}; ‹1|show›<long>(1); return all[0].‹go›(); }
    """)
