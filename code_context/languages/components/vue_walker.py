"""Vue's instance: what its options and `defineProps` declare, as the template and `this` reach it."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.components import options
from code_context.languages.components.outline import pascal_case
from code_context.languages.components.walker import ComponentWalker
from code_context.languages.javascript.rules import JavaScriptRules
from code_context.parsing.walker import child_of_type, first_part, parts

_GIVE_MEMBERS = (b"methods", b"computed", b"data", b"setup", b"asyncData")
_FROM_A_STORE = (b"mapGetters", b"mapActions", b"mapMutations", b"mapState", b"mapWritableState")


class VueWalker(ComponentWalker):
    def walk(self, root: Node) -> None:
        self._options = options.options_in(root, self.source)
        self._values = [name for _, name in options.declared_values(root, self.source)]
        self._props = options.defined_props(root, self.source)
        self._sections = {it.id for name in _GIVE_MEMBERS if (it := options.content_of(self._options.get(name)))}
        self._with_this = {each.id for option in self._options.values() for each in _functions_in(option)}
        self._registered = {
            pascal_case(self.string(options.key_of_entry(entry)).strip("\"'")).encode(): self.text(value)
            for entry in parts(options.content_of(self._options.get(b"components")))
            if (value := entry.child_by_field_name("value") or entry).type in self.NAMES
        }
        super().walk(root)

    def after_scripts(self) -> None:
        for name in self._values:
            self.adopt(name, "property", self.instance)
        if self._props and self._props.type == "type_identifier":
            self._inherit(self.lookup(self.text(self._props), Space.TYPE))
        for watcher in parts(options.content_of(self._options.get(b"watch"))):
            self._watch(options.key_of_entry(watcher))
        for mixin in parts(options.content_of(self._options.get(b"mixins"))):
            self._inherit(self.lookup(self.text(mixin)) if mixin.type == "identifier" else UNKNOWN)

    def _watch(self, key: Node) -> None:
        """A watcher is named after what it watches, and nothing calls it by that name."""
        if (position := self.symbol(key)) is not None:
            self.declarations[position].flag("local")
        name = self.text(key).strip(b"\"'").partition(b".")[0]
        if self.spelling(name).isidentifier():
            self.use_inside(key, self.text(key).index(name), name, self.member_of(self.this_component, name))

    def _inherit(self, base: Expr) -> None:
        self.declarations[self.instance].bases += (base,)

    def on_export_statement(self, node: Node) -> Expr:
        """The default export is the component itself."""
        if not child_of_type(node, "default"):
            return super().on_export_statement(node)
        value = self.last_value(node)
        if child_of_type(node, "class_declaration", "class"):
            self._inherit(value)
        return UNKNOWN

    def on_object(self, node: Node) -> Expr:
        value = super().on_object(node)
        if node.id in self._sections:
            self._inherit(self.plain(value))
        return value

    def function(self, node: Node, position: int, this: Expr, expected: Expr = UNKNOWN) -> Expr:
        return super().function(node, position, self.this_component if node.id in self._with_this else this, expected)

    def on_call_expression(self, node: Node) -> Expr:
        function = node.children[0]
        name = self.text(function) if function.type == "identifier" else b""
        if name in _FROM_A_STORE:
            self._store_members(node.child_by_field_name("arguments"))
        result = super().on_call_expression(node)
        return self.this_component if name in (b"defineProps", b"withDefaults") else result

    def _store_members(self, arguments: Node | None) -> None:
        for entry in parts(child_of_type(arguments, "array", "object")):
            string = entry.child_by_field_name("value") or entry
            if string.type == "string" and (text := first_part(string)):
                name = self.text(text).rpartition(b"/")[2]
                self.use(text, name, self.member_of(UNKNOWN, name))

    def name(self, node: Node, space: Space = Space.VALUE) -> Expr:
        """Without `<script setup>`, the template sees the instance and nothing else of the script."""
        name = self.text(node)
        is_visible = self.is_declared(name) if self.markup.has_setup else name in self.locals
        if not self.is_in_markup or is_visible or self.spelling(name) in JavaScriptRules.builtins:
            return super().name(node, space)
        member = self.member_of(self.this_component, name)
        # Nuxt and its like import functions unasked.
        return self.use_spelt(node, name, self.expression(e.Loose(member)) if self.markup.has_setup else member)

    def component_called(self, tag: bytes) -> bytes:
        pascal = pascal_case(self.spelling(tag)).encode()
        if pascal in self._registered:
            return self._registered[pascal]
        camel = pascal[:1].lower() + pascal[1:]
        return camel if b"-" in tag and self.is_declared(camel) and not self.is_declared(pascal) else pascal


def _functions_in(entry: Node) -> list[Node]:
    """An option's functions, whose `this` is the instance, down to a computed property's `get`."""
    value = entry.child_by_field_name("value") or entry
    if value.type != "object":
        return [value]
    return [function for each in parts(value) for function in _functions_in(each)]
