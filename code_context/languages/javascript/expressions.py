"""JavaScript without its modules: objects, prototypes, functions and classes."""

from contextlib import nullcontext
from typing import ClassVar

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import Kind
from code_context.languages.javascript.variables import VariableWalker, declarer_of
from code_context.parsing.walker import child_of_type, first_part, parts

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_LISTED_KEYS = 200


class ScriptWalker(VariableWalker):
    LITERALS = {  # noqa: RUF012
        "string": "string", "number": "number", "true": "bool", "false": "bool", "regex": "RegExp",
    }  # fmt: skip
    NULLS = ("null", "undefined")
    WRAPPERS: ClassVar[tuple[str, ...]] = (
        "parenthesized_expression",
        "sequence_expression",
        "jsx_expression",
    )
    NAMES = ("identifier", "shorthand_property_identifier")
    CONTEXTUAL = FUNCTIONS | {"object", "array"}

    # Expressions

    def on_this(self, _node: Node) -> Expr:
        return self.this

    def on_super(self, node: Node) -> Expr:
        return self.use(node, b"super", self.derived(e.SuperOf, self.this))

    def on_member_expression(self, node: Node) -> Expr:
        children = node.children
        receiver, name = self.visit(children[0]), children[-1]
        if self.text(name) == b"prototype":
            return self.derived(e.New, receiver)
        # In TypeScript, `import("m").Name` may be a type.
        return self.member(receiver, name, Space.ANY if isinstance(self.rows[receiver], e.Imported) else Space.VALUE)

    def on_subscript_expression(self, node: Node) -> Expr:
        index = node.child_by_field_name("index")
        if index and index.type == "string" and index.named_child_count == 1:
            return self.member(self.field(node, "object"), first_part(index))
        return self.subscript(node, "object", "index")

    def on_call_expression(self, node: Node) -> Expr:
        return self.call_of(node, node.child_by_field_name("function"))

    def call_of(self, node: Node, function: Node | None) -> Expr:
        given, expected = parts(node.child_by_field_name("arguments")), self.take_expected()
        callee = self.visit(function)
        if type_arguments := node.child_by_field_name("type_arguments"):
            callee = self.apply(callee, parts(type_arguments))
        saved = self.enter(self.symbol_at.get(given[0].start_byte, len(self.definitions)) if given else self.owner)
        self.hoist(node)
        result = self.call(callee, given, expected=expected)
        self.owner = saved.owner
        return result

    def on_new_expression(self, node: Node) -> Expr:
        constructor = self.field(node, "constructor")
        if type_arguments := node.child_by_field_name("type_arguments"):
            constructor = self.apply(constructor, parts(type_arguments))
        return self.call(constructor, parts(node.child_by_field_name("arguments")), e.New)

    def on_await_expression(self, node: Node) -> Expr:
        return self.derived(e.Awaited, self.last_value(node))

    def on_ternary_expression(self, node: Node) -> Expr:
        return self.conditional(node)

    def on_template_string(self, node: Node) -> Expr:
        self.children(node)
        return self.literal("string")

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = node.child_by_field_name("operator")
        spelling = sign.type if sign else ""
        if spelling == "instanceof":
            self.narrow(node.child_by_field_name("left"), self.derived(e.New, right))
        if spelling in ("||", "??"):
            return self.either(left, right)
        return right if spelling == "&&" else self.literal("primitive")

    def on_array(self, node: Node) -> Expr:
        expected = self.derived(e.ElementOf, self.take_expected())
        return self.container("Array", self.any_of([self.expecting(each, expected) for each in parts(node)]))

    def on_object(self, node: Node) -> Expr:
        expected = self.take_expected()
        holder = self.add(Declaration("", "object", self.scope, ("local",), bases=(expected,) if expected else ()))
        this = self.expression(e.InstanceOf(self.declared(holder)))
        receiver = self.inferred(this)  # Its methods may be copied to another object, or inherited by one.
        is_overridden = False
        for count, child in enumerate(parts(node)):
            key = child.child_by_field_name("key") or child.child_by_field_name("name") or child
            if child.type == "spread_element":
                self.declarations[holder].bases += (self.last_value(child),)
                is_overridden = count > 0
            elif child.type == "method_definition":
                self.function(child, self.adopt(key, "method", holder), receiver, self._key(key, expected))
            elif key.type not in ("property_identifier", "shorthand_property_identifier"):
                self.children(child)
            else:
                value = self._property(child, key, holder, receiver, self._key(key, expected))
                if count < _LISTED_KEYS and self.symbol(key) is None:
                    self._declare_key(holder, self.string(key), child.child_by_field_name("value") or child, value)
        return self.inferred(this) if is_overridden else this

    def _declare_key(self, holder: int, key: str, node: Node, value: Expr) -> None:
        """An object of functions is a module in all but name, so a key that holds a definition stands for it."""
        if node.type in self.NAMES and self.use_of(value):
            self.add(Declaration(key, "import", holder, (), self.key_alias(value)))
            self.alias(self.string(node), key)
        else:
            self.add(Declaration(key, "key", holder, (), value))

    def key_alias(self, value: Expr) -> Expr:
        return value

    def _key(self, key: Node, expected: Expr) -> Expr:
        if key.type == "computed_property_name":
            return self.children(key)
        member = self.member(expected, key, kind="key")
        return expected and member

    def _property(self, node: Node, key: Node, holder: int, this: Expr, expected: Expr) -> Expr:
        value = node.child_by_field_name("value") or node
        if value.type in FUNCTIONS and self.symbol(key) is not None:
            return self.function(value, self.adopt(key, "method", holder), this, expected)
        return self.expecting(value, expected)

    def on_decorator(self, node: Node) -> Expr:
        return self.mark(self.last_value(node), "decorator")

    # Declarations and assignments

    def on_variable_declarator(self, node: Node) -> Expr:
        name, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None:
            return self.children(node)
        position = self.symbol(name) if name.type == "identifier" else None
        saved_owner, self.owner = self.owner, self.owner if position is None else position
        declared = self.typed(node.child_by_field_name("type"))
        if position is not None and initial and initial.type in FUNCTIONS:
            self.function(initial, self.declare(name, "function"), UNKNOWN, declared)
        elif position is not None and initial and initial.type == "class":
            self._class(initial, self.declare(name, "class"))
        else:
            if initial and initial.type == "call_expression":
                self.expected = declared
            value = self.expecting(initial, declared) if initial else None
            self.declare_variable(name, declarer_of(node.parent), value, declared)
        self.owner = saved_owner
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return self.children(node)
        target, name = left.child_by_field_name("object"), left.child_by_field_name("property")
        position = self.symbol(name) if right.type in FUNCTIONS else None
        if target and position is not None and self.definitions[position].owner:
            return self._attach_function(target, position, right)
        if node.children[0].type == "using" or left.type in ("array_pattern", "object_pattern"):
            value = self.visit(right)
            self.pattern(left, value, "const" if node.children[0].type == "using" else None)
            return value
        earlier = self.mark(self.visit(left), "write")
        value = self.expecting(right, earlier)
        self.store(left, earlier, value)
        if name and self.text(name) == b"prototype" and target and (holder := self.top_level_named(target)):
            holder.bases += (value,)
        return value if node.type == "assignment_expression" else self.either(earlier, value)

    on_augmented_assignment_expression = on_assignment_expression

    def _attach_function(self, target: Node, position: int, function: Node) -> Expr:
        """`Type.prototype.name = function` or `object.name = function`."""
        this = self.visit(target)
        row = self.rows[this]
        owner = row.callee if isinstance(row, e.New) else this
        self.attach(position, owner, self.head_name(owner))
        self.declarations[position].flag("unscoped")
        if not isinstance(row, e.New):
            self.declarations[position].flag("static")
        if holder := self.top_level_named(target):
            holder.flag("extended")
        return self.function(function, position, this)

    # Functions and classes

    def on_function_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "function")
        # By convention, a capital letter marks a constructor.
        is_constructor = self.declarations[position].name[:1].isupper()
        self.function(node, position, self.expression(e.New(self.declared(position))) if is_constructor else UNKNOWN)
        return self.declared(position)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_function_expression(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "function")
        return self.function(node, position, UNKNOWN, self.take_expected())

    on_arrow_function = on_generator_function = on_function_expression

    def function(self, node: Node, position: int, this: Expr, expected: Expr = UNKNOWN) -> Expr:
        if node.child_by_field_name("body"):
            self.postpone(lambda: self._visit_function(node, position, this, expected))
        else:
            self._visit_function(node, position, this, expected)
        return self.declared(position)

    def _visit_function(self, node: Node, position: int, this: Expr, expected: Expr) -> None:
        saved = self.enter(position)
        if node.type == "function_expression" and (own_name := node.child_by_field_name("name")):
            if self.symbol(own_name) is None:
                self.note_local(own_name)
            self.bind_symbol(self.text(own_name), self.declared(position), is_type=False)
        if node.type != "arrow_function":
            self.this = this
        self.expected = expected
        frame = self.begin_function(node, position)
        if position < len(self.definitions):
            self.hoist(self.definitions[position].node)
        body = node.child_by_field_name("body")
        with self.function_scope():
            self.signature(node, position)
            if body is not None and body.type != "statement_block":
                self.returns(self.expecting(body, self._expected_result()))
            else:
                self.visit(body)
        self.end_function(frame)
        self.leave(saved)

    def signature(self, node: Node, position: int) -> None:
        single = node.child_by_field_name("parameter")
        for each in [single] if single else parts(node.child_by_field_name("parameters")):
            value = self.parameter(UNKNOWN, optional=True, variadic=each.type == "rest_pattern")
            self.pattern(each, value, "var")

    def _expected_result(self) -> Expr:
        frame = self.frame
        return UNKNOWN if frame is None else frame.declaration.value or self.result_of(frame.expected)

    def on_return_statement(self, node: Node) -> Expr:
        for value in parts(node):
            self.returns(self.expecting(value, self._expected_result()))
        return UNKNOWN

    def on_class_declaration(self, node: Node) -> Expr:
        return self._class(node, self.declare(node.child_by_field_name("name"), "class"))

    on_class = on_abstract_class_declaration = on_class_declaration

    def _class(self, node: Node, position: int) -> Expr:
        saved = self.enter(position)
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        self.heritage(node, position)
        with self.closures_last() if self.declarations[position].type_parameters else nullcontext():
            self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        return self.declared(position)

    def heritage(self, node: Node, position: int) -> None:
        for base in parts(child_of_type(node, "class_heritage")):
            self.base(position, base)

    def on_method_definition(self, node: Node) -> Expr:
        position, this = self._class_member(node, "method")
        if child_of_type(node, "get"):
            self.declarations[position].kind = "property"
        self.function(node, position, this)
        return UNKNOWN

    on_method_signature = on_abstract_method_signature = on_method_definition

    def on_field_definition(self, node: Node) -> Expr:
        position, this = self._class_member(node, "field")
        saved, self.this = self.enter(position), this
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        declared, initial = self.typed(node.child_by_field_name("type")), node.child_by_field_name("value")
        if initial and initial.type in FUNCTIONS:
            self.function(initial, position, this, declared)
        elif value := self.expecting(initial, declared) or declared:
            self.widen(self.declarations[position], declared or value, bool(declared))
        self.leave(saved)
        return UNKNOWN

    on_public_field_definition = on_property_signature = on_field_definition

    def _class_member(self, node: Node, kind: Kind) -> tuple[int, Expr]:
        """Declare a member of the type being walked. Return it, and what `this` is inside it."""
        name = node.child_by_field_name("name") or node.child_by_field_name("property")
        if name and name.type == "computed_property_name":
            self.children(name)
        position = self.adopt(name, kind, self.scope)
        modifiers = self.source[node.start_byte : name.start_byte].split()[-4:] if name else []
        is_static = b"static" in modifiers
        is_private = b"private" in modifiers or self.declarations[position].name.startswith("#")
        if is_static:
            self.declarations[position].flag("static")
        if is_private:
            self.declarations[position].flag("private")
        return position, self.derived(e.TypeOf, self.this) if is_static else self.this
