"""C: what `#include` makes visible, and what only the linker joins."""

from collections.abc import Sequence

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, Rules, module_at
from code_context.binding.library import Library
from code_context.binding.paths import joined, nearest_path
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
_LINKED = frozenset({"function", "method", "constructor", "prototype", "variable", "constant"})


def _by_file_name(sources: Sources, _other: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, file in sources.paths.items():
        if file.language in ("c", "cpp"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


class CRules(Rules):
    family = "c"
    publishes = has_tags = True
    also_types = frozenset({"macro"})
    library = Library(is_typed=True, indexes_pointers=True)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        specifier = imported.specifier
        path = self._included(r.sources, unit, specifier)
        return (module_at(r, path) if path else None) or v.library_module(specifier, "/")

    def _included(self, sources: Sources, unit: Unit, specifier: str) -> str | None:
        """The search path is the build's secret, so the nearest file whose path ends that way is taken."""
        if (beside := joined(unit.folder, specifier)) in sources.paths:
            return beside
        ending = "/" + joined("", specifier).replace("../", "")
        paths = [
            it for it in sources.cached(_by_file_name).get(ending.rpartition("/")[2], ()) if f"/{it}".endswith(ending)
        ]
        return nearest_path(paths, unit.path) if paths else None

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        path = self._included(r.sources, unit, unit.specifier(expression))
        return [r.sources.paths[path].id] if path else []

    def _includes(self, r: Evaluator, unit: Unit) -> set[int]:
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

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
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

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        is_own = not _is_linked(declaration) and r.unit(declaration.file_id).path.endswith(_SOURCES)
        return not is_own or declaration.file_id in self._includes(r, unit) or not unit.path.endswith(_SOURCES)

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        found = r.listed("published", declaration.path, self.family) if declaration.path else []
        in_header = any(not r.unit(each.file_id).path.endswith(_SOURCES) for each in (declaration, *found))
        return in_header and "private" not in declaration.flags


def _is_linked(declaration: Decl) -> bool:
    return declaration.kind in _LINKED and "private" not in declaration.flags
