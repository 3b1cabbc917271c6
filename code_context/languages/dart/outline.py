"""Dart's types, their members and what else stands at the top of a file."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from code_context.facts.kinds import Kind
from code_context.languages.dart import nodes
from code_context.languages.dart.nodes import Item
from code_context.parsing.outline import NAME_CHARACTERS, Definition, OutlineReader
from code_context.parsing.repairs import Span
from code_context.parsing.walker import child_of_type, parts

_KINDS: dict[str, Kind] = {"getter_signature": "property", "setter_signature": "property"}


class DartOutline(OutlineReader):
    def unmatched(self) -> Iterable[Definition]:
        return (each for each in self._definitions_in(self.root) if each.name)

    def refined_kind(self, definition: Definition) -> Kind:
        """Constants are declared as such, whatever their case."""
        return definition.kind

    def string_spans(self) -> list[Span]:
        spans = []
        for string in self.quoted:
            start = string.start_byte
            for part in string.named_children if self.source.find(b"$", start, string.end_byte) >= 0 else ():
                if part.type == "template_substitution":
                    spans.append((start, part.start_byte))
                    start = part.end_byte
            spans.append((start, string.end_byte))
        return spans

    def _definitions_in(self, holder: Node | None, type_name: str = "") -> Iterator[Definition]:
        for item in nodes.items_in(holder):
            core = item.core
            if core.type in nodes.SIGNATURES:
                yield from self._function(item, type_name)
            elif core.type in nodes.VARIABLE_LISTS:
                kind: Kind = "constant" if item.has("const_builtin") else "variable"
                for at, each in enumerate(parts(core)):
                    yield from self._named(each, nodes.variable_name(each), kind, None if at else _head_of(item))
            elif core.type in nodes.TYPE_DECLARATIONS:
                yield from self._type(item)
            elif core.type == "enum_constant":
                yield from self._named(core, core.child_by_field_name("name"), "variant")
            elif core.type == "type_alias":
                yield from self._named(core, nodes.alias_name(core), "type")
            elif core.is_error:
                yield from self._definitions_in(core, type_name)

    def _named(self, node: Node, name: Node | None, kind: Kind, head: Node | None = None) -> list[Definition]:
        return [Definition(node, name, self.text(name)[:NAME_CHARACTERS], kind, head=head)] if name else []

    def _type(self, item: Item) -> Iterator[Definition]:
        node, name = item.core, child_of_type(item.header, "identifier")
        kind: Kind = "enum" if node.type == "enum_declaration" else "class"
        if name is None and (extended := node.child_by_field_name("class")):
            name, kind = extended, "impl"  # An extension without a name is listed under the type that it extends.
        yield from self._named(node, name, kind, item.opening)
        if representation := node.child_by_field_name("representation"):
            yield from self._named(representation, representation.child_by_field_name("name"), "field")
        if primary := item.primary_constructor:
            yield from self._primary_constructor(primary.core)
        yield from self._definitions_in(child_of_type(node, *nodes.BODIES), self.text(name) if name else "")

    def _primary_constructor(self, signature: Node) -> Iterator[Definition]:
        """One without a name is no symbol, as its type stands for it."""
        for each in self._named(signature, nodes.function_name(signature), "constructor"):
            each.placement = "leaf"
            yield from [each] if each.name != "new" else ()
        for parameter in filter(nodes.declares_field, nodes.parameters_of(signature)):
            yield from self._named(parameter, child_of_type(parameter, "identifier"), "field")

    def _function(self, item: Item, type_name: str) -> Iterator[Definition]:
        signature = item.core
        kind: Kind = "constructor" if signature.type in nodes.CONSTRUCTORS else _KINDS.get(signature.type, "function")
        last = item.after[-1] if item.after else signature
        for each in self._named(last, nodes.function_name(signature), kind, _head_of(item)):
            each.signature_end = signature.end_byte
            if signature.type == "operator_signature":
                each.name = f"operator {each.name}"
            elif kind == "constructor" and each.name in ("", "new"):
                each.name = type_name
            yield each


def _head_of(item: Item) -> Node:
    return next((each for each in item.before if each.type != "annotation"), item.core)
