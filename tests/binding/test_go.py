from tests.binding.markers import listed
from tests.support import write_files


def test_field_case_4_a_librarys_method_is_not_the_projects(check):
    check("""
        #- go.mod
        module example.org/bazaar

        #- db/conn.go
        package db
        type Conn struct{}
        func (c *Conn) $0Close() error { return nil }
        func Open() (*Conn, error) { return nil, nil }

        #- main.go
        package main
        import (
            "os"
            "example.org/bazaar/db"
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
        module example.org/bazaar/v2

        #- go-tax/rate.go
        package levy
        func $0Rate() int { return 1 }

        #- go-tax/total.go
        package levy
        var total = «Rate»()
        func shadowed(Rate func()) { Rate() }

        #- go-tax/rate_test.go
        package levy_test
        import . "example.org/bazaar/v2/go-tax"
        var got = «Rate»()

        #- fx/rate.go
        package fx
        func Rate() int { return Rate() }

        #- main.go
        package main
        import (
            money "example.org/bazaar/v2/fx"
            "example.org/bazaar/v2/go-tax"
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
    assert listed(engine, project, "Rate") == {"main.go:3": "possible"}

    write_files(root, {"go.mod": "module example.org/new\n"})
    assert listed(engine, project, "Rate") == {"main.go:3": "resolved"}


def test_explicit_instantiations_and_subscripts_that_look_like_them(check):
    check("""
        #- go.mod
        module z

        #- web/web.go
        package web
        type Page struct{}
        func (Page) $1Show() {}
        func $0Load[A, B any](n int) (A, error) { panic(n) }

        #- main.go
        package main
        import "z/web"
        type table struct{ $2steps []func(int) web.Page }
        const $3first = 0
        var shared table
        func $4one[T any](n ...int) T { panic(n) }
        func run(t table, i int) {
            page, _ := web.«Load»[web.Page, string](1)
            page.«1|Show»()
            later := web.«Load»[int, []int]
            «4|one»[web.Page](1).«1|Show»()
            «4|one»[web.Page](1, 2).«1|Show»()
            t.«2|steps»[i](1).«1|Show»()
            shared.«2|steps»[«3|first»](1)
        }
    """)


def test_new_of_an_expression_and_generic_methods(check):
    check("""
        #- a.go
        package z
        type $3Cfg struct{ $1Size int }
        var $2limit, _ = 3, 4
        func $0title(n int) Cfg2 { return Cfg2{} }
        type Cfg2 = «3|Cfg»
        type $5Number interface{ ~int }
        func (c *«3|Cfg») $4Map[T «5|Number» | ~string, U any](x T, other Cfg2) int { return other.«1|Size» }
        func run(c Cfg2) {
            new(«title»(2)).«1|Size»++
            _ = []any{new(c.«1|Size»), new(«2|limit»), new(1 + «2|limit»), new([]«3|Cfg»), new(«3|Cfg»{«1|Size»: 1})}
            _ = make([]«3|Cfg», *new(«2|limit» * 2))
            c.«4|Map»(1, c)
        }
    """)


def test_a_value_keeps_its_type_through_constants_iterators_and_redeclaration(check):
    check("""
        #- go.mod
        module z
        require example.org/ptr v1.0.0

        #- a.go
        package z
        import ("iter"; "example.org/ptr")
        type Cents int
        type Day int
        func (c Cents) $0Pretty() string { return "" }
        func (d Day) Pretty() string { return "" }
        const twice = 2
        func today() (Day, error) { return 0, nil }
        func show(c Cents, all iter.Seq2[Day, Cents], any interface{ Pretty() string }) {
            (2 * c).«Pretty»()
            (twice * c + 1).«Pretty»()
            for day, price := range all { day.Pretty(); price.«Pretty»() }
            ptr.To(c).‹Pretty›()
            max(c, c).‹Pretty›()
            any, err := today()
            any.‹Pretty›()
            interface{}(c).(interface{ Pretty() string }).‹Pretty›()
            if any, err := today(); err == nil { any.Pretty() }
        }
    """)


def test_embedded_types_and_standard_interfaces(check):
    check("""
        #- a.go
        package z
        import ("io"; "net/http"; "os")
        type Deep struct{}
        func (Deep) Close() error { return nil }
        type Middle struct{ Deep }
        type $1Near struct{}
        func (*«1|Near») $0Close() error { return nil }
        type Outer struct { Middle; *«1|Near» }
        const $2Accept = "Accept"
        func run(o Outer, c io.Closer, r io.ReadCloser, f *os.File) {
            o.«Close»()
            o.‹1|Near›.«Close»()
            _ = Outer{‹1|Near›: nil}
            c.‹Close›()
            r.Close()
            f.Close()
            _ = http.Header{‹2|Accept›: nil}
        }
    """)


def test_replace_directives_of_modules_and_workspaces(check):
    check("""
        #- go.work
        use ./app
        replace example.org/second => ./forks/tax

        #- app/go.mod
        module app
        require (
            example.org/first v1.0.0
            example.org/tax v1.0.0
        )
        replace example.org/first v1.0.0 => ../forks/tax

        #- forks/tax/go.mod
        module example.org/fork

        #- forks/tax/rates/rates.go
        package rates
        func $0Rate() {}

        #- app/main.go
        package main
        import (a "example.org/first/rates"; b "example.org/second/rates"; c "example.org/tax/rates")
        func main() { a.«Rate»(); b.«Rate»(); c.Rate() }
    """)


def test_an_unresolved_import_and_generated_code_are_no_libraries(check):
    check("""
        #- go.mod
        <<<<<<< HEAD
        module example.org/bazaar

        #- tax/tax.go
        package tax
        type Table struct{}
        func (Table) $1Find() {}
        func $0Rate() Table { return Table{} }
        func generatedElsewhere() { newTable().‹1|Find›() }

        #- cmd/main.go
        package main
        import ("example.org/bazaar/tax"; "example.org/other/fx"; "regexp")
        func main() { tax.‹Rate›().‹1|Find›(); fx.Rate(); regexp.MustCompile("").Find() }
    """)


def test_a_library_type_may_be_an_interface_unless_it_is_shown_not_to_be(check):
    check("""
        #- go.mod
        module z
        require example.org/dns v1.0.0

        #- a.go
        package z
        import "example.org/dns"
        type Fake struct{}
        func (Fake) $0Set() {}
        var usual = dns.Options{}
        func run(provider dns.Provider, client *dns.Client, options dns.Options) {
            provider.‹Set›()
            client.Set()
            options.Set()
        }
    """)
