"""How values of the project pass through Dart's core libraries and Flutter's."""

from code_context.binding.library import Gives, Library, results, words

STANDARD_NAMES = words("""
    ArgumentError AssertionError BigInt Comparable Comparator DateTime Deprecated Duration Enum Error Exception Expando
    Finalizer FormatException Function Future IndexError Invocation Iterable Iterator List Map MapEntry Match Never
    NoSuchMethodError Null Object Pattern RangeError Record RegExp RegExpMatch Runes Set Sink StackTrace StateError
    Stopwatch Stream String StringBuffer StringSink Symbol Type TypeError UnimplementedError UnsupportedError Uri
    WeakReference bool deprecated double dynamic identical identityHashCode int num override pragma print void
""")

_ELEMENT_GETTERS = "first last single firstOrNull lastOrNull singleOrNull current"
_CONTENT_GETTERS = "value widget state data requireData currentState target"
_FILTERS = "where whereNot takeWhile skipWhile sorted sortedBy distinct"
_PICKERS = "firstWhere lastWhere singleWhere firstWhereOrNull lastWhereOrNull singleWhereOrNull reduce"
_TESTS = "any every none indexWhere lastIndexWhere removeWhere retainWhere"

# These give the last type argument of their receiver, as `State<Page>.widget` gives a `Page`.
CONTENT_GETTERS = words(_CONTENT_GETTERS)
# These are `dynamic`, so they may give anything of the project.
DYNAMIC_GETTERS = words("arguments extra")
GETTERS = (
    CONTENT_GETTERS
    | DYNAMIC_GETTERS
    | words(f"{_ELEMENT_GETTERS} keys values entries key reversed nonNulls indexed iterator future stream sink")
    | words("length isEmpty isNotEmpty context")
)

# Each parameter of the callback that these take is an element, or for a map a key and then a value.
CALLBACK_TAKERS = words(
    f"""{_FILTERS} {_PICKERS} {_TESTS} forEach map expand asyncMap asyncExpand then listen sort sortBy fold updateAll
    update mapIndexed forEachIndexed groupListsBy"""
)
# Their one type argument says what they look up, as in `context.read<Cart>()`.
LOCATORS = words("""
    read watch of maybeOf get find call I instance extension dependOnInheritedWidgetOfExactType
    getInheritedWidgetOfExactType findAncestorStateOfType findAncestorWidgetOfExactType findRootAncestorStateOfType
""")
# Constructors whose result holds the elements of their first argument.
COPIERS = words("from of unmodifiable fromIterable")

_COLLECTIONS = {
    **dict.fromkeys(("List", "Set", "Queue", "IterableBase", "IterableMixin"), "Iterable"),
    **dict.fromkeys(("ListBase", "ListMixin", "UnmodifiableListView", "Uint8List"), "List Iterable"),
    **dict.fromkeys(("HashSet", "LinkedHashSet", "SplayTreeSet", "SetBase"), "Set Iterable"),
    **dict.fromkeys(("HashMap", "LinkedHashMap", "SplayTreeMap", "MapBase", "UnmodifiableMapView"), "Map"),
}

SDK = Library(
    methods=results(
        {
            Gives.SAME: "sublist timeout catchError whenComplete asBroadcastStream union intersection difference",
            Gives.ELEMENT: f"{_ELEMENT_GETTERS} {_PICKERS} elementAt elementAtOrNull removeAt removeLast removeFirst",
            Gives.ITEM: f"putIfAbsent update remove lookup {_CONTENT_GETTERS}",
            Gives.KEYS: "keys",
            Gives.VALUES: "values",
            "Iterable<>": f"{_FILTERS} skip take followedBy getRange reversed nonNulls whereNotNull",
            "List<>": "toList",
            "Set<>": "toSet",
            "Iterator<>": "iterator",
            "Future<>": "future",
            "Stream<>": "stream asStream",
            "Sink<>": "sink",
            "String": """toString join trim trimLeft trimRight substring toLowerCase toUpperCase replaceAll
                replaceFirst padLeft padRight toStringAsFixed""",
            "int": "length indexOf compareTo toInt round floor ceil",
            "double": "toDouble",
            "bool": "isEmpty isNotEmpty contains containsKey startsWith endsWith",
            "BuildContext": "context",
        }
    ),
    functions=results({"String": "jsonEncode"}),
    adders=words("add"),
    any_types=words("dynamic"),
    empty_bases=words("Object"),
    futures=words("Future FutureOr"),
    records=words("Object"),  # It may have been promoted to anything.
    call_method="call",
    pair_parts=("$1", "$2"),
    catch_alls=("noSuchMethod",),
    subscripts=("operator []",),
    is_typed=True,
    records_indexes=False,
    generates_code=True,
    calls_construct=True,
    string="String",
    numbers=("int",),
    primitives=words("int double bool"),
    synonyms={"list": "Iterable"},
    top_types=words("Object"),
    supertypes={
        **_COLLECTIONS,
        **dict.fromkeys(("int", "double"), "num Comparable"),
        **dict.fromkeys(("num", "DateTime", "Duration"), "Comparable"),
        **dict.fromkeys(("Iterable", "Map", "Future", "Stream", "Enum", "Uri", "BuildContext"), "Object"),
        "String": "Comparable Pattern",
    },
)
