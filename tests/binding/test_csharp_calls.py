"""C#: which overload a call chooses, and what comes out of the standard library."""


def test_a_private_overload_is_chosen_only_inside_its_type(check):
    check("""
        #- Settings.cs
        class Settings
        {
            public void $0Read(object pairs) => «1|Read»("all");
            void $1Read(string pairs) {}
        }
        #- Use.cs
        class Use { void Go(Settings settings) => settings.«Read»("some"); }
    """)


def test_an_inferred_type_comes_before_a_conversion_and_defaults_break_ties(check):
    check("""
        #- A.cs
        class Shape {} class Circle : Shape {}
        class Log
        {
            void $0Put<T>(T value) {}
            void $1Put(params object[] values) {}
            void $2Put(Shape shape) {}
            void $3Add(Shape shape, int level) {}
            void $4Add(Shape shape, int level = 0, bool flush = false) {}
            void Go(Shape shape, Circle circle, object any, object[,] grid)
            {
                «Put»(circle); «2|Put»(shape); «1|Put»(any); «Put»(grid); «1|Put»(1, 2);
                «3|Add»(shape, 1); «4|Add»(shape); ‹3,4|Add›(shape, flush: true);
            }
        }
    """)


def test_a_lambda_fits_no_interface_and_is_typed_by_a_constructor(check):
    check("""
        #- A.cs
        interface ISink {}
        class Event { public int $2Level; }
        class Filter { public Filter(Func<Event, bool> keep, Event first) {} }
        class Log
        {
            void $0To(Action<Event> write) {}
            void $1To(ISink sink) {}
            void Go(ISink sink)
            {
                «To»(it => {}); «1|To»(sink);
                new Filter(it => it.«2|Level» > 0, new() { «2|Level» = 1 });
                new Dictionary<string, Func<Event, int>> { ["level"] = it => it.«2|Level» };
            }
        }
    """)


def test_overloads_that_nothing_tells_apart_are_only_possible(check):
    check("""
        #- A.cs
        class Log
        {
            void $0Put(List<int> all) {}
            void $1Put(List<string> all) {}
            void $2Push(Log one) {}
            void $3Push(params Log[] many) {}
            void $4Tick() {}
            void $5Tick(int count) {}
            public override bool $6Equals(object other) => ‹6|Equals›(this, other);
            void Go(dynamic lost) { ‹0,1|Put›(lost); ‹2,3|Push›(lost); Action tick = ‹4,5|Tick›; }
        }
    """)


def test_values_come_out_of_dictionaries_wrappers_and_methods_that_name_a_type(check):
    check("""
        #- A.cs
        struct Pad { public int $0Width; }
        class Other { public int $1Width; }
        class Use
        {
            void A(Dictionary<Other, Pad> all)
            {
                foreach (var pair in all) Show(pair.Key.«1|Width», pair.Value.«Width»);
                foreach (var pad in all.Values) Show(pad.«Width»);
                if (all.TryGetValue(null, out var found)) Show(found.«Width»);
            }
            int B(Pad? pad, Lazy<Pad> lazy, Task<Pad> task) =>
                pad.Value.«Width» + lazy.Value.«Width» + task.Result.«Width»;
            int C(KeyValuePair<Pad, Other> pair, (Pad Value, Other Key) named) =>
                pair.Key.«Width» + named.Key.‹0,1|Width›;
            int D(object[] all, IServiceProvider services) =>
                all.OfType<Pad>().First().«Width» + services.GetRequiredService<Other>().«1|Width»;
        }
    """)


def test_an_explicit_implementation_is_reached_only_through_its_interface(check):
    check("""
        #- A.cs
        class Real { public int $0Port; }
        class Fake { public int $1Port; }
        interface IContext { Real Settings { get; } }
        class Context : IContext { public Fake Settings { get; } Real IContext.Settings => null; }
        class Use { int Go(Context own, IContext any) => own.Settings.«1|Port» + any.Settings.«Port»; }
    """)


def test_an_extension_that_cannot_take_the_arguments_leaves_the_call_to_the_library(check):
    check("""
        #- A.cs
        static class More
        {
            public static void $0Send(this HttpClient client, string method, string url) {}
            static void $1Put(List<int> all) {}
            static void $2Put(List<string> all) {}
            static void Go(HttpClient client) { client.«Send»("GET", "/"); client.‹Send›(request); Run(‹1,2|Put›); }
        }
    """)
