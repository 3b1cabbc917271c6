"""What a template's bare names mean: the tags, filters and functions that the back end has registered."""

from collections.abc import Sequence
from typing import ClassVar

from code_context.binding import bindings as b
from code_context.binding import scopes
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.facts.expressions import Expr, Space


def _tag_libraries(sources: Sources, _earlier: object) -> dict[str, list[str]]:
    """The files that Django's `{% load %}` can mean by each name."""
    found: dict[str, list[str]] = {}
    for path in sources.paths:
        if library := _library_at(path):
            found.setdefault(library, []).append(path)
    return found


def _library_at(path: str) -> str:
    _, folder, name = f"/{path}".rpartition("/templatetags/")
    return name.removesuffix(".py") if folder and name.endswith(".py") else ""


class JinjaRules(Rules):
    """Such a template is rendered from many languages, so it has no family and sees them all."""

    REGISTERED_IN: ClassVar[str] = "python"  # The family that lists helpers for it.

    def sees(self, family: str) -> bool:
        return True

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        helpers = r.listed("helper", name, self.REGISTERED_IN)
        if not helpers:
            # A function may be passed by the view. A tag or a filter is a library's, or registered unseen.
            return b.ANY_TOP_LEVEL if space != Space.TAG else b.UNBOUND
        sure = _in_force(r, unit, helpers)
        if len({(each.file_id, each.name) for each in sure}) == 1:
            return scopes.among(r, unit, sure, Space.ANY)
        return scopes.among(r, unit, sure or helpers, Space.ANY).doubted()

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        paths = r.sources.cached(_tag_libraries).get(unit.specifier(expression), ())
        return [r.sources.paths[path].id for path in paths]


def _in_force(r: Evaluator, unit: Unit, helpers: Sequence[Decl]) -> list[Decl]:
    """A library of tags counts only where it is loaded."""
    loaded = {"", *(each.text for each in unit.imports)}
    return [each for each in helpers if _library_at(r.unit(each.file_id).path) in loaded]


class TwigRules(JinjaRules):
    REGISTERED_IN = "php"

    def sees(self, family: str) -> bool:
        return family == self.REGISTERED_IN
