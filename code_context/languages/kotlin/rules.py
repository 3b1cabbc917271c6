"""Kotlin: Java's packages and library, with extensions and its own collections."""

from dataclasses import replace

from code_context.binding import bindings as b
from code_context.binding import scopes
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.library import Gives, results, words
from code_context.binding.units import Unit
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Space
from code_context.languages.java.library import JDK, STANDARD_NAMES
from code_context.languages.java.rules import JavaRules

_FILTERS = "filterNot sortedBy sortedByDescending distinctBy takeWhile dropWhile onEach"
_PICKERS = "first firstOrNull last lastOrNull single singleOrNull find minByOrNull maxByOrNull"
_VISITORS = "any all none count sumOf groupBy associateBy associate partition joinToString"

_IMPORTED_BY_DEFAULT = words("""
    Any Array BooleanArray ByteArray Char CharArray DoubleArray FloatArray Int IntArray IntRange Lazy LongArray
    LongRange MutableCollection MutableIterable MutableIterator MutableList MutableMap MutableSet Nothing Pair Regex
    Result Sequence ShortArray Triple UByte UInt ULong Unit UShort JvmField JvmName JvmOverloads JvmStatic OptIn
    Suppress buildString check checkNotNull maxOf minOf print println repeat require requireNotNull
""")

_STANDARD = replace(
    JDK,
    methods={
        **JDK.methods,
        **results(
            {
                Gives.SAME: f"{_FILTERS} filterNotNull drop take plus minus asSequence orEmpty",
                "List<>": "toMutableList",
                "Set<>": "toSet toMutableSet",
                Gives.ELEMENT: _PICKERS,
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


class KotlinRules(JavaRules):
    constructor = "constructor"
    has_extensions = True
    library = _STANDARD
    builtins = STANDARD_NAMES | _IMPORTED_BY_DEFAULT

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """A top-level one is in scope like any function. One inside a class is, wherever that class is a receiver."""
        imported = scopes.look_up(r, unit, unit.root, name, Space.ANY).declarations
        inner = [it for it in r.listed("extension", name, self.family) if it.parent != FILE or "local" in it.flags]
        sure = [each for each in imported if "receiver" in each.flags] + [it for it in inner if it.file_id == unit.id]
        others = [
            each for each in inner if each not in sure and "private" not in each.flags and "local" not in each.flags
        ]
        return Binding(b.grouped(sure), doubtful=b.grouped(others))
