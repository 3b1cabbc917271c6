"""A Razor page sees what the folders around it import, and the members of its class's other half."""

from collections.abc import Iterator

from code_context.binding import bindings as b
from code_context.binding import scopes
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.paths import folders_up, joined
from code_context.binding.units import Unit
from code_context.facts.expressions import Space
from code_context.languages.csharp.rules import CSharpRules


class RazorRules(CSharpRules):
    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        stars = [star for each in _imports_around(r, unit) for star in each.children(each.root, "*")]
        found = _behind(r, unit, name, space)
        if found is UNBOUND:
            found = scopes.through_wildcards(r, unit, stars, name, space)
        if found is UNBOUND:
            found = super().global_name(r, unit, name, space)
        if found.hits or name in self.builtins:
            return found
        # Its namespace, its base and more of its imports may be set where we do not look.
        return found.opened(b.TOP_LEVEL | b.MEMBERS)


def _imports_around(r: Evaluator, unit: Unit) -> Iterator[Unit]:
    name = "_Imports.razor" if unit.path.endswith(".razor") else "_ViewImports.cshtml"
    for folder in folders_up(unit.folder):
        if file := r.sources.paths.get(joined(folder, name)):
            yield r.unit(file.id)


def _behind(r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
    """What `Page.cshtml.cs` declares; and the members of the class in `Page.razor.cs`, which are the page's own."""
    file = r.sources.paths.get(f"{unit.path}.cs")
    if file is None:
        return UNBOUND
    behind, own_name = r.unit(file.id), unit.path.rpartition("/")[2].removesuffix(".razor")
    found = [
        each
        for each in behind.declarations
        if each.name == name and each.symbol_id and "local" not in each.flags
        if r.parent(each).name == own_name or r.parent(each).kind in ("file", "namespace")
    ]
    return scopes.among(r, unit, found, space)
