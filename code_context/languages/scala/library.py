"""Enough of Scala's standard library to follow values through it and to tell overloads apart."""

from collections.abc import Sequence
from dataclasses import replace

from code_context.binding import calls, containers, types
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.library import Gives, results, words
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Expr
from code_context.languages.java.library import JDK, STANDARD_NAMES

_SEQUENCES = "List Vector IndexedSeq LazyList ListBuffer ArrayBuffer Buffer ArraySeq Range Queue"
_CONTAINERS = words(f"{_SEQUENCES} Seq Set Array Iterator Iterable HashSet SortedSet TreeSet LinkedHashSet Try Future")
_WRAPPERS = words("Either Some Optional Stream ThreadLocal AtomicReference Stack Builder NonEmptyList list")

IMPORTED_BY_DEFAULT = STANDARD_NAMES | words("""
    Any AnyRef AnyVal App Array BigDecimal BigInt Char Conversion Either IndexedSeq Int IterableOnce LazyList Left Nil
    None Nothing Null Numeric Option Ordered Ordering PartialFunction Product Range Right Seq Some StringContext Tuple
    Unit Vector assert assume classOf deprecated identity implicitly locally print printf println require summon scala
    :: +: :+ #::
""")

_FILTERS = "filter filterNot withFilter sortBy sortWith distinctBy takeWhile dropWhile tapEach"
_PICKERS = "minBy maxBy"
_FINDERS = "find findLast minByOption maxByOption"
# These pass each element to a function, and `result` knows what they make of it.
_TRANSFORMERS = "flatMap collect collectFirst groupBy partition span"
_JOINERS = words("++ ++: ::: :++ concat orElse union")
_ARITHMETIC = words("+ - * / % | & ^ << >> >>> min max abs")
_OF_PRIMITIVES = words("< > <= >= && || unary_! toInt toLong toDouble toString")
_ADDERS = words(":: +: :+ appended prepended")

# Functions that only the walker calls. Each gives a tuple.
ALL_PASSED = "all passed"  # Of a function's arguments, be they one tuple or several.
SIDES = "sides"  # Of the two sides of an `Either`.

STANDARD = replace(
    JDK,
    methods={
        **JDK.methods,
        **results(
            {
                Gives.SAME: f"{_FILTERS} sorted distinct reverse take drop takeRight dropRight tail init slice view nn"
                " diff intersect updated recover recoverWith += ++= -= --",
                Gives.ELEMENT: f"{_PICKERS} head last min max reduce reduceLeft dequeue",
                Gives.ITEM: "apply getOrElseUpdate",
                "Option<>": f"{_FINDERS} headOption lastOption toOption",
                "List<>": "toList",
                "Seq<>": "toSeq toVector toIndexedSeq toBuffer",
                "Set<>": "toSet",
                "Iterator<>": "iterator reverseIterator",
                Gives.KEYS: "keys keysIterator",
                Gives.VALUES: "valuesIterator",
                "String": "mkString stripMargin stripPrefix stripSuffix capitalize",
                "int": "toInt count indexWhere",
                "long": "toLong",
                "double": "toDouble",
                "boolean": "nonEmpty isDefined exists forall isInstanceOf unary_! && || < > <= >=",
            }
        ),
    },
    visitors=JDK.visitors | words(f"{_FILTERS} {_PICKERS} {_FINDERS} {_TRANSFORMERS} foreach exists forall count"),
    callables=JDK.callables | words("Function0 Function1 Function2 PartialFunction"),
    optionals=("Option",),
    derived=words("copy"),
    empty_bases=JDK.empty_bases | words("AnyRef AnyVal Product Matchable"),
    top_types=words("Object"),
    call_method="apply",
    # Types are inferred and implicit arguments unseen, so a library may hand back ours without a sign of it.
    is_typed=False,
    maps_yield_pairs=True,
    synonyms={
        **{name.title(): name for name in JDK.primitives},
        **dict.fromkeys(("Any", "AnyRef"), "Object"),
        "bool": "boolean",
        "Array": "array",
    },
    supertypes={
        **JDK.supertypes,
        **dict.fromkeys(_SEQUENCES.split(), "Seq Collection Iterable IterableOnce"),
        **dict.fromkeys(("Seq", "Set", "Map"), "Collection Iterable IterableOnce"),
        **dict.fromkeys(("Option", "Iterator", "Iterable"), "IterableOnce"),
    },
)


def has_member(receiver: Value, name: str) -> bool:
    """Whether a library's type, or one that extends it, may well have this. An opaque type hides what it is."""
    if isinstance(receiver, v.OfType) and receiver.declaration.kind == "type":
        return False
    if isinstance(receiver, v.LibraryObject) and STANDARD.plain(receiver.name) in STANDARD.primitives:
        return name in _ARITHMETIC or name in _OF_PRIMITIVES
    return name in STANDARD.methods or name in STANDARD.visitors or name in _JOINERS or name in _ADDERS


def by_content(receiver: Value) -> Value:
    """The methods of an `Either` work on its right side."""
    if isinstance(receiver, v.LibraryObject) and receiver.name == "Either" and len(receiver.arguments) == 2:
        return v.holding("Either", receiver.arguments[1])
    return receiver


def element(r: Evaluator, unit: Unit, container: Value) -> Value:
    return v.union([containers.element(r, unit, by_content(each)) for each in container.options])


def function_from(*types_then_result: Value) -> Value:
    return v.holding("Function1", *types_then_result)


