"""C#: `global using`, partial types, which extension methods are in scope, and LINQ."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import scopes
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.units import Decl, Unit
from code_context.facts.expressions import Space

_PRIMITIVES = "bool byte sbyte char short ushort int uint long ulong float double decimal"
_KEYWORDS = "Boolean Byte SByte Char Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal String Object"
_LIST = "IList IReadOnlyList ICollection IReadOnlyCollection IEnumerable"
_FILTERS = "Where OrderBy OrderByDescending ThenBy ThenByDescending DistinctBy SkipWhile TakeWhile"
_PICKERS = "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Find MinBy MaxBy"

_DOTNET = Library(
    methods=results(
        {
            Gives.SAME: "ConfigureAwait GetAwaiter",
            "IEnumerable<>": f"{_FILTERS} Distinct Skip Take Reverse Concat Union Except AsEnumerable AsQueryable",
            "List<>": "ToList",
            "array<>": "ToArray",
            Gives.ELEMENT: f"{_PICKERS} ElementAt",
            Gives.ITEM: "GetValueOrDefault GetOrAdd Dequeue Pop Peek GetResult",
            Gives.MAPPED: "Select",
            "string": "ToString Substring Trim ToLower ToUpper ToLowerInvariant ToUpperInvariant",
            "int": "IndexOf LastIndexOf GetHashCode CompareTo Count",
            "bool": "Equals Contains ContainsKey StartsWith EndsWith Any All TryGetValue",
            "Type": "GetType",
        }
    ),
    functions=results({"string": "Format Join Concat ToString", Gives.HOLDER: "Parse"}),
    visitors=words(f"{_FILTERS} {_PICKERS} Any All Count Sum Min Max GroupBy SelectMany ToDictionary ForEach"),
    any_types=words("dynamic"),
    empty_bases=words("IDisposable"),
    futures=words("Task ValueTask"),
    callables=words("Func Action Predicate Comparison"),
    transparent=words("Expression Nullable"),
    subscripts=("this",),
    iterators=("GetEnumerator",),
    is_typed=True,
    maps_yield_pairs=True,
    numbers=("byte", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal"),
    primitives=words(_PRIMITIVES),
    synonyms=dict(zip(_KEYWORDS.split(), [*_PRIMITIVES.split(), "string", "object"], strict=True)),
    boxes={f"{name}?": name for name in _PRIMITIVES.split()},
    top_types=words("object"),
    supertypes={
        **dict.fromkeys(("array", "List", "Collection"), _LIST),
        **dict.fromkeys(("IList", "HashSet", "ISet", "IDictionary"), "ICollection IEnumerable"),
        **dict.fromkeys(("ICollection", "IReadOnlyCollection", "IQueryable", "Queue", "Stack"), "IEnumerable"),
        "IReadOnlyList": "IReadOnlyCollection IEnumerable",
        "Dictionary": "IDictionary IReadOnlyDictionary ICollection IEnumerable",
        "string": "IComparable IConvertible IEnumerable",
        "Type": "MemberInfo",
    },
)


class CSharpRules(Rules):
    family = "csharp"
    constructor_words = ("this", "base", "new")
    publishes = sees_outer_namespaces = implicit_this = overloads = inherits_overloads = counts_arguments = True
    merges_types = has_extensions = True
    library = _DOTNET

    def is_open(self, declaration: Decl) -> bool:
        return bool("partial" in declaration.flags)

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        """Two assemblies in one repository may each have a type of this name."""
        if all(map(self.is_open, declarations)):
            return list(declarations), []
        return scopes.nearest(r, unit, declarations)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        everywhere = r.listed("everywhere", "", self.family)
        found = scopes.among(r, unit, [each for each in everywhere if each.name == name], space)
        if found is UNBOUND:
            found = scopes.through_wildcards(r, unit, [each for each in everywhere if each.name == "*"], name, space)
        if found is UNBOUND:
            found = self.missing_from(r, unit, v.NamespaceValue(""), name, space)
        return found._replace(open=b.MEMBERS if unit.file.problem else b.CLOSED)

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        return super().missing_from(r, unit, holder, name.partition("`")[0], space)

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """One is in scope if its class is, or has been imported with `using static`."""
        places = [each for each in unit.declarations if each.kind in ("file", "namespace")]

        def finds(declaration: Decl) -> bool:
            sought = (scopes.look_up(r, unit, each, declaration.name, Space.ANY) for each in places)
            return any(declaration in found.declarations for found in sought)

        listed = r.listed("extension", name, self.family)
        return b.to_declarations(each for each in listed if finds(r.parent(each)) or finds(each))
