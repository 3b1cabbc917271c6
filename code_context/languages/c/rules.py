"""C: what `#include` makes visible, and what only the linker joins."""

from collections.abc import Sequence

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.library import Library
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr
from code_context.languages.c import includes
from code_context.languages.c.includes import is_source

# Those of the standard library, of the kernels and of <sys/queue.h> that take the name of a field.
FIELD_MACROS = (
    *("offsetof", "container_of", "CONTAINING_RECORD", "_entry", "_entry_safe", "_entry_rcu", "_entry_reverse"),
    *("_INSERT_HEAD", "_INSERT_TAIL", "_INSERT_AFTER", "_INSERT_BEFORE", "_REMOVE", "_REMOVE_HEAD", "_NEXT", "_PREV"),
    *("_FOREACH", "_FOREACH_SAFE", "_FOREACH_REVERSE"),
)
_LINKED = frozenset({"function", "method", "constructor", "prototype", "variable", "constant"})


class CRules(Rules):
    family = "c"
    publishes = has_tags = True
    also_types = frozenset({"macro"})
    library = Library(is_typed=True, indexes_pointers=True, field_macros=FIELD_MACROS)

    def sees(self, family: str) -> bool:
        return family in (self.family, "objc", "zig")  # They define functions that a header announces.

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        files = includes.files_meant(r, unit, imported)
        return v.ModuleValue(r.unit(files[0]).root) if files else v.library_module(imported.specifier, "/")

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        imported = unit.rows[expression]
        return includes.files_meant(r, unit, imported)[:1] if isinstance(imported, e.Imported) else []

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        if not declarations:
            return [], []
        included = includes.in_sight(r, unit)
        seen = [each for each in declarations if each.file_id in included]
        if any(not _is_linked(each) for each in seen):
            return seen, []
        linked = [each for each in declarations if _is_linked(each)]
        if linked:
            return linked, []
        # A header may count on its includer to have included others first.
        in_headers = [each for each in declarations if not is_source(r.unit(each.file_id).path)]
        # A tag needs no definition in sight, and names one type in the whole program.
        is_tag = len(declarations) == 1 and declarations[0].kind in ("struct", "class")
        if is_source(unit.path) and not is_tag:
            return [], in_headers
        return in_headers, [] if in_headers else list(declarations)

    def is_spread(self, r: Evaluator, unit: Unit, own: Sequence[Decl]) -> bool:
        """An opaque type has its `typedef` in a header, and the struct of the same name in a source file."""
        kinds = {each.kind for each in own}
        if kinds not in ({"struct"}, {"type"}) or "local" in own[0].flags:
            return super().is_spread(r, unit, own)
        namesakes = r.listed("published", own[0].path, self.family)
        if kinds == {"type"}:
            return any(it.kind == "struct" for it in namesakes)
        return any(it.kind == "type" and it.file_id in includes.in_sight(r, unit) for it in namesakes)

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        is_own = not _is_linked(declaration) and is_source(r.unit(declaration.file_id).path)
        return not is_own or declaration.file_id in includes.in_sight(r, unit) or not is_source(unit.path)

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        found = r.listed("published", declaration.path, self.family) if declaration.path else []
        in_header = any(not is_source(r.unit(each.file_id).path) for each in (declaration, *found))
        return in_header and "private" not in declaration.flags


def _is_linked(declaration: Decl) -> bool:
    return declaration.kind in _LINKED and "private" not in declaration.flags
