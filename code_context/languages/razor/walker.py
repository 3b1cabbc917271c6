"""A Razor page is the body of a class that is never written down."""

from tree_sitter import Node

from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.csharp.walker import CSharpWalker
from code_context.parsing.locals import Local, Scope
from code_context.parsing.walker import child_of_type


class RazorWalker(CSharpWalker):
    def walk(self, root: Node) -> None:
        self.page = self.add(Declaration("", "class", FILE, ("local",)))
        super().walk(root)

    def put(self, scope: Scope, name: bytes, local: Local | None) -> None:
        """The variable that `@model` declares has no name in the text, and `asp-for` reaches it without one."""
        super().put(scope, name, local)
        if not name:
            super().put(scope, b"Model", local)

    def on_global_statement(self, node: Node) -> Expr:
        self.members(self.page, node)
        self.scope = FILE
        return UNKNOWN

    def on_class_declaration(self, node: Node) -> Expr:
        """One without a name stands for `@code` or `@inherits`."""
        name = node.child_by_field_name("name")
        if name is None or self.text(name):
            return super().on_class_declaration(node)
        self._bases(child_of_type(node, "base_list"), self.page)
        self.members(self.page, node.child_by_field_name("body"))
        self.scope = FILE
        return UNKNOWN
