from tests.binding.markers import listed
from tests.support import write_files


def test_field_case_4_a_librarys_method_is_not_the_projects(check):
    check("""
        #- go.mod
        module example.org/shop

        #- db/conn.go
        package db
        type Conn struct{}
        func (c *Conn) $0Close() error { return nil }
        func Open() (*Conn, error) { return nil, nil }

        #- main.go
        package main
        import (
            "os"
            "example.org/shop/db"
        )
        func main() {
            f, _ := os.Open("p")
            f.Close()
            c, _ := db.Open()
            defer c.«Close»()
        }
    """)


def test_packages_aliases_and_shadowing(check):
    check("""
        #- go.mod
        module example.org/shop/v2

        #- go-tax/rate.go
        package levy
        func $0Rate() int { return 1 }

        #- go-tax/total.go
        package levy
        var total = «Rate»()
        func shadowed(Rate func()) { Rate() }

        #- go-tax/rate_test.go
        package levy_test
        import . "example.org/shop/v2/go-tax"
        var got = «Rate»()

        #- fx/rate.go
        package fx
        func Rate() int { return Rate() }

        #- main.go
        package main
        import (
            money "example.org/shop/v2/fx"
            "example.org/shop/v2/go-tax"
        )
        var a = levy.«Rate»()
        var b = money.Rate()
    """)


def test_embedding_interfaces_and_collections(check):
    check("""
        #- shapes.go
        package shapes
        type Shape interface { $0Area() int }
        type Square struct { $2Side int }
        func (s Square) $1Area() int { return s.«2|Side» }
        type Tile struct { *Square }
        type Odd struct{}
        func (Odd) Area(scale int) int { return 0 }
        type Stack[T any] struct { items []T }
        func (s *Stack[E]) Top() E { return s.items[0] }

        func use(shape Shape, tiles map[string][]Tile, stack Stack[Square], anything any) {
            shape.‹1|«Area»›()
            for _, row := range tiles {
                row[0].‹«1|Area»›()
            }
            stack.Top().‹«1|Area»›()
            Odd{}.Area(2)
            switch it := anything.(type) {
            case Square:
                _ = it.«2|Side»
            }
            _ = []Square{{«2|Side»: 1}}
        }
    """)


def test_a_changed_go_mod_changes_the_links(engine, root):
    main = 'package main\nimport "example.org/new/tax"\nvar x = tax.Rate()\n'
    files = {"go.mod": "module example.org/old\n", "tax/tax.go": "package tax\nfunc Rate() int\n", "main.go": main}
    project = engine.add(root, files)
    assert listed(engine, project, "Rate") == {}

    write_files(root, {"go.mod": "module example.org/new\n"})
    assert listed(engine, project, "Rate") == {"main.go:3": "resolved"}
