"""C++: C's includes and linkage, with namespaces, overloads and the standard library."""

from code_context.binding import bindings as b
from code_context.binding import scopes
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Reach
from code_context.binding.interface import AnyModule, Evaluator
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.units import Decl, Unit
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.languages.c import includes
from code_context.languages.c.rules import FIELD_MACROS, CRules
from code_context.languages.cpp import argument_lookup

_COLLECTIONS = words(
    """vector array list forward_list deque queue stack priority_queue span pair tuple variant function
    map multimap unordered_map unordered_multimap set multiset unordered_set unordered_multiset"""
)


class CppRules(CRules):
    builtins = words(
        """std string string_view vector array list deque map unordered_map set unordered_set pair tuple optional
        unique_ptr shared_ptr weak_ptr make_unique make_shared move va_list"""
    )
    sees_outer_namespaces = implicit_this = overloads = attaches = True
    library = Library(
        methods=results(
            {
                Gives.SAME: "lock",
                "iterator<>": "begin end cbegin cend rbegin find",
                Gives.ITEM: "at front back top get value release data",
                "int": "size length count",
                "string": "str substr",
                "chars": "c_str",
                "bool": "empty",
            }
        ),
        functions=results(
            {
                Gives.SAME: "move forward ref cref addressof as_const",
                Gives.TYPE_ARGUMENT: "make_shared make_unique static_pointer_cast dynamic_pointer_cast",
                "string": "string to_string",
            }
        ),
        any_types=words("auto"),
        collections=_COLLECTIONS,
        deduced=_COLLECTIONS | words("optional unique_ptr shared_ptr weak_ptr reference_wrapper atomic"),
        indirections=("operator->", "operator*"),
        pair_parts=("first", "second"),
        call_method="operator()",
        subscripts=("operator[]",),
        iterators=("begin",),
        iterator_types=words("iterator const_iterator reverse_iterator const_reverse_iterator"),
        is_typed=True,
        maps_yield_pairs=True,
        indexes_pointers=True,
        computes_types=True,
        overloads_operators=True,
        numbers=("bool", "char", "short", "int", "long", "float", "double"),
        primitives=words("bool char short int long float double va_list"),
        synonyms={
            **dict.fromkeys(("size_t", "ssize_t", "int64_t", "uint64_t", "ptrdiff_t"), "long"),
            **dict.fromkeys(("int32_t", "uint32_t", "unsigned"), "int"),
            "string_view": "string",
        },
        boxes={"chars": "string"},  # A literal or a `char *`, which converts to a string.
        converts=True,
        field_macros=FIELD_MACROS,
    )

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """Macros often open a library's outer namespace, and then we see its members at the root."""
        if holder == v.NamespaceValue("std") or name == "std":
            return super().missing_from(r, unit, holder, name, space)
        if isinstance(holder, v.NamespaceValue) and (used := _used(r, unit, holder.path, name, space)).hits:
            return used
        found = scopes.inside(r, unit, v.NamespaceValue(""), name, space)
        return found.doubted().opened(b.TOP_LEVEL)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        found = super().global_name(r, unit, name, space)
        if found.hits or name == "std":
            return found
        if (used := _used(r, unit, "", name, space)).is_found:
            return used
        # Without `std::`, a standard name may be ours, by a `using` or in a base that we did not follow.
        return found.opened(b.TOP_LEVEL) if name in self.builtins else found

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        return argument_lookup.widened(r, unit, call, named)

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[Reach]:
        """It may be found through its arguments' namespaces, or in a base that is a template's parameter."""
        return b.CLOSED if name in self.builtins else b.TOP_LEVEL | b.MEMBERS


def _used(r: Evaluator, unit: Unit, namespace: str, name: str, space: Space) -> Binding:
    """What `using` has brought into a namespace, in any file that `unit` includes."""

    def in_sight(last: str) -> list[Decl]:
        listed = r.listed("using", f"{namespace}.{last}" if namespace else last, CRules.family)
        return [each for each in listed if each.file_id in includes.in_sight(r, unit)]

    if (found := scopes.among(r, unit, in_sight(name), space)).is_found:
        return found
    return scopes.through_wildcards(r, unit, in_sight("*"), name, space)
