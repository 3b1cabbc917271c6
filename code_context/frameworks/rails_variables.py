"""The instance variables that a Rails controller or mailer sets, and that its views read."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.units import Decl, Unit
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN
from code_context.frameworks.naming import Naming
from code_context.parsing.additions import Addition
from code_context.parsing.outline import Definition
from code_context.parsing.walker import Walker

_NAME = "rails variables"
_SETTER = re.compile(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$")
_READER = re.compile(r"(?:^|/)app/(?:views|helpers|controllers|mailers)/")
_SETTER_CLASS = re.compile(rb"^[ \t]*class [\w:]*(?:Controller|Mailer) *<", re.MULTILINE)
_VARIABLE = re.compile(rb"(?<![\w@])@[A-Za-z]\w*")


class _RailsVariableCustoms(Customs):
    name, family = _NAME, "ruby"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        """Any controller may render any view, but only its relatives share a controller's own variables."""
        found = r.listed("framework", f"{_NAME} {row.names[0]}", self.family)
        own = [it for it in found if it.file_id == unit.id]
        others = [it for it in found if it not in own]
        if own:
            others = [it for it in others if _are_related(r, r.parent(it), r.parent(own[0]))]
        else:
            own = [it for it in others if f"/{unit.folder}".endswith(_views_of(r, it))]
            others = [it for it in others if it not in own]
        return Binding(b.to_declarations(own).hits, doubtful=b.to_declarations(others).hits)


def _are_related(r: Evaluator, one: Decl, other: Decl) -> bool:
    return types.is_subtype(r, one, other) or types.is_subtype(r, other, one)


def _views_of(r: Evaluator, variable: Decl) -> str:
    setter = _SETTER.search(r.sources.files[variable.file_id].path)
    return f"/app/views/{(setter[1] or setter[2]) if setter else ''}"


def _variables(root: Node, source: bytes) -> Iterator[Node]:
    found = (root.descendant_for_byte_range(*each.span()) for each in _VARIABLE.finditer(source))
    return (node for node in found if node and node.type == "instance_variable")


def _is_assigned(variable: Node) -> bool:
    around = variable.parent
    return bool(around and around.type.endswith("assignment") and around.children[0] == variable)


def _define(root: Node, source: bytes) -> Iterator[Definition]:
    for node in filter(_is_assigned, _variables(root, source)) if _SETTER_CLASS.search(source) else ():
        name = source[node.start_byte : node.end_byte].decode(errors="replace")
        yield Definition(node.parent or node, node, name, "field", placement="hoist")


def _annotate(walker: Walker, root: Node) -> None:
    if not _READER.search(walker.path):
        return
    for node in _variables(root, walker.source):
        name = walker.string(node)
        if (position := walker.symbol(node)) is not None:
            walker.register("framework", _NAME)
            walker.register("framework", f"{_NAME} {name}", position)
            continue
        holder = next((it for it in reversed(walker.definitions) if _is_method_around(it, node)), None)
        walker.owner = holder.position if holder else FILE
        meaning = walker.expression(e.Customary(_NAME, "variable", UNKNOWN, (name,)))
        walker.use(node, walker.text(node), meaning, "write" if _is_assigned(node) else "value")


def _is_method_around(definition: Definition, node: Node) -> bool:
    return definition.kind == "method" and definition.node.start_byte <= node.start_byte < definition.node.end_byte


RAILS_VARIABLE_NAMES = Naming(
    languages=("ruby", "erb"),
    version=1,
    addition=Addition(annotate=_annotate, define=_define),
    customs=_RailsVariableCustoms(),
)
