"""Walk a component's scripts, and then its markup, which sees all that they declare."""

import re
from bisect import bisect_right
from collections import defaultdict

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import Use, UseKind
from code_context.languages.components.markup import Action, ComponentMarkup
from code_context.languages.components.outline import pascal_case
from code_context.languages.javascript.walker import DEFAULT_EXPORT
from code_context.languages.typescript.walker import TypeScriptWalker
from code_context.parsing.repairs import Span
from code_context.parsing.walker import first_part, parts

_COMPONENT = 0  # Its position: it holds the other definitions, so it comes first.
_STATEMENTS = ("read", "elements", "awaited", "itself", "unknown")
_PROPERTY = re.compile(rb"(?:v-bind:|v-model:|bind:|:)?([A-Za-z_][\w-]*)(?:\.\w+)*")


class ComponentWalker(TypeScriptWalker):
    is_in_markup = False

    def walk(self, root: Node) -> None:
        assert isinstance(self.regions, ComponentMarkup)
        self.markup, self.is_module = self.regions, True
        self._line_starts = [0, *(each.end() for each in re.finditer(rb"\n", self.source))]
        self._declared_names: set[bytes] = set()
        self._names_seen = 0
        # The outline shows them inside the component, but they are the top level of a module.
        for each in self.declarations:
            if each.parent == _COMPONENT:
                each.parent = FILE
        # Its members are what a tag's attributes set, and what `this` reaches.
        self.instance = self.add(Declaration("", "object", FILE, ("local",)))
        self.this_component = self.expression(e.InstanceOf(self.declared(self.instance)))
        self.owner = _COMPONENT
        super().walk(root)
        component = self.declarations[_COMPONENT]
        component.value = self.this_component
        component.flag("unscoped", "shared")
        self.add(Declaration("default", "import", FILE, ("exported", "unscoped"), self.declared(_COMPONENT)))
        self.alias(component.name, DEFAULT_EXPORT)

    def on_program(self, node: Node) -> Expr:
        spans = sorted(step.span for step in self.markup.steps if step.action in _STATEMENTS)
        starts, statements = [start for start, _ in spans], defaultdict[Span, list[Node]](list)
        with self.closures_last():
            for child in parts(node):
                span = spans[at - 1] if (at := bisect_right(starts, child.start_byte)) else None
                if span and child.start_byte <= span[1]:
                    statements[span].append(child)
                else:
                    self.visit(child)
        self.after_scripts()
        self.is_in_markup = True
        self._follow_steps(statements)
        return UNKNOWN

    def after_scripts(self) -> None:
        if self.is_declared(b"Props"):
            self.declarations[self.instance].bases += (self.lookup(b"Props", Space.TYPE),)

    def is_declared(self, name: bytes) -> bool:
        """Whether the scripts define or import it, or it is a local."""
        for each in self.declarations[max(self._names_seen, _COMPONENT + 1) :]:
            if each.parent == FILE and "local" not in each.flags and "unscoped" not in each.flags:
                self._declared_names.add(each.name.encode())
        self._names_seen = len(self.declarations)
        return name in self.locals or name in self._declared_names

    # Markup

    def _follow_steps(self, statements: dict[Span, list[Node]]) -> None:
        marks: list[int] = []
        value = component = UNKNOWN
        for action, span in self.markup.steps:
            if action == "open":
                marks.append(len(self.undo))
            elif action == "close":
                self.unbind(marks.pop() if marks else len(self.undo))
            elif action in ("tag", "closing tag"):
                component = self._tag(span, "call" if action == "tag" else "value")
            elif action == "attribute":
                self._property_set(span, component)
            elif action == "read":
                value = next(iter([self._value_of(each) for each in statements[span]]), UNKNOWN)
            else:
                for each in statements[span]:
                    self._declare(each, action, value)

    def _value_of(self, statement: Node) -> Expr:
        items = first_part(statement)
        if items is None or items.type != "array" or statement.named_child_count > 1:
            return self.visit(statement)
        return next(iter(self.values(items)), UNKNOWN)

    def _declare(self, statement: Node, action: Action, read: Expr) -> None:
        function = first_part(statement)
        value = {"elements": self.derived(e.ElementOf, read), "awaited": self.derived(e.Awaited, read), "itself": read}
        first = value.get(action, UNKNOWN)
        for parameter in parts(function and function.child_by_field_name("parameters")):
            declared = self.typed(parameter.child_by_field_name("type"))
            self.field(parameter, "value")
            with self.function_scope():
                self.pattern(parameter.child_by_field_name("pattern"), declared or first, "var", bool(declared))
            first = UNKNOWN

    def _tag(self, span: Span, kind: UseKind) -> Expr:
        start, end = span
        first, *members = self.markup.source[start:end].split(b".")
        name, end = self.component_called(first), start + len(first)
        if self.variable_named(name):
            if name == first:
                self.local_offsets[name].append(start)
            value = self.lookup(name)
        elif not self.is_declared(name) and self.spelling(name) == self.declarations[_COMPONENT].name:
            value = self._use_at((start, end), name, self.declared(_COMPONENT), kind)
        elif self.is_declared(name) or first[:1].isupper() or b"-" in first:
            value = self._use_at((start, end), name, self.lookup(name), "value" if members else kind)
        else:
            return UNKNOWN  # Some element of HTML's or SVG's.
        for member in members:
            start, end = end + 1, end + 1 + len(member)
            value = self._use_at((start, end), member, self.member_of(value, member), kind)
        return value

    def component_called(self, tag: bytes) -> bytes:
        """The name that the scripts know a tag by."""
        return tag

    def _property_set(self, span: Span, component: Expr) -> None:
        """It is a use only of a property that the component is seen to declare."""
        if component and (found := _PROPERTY.fullmatch(self.markup.source, *span)):
            name = found[1][:1] + pascal_case(found[1].decode()).encode()[1:] if b"-" in found[1] else found[1]
            self._use_at(found.span(1), name, self.member_of(component, name), "key")

    def _use_at(self, span: Span, name: bytes, expression: Expr, kind: UseKind) -> Expr:
        """For a name in the markup, which has no node."""
        start, end = span
        line, is_alias = bisect_right(self._line_starts, start), self.markup.source[start:end] != name
        column = start - self._line_starts[line - 1]
        self.uses[name].append(Use(line, column, end - start, kind, expression, self.owner, is_alias))
        return expression