def result(r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]) -> Value | None:
    """None where the tables above have the answer, if there is one."""
    name, source = function.name, function.source
    if name == SIDES:
        options = r.evaluate(unit, arguments[0]).options  # One that was mapped keeps only its right side.
        return v.holding("tuple", *(v.union(v.argument(it, at) for it in options) for at in (-2, -1)))
    if name in ("::", "+:", ":+", "#::", "Left", "Right") and source is UNKNOWN and not arguments:
        return v.holding("List", v.NULL)  # In a pattern, where the walker knows what the parts are.
    if name == ALL_PASSED:
        first, *others = (r.evaluate(unit, each) for each in arguments)
        is_one_tuple = any(isinstance(it, v.LibraryObject) and it.name == "tuple" for it in first.options)
        return first if is_one_tuple and set(others) == {UNKNOWN} else v.holding("tuple", first, *others)
    if isinstance(source, v.LibraryObject):
        return _of_method(r, unit, name, source, arguments)
    if isinstance(source, v.LibraryName) and name in ("empty", "apply", "newBuilder", "successful"):
        return _made(r, unit, source.name, function.arguments, arguments)
    return _made(r, unit, name, function.arguments, arguments) if name[:1].isupper() else None


def _made(r: Evaluator, unit: Unit, name: str, written: tuple[Value, ...], arguments: Sequence[Expr]) -> Value:
    name = {"Some": "Option", "Success": "Try"}.get(name, name)
    if written:
        return v.holding(name, *written)
    is_map = name.endswith("Map")
    if name in ("Left", "Right") and arguments:
        content = r.evaluate(unit, arguments[0])
        return v.holding("Either", *((content, v.NULL) if name == "Left" else (v.NULL, content)))
    if not (is_map or name == "Option" or name in _CONTAINERS):
        return v.holding(name)
    content = v.union(r.evaluate(unit, each) for each in arguments)
    return _as_map(r, unit, name, content) if is_map else v.holding(name, content)


def _as_map(r: Evaluator, unit: Unit, name: str, pairs: Value) -> Value:
    return v.holding(name, *(v.union(containers.part(r, unit, it, at) for it in pairs.options) for at in (0, 1)))


def _like(r: Evaluator, unit: Unit, source: v.LibraryObject, content: Value) -> Value:
    """A map stays one for as long as it holds pairs."""
    if not source.name.endswith("Map"):
        return v.holding(source.name, content)
    is_pair = isinstance(content, v.LibraryObject) and content.name == "tuple" and len(content.arguments) == 2
    return _as_map(r, unit, source.name, content) if is_pair else v.holding("Iterable", content)


def _of_method(r: Evaluator, unit: Unit, name: str, source: v.LibraryObject, arguments: Sequence[Expr]) -> Value | None:
    if source.name == "tuple" and name[1:].isdecimal():
        return v.argument(source, int(name[1:]) - 1)
    if not source.arguments:
        return source if name in _ARITHMETIC and STANDARD.is_final(STANDARD.plain(source.name)) else None
    held, is_map = containers.element(r, unit, source), len(source.arguments) == 2 and source.name.endswith("Map")
    is_standard = is_map or source.name in _CONTAINERS or source.name in _WRAPPERS or STANDARD.is_known(source.name)
    if not is_standard and name not in ("map", "flatMap", "filter", "withFilter"):
        return UNKNOWN  # Only what `for` calls means the same in every library.
    if name in STANDARD.methods and name not in ("get", "map"):
        return None
    last = r.evaluate(unit, arguments[-1]) if arguments else UNKNOWN
    kind = "Iterable" if is_map else source.name
    match name:
        case "get" | "lift" | "remove" if arguments and (is_map or name == "lift"):
            return v.holding("Option", containers.item(r, unit, source))
        case "getOrElse" | "orNull":
            return v.union((containers.item(r, unit, source), last if arguments else v.NULL))
        case "map" | "collect":
            return _like(r, unit, source, calls.call(r, unit, last))
        case "flatMap":
            return _like(r, unit, source, element(r, unit, calls.call(r, unit, last)))
        case "collectFirst":
            return v.holding("Option", calls.call(r, unit, last))
        case "flatten":
            return v.holding(kind, element(r, unit, held))
        case "zip" | "zipWithIndex":
            return v.holding(kind, v.holding("tuple", held, element(r, unit, last) if arguments else v.holding("int")))
        case "partition" | "span" | "splitAt":
            return v.holding("tuple", source, source)
        case "groupBy":
            return v.holding("Map", calls.call(r, unit, last), source)
        case "toMap":
            return _as_map(r, unit, "Map", held)
        case "result":
            return source
        case "foldLeft" | "foldRight" if len(arguments) == 1:
            start = v.or_anything(last)
            return function_from(function_from(*((start, held) if name == "foldLeft" else (held, start)), start), start)
        case "fold" if source.name == "Option":
            return function_from(function_from(held, UNKNOWN), v.or_anything(last))
    if name in _JOINERS or name in _ADDERS:
        return (
            source if is_map else v.holding(kind, v.union((held, last if name in _ADDERS else element(r, unit, last))))
        )
    return None


def as_function(r: Evaluator, unit: Unit, value: Value) -> Value:
    """A collection is called for its items."""
    bases = types.lineage(r, value).others if isinstance(value, v.INSTANCES) else (value,)
    found = next((each for each in bases if isinstance(each, v.LibraryObject) and each.arguments), None)
    if found is None or found.name in STANDARD.callables:
        return found or value
    is_collection = found.name.endswith("Map") or (found.name in _CONTAINERS and not found.name.endswith("Set"))
    return v.Returning(containers.item(r, unit, found)) if is_collection else UNKNOWN
