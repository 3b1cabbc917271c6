def test_prototypes_statics_and_shadowing(check):
    check("""
        #- include/shop/tax.h
        int «rate»(int region);

        #- src/tax.c
        #include "shop/tax.h"
        int $0rate(int region) { return region; }

        #- src/invoice.c
        #include <shop/tax.h>
        #define DOUBLE_RATE(x) (2 * «rate»(x))
        int (*chosen)(int) = «rate»;
        int due(void) { return «rate»(1); }
        int shadowed(int rate) { return rate; }

        #- src/shipping.c
        static int «1|rate»(int parcel);
        int cost(void) { return «1|rate»(2); }
        static int $1rate(int parcel) { return parcel; }
    """)


def test_tags_typedefs_fields_and_enumerators(check):
    check("""
        #- list.h
        typedef struct «node» node_t;
        struct $0node { int $1size; struct «node» *next; union { int $2count; }; };
        struct other { int size; };
        enum colour { $3RED, GREEN };
        int node(void);

        #- list.c
        #include "list.h"
        static node_t first = { .«1|size» = «3|RED» };
        int total(node_t *it, struct other *other) {
            node();
            other->size++;
            it[1].«2|count»++;
            return it->next->«1|size»;
        }
    """)


def test_of_several_platforms_the_nearest_definition_is_resolved(check):
    check("""
        #- poll.h
        void «0,1|wait_for_io»(void);

        #- unix/poll.c
        void $0wait_for_io(void) {}

        #- win/poll.c
        void $1wait_for_io(void) {}

        #- unix/loop.c
        #include "../poll.h"
        void run(void) { ‹1|«wait_for_io»›(); }
    """)


def test_macros_that_the_grammar_cannot_read_hide_nothing(check):
    check("""
        #- lib.h
        #define $3LIB_FIELDS /* shared */ \\
            int flags; /* bits */ \\
            int refs;
        LIB_UNUSED(static int $0helper(void)) { return 1; }
        typedef enum {
          FIRST,
        #define XX(name) LIB_##name,
          LIB_KINDS(XX)
        #undef XX
          $1LAST
        } kind;
        struct handle {
          int $2size;
          «3|LIB_FIELDS»
        };

        #- lib.c
        #include "lib.h"
        int run(struct handle *h) {
          LIST_FOREACH(item, h) {
            «helper»();
          }
        #if FAST
          if (h->«2|size») {
        #else
          if (!h) {
        #endif
            return «1|LAST»;
          }
        }
    """)
