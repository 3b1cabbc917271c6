"""PHP: namespaces, traits, and arrays that pass their elements through."""

from code_context.binding import bindings as b
from code_context.binding.bindings import Reach
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.units import Unit


class PhpRules(Rules):
    family = "php"
    builtins = words("""
        ArrayIterator Closure DateInterval DateTime DateTimeImmutable DateTimeInterface DateTimeZone DOMDocument
        DOMElement DOMNode DOMNodeList DOMXPath PDO PDOStatement ReflectionClass ReflectionMethod ReflectionProperty
        SplFileInfo ZipArchive
    """)
    constructor = "__construct"
    constructor_words = ("self", "static")
    publishes = methods_apart = mixes_in = True
    library = Library(
        functions=results(
            {
                Gives.SAME: "array_values array_filter array_reverse array_slice array_merge array_unique",
                Gives.ITEM: "reset end current next array_pop array_shift",
                Gives.TYPE: "get_class",
            }
        ),
        catch_alls=("__call", "__callStatic", "__get"),
        is_dynamic=True,
        call_method="__invoke",
        subscripts=("offsetGet",),
        iterators=("getIterator",),
    )

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[Reach]:
        """Every function and constant of the project is found by its full name, so the rest are PHP's own."""
        return b.CLOSED
