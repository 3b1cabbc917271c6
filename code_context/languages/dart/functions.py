"""Dart's functions, closures, constructors and parameters."""

from collections.abc import Sequence

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.dart.expressions import DartExpressions
from code_context.languages.dart.nodes import (
    CONSTRUCTORS,
    Item,
    code_in,
    constructor_names,
    cut,
    function_name,
    items_in,
    split,
)
from code_context.languages.java.conditions import Assumption
from code_context.parsing.walker import FunctionFrame, child_of_type, parts

_PASSED_ON = ("constructor_param", "super_formal_parameter")


class DartFunctions(DartExpressions):
    super_constructor = UNKNOWN  # The one that the constructor being walked calls.

    def function(self, position: int, signature: Node, body: Node | None, receiver: Expr | None = None) -> None:
        """Call between `enter` and `leave`. An extension's member takes the `receiver` first."""
        frame = self.begin_function(signature, position)
        self.type_parameters(position, child_of_type(signature, "type_parameters"))
        result = self.typed_in(signature.children)
        frame.declaration.value = result or UNKNOWN
        if receiver is not None:
            self.parameter(receiver)
        self._parameters(child_of_type(signature, "formal_parameter_list"))
        self._body(body)
        if result is not None or "local" not in frame.declaration.flags:
            frame.returned.clear()  # Only the results of closures and local functions are inferred.
        self.end_function(frame)

    def _body(self, body: Node | None) -> None:
        if body is None or self.frame is None:
            return
        inner = body.named_children
        if inner and inner[-1].type == "block":
            self.run(inner)
        else:
            self.returns(self.value(inner, self.frame.declaration.value))
        if self.frame.returned and self.source.startswith(b"async", body.start_byte):
            returned = self.derived(e.Awaited, self.any_of(self.frame.returned))
            self.frame.returned = [self.container("Future", returned)]

    def on_function_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        self.type_parameters(position, child_of_type(node, "type_parameters"))
        self._parameters(child_of_type(node, "formal_parameter_list"))
        self._body(node.child_by_field_name("body"))
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def hoist(self, node: Node) -> None:
        """A local function is in scope only from its declaration on."""

    def on_lambda_expression(self, node: Node) -> Expr:
        signature = child_of_type(node, "function_signature")
        name = signature and signature.child_by_field_name("name")
        if signature is None or name is None:
            return self.children(node)
        position = self.declare(name, "function")
        self.bind_symbol(self.text(name), self.declared(position), is_type=False)
        saved, self.expected = self.enter(position), UNKNOWN
        self.function(position, signature, node.child_by_field_name("body"))
        self.leave(saved)
        return UNKNOWN

    # Parameters

    def _parameters(self, node: Node | None) -> None:
        """Those with names come last, in step with the function's labels."""
        for each in parts(node):
            if each.type == "formal_parameter":
                self._parameter(each, (), is_named=False, is_optional=False)
            elif each.type == "optional_formal_parameters":
                is_named = self.source.startswith(b"{", each.start_byte)
                for run in split(code_in(each), ","):
                    head, default = cut(run, "=", ":")
                    self.annotations(head)
                    for parameter in (it for it in head if it.type == "formal_parameter"):
                        self._parameter(parameter, default, is_named, is_optional=True)
            else:
                self.visit(each)

    def _parameter(self, node: Node, default: Sequence[Node], is_named: bool, is_optional: bool) -> None:
        self.annotations(node.named_children)
        node = child_of_type(node, *_PASSED_ON) or node
        name, declared = child_of_type(node, "identifier"), self._parameter_type(node)
        if name is None:
            self.run(default)
            return
        label = self.string(name)
        if node.type == "constructor_param" or self.symbol(name) is not None:
            # The field stands for the parameter, so that a label is a use of it.
            value = self.parameter(self._field_set_by(name, declared), is_optional)
            label = label.removeprefix("_")
        elif node.type == "super_formal_parameter" and is_named:
            value = self.parameter(self.keyword(self.super_constructor, name), is_optional)
            self.bind_symbol(self.text(name), value, is_type=False)
        else:
            if node.type == "super_formal_parameter" and self.frame:
                declared = declared or self.expected_by(self.super_constructor, len(self.frame.parameters))
            value = self.parameter(declared, is_optional)
            self.declare_local(name, value)
        if is_named and self.frame:
            self.frame.declaration.labels += (label,)
        self.run(default, value)

    def _field_set_by(self, name: Node, declared: Expr) -> Expr:
        if (position := self.symbol(name)) is None:
            return self.member(self.this, name, kind="write")
        self.declarations[position].value = declared
        self.declarations[position].flag("promoted")
        return self.member_of(self.this, self.text(name))

    def _parameter_type(self, node: Node) -> Expr:
        """`int parse(String text)` declares one that is a function."""
        if child_of_type(node, "formal_parameter_list") is None:
            return self.typed_in(node.children) or UNKNOWN
        mark = len(self.undo)
        self.type_parameters(self.declare(None, "function"), child_of_type(node, "type_parameters"))
        function = self.function_written(node, self.typed_in(node.children) or UNKNOWN)
        self.unbind(mark)
        return function

    def function_written(self, node: Node, result: Expr) -> Expr:
        """A function type that is written as a declaration is, with a list of parameters."""
        position = self.declare(None, "function")
        saved = self.enter(position)
        frame = self.begin_function(node, position)
        frame.declaration.value = result
        self._parameters(child_of_type(node, "formal_parameter_list"))
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    # Constructors

    def constructor(self, position: int, item: Item) -> None:
        """Call between `enter` and `leave`. One that is called `this` is the rest of the primary constructor."""
        frame, mark = self._begin_constructor(position, item.core, item), len(self.undo)
        self._parameters(child_of_type(item.core, "formal_parameter_list"))
        if frame.declaration.name == "this":
            frame.declaration.unflag("named")
            self.assume(self.holder.primary_parameters)
        for entry in [*_initializers(item), *(each for each in item.after if each.type == "redirection")]:
            self._initializer(entry)
        if redirected := cut(item.core.children, "=")[1]:
            self._redirect(redirected)
        for name, local in self.bound_since(mark).items():
            if local.is_symbol:  # In the body, that name is the member's again.
                self.put(self.locals, name, None)
        self._body(item.body)
        self.end_function(frame)

    def primary_constructor(self, item: Item, body: Node | None) -> None:
        position = self.symbol(function_name(item.core))
        if position is None:
            position = self.add(Declaration(self.declarations[self.scope].name, "constructor", self.scope))
        saved, members = self.enter(position), (it for it in items_in(body) if it.core.type in CONSTRUCTORS)
        rest = next((it for it in members if self.source.startswith(b"this", it.core.start_byte)), item)
        frame = self._begin_constructor(position, item.core, rest)
        self._parameters(child_of_type(item.core, "formal_parameter_list"))
        self.end_function(frame)
        seen = tuple(Assumption(self.locals, name, local) for name, local in self.bound_since(saved.mark).items())
        self.holder = self.holder._replace(primary_parameters=seen)
        self.leave(saved)

    def _begin_constructor(self, position: int, signature: Node, with_initializers: Item) -> FunctionFrame:
        declaration = self.declarations[position]
        type_name = self.declarations[self.scope].name if self.scope != FILE else ""
        first, *others = constructor_names(signature) or [signature]
        if others and self.string(first) == type_name:
            self.use_spelt(first, self.text(first), self.declared(self.scope), "type")
        if declaration.name != type_name:
            declaration.flag("named", "static")
        declaration.value = self.holder.instance
        calls = (each for each in _initializers(with_initializers) if child_of_type(each, "super"))
        self.super_constructor = self._called_by(next(calls, None))
        return self.begin_function(signature, position)

    def _called_by(self, entry: Node | None) -> Expr:
        """The constructor that `super(...)` or `this.name(...)` means. With no entry, it is `super()`."""
        is_own = child_of_type(entry, "this") is not None
        holder = self.declared(self.holder.position) if is_own else self.holder.superclass
        name = child_of_type(entry, "identifier")
        return self.member_of(holder, self.text(name)) if name else holder

    def _initializer(self, entry: Node) -> None:
        if keyword := child_of_type(entry, "super", "this"):
            word = child_of_type(entry, "identifier") or keyword
            self.invoke(self.use(word, self.text(word), self._called_by(entry)), child_of_type(entry, "arguments"))
        elif field := child_of_type(entry, "field_initializer"):
            target, value = cut(field.children, "=")
            name = next((each for each in target if each.type == "identifier"), None)
            self.run(value, self.member(self.this, name, kind="write"))
        else:
            self.children(entry)

    def _redirect(self, target: Sequence[Node]) -> None:
        named = self.constructor_in(target)
        if use := self.use_of(named):
            use.kind, use.expression = "call", self.expression(e.CallOf(named, None))


def _initializers(constructor: Item) -> list[Node]:
    return [entry for each in constructor.after if each.type == "initializers" for entry in parts(each)]
