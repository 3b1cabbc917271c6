"""Enough of .NET to follow values through LINQ and to tell overloads apart."""

from code_context.binding.library import Gives, Library, results, words

_PRIMITIVES = "bool byte sbyte char short ushort int uint long ulong float double decimal"
_KEYWORDS = "Boolean Byte SByte Char Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal String Object"
_LIST = "IList IReadOnlyList ICollection IReadOnlyCollection IEnumerable"
_FILTERS = "Where OrderBy OrderByDescending ThenBy ThenByDescending DistinctBy SkipWhile TakeWhile"
_PICKERS = "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Find MinBy MaxBy"
_FINDERS = "GetService GetRequiredService GetCustomAttribute"

# Types whose static members are used everywhere, so that they are not mistaken for members that we cannot see.
STANDARD_NAMES = words("""
    Activator ArgumentException ArgumentNullException ArgumentOutOfRangeException Array Assert CancellationToken Console
    Convert CultureInfo DateOnly DateTime DateTimeOffset Debug Directory Encoding Enum Enumerable Environment File GC
    Guid Interlocked JsonSerializer Math Microsoft Path Random Regex Stopwatch String StringComparer StringComparison
    System Task Thread TimeSpan Uri ValueTask nameof nint nuint dynamic
""")

DOTNET = Library(
    methods=results(
        {
            Gives.SAME: "ConfigureAwait GetAwaiter",
            "IEnumerable<>": f"{_FILTERS} Distinct Skip Take Reverse Concat Union Except AsEnumerable AsQueryable",
            "List<>": "ToList",
            "array<>": "ToArray",
            Gives.ELEMENT: f"{_PICKERS} ElementAt",
            Gives.ITEM: "GetValueOrDefault GetOrAdd Dequeue Pop Peek GetResult",
            Gives.MAPPED: "Select",
            Gives.NAMED: _FINDERS,
            Gives.NAMED_ELEMENTS: "OfType Cast GetServices GetCustomAttributes",
            "string": "ToString Substring Trim ToLower ToUpper ToLowerInvariant ToUpperInvariant",
            "int": "IndexOf LastIndexOf GetHashCode CompareTo Count",
            "bool": "Equals Contains ContainsKey StartsWith EndsWith Any All TryGetValue",
            "Type": "GetType",
        }
    ),
    functions=results(
        {
            "string": "Format Join Concat ToString",
            Gives.HOLDER: "int.Parse long.Parse double.Parse",
            Gives.NAMED: f"{_FINDERS} JsonSerializer.Deserialize Activator.CreateInstance Assert.IsType",
        }
    ),
    fetchers=words("TryGetValue TryRemove TryDequeue TryPeek TryPop TryTake TryRead"),
    visitors=words(f"{_FILTERS} {_PICKERS} Any All Count Sum Min Max GroupBy SelectMany ToDictionary ForEach"),
    any_types=words("dynamic"),
    futures=words("Task ValueTask"),
    callables=words("Func Action Predicate Comparison"),
    transparent=words("Expression Nullable"),
    sequence="IEnumerable",
    pair_parts=("Key", "Value"),
    map_views=("Keys", "Values"),
    contents={
        **dict.fromkeys(("Lazy", "AsyncLocal", "ThreadLocal", "IOptions", "IOptionsSnapshot"), "Value"),
        **dict.fromkeys(("Task", "ValueTask"), "Result"),
        "IEnumerator": "Current",
    },
    nullable_content="Value",
    subscripts=("this",),
    iterators=("GetEnumerator",),
    is_typed=True,
    generates_code=True,
    content_comes_first=False,
    maps_yield_pairs=True,
    records_indexes=False,
    infers_exactly=True,
    has_delegates=True,
    numbers=("byte", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal"),
    primitives=words(_PRIMITIVES),
    synonyms={
        **dict(zip(_KEYWORDS.split(), [*_PRIMITIVES.split(), "string", "object"], strict=True)),
        "KeyValuePair": "tuple",  # What a loop over a dictionary yields. C#'s own tuples are "Tuple".
    },
    boxes={f"{name}?": name for name in _PRIMITIVES.split()},
    top_types=words("object"),
    supertypes={
        **dict.fromkeys(("List", "Collection"), _LIST),
        **dict.fromkeys(_PRIMITIVES.split(), "IComparable IConvertible IEquatable IFormattable INumber ValueType"),
        "array": f"Span ReadOnlySpan {_LIST} Array",
        **dict.fromkeys(("IList", "HashSet", "ISet", "IDictionary"), "ICollection IEnumerable"),
        **dict.fromkeys(("ICollection", "IReadOnlyCollection", "IQueryable", "Queue", "Stack"), "IEnumerable"),
        "IReadOnlyList": "IReadOnlyCollection IEnumerable",
        "Dictionary": "IDictionary IReadOnlyDictionary ICollection IEnumerable",
        "string": "ReadOnlySpan IComparable IConvertible IEquatable IEnumerable",
        "Type": "MemberInfo",
    },
)
