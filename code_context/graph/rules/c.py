"""C and C++: what `#include` makes visible, and what only the linker joins."""

from collections.abc import Sequence

from code_context.graph.binding import scopes
from code_context.graph.binding import values as v
from code_context.graph.binding.resolver import Resolver
from code_context.graph.binding.units import Decl, Unit
from code_context.graph.binding.values import Binding, Value
from code_context.graph.rules.base import Rules, joined, module_at, nearest_path
from code_context.graph.rules.library import Gives, Library, results, words
from code_context.store.index import Index
from code_context.syntax import facts as f

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
_LINKED = frozenset({"function", "method", "constructor", "prototype", "variable", "constant"})


def _by_file_name(index: Index, _other: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, file in index.paths.items():
        if file.language in ("c", "cpp"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


class CRules(Rules):
    family = "c"
    publishes = has_tags = True
    also_types = frozenset({"macro"})
    library = Library(is_typed=True, indexes_pointers=True)

    def module(self, r: Resolver, unit: Unit, specifier: str) -> Value:
        path = self._included(r.index, unit, specifier)
        return (module_at(r, path) if path else None) or Value(v.FOREIGN, specifier)

    def _included(self, index: Index, unit: Unit, specifier: str) -> str | None:
        """The search path is the build's secret, so the nearest file whose path ends that way is taken."""
        if (beside := joined(unit.folder, specifier)) in index.paths:
            return beside
        ending = "/" + joined("", specifier).replace("../", "")
        paths = [
            it for it in index.cached(_by_file_name).get(ending.rpartition("/")[2], ()) if f"/{it}".endswith(ending)
        ]
        return nearest_path(paths, unit.path) if paths else None

    def imported_files(self, r: Resolver, unit: Unit, expression: int) -> list[int]:
        path = self._included(r.index, unit, unit.names[unit.row(expression)[1]])
        return [r.index.paths[path].id] if path else []

    def _includes(self, r: Resolver, unit: Unit) -> set[int]:
        """The file, and all that it includes at any depth."""

        def direct(each: Unit) -> list[int]:
            return [found for it in each.imports for found in self.imported_files(r, each, it.expression)]

        def closure() -> set[int]:
            seen, waiting = {unit.id}, [unit]
            while waiting:
                each = waiting.pop()
                for file_id in r.once((each, "direct includes"), list[int](), direct, each):
                    if file_id not in seen:
                        seen.add(file_id)
                        waiting.append(r.unit(file_id))
            return seen

        return r.once((unit, "includes"), set(), closure)

    def visible(self, r: Resolver, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        if not declarations:
            return [], []
        included = self._includes(r, unit)
        seen = [each for each in declarations if each.file_id in included]
        if any(not _is_linked(each) for each in seen):
            return seen, []
        linked = [each for each in declarations if _is_linked(each)]
        if linked:
            return linked, []
        # A header may count on its includer to have included others first.
        in_headers = [each for each in declarations if not r.unit(each.file_id).path.endswith(_SOURCES)]
        # A tag needs no definition in sight, and names one type in the whole program.
        is_tag = len(declarations) == 1 and declarations[0].kind == "struct"
        if unit.path.endswith(_SOURCES) and not is_tag:
            return [], in_headers
        return in_headers, [] if in_headers else list(declarations)

    def may_reach(self, r: Resolver, unit: Unit, declaration: Decl) -> bool:
        is_own = not _is_linked(declaration) and r.unit(declaration.file_id).path.endswith(_SOURCES)
        return not is_own or declaration.file_id in self._includes(r, unit) or not unit.path.endswith(_SOURCES)

    def is_exported(self, r: Resolver, declaration: Decl) -> bool:
        found = r.listed(f.PUBLISHED + declaration.path, self.family) if declaration.path else []
        in_header = any(not r.unit(each.file_id).path.endswith(_SOURCES) for each in (declaration, *found))
        return in_header and not declaration.flags & f.PRIVATE


def _is_linked(declaration: Decl) -> bool:
    return declaration.kind in _LINKED and not declaration.flags & f.PRIVATE


class CppRules(CRules):
    builtins = words(
        """std string string_view vector array list deque map unordered_map set unordered_set pair tuple optional
        unique_ptr shared_ptr weak_ptr make_unique make_shared move"""
    )
    sees_outer_namespaces = implicit_this = overloads = attaches = True
    library = Library(
        methods=results(
            {
                Gives.SAME: "begin end cbegin cend rbegin find lock",
                Gives.ITEM: "at front back top get value release data",
                "int": "size length count",
                "string": "c_str str substr",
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
        call_method="operator()",
        subscripts=("operator[]",),
        iterators=("begin",),
        is_typed=True,
        maps_yield_pairs=True,
        indexes_pointers=True,
        numbers=("bool", "char", "short", "int", "long", "float", "double"),
        primitives=words("bool char short int long float double"),
        synonyms={
            **dict.fromkeys(("size_t", "ssize_t", "int64_t", "uint64_t", "ptrdiff_t"), "long"),
            **dict.fromkeys(("int32_t", "uint32_t", "unsigned"), "int"),
            "string_view": "string",
        },
        converts=True,
    )

    def missing_from(self, r: Resolver, unit: Unit, holder: Value, name: str, space: int) -> Binding:
        """Macros often open a library's outer namespace, and then we see its members at the root."""
        if holder.what == "std" or name == "std":
            return super().missing_from(r, unit, holder, name, space)
        found = scopes.inside(r, unit, Value(v.NAMESPACE, ""), name, space)
        return found._replace(hits=(), doubtful=found.hits + found.doubtful, open=v.TOP_LEVEL)

    def doubt_about(self, r: Resolver, unit: Unit, name: str) -> int:
        """It may be found through its arguments' namespaces, or in a base that is a template's parameter."""
        return 0 if name in self.builtins else v.TOP_LEVEL | v.MEMBERS
