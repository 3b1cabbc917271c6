def test_namespaces_usings_and_aliases(check):
    check("""
        #- Billing/Tax.cs
        namespace Shop.Billing;
        public static class $0Tax {
            public static int $1Rate(string region) => 1;
        }

        #- Billing/Eu/Vat.cs
        namespace Shop.Billing.Eu { class Vat { int A() => «Tax».«1|Rate»("EU"); } }

        #- Orders.cs
        using Shop.Billing;
        using static Shop.Billing.«Tax»;
        using Levy = Shop.Billing.«Tax»;
        class Orders {
            int A() => «Tax».«1|Rate»("EU");
            int B() => «1|Rate»("EU");
            int C() => «Levy».«1|Rate»("EU");
            int D() => global::Shop.Billing.«Tax».«1|Rate»("EU");
            int E(System.Func<string, int> Rate) => Rate("EU");
        }

        #- Shipping.cs
        namespace Shop.Shipping {
            static class Tax { public static int Rate(string region) => 2; }
            class Parcel { int A() => Tax.Rate("EU"); }
        }
    """)


def test_global_and_relative_usings(check):
    check("""
        #- Usings.cs
        global using Shop.Billing;

        #- Types.cs
        namespace Shop.Billing { public class $0Invoice {} }
        namespace Shop.Stock { public class $1Item {} }

        #- Use.cs
        namespace Shop.Web {
            using Stock;
            class Page {
                «Invoice» invoice;
                «1|Item» item;
            }
        }
    """)


def test_a_generic_type_is_not_its_plain_namesake(check):
    check("""
        #- Result.cs
        public class $0Result { public bool $2Ok; }
        public class $1Result<T> : «Result» {
            public $3Result(T value) {}
            public T Value { get; }
        }
        class Order { public void $4Pay() {} }
        class Use {
            «Result» A;
            bool B(«1|Result»<int> r) => r.«2|Ok»;
            object C() => new «1,3|Result»<int>(1);
            void D(«1|Result»<Order> r) => r.Value.«4|Pay»();
        }
    """)


def test_partial_classes_inheritance_and_interfaces(check):
    check("""
        #- A.cs
        interface IStore { void $0Save(); }
        partial class Store : IStore {
            public virtual void $1Save() { «2|Flush»(); }
        }

        #- B.cs
        partial class Store { void $2Flush() {} }
        class Cache : Store {
            public override void Save() {
                base.‹«1|Save»›();  // It is also how IStore is fulfilled.
            }
        }
        class Other { public void Save() {} }
        class Use {
            void A(IStore store) => store.‹1|«Save»›();  // It may be a Store.
            void B(Other other) => other.Save();
            void C(dynamic any) => any.‹0,1|Save›();
            void D(System.Xml.XmlDocument document) => document.Save();
        }
    """)


def test_receivers_are_typed_by_declarations_patterns_and_linq(check):
    check("""
        #- Use.cs
        using System.Collections.Generic;
        class Order { public void $0Pay() {} public Order Next { get; set; } }
        class Bill { public void Pay() {} }
        class Use(Order given) {
            readonly Dictionary<string, Order> byId = new();
            async Task<Order> Load() => null;
            bool TryFind(out Order found) => false;
            async void Run(List<Order> orders, object any, Bill[] bills) {
                given.«Pay»();
                byId["a"].Next?.Next?.«Pay»();
                (await Load().ConfigureAwait(false)).«Pay»();
                foreach (var each in orders) each.«Pay»();
                foreach (var (key, value) in byId) value.«Pay»();
                foreach (var each in bills) each.Pay();
                if (any is Order matched) matched.«Pay»();
                if (any is Order { Next: var next }) next.«Pay»();
                if (TryFind(out var found)) found.«Pay»();
                (any as Bill).Pay();
                orders.Where(it => it != null).Select(it => it.Next).First().«Pay»();
                orders.ForEach(it => it.«Pay»());
                var paid = from it in orders let after = it.Next select after.«Pay»;
                System.Action later = orders[0].«Pay»;
            }
        }
    """)


