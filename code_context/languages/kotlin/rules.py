"""Kotlin: Java's packages and library, with extensions and its own collections."""

from collections.abc import Sequence
from dataclasses import replace

from code_context.binding import bindings as b
from code_context.binding import overloads, scopes
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.library import Gives, results, words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Space
from code_context.languages.java.library import JDK, STANDARD_NAMES
from code_context.languages.java.rules import JavaRules
from code_context.languages.kotlin import callees, collections

_FILTERS = "filterNot sortedBy sortedByDescending distinctBy takeWhile dropWhile takeLastWhile dropLastWhile onEach"
_PICKERS = "first firstOrNull last lastOrNull single singleOrNull find findLast minBy maxBy minByOrNull maxByOrNull"
_VISITORS = """
    any all none count sumOf minOf maxOf minOfOrNull maxOfOrNull groupBy groupingBy associateBy associateWith associate
    partition joinToString joinTo indexOfFirst indexOfLast firstNotNullOf firstNotNullOfOrNull mapValues mapKeys mapTo
    associateTo associateByTo groupByTo
    mapNotNullTo flatMapTo filterTo sortBy sortByDescending removeAll retainAll collect collectLatest
"""
_KEEP_ELEMENTS = """
    filterNotNull filterIndexed filterKeys filterValues drop dropLast take takeLast plus minus asSequence asIterable
    orEmpty asReversed sortedWith sortedDescending shuffled slice union intersect subtract toSortedMap ifEmpty
"""

_IMPORTED_BY_DEFAULT = words("""
    Any Array BooleanArray ByteArray Char CharArray DoubleArray FloatArray Int IntArray IntRange Lazy LongArray
    LongRange MutableCollection MutableIterable MutableIterator MutableList MutableMap MutableSet Nothing Pair Regex
    Result Sequence ShortArray Triple UByte UInt ULong Unit UShort JvmField JvmName JvmOverloads JvmStatic OptIn
    Suppress buildString check checkNotNull maxOf minOf print println repeat require requireNotNull
    buildList buildMap buildSet generateSequence sequence sequenceOf
""")

_STANDARD = replace(
    JDK,
    methods={
        **JDK.methods,
        **results(
            {
                Gives.SAME: f"{_FILTERS} {_KEEP_ELEMENTS}",
                "List<>": "toMutableList asList",
                "Set<>": "toSet toMutableSet toHashSet toSortedSet",
                "array<>": "toTypedArray",
                Gives.ELEMENT: f"{_PICKERS} elementAt random reduce removeAt removeFirst removeLast removeLastOrNull",
                Gives.ITEM: "getOrNull getOrPut getOrElse getOrThrow await",
                Gives.MAPPED: "mapNotNull",
                "int": "toInt",
                "long": "toLong",
                "double": "toDouble",
                "float": "toFloat",
            }
        ),
    },
    functions={**JDK.functions, **results({Gives.SAME: "requireNotNull checkNotNull"})},
    visitors=JDK.visitors | words(f"{_FILTERS} {_PICKERS} {_VISITORS}"),
    supertypes={**JDK.supertypes, "KClass": "KClassifier KAnnotatedElement"},
    map_views=("keys", "values"),
    sequence="Collection",
    records=words("Any"),  # A smart cast may have made it anything.
    derived=words("copy"),
    call_method="invoke",
    subscripts=("get",),
    calls_construct=True,
    maps_yield_pairs=True,
    synonyms={
        **{name.title(): name for name in JDK.primitives},
        **{f"Mutable{name}": name for name in ("List", "Set", "Map", "Collection", "Iterable")},
        "bool": "boolean",
        "Any": "Object",
        "Array": "array",
    },
)


def _top_level(r: Evaluator, unit: Unit, name: str) -> list[Decl]:
    """The extensions in a file's scope. An import hides only those of its package and wildcards that are alike."""
    levels = (
        scopes.look_up(r, unit, unit.root, name, Space.ANY),
        r.inside(unit, v.NamespaceValue(unit.root.path), name, Space.ANY),
        scopes.through_wildcards(r, unit, unit.children(unit.root, "*"), name, Space.ANY),
    )
    found: list[Decl] = []
    for level in levels:
        hidden = {overloads.signature(r, each) for each in found}
        found += [
            it for it in level.declarations if "receiver" in it.flags and overloads.signature(r, it) not in hidden
        ]
    return found


class KotlinRules(JavaRules):
    constructor = "constructor"
    has_extensions = True
    library = _STANDARD
    builtins = STANDARD_NAMES | _IMPORTED_BY_DEFAULT

    def argument(self, r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value | None:
        match r.bind(unit, row.callee, True).values:
            case (v.LibraryName() as function,):
                return collections.callback_of(r, unit, function, row.earlier)
        return None

    def library_member(
        self, r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space
    ) -> Binding | None:
        if space != Space.VALUE or not isinstance(receiver, v.LibraryObject):
            return None
        held = collections.property_of(receiver, name)
        return None if held is None else b.to_value(held)

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[e.Expr]
    ) -> Value | None:
        return collections.result_of(r, unit, function, arguments)

    def usable(self, r: Evaluator, unit: Unit, members: Sequence[Decl], space: Space) -> Sequence[Decl]:
        """A property hides no function. Whether a call means it is settled by `callees`."""
        return [each for each in members if each.kind != "property"] if space == Space.CALLED else members

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        return callees.meant(r, unit, call, named)

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """A top-level one is in scope like any function. One inside a class is, wherever that class is a receiver."""
        imported = _top_level(r, unit, name)
        inner = [it for it in r.listed("extension", name, self.family) if it.parent != FILE or "local" in it.flags]
        sure = imported + [it for it in inner if it.file_id == unit.id]
        others = [
            each for each in inner if each not in sure and "private" not in each.flags and "local" not in each.flags
        ]
        return Binding(b.grouped(sure), doubtful=b.grouped(others))
