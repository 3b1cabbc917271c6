"""Swift's types and names."""

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import UseKind
from code_context.languages.swift.library import PROJECTED
from code_context.parsing.locals import Local
from code_context.parsing.outline import Outline
from code_context.parsing.walker import Walker, child_of_type, parts

_DOLLAR, _UNDERSCORE = b"$_"


class SwiftNames(Walker):
    LITERALS = {  # noqa: RUF012
        **dict.fromkeys(("integer_literal", "hex_literal", "oct_literal", "bin_literal"), "Int"),
        "real_literal": "Double",
        "boolean_literal": "Bool",
        "regex_literal": "Regex",
    }
    NULLS = ("nil_literal",)
    IGNORED = (
        *("multiline_comment", "directive", "diagnostic", "availability_condition", "statement_label"),
        *("operator_declaration", "precedence_group_declaration", "shebang_line"),
    )
    WRAPPERS = ("opaque_type", "existential_type", "type_pack_expansion", "type_parameter_pack", "type_annotation")

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.callback = UNKNOWN  # The function type whose parameters `$0` and `$1` are.
        self.is_static = False
        self.wrapped = {each.name.encode() for each in self.definitions if each.decorators and each.kind == "field"}

    # Names, which may stand in backticks

    def word(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte].strip(b"`")

    def note_local(self, node: Node) -> bytes:
        name, start = self.word(node), node.start_byte
        if self.source.startswith((b"`", b"$"), start):
            name, start = name.removeprefix(b"$"), start + 1
        self.local_offsets[name].append(start)
        return name

    def _use_word(self, node: Node, name: bytes, expression: Expr, kind: UseKind = "value") -> Expr:
        """`name` is the node's text, or follows its first character."""
        if len(name) == node.end_byte - node.start_byte:
            return self.use_spelt(node, name, expression, kind)
        return self.use_inside(node, 1, name, expression, kind)

    def on_simple_identifier(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte]
        if name.isalpha() and name not in self.locals and name not in self.local_types and name != b"Self":
            return self.use_spelt(node, name, self._bare(name))  # Most names, so it is worth a short cut.
        name = name.strip(b"`")
        if not name or name == b"_":
            return UNKNOWN
        if name[0] == _DOLLAR:
            if name[1:].isdigit():
                return self.callback and self.expression(e.ParameterOf(self.callback, int(name[1:4])))
            return self.container(PROJECTED, self._variable(node, name[1:]))
        if name[0] == _UNDERSCORE and name[1:] in self.wrapped and name not in self.locals:
            return self.container(PROJECTED, self._use_word(node, name[1:], self._bare(name[1:])))
        if name == b"Self":
            return self.use_spelt(node, name, self.derived(e.TypeOf, self.this))
        return self._variable(node, name)

    def _variable(self, node: Node, name: bytes) -> Expr:
        local = self.locals.get(name) or self.local_types.get(name)
        if local is None or local.is_symbol:
            return self._use_word(node, name, local.value if local else self._bare(name))
        self.note_local(node)
        self.last_use = None
        return local.value

    def _bare(self, name: bytes) -> Expr:
        named = self.expression(e.Name(self.spelling(name), self.scope))
        # The type and its instances may each have a member of this name.
        return self.expression(e.Within(self.on_self_expression(), named)) if self.is_static else named

    def named_member(self, receiver: Expr, node: Node, name: bytes) -> Expr:
        if name.startswith((b"$", b"_")) and (name[0] == _DOLLAR or name[1:] in self.wrapped):
            return self.container(PROJECTED, self._use_word(node, name[1:], self.member_of(receiver, name[1:])))
        return self._use_word(node, name, self.expression(e.Member(receiver, self.spelling(name))))

    def implied_type(self, expected: Expr) -> Expr:
        """What stands unwritten before a leading dot. Even where it is unknown, it is known to be a type."""
        return self.expression(e.TypeOf(expected))

    def on_self_expression(self, _node: Node | None = None) -> Expr:
        return self.derived(e.TypeOf, self.this) if self.is_static else self.this

    def on_super_expression(self, _node: Node) -> Expr:
        return self.derived(e.SuperOf, self.this)

    # Types. An optional is taken for what it wraps.

    def on_type_identifier(self, node: Node) -> Expr:
        name = self.word(node)
        if name == b"Self":
            return self.derived(e.TypeOf, self.this)
        if name[:1].islower() and name not in self.local_types:  # The grammar takes many a value for a type.
            return self._variable(node, name)
        if (local := self.local_types.get(name)) and not local.is_symbol:
            self.note_local(node)
            return local.value
        return self._use_word(node, name, self.lookup(name, Space.TYPE), "type")

    def on_user_type(self, node: Node) -> Expr:
        """Also the dotted name that a constraint starts with."""
        if node.child_count == 1 and (only := node.child(0)):
            return self.on_type_identifier(only)
        spelled: Expr | None = None
        for each in parts(node):
            if each.type == "type_arguments":
                spelled = self.apply(spelled or UNKNOWN, self.types_in(each))
            elif spelled is None:
                spelled = self.on_type_identifier(each)
            elif (name := self.word(each)) in (b"Type", b"Protocol"):
                spelled = self.metatype(spelled)
            elif name[:1].islower():
                spelled = self.named_member(spelled, each, name)
            else:
                spelled = self._use_word(each, name, self.member_of(spelled, name, Space.TYPE), "type")
        return spelled or UNKNOWN

    def metatype(self, spelled: Expr) -> Expr:
        return self.derived(e.Exactly, spelled)

    def on_metatype(self, node: Node) -> Expr:
        return self.metatype(self.last_value(node))

    def types_in(self, node: Node) -> list[Node]:
        return [each for each in parts(node) if not each.type.endswith("modifiers")]

    def on_optional_type(self, node: Node) -> Expr:
        return self.field(node, "wrapped")

    def on_array_type(self, node: Node) -> Expr:
        return self.generic("Array", self.last_value(node))

    def on_dictionary_type(self, node: Node) -> Expr:
        return self.generic("Dictionary", *map(self.visit, self.types_in(node)))

    def on_protocol_composition_type(self, node: Node) -> Expr:
        return self.either(*self.values(node))

    def on_tuple_type(self, node: Node) -> Expr:
        items = self.values(node)
        if len(items) == 1:
            return items[0]
        labels = [child_of_type(each, "simple_identifier") for each in parts(node)]
        if not any(labels):
            return self.generic("tuple", *items)
        values = tuple(self.derived(e.InstanceOf, each) for each in items)
        position = self.add(Declaration("", "object", self.scope, ("local",), parameters=values))
        for label, value in zip(labels, values, strict=True):
            if label is not None:
                self.add(Declaration(self.spelling(self.word(label)), "key", position, (), value))
        return self.declared(position)

    def on_tuple_type_item(self, node: Node) -> Expr:
        value = UNKNOWN
        for each in parts(node):
            if each.type == "simple_identifier":
                self.note_local(each)
            else:
                value = self.visit(each)
        return value

    def on_function_type(self, node: Node) -> Expr:
        taken, *rest = parts(node) or [node]
        parameters = self.values(taken) if taken.type == "tuple_type" else [self.visit(taken)]
        results = [self.typed(each) for each in rest] or [UNKNOWN]
        return self.function_type([self.derived(e.InstanceOf, each) for each in parameters], results[-1])

    def generics(self, node: Node, position: int) -> None:
        """Declare the type parameters of a declaration, with the bounds that it gives them."""
        if not any(each.type in ("type_parameters", "type_constraints") for each in node.named_children):
            return
        listed = parts(child_of_type(node, "type_parameters"))
        parameters = [each for each in listed if each.type == "type_parameter"]
        names = [self._parameter_name(each) for each in parameters]
        declared = [self.type_parameter(position, each) for each in names]
        for parameter, declaration in zip(parameters, declared, strict=True):
            if child_of_type(parameter, ":"):
                declaration.bases = (self.visit(parts(parameter)[-1]),)
        self.constraints(node)

    def _parameter_name(self, parameter: Node) -> Node | None:
        pack = child_of_type(child_of_type(parameter, "type_parameter_pack"), "user_type")
        return child_of_type(pack or parameter, "type_identifier")

    def constraints(self, node: Node) -> None:
        """Inside the declaration, a name that its `where` clause constrains is also what the clause says."""
        for constraint in parts(child_of_type(node, "type_constraints")):
            inner = parts(constraint.named_children[-1]) if constraint.type == "type_constraint" else []
            if len(inner) < 2:
                continue
            subject, bound = self.on_user_type(inner[0]), self.visit(inner[-1])
            name = self.word(inner[0])
            if name == b"Self":
                self.this = self.either(self.this, self.derived(e.InstanceOf, bound))
            elif (own := self.type_parameter_in(subject)) and own.parent == self.scope:
                own.bases += (bound,)
            elif b"." not in name:
                earlier = self.local_types.get(name)
                narrowed = self.either(earlier.value, bound) if earlier else bound
                self.put(self.local_types, name, Local(narrowed))
