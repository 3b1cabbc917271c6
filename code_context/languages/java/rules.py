"""Java: packages, modules, and what to make of names that no source declares."""

from collections.abc import Sequence
from typing import ClassVar

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules
from code_context.binding.sources import Sources
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.languages.java.library import JDK, STANDARD_NAMES

# Libraries share shorter beginnings with the project, as in `org.apache`.
_PARTS_OF_OWN_PACKAGE = 3


def _is_mixed(sources: Sources, _other: object) -> bool:
    return {"java", "kotlin"} <= {file.language for file in sources.files.values()}


class JavaRules(Rules):
    family = "jvm"
    constructor_words: ClassVar[tuple[str, ...]] = ("this", "super")
    publishes = implicit_this = overloads = inherits_overloads = counts_arguments = methods_apart = True
    library = JDK
    builtins = STANDARD_NAMES

    def accessor_names(self, r: Evaluator, name: str) -> Sequence[str]:
        """Kotlin's `total` is Java's `getTotal` and `setTotal`."""
        if not r.sources.cached(_is_mixed):
            return ()
        if name.startswith(("get", "set")) and name[3:4].isupper():
            return (name[3].lower() + name[4:],)
        if name.startswith("is") and name[2:3].isupper():
            return name, f"set{name[2:]}"
        return [prefix + name[:1].upper() + name[1:] for prefix in ("get", "set")]

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        """The packages of ours that `import module` brings. UNKNOWN if they are too many to follow."""
        exports = r.listed("exported", imported.specifier, self.family)
        return v.union(r.evaluate_at(each, each.value) for each in exports)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        """One that we do not know may be generated, inherited from a library's class, or in a file that is not read."""
        if (found := r.inside(unit, v.NamespaceValue(""), name, space)) is not b.UNBOUND:
            return found
        is_standard = name in self.builtins or name.endswith(("Exception", "Error"))
        # A type keeps its name, which tells overloads apart.
        found = b.to_value(
            v.LibraryName(name, is_standard=is_standard) if is_standard or name[:1].isupper() else UNKNOWN
        )
        wildcards = (r.evaluate(unit, each.value) for each in unit.children(unit.root, "*"))
        return found.opened(b.TOP_LEVEL) if UNKNOWN in wildcards else found

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """What a package of our own lacks is generated, or in a file that is not read."""
        path = holder.path if isinstance(holder, v.NamespaceValue) else ""
        is_filled = bool(r.files_listing("filled", path, self.family))
        is_own = is_filled or len(path.split(".")) >= _PARTS_OF_OWN_PACKAGE
        return b.to_value(v.LibraryName(name, qualifier=f"{path}." if path else "", is_standard=not is_own))