def test_overloads_and_constructors(check):
    check("""
        #- Log.cs
        class Entry {}
        class Log {
            public $3Log() : «4|this»("a") {}
            public $4Log(string name) {}
            public void $0Write(int value) {}
            public void $1Write(string text, params object[] values) {}
            public void $2Write(Entry entry, bool flush = false) {}
            void Run(Entry entry) {
                «Write»(1);
                «1|Write»("a");
                «1|Write»($"{entry}", 1, 2);
                «2|Write»(entry);
                ‹1,2|Write›(flush: true, entry: entry);
                var a = new «3|Log»();
                Log b = «4|new»("b");
            }
        }
        class FileLog : Log { FileLog() : «4|base»("file") {} }
    """)


def test_extension_methods_follow_usings_and_the_receivers_type(check):
    check("""
        #- Extensions.cs
        namespace Shop.Text {
            public static class Extensions {
                public static string $0Slug(this string text) => text;
                public static string $1Slug(this IEntity entity) => "";
                public static T Logged<T>(this T value) => value;
            }
        }
        public interface IEntity {}
        public class Order : IEntity { public void $2Pay() {} }

        #- Use.cs
        using Shop.Text;
        class Use {
            void Run(Order order, string name) {
                name.«Slug»();
                order.«1|Slug»();
                Extensions.«Slug»(name);
                order.Logged().«2|Pay»();
            }
        }

        #- Unrelated.cs
        class Unrelated { void Run(string name) => name.Slug(); }
    """)


def test_attributes_initializers_records_and_enums(check):
    check("""
        #- Use.cs
        class $0RouteAttribute : System.Attribute { public string $1Name { get; set; } }
        record Point(int $2X, int Y) { int Twice => «2|X» * 2; }
        enum Colour { $3Red, Blue }
        class Use {
            [«Route»(«1|Name» = "a")]
            void Run(Point point, Colour colour) {
                var a = new «RouteAttribute» { «1|Name» = "b" };
                var b = point with { «2|X» = 1 };
                var c = new { X = 1 };
                var d = nameof(Point.«2|X»);
                switch (colour) { case Colour.«3|Red»: break; }
            }
        }
    """)


def test_every_branch_of_a_conditional_directive_is_read(check):
    check("""
        #- Use.cs
        class Use {
        #if OLD
            int $0Size() => 1;
        #else
            int $1Count() => «Size»();
        #endif
            int Run() => System.Math.Abs(
        #if OLD
                «Size»()
        #else
                ‹1|Count›()
        #endif
            );
        }
    """)


def test_extension_blocks(check):
    check("""
        #- Crate.cs
        namespace N;
        public class Crate { public int $0Weight() => 1; }
        public class Bag { public bool Heavy() => true; }

        #- Extensions.cs
        namespace N.Tools;
        public static class Extensions
        {
            extension(Crate crate)
            {
                public bool $1Heavy() => crate.«Weight»() > 3;
                public Crate $2Twin { get => crate; set { value.«Weight»(); } }
                public static Crate $3Empty() => new();
            }
            extension<T>(IEnumerable<T> items) where T : class { public T $4Head => items.First(); }
            extension(string) { public static Crate $5Packed => new(); }
        }

        #- Use.cs
        using N.Tools;
        namespace N;
        static class Extensions {}
        class Use
        {
            void Go(Crate crate, Bag bag, List<Crate> all)
            {
                crate.«2|Twin».«1|Heavy»();
                bag.Heavy();
                Crate.«3|Empty»().«Weight»();
                all.«4|Head».«Weight»();
                string.«5|Packed».«Weight»();
                Tools.Extensions.«1|Heavy»(crate);
                crate?.«2|Twin» = crate is { «2|Twin»: null } ? crate : null;
            }
        }
    """)


