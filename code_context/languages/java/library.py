"""Enough of the JDK to follow values through it and to tell overloads apart."""

from code_context.binding.library import Gives, Library, results, words

# The names that are surely a library's where no import says so: `java.lang`, what wildcards usually bring from the
# JDK, the methods of `Object`, and the first parts of packages. The names of exceptions are known by their endings.
STANDARD_NAMES = words("""
    Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader Cloneable Comparable Deprecated
    Double Enum Float FunctionalInterface IO Integer Iterable Long Math Module Number Object Override Package Process
    ProcessBuilder Readable Record Runnable Runtime SafeVarargs ScopedValue Short StackTraceElement StrictMath String
    StringBuffer StringBuilder SuppressWarnings System Thread ThreadGroup ThreadLocal Throwable Void
    ArrayDeque ArrayList Arrays BitSet Calendar Collection Collections Comparator Date Deque EnumMap EnumSet HashMap
    HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map Objects Optional PriorityQueue Properties
    Queue Random Set SortedMap SortedSet Stack TimeZone TreeMap TreeSet UUID Collectors Stream Serializable File
    InputStream OutputStream Reader Writer Function BiFunction Consumer BiConsumer Predicate Supplier
    getClass hashCode toString equals java javax jakarta org com net io android androidx kotlin kotlinx
""")

_NUMBER = "Number Comparable Serializable"
_COLLECTION = "Collection Iterable"

JDK = Library(
    methods=results(
        {
            Gives.SAME: "filter sorted distinct limit skip subList clone reversed",
            "Stream<>": "stream parallelStream",
            "Iterator<>": "iterator listIterator",
            "Optional<>": "findFirst findAny",
            "List<>": "toList",
            "array<>": "toArray",
            Gives.ITEM: "get getOrDefault next poll peek pop take orElse orElseThrow orElseGet getValue getFirst "
            "getLast computeIfAbsent newInstance cast join",
            Gives.ELEMENT: "getKey",
            Gives.KEYS: "keySet",
            Gives.VALUES: "values",
            Gives.MAPPED: "map",
            "String": "toString substring trim toLowerCase toUpperCase getName getSimpleName getMessage replaceAll "
            "concat name group",
            "int": "length size indexOf lastIndexOf hashCode compareTo intValue ordinal codePointAt",
            "long": "longValue toMillis getTimeInMillis",
            "double": "doubleValue",
            "float": "floatValue",
            "short": "shortValue",
            "byte": "byteValue",
            "char": "charAt charValue",
            "boolean": "equals isEmpty contains containsKey startsWith endsWith hasNext booleanValue matches",
            "Class": "getClass getComponentType getSuperclass getDeclaringClass",
        }
    ),
    functions=results(
        {
            Gives.SAME: "requireNonNull unmodifiableList unmodifiableSet unmodifiableMap copyOf copyOfRange "
            "Math.min Math.max Math.abs",
            Gives.ELEMENT: "Collections.min Collections.max",
            Gives.ELEMENTS: "stream",
            Gives.HOLDER: "valueOf",
            "String": "toString format lineSeparator getProperty",
            "int": "parseInt",
            "long": "parseLong currentTimeMillis nanoTime",
        }
    ),
    visitors=words("forEach filter anyMatch allMatch noneMatch ifPresent removeIf flatMap mapToInt mapToLong peek"),
    callables=words("Function BiFunction Consumer BiConsumer Predicate BiPredicate Supplier UnaryOperator"),
    empty_bases=words("Serializable Cloneable"),
    iterators=("iterator",),
    is_typed=True,
    generates_code=True,
    content_comes_first=False,
    string="String",
    primitives=words("boolean byte char short int long float double"),
    synonyms={"bool": "boolean"},
    boxes={
        "Boolean": "boolean",
        "Byte": "byte",
        "Character": "char",
        "Short": "short",
        "Integer": "int",
        "Long": "long",
        "Float": "float",
        "Double": "double",
    },
    top_types=words("Object"),
    supertypes={
        **dict.fromkeys(("byte", "short", "int", "long", "float", "double", "BigDecimal", "BigInteger"), _NUMBER),
        **dict.fromkeys(("char", "boolean", "Date", "Calendar", "File", "Duration", "Enum"), "Comparable Serializable"),
        **dict.fromkeys(("List", "Set", "Queue"), _COLLECTION),
        **dict.fromkeys(("StringBuilder", "StringBuffer"), "CharSequence Appendable Comparable Serializable"),
        **dict.fromkeys(("HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap"), "Map Serializable"),
        **dict.fromkeys(("HashSet", "LinkedHashSet", "TreeSet"), f"Set {_COLLECTION} Serializable"),
        **dict.fromkeys(("ArrayList", "LinkedList"), f"List {_COLLECTION} Serializable"),
        **dict.fromkeys(("Method", "Constructor", "Field"), "Executable AccessibleObject Member AnnotatedElement"),
        **dict.fromkeys(("ParameterizedType", "WildcardType", "TypeVariable", "GenericArrayType"), "Type"),
        **dict.fromkeys(("Map", "Iterable", "Iterator", "CharSequence", "Type", "Locale", "Charset"), "Object"),
        **dict.fromkeys(("array", "Throwable", "Number"), "Serializable"),
        "String": "CharSequence Comparable Serializable",
        "Collection": "Iterable",
        "Class": "Type AnnotatedElement Serializable",
        "Exception": "Throwable Serializable",
        "RuntimeException": "Exception Throwable Serializable",
    },
)
