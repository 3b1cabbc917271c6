"""Java: packages, and enough of the JDK's types to tell overloads apart."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding.bindings import Reach
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.sources import Sources
from code_context.binding.units import Unit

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
            "min max abs",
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


def _is_mixed(sources: Sources, _other: object) -> bool:
    return {"java", "kotlin"} <= {file.language for file in sources.files.values()}


class JavaRules(Rules):
    family = "jvm"
    constructor_words = ("this", "super")
    publishes = implicit_this = overloads = inherits_overloads = counts_arguments = methods_apart = True
    library = JDK

    def accessor_names(self, r: Evaluator, name: str) -> Sequence[str]:
        """Kotlin's `total` is Java's `getTotal` and `setTotal`."""
        if not r.sources.cached(_is_mixed):
            return ()
        if name.startswith(("get", "set")) and name[3:4].isupper():
            return (name[3].lower() + name[4:],)
        if name.startswith("is") and name[2:3].isupper():
            return name, f"set{name[2:]}"
        return [prefix + name[:1].upper() + name[1:] for prefix in ("get", "set")]

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[Reach]:
        """Whatever the project declares is found, so the rest is in `java.lang`, a library, or generated code."""
        return b.MEMBERS if unit.file.problem else b.CLOSED