def test_usings_from_msbuild(check):
    check("""
        #- Directory.Build.props
        <Project>
          <PropertyGroup><ImplicitUsings>enable</ImplicitUsings><Base>Far</Base></PropertyGroup>
          <ItemGroup><Using Include="$(Base).Off;Near" /></ItemGroup>
        </Project>

        #- src/Directory.Build.props
        <Project>
          <Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '../'))" />
          <Import Project="..\\\\eng\\\\Usings.props" />
        </Project>

        #- eng/Usings.props
        <Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
          <ItemGroup Condition="'$(A)' == 'b'"><Using Include="Far.Off.Lamp" Static="true" /></ItemGroup>
        </Project>

        #- src/App/App.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web">
          <ItemGroup>
            <Using Remove="Near" />
            <Using Include="Near.Lamp"><Alias>Torch</Alias></Using>
          </ItemGroup>
        </Project>

        #- src/Tool/Tool.csproj
        <Project Sdk="Microsoft.NET.Sdk"><ItemGroup><Using Remove="Far.Off" /></ItemGroup></Project>

        #- lib/Lamps.cs
        namespace Far.Off { public class Lamp { public static void $0Dim() {} } }
        namespace Near { public class $2Lamp { public static void $1Dim() {} } }
        namespace Microsoft.Extensions.DependencyInjection
        {
            public static class Setup { public static void $3AddLamps(this IServiceCollection services) {} }
        }

        #- src/App/Pages/Use.cs
        class Use
        {
            void Go(IServiceCollection all) { Lamp.«Dim»(); «Dim»(); «2|Torch».«1|Dim»(); all.«3|AddLamps»(); }
        }

        #- src/Tool/Use.cs
        class Use { void Go(IServiceCollection all) { «2|Lamp».«1|Dim»(); all.AddLamps(); } }
    """)


def test_a_project_file_that_cannot_be_read_rules_nothing_out(check, engine):
    project = check("""
        #- App/App.csproj
        <Project><ItemGroup><Using Include="Far" /></Project>

        #- App/Lamp.cs
        namespace Far;
        public static class $0Lamp { public static void $1Dim(this string name) {} }

        #- App/Use.cs
        class Use { void Go() { ‹Lamp›.‹1|Dim›("a"); "a".‹1|Dim›(); } }
    """)
    assert "App/App.csproj" in str(engine.get_index_status(project).unparsed)


def test_named_arguments_use_the_properties_of_records(check):
    check("""
        #- A.cs
        record Book(string $0Title, int Pages);
        record Novel(string Name) : Book(«Title»: Name, Pages: 1);
        class Shelf(string Title) { void Show(string Title) {} }
        class Use
        {
            Book[] all = [new(Pages: 1, «Title»: "a"), new Book(«Title»: "b", 2) with { «Title» = "c" }];
            async Task<Book> Load(bool b) => b ? new(«Title»: "d", 3) : null;
            void Go(Book book, dynamic lost)
            {
                new Shelf(Title: "e").Show(Title: "f");
                lost.Add(new(‹Title›: "g"));
                var pair = (Title: 1, book is Book(«Title»: var title, _));
            }
        }
    """)


def test_names_that_hide_one_another(check):
    check("""
        #- A.cs
        var count = 0;
        enum $0Status { $1Open }
        class Order(int size)
        {
            int $2count, $3size = size;
            public «Status» $4Status { get => field; set => field = value; }
            bool IsOpen => «4|Status» == «Status».«1|Open» || «4|Status» is «Status».«1|Open»;
            string Show() => «4|Status».ToString() + «2|count» + «3|size»;
        }
    """)


def test_queries_patterns_and_members_that_are_not_seen(check):
    check("""
        #- A.cs
        class Item { public int $0Price; public int $1Sum(int a) => a; }
        class Page : ViewBase<Item> { int A() => Model.‹Price›; }
        partial class Window { int A() => preview.‹Price› + Console.Price; partial void $2Changed(); }
        partial class Window { partial void «2|Changed»() {} }
        class Use
        {
            object A(Item[] all) => from item in all group item by item.«Price» into g select g.First().‹Price›;
            int B(Item[] all) => all is [var first, .. var rest] ? first.«Price» + rest[0].«Price» : 0;
            int C((Item, int) pair) { var (item, _) = pair; return item.«Price»; }
            int D(IGrouping<string, Item> group) => group.First().‹Price›;
            int E(dynamic lost) => lost.‹1|Sum›(
        #if NEW
                1
        #endif
            );
        }
    """)


def test_a_generic_method_can_be_passed_without_a_call(check):
    check("""
        #- A.cs
        class $0Result { public static void Ok() {} }
        class Result<T> { public static void Ok() {} }
        class Use
        {
            static void $1Changed<T>(T value) {}
            void Go() { Watch(«1|Changed»<int>, Use.«1|Changed»<bool>); Result<int>.Ok(); «Result».Ok(); }
        }
    """)
