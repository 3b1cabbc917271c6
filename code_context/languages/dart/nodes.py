"""The grammar is flat: a declaration, a type or `a.b(c)` is a run of nodes side by side, and not one node."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from code_context.parsing.walker import child_of_type, parts

CONSTRUCTORS = frozenset(
    {
        "constructor_signature",
        "constant_constructor_signature",
        "factory_constructor_signature",
        "redirecting_factory_constructor_signature",
    }
)
SIGNATURES = CONSTRUCTORS | {"function_signature", "getter_signature", "setter_signature", "operator_signature"}
VARIABLE_LISTS = frozenset({"initialized_identifier_list", "static_final_declaration_list", "identifier_list"})
TYPE_DECLARATIONS = frozenset(
    {"class_definition", "mixin_declaration", "enum_declaration", "extension_declaration", "extension_type_declaration"}
)
BODIES = ("class_body", "enum_body", "extension_body")

_GROUPS = ("declaration", "method_signature")
_WHOLE = TYPE_DECLARATIONS | {"type_alias", "enum_constant", "import_or_export", "part_directive", "part_of_directive"}
_STRAYS = ("ERROR", "library_name", "script_tag")


class Item(NamedTuple):
    """One declaration of a file or a type."""

    core: Node  # A signature, a list of variables, or a node that is a whole declaration.
    before: list[Node]  # Its annotations, its modifiers and the type of its variables.
    after: list[Node]  # A constructor's initializers, and the body.
    opening: Node | None = None  # The part of a type that holds its name and its primary constructor, if it has one.

    @property
    def header(self) -> Node:
        """The node that holds a type's name, which for `class A = B with C;` is an inner one."""
        return self.opening or child_of_type(self.core, "mixin_application_class") or self.core

    @property
    def primary_constructor(self) -> "Item | None":
        members = items_in(child_of_type(self.opening, "class_body"))
        return next((each for each in members if each.core.type in CONSTRUCTORS), None)

    @property
    def body(self) -> Node | None:
        return self.after[-1] if self.after and self.after[-1].type == "function_body" else None

    def has(self, modifier: str) -> bool:
        return any(each.type == modifier for each in self.before)


def items_in(holder: Node | None) -> Iterator[Item]:
    before: list[Node] = []
    item = None
    for node in _ungrouped(holder):
        kind = node.type
        if item and kind in ("initializers", "redirection", "function_body"):
            item.after.append(node)
        elif item and kind in TYPE_DECLARATIONS and is_inserted(node.children[0]):
            item = item._replace(core=node, opening=item.core)
        elif kind in SIGNATURES or kind in VARIABLE_LISTS or kind in _WHOLE or kind in _STRAYS:
            if item:
                yield item
            item, before = Item(node, before, []), []
        elif kind not in (";", ",", "{", "}"):
            before.append(node)
    if item:
        yield item
    yield from (Item(each, [], []) for each in before if each.is_named)


def _ungrouped(holder: Node | None) -> Iterator[Node]:
    for node in code_in(holder):
        yield from code_in(node) if node.type in _GROUPS else (node,)


def code_in(node: Node | None) -> list[Node]:
    """A node's children with its tokens, but without comments."""
    return [] if node is None else [each for each in node.children if not each.is_extra or each.is_error]


def cut(nodes: Sequence[Node], *types: str) -> tuple[Sequence[Node], Sequence[Node]]:
    """What stands before the first node of one of these types, and what stands after it."""
    for at, node in enumerate(nodes):
        if node.type in types:
            return nodes[:at], nodes[at + 1 :]
    return nodes, ()


def split(nodes: Sequence[Node], *separators: str) -> list[list[Node]]:
    runs: list[list[Node]] = [[]]
    for node in nodes:
        if node.type in separators:
            runs.append([])
        else:
            runs[-1].append(node)
    return runs


def is_inserted(node: Node) -> bool:
    """Whether it is only in the respelt source."""
    return node.start_byte == node.end_byte


def constructor_names(signature: Node) -> list[Node]:
    """Its type's name or a word that stands for that, and its own name if it has one. Either may be left out."""
    head, _ = cut(signature.children, "formal_parameter_list")
    return [each for each in head if each.type == "identifier"]


def alias_name(alias: Node) -> Node | None:
    """In the old form, `typedef int Compare(a, b)`, it follows the result's type."""
    head, _ = cut(alias.children, "=", "formal_parameter_list")
    return next((each for each in reversed(head) if each.type == "type_identifier"), None)


def variable_name(variable: Node) -> Node | None:
    return variable if variable.type == "identifier" else child_of_type(variable, "identifier")


def function_name(signature: Node) -> Node | None:
    """An operator's is its sign. That of a constructor without a name is whatever stands in its place."""
    if signature.type in CONSTRUCTORS:
        return next(reversed(constructor_names(signature)), None)
    if signature.type == "operator_signature":
        return next(iter(cut(code_in(signature), "operator")[1]), None)
    return signature.child_by_field_name("name")


def declares_field(parameter: Node) -> bool:
    """Of a primary constructor's parameter. `var` is respelt as `final`."""
    return child_of_type(parameter, "final_builtin") is not None


def parameters_of(signature: Node) -> Iterator[Node]:
    for each in parts(child_of_type(signature, "formal_parameter_list")):
        group = parts(each) if each.type == "optional_formal_parameters" else [each]
        yield from (it for it in group if it.type == "formal_parameter")


# The grammar lets an operator take all that follows it, so it reads `a && b ? c : d` as `a && (b ? c : d)`.

LOGICAL = ("logical_and_expression", "logical_or_expression")
BINARY = (
    *LOGICAL,
    *("if_null_expression", "equality_expression", "relational_expression"),
    *("additive_expression", "multiplicative_expression", "shift_expression"),
    *("bitwise_and_expression", "bitwise_or_expression", "bitwise_xor_expression"),
)


def ends_in(node: Node, *types: str) -> bool:
    """Whether its last operand is of one of these types, or the last operand of that is."""
    while node.type in BINARY and (last := node.named_child(node.named_child_count - 1)):
        if (node := last).type in types:
            return True
    return False


def regrouped(run: Sequence[Node]) -> Iterator[Node]:
    """The same code in one run, with `&&`, `||` and the `?` of a conditional at its top."""
    for node in run:
        if node.type == "conditional_expression":
            children = code_in(node)
            condition, _ = cut(children, "?")
            yield from regrouped(condition)
            yield from children[len(condition) :]
        elif node.type in LOGICAL or ends_in(node, *LOGICAL, "conditional_expression"):
            yield from regrouped(code_in(node))
        else:
            yield node
