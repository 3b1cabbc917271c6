"""Swift's declarations: imports, types and their extensions, functions and properties."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flag
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.swift.outline import name_of, names_in
from code_context.languages.swift.statements import SwiftStatements, index_of, split_at_commas, tokens_of
from code_context.parsing.locals import Local
from code_context.parsing.walker import FunctionFrame, child_of_type, parts

_PUBLIC = frozenset({b"public", b"open", b"package"})
_PRIVATE = frozenset({b"private", b"fileprivate"})
_MODIFYING = frozenset({"modifiers", "attribute", "class", "comment", "multiline_comment"})
_IN_SIGNATURE = ("attribute", "throws_clause", "type_modifiers", "macro_definition", "ERROR")
_NAMING_TYPES = ("type", "type_parameter")
_STARTING = frozenset({"main", "UIApplicationMain", "NSApplicationMain"})
# What an extension of a standard collection calls its type arguments.
_STANDARD_PARAMETERS = {
    **dict.fromkeys(("Array", "Set", "Sequence", "Collection", "RandomAccessCollection"), (b"Element",)),
    "Dictionary": (b"Key", b"Value"),
    "Result": (b"Success", b"Failure"),
}
_OBSERVED = {"computed_setter": b"newValue", "willset_clause": b"newValue", "didset_clause": b"oldValue"}


class SwiftWalker(SwiftStatements):
    PUBLISHES = True

    def is_published(self, declaration: Declaration) -> bool:
        return super().is_published(declaration) and declaration.kind != "extension"

    def on_import_declaration(self, node: Node) -> Expr:
        names = parts(child_of_type(node, "identifier"))
        if not names:
            return UNKNOWN
        module = self.string(names[0])
        imported = self.use(names[0], self.text(names[0]), self.expression(e.Imported(module, "module")), "import")
        self.note_import(node, module, imported)
        self.register("importing", module)
        attributes = tuple(self.string(each) for each in parts(child_of_type(node, "modifiers")))
        position = self.add(Declaration(module, "package", FILE, ("unscoped", "local"), decorators=attributes))
        if "@_exported" in attributes:
            self.register("everywhere", "", position)
        for each in names[1:]:
            imported = self.member(imported, each, Space.ANY, "import")
        if len(names) == 2 and child_of_type(node, "struct", "class", "enum", "protocol", "typealias"):
            self.import_as(self.text(names[1]), imported)
        return UNKNOWN

    def _modifiers(self, node: Node, declarations: Sequence[Declaration]) -> Expr:
        """Flag the declarations, and give the value that a property wrapper among the attributes suggests."""
        words, suggested = set[bytes](), UNKNOWN
        for token in node.children:
            kind = token.type
            if kind not in _MODIFYING or (kind == "class" and node.type == "class_declaration"):
                break
            for each in token.named_children if kind == "modifiers" else (token,):
                if each.type == "attribute":
                    suggested = self.visit(each) or suggested
                else:
                    words.add(self.text(each))
        if declarations:
            flags = self._flags(words, is_case=node.type == "enum_entry")
            for declaration in declarations:
                declaration.flag(*(it for it in flags if it != "bodiless" or declaration.kind not in _NAMING_TYPES))
        return suggested

    def _flags(self, words: set[bytes], is_case: bool) -> list[Flag]:
        holder = self.declarations[self.scope] if self.scope != FILE else None
        takes_access = holder and (holder.kind in ("extension", "interface") or is_case)
        inherited = holder.flags if holder and takes_access and b"internal" not in words else ()
        flags: list[Flag] = ["static"] if b"static" in words or b"class" in words else []
        if "private" in inherited or not words.isdisjoint(_PRIVATE):
            flags.append("private")
        elif "exported" in inherited or not words.isdisjoint(_PUBLIC):
            flags.append("exported")
        if holder and holder.kind == "interface":
            flags.append("bodiless")
        return flags

    # Types

    def on_class_declaration(self, node: Node) -> Expr:
        name = name_of(node)
        position = self.declare(name, "class")
        saved, was_static = self.enter(position), self.is_static
        declaration, self.is_static = self.declarations[position], False
        self._modifiers(node, [declaration])
        if not _STARTING.isdisjoint(declaration.decorators) and self.symbol(name) is not None:
            self.register("start", "", position)
        if declaration.kind == "impl":
            self._extension(node, name, position)
        else:
            self.this = self.expression(e.SelfOf(position))
            self._type_header(node, position)
        for each in parts(node):
            if each.type == "inheritance_specifier" and not child_of_type(each, "suppressed_constraint"):
                self._conformance(position, each.named_children[-1])
            elif each.type == "attribute" and name and each.start_byte > name.start_byte:
                self.visit(each)
        self.scope, self.frame = position, None
        if body := node.child_by_field_name("body"):
            self.children(body)
            if declaration.kind == "struct" and not child_of_type(body, "init_declaration"):
                self._memberwise_initializer(position, body)
        self.is_static = was_static
        self.leave(saved)
        return UNKNOWN

    on_protocol_declaration = on_class_declaration

    def _type_header(self, node: Node, position: int) -> None:
        declaration = self.declarations[position]
        if declaration.kind == "interface":  # Its list only repeats the names of associated types.
            self.constraints(node)
            return
        self.generics(node, position)
        for each in declaration.type_parameters:  # Its extensions see them too.
            self.declarations[each].parent = position
            self.declarations[each].unflag("local")

    def _extension(self, node: Node, name: Node | None, position: int) -> None:
        self.declarations[position].kind = "extension"
        extended = self.visit(name)
        type_name = self.head_name(extended)
        outer, self.scope = self.scope, position
        if type_name in _STANDARD_PARAMETERS and isinstance(self.rows[extended], e.Name):
            extended = self.applied(extended, [self._unwritten(position, it) for it in _STANDARD_PARAMETERS[type_name]])
        self.attach(position, extended, type_name)
        self.this = self.derived(e.InstanceOf, extended)
        self.constraints(node)
        self.scope = outer
        if type_name == "Optional":  # Unwrapping it changes nothing here, so it must be what it wraps as well.
            wrapped = self.local_types.get(b"Wrapped")
            self.this = self.either(self.this, self.derived(e.InstanceOf, wrapped.value) if wrapped else UNKNOWN)

    def _unwritten(self, holder: int, name: bytes) -> Expr:
        """A type parameter that an extension has from the type that it extends."""
        self.type_parameter(holder, None).name = self.spelling(name)
        parameter = self.declared(self.declarations[holder].type_parameters[-1])
        self.put(self.local_types, name, Local(parameter))
        return parameter

    def _conformance(self, position: int, spelled: Node) -> None:
        self.base(position, spelled)
        declaration = self.declarations[position]
        if declaration.kind == "extension" and declaration.bases:
            self.register("adopting", self.head_name(declaration.bases[-1]), position)

    def _memberwise_initializer(self, holder: int, body: Node) -> None:
        """A struct that declares no initializer gets one, which takes its stored properties by their names."""
        fields: list[Declaration] = []
        for node in (each for each in body.named_children if each.type == "property_declaration"):
            binding = child_of_type(node, "value_binding_pattern")
            if child_of_type(node, "=") and child_of_type(binding, "let"):
                continue
            positions = (self.symbol(name) for it in node.children_by_field_name("name") for name in names_in(it))
            found = (self.declarations[each] for each in positions if each is not None)
            fields += (each for each in found if each.kind != "property" and "static" not in each.flags)
        for each in fields:
            each.flag("promoted")
        # A wrapper may give any property a default, so none is taken to be required.
        taken = tuple(self.container("Binding", it.value) if "Binding" in it.decorators else it.value for it in fields)
        made = Declaration("init", "constructor", holder, ("promoted",), self.this, taken)
        made.labels, made.omissible = tuple(each.name for each in fields), tuple(range(len(fields)))
        self.add(made)

    def on_typealias_declaration(self, node: Node) -> Expr:
        position = self.declare(name_of(node), "type")
        saved, declaration = self.enter(position), self.declarations[position]
        self._modifiers(node, [declaration])
        self.generics(node, position)
        declaration.value = self.visit(parts(node)[-1]) if child_of_type(node, "=") else UNKNOWN
        if aliased := self.head_name(declaration.value):
            self.register("aliasing", aliased, position)
        self.leave(saved)
        return UNKNOWN

    def on_associatedtype_declaration(self, node: Node) -> Expr:
        position = self.declare(name_of(node), "type")
        saved, declaration = self.enter(position), self.declarations[position]
        declaration.kind = "type_parameter"
        self._modifiers(node, [declaration])
        self.constraints(node)
        tokens = tokens_of(node)
        for before, each in pairwise(tokens):
            if before.type == ":":
                declaration.bases += (self.visit(each),)
            elif before.type == "=":
                self.visit(each)
        self.leave(saved)
        return UNKNOWN

    def on_enum_entry(self, node: Node) -> Expr:
        tokens = tokens_of(node)
        for entry in split_at_commas(tokens[index_of(tokens, "case") + 1 :]):
            if not entry:
                continue
            position = self.declare(entry[0], "variant")
            saved, declaration = self.enter(position), self.declarations[position]
            self._modifiers(node, [declaration])
            declaration.flag("static")
            self._coding_key(entry[0])
            for each in entry[1:]:
                if each.type == "enum_type_parameters":
                    self._associated_values(each, declaration)
                elif each.is_named:
                    self.visit(each)
            self.leave(saved)
        return UNKNOWN

    def _coding_key(self, name: Node) -> None:
        """A case of `CodingKeys` must be named as the property that it stands for."""
        keys = self.declarations[self.scope] if self.scope != FILE else None
        if keys and keys.name == "CodingKeys" and keys.parent != FILE:
            holder = self.declarations[keys.parent]
            coded = self.derived(e.InstanceOf, holder.owner or self.declared(keys.parent))
            self.use(name, self.word(name), self.expression(e.Doubtful(self.member_of(coded, self.word(name)))), "key")

    def _associated_values(self, node: Node, case: Declaration) -> None:
        for position, item in enumerate(split_at_commas(tokens_of(node)[1:-1])):
            colon, equals = index_of(item, ":"), index_of(item, "=")
            labels = item[:colon] if colon < equals else []
            spelled = [self.typed(each) for each in item[len(labels) : equals] if each.is_named] or [UNKNOWN]
            for each in labels:
                self.note_local(each)
            case.labels += (self.spelling(self.word(labels[0])) if labels else "_",)
            case.parameters += (spelled[-1],)
            if equals < len(item):
                case.omissible += (position,)
                self.value(item[-1], spelled[-1])

    # Functions

    def on_function_declaration(self, node: Node) -> Expr:
        name = name_of(node)
        position = self.declare(name, "function")
        saved, declaration = self.enter(position), self.declarations[position]
        outer = self.is_static, self.result
        self._modifiers(node, [declaration])
        self.is_static |= "static" in declaration.flags
        frame = self.begin_function(node, position)
        self.generics(node, position)
        tokens, body = tokens_of(node), None
        for at, each in enumerate(tokens):
            if (kind := each.type) == "parameter":
                has_default = at + 2 < len(tokens) and tokens[at + 1].type == "="
                self._parameter(frame, each, tokens[at + 2] if has_default else None)
            elif kind == "async":
                declaration.flag("async")
            elif kind in ("function_body", "computed_property"):
                body = each
            elif kind in _IN_SIGNATURE and name and each.start_byte > name.start_byte:
                self.visit(each)
            elif each.is_named and at and tokens[at - 1].type in ("->", "type_modifiers"):
                declaration.value = self.typed(each)
        if declaration.kind == "constructor":
            declaration.value = self.this
        self.result = declaration.value
        if body is not None:
            self._accessors(body, declaration.value)
        declaration.parameters = tuple(frame.parameters)
        declaration.required = len(frame.parameters) - len(declaration.omissible)
        self.is_static, self.result = outer
        self.leave(saved)
        return UNKNOWN

    on_protocol_function_declaration = on_init_declaration = on_deinit_declaration = on_function_declaration
    on_subscript_declaration = on_macro_declaration = on_function_declaration

    def _parameter(self, frame: FunctionFrame, node: Node, default: Node | None) -> None:
        inner = parts(node)
        names = [each for each in inner if each.type == "simple_identifier"]
        spelled = [self.typed(each) for each in inner[len(names) :]] or [UNKNOWN]
        declaration, is_variadic = frame.declaration, child_of_type(node, "...") is not None
        self.value(default, spelled[-1])
        if default or is_variadic:
            declaration.omissible += (len(frame.parameters),)
        declaration.labels += (self.spelling(self.word(names[0])) if names else "_",)
        if len(names) > 1:
            self.note_local(names[0])
        self.bind_node(names[-1] if names else None, self.parameter(spelled[-1], variadic=is_variadic))

    def _accessors(self, node: Node, value: Expr) -> None:
        """Visit a function's body, or a property's block, in which `value` is what it returns or holds."""
        for each in parts(node):
            if each.type == "statements":
                self.body(each, value)
                continue
            mark = len(self.undo)
            if name := child_of_type(each, "simple_identifier"):
                self.bind_node(name, value)
            elif each.type in _OBSERVED:
                self.bind(_OBSERVED[each.type], value)
            if each.type.startswith(("computed_", "willset_", "didset_")):
                self.body(child_of_type(each, "statements"), value if each.type == "computed_getter" else UNKNOWN)
            else:
                self.visit(each)
            self.unbind(mark)

    # Properties and variables

    def on_property_declaration(self, node: Node) -> Expr:
        tokens = tokens_of(node)
        entries = [each for each in split_at_commas(tokens[index_of(tokens, "pattern") :]) if each]
        symbols = [] if self.frame else [self.symbol(name) for entry in entries for name in names_in(entry[0])]
        positions = [each for each in symbols if each is not None]
        outer = self.owner, self.is_static
        self.owner = positions[0] if positions else self.owner
        suggested = self._modifiers(node, [self.declarations[each] for each in positions])
        self.is_static |= any("static" in self.declarations[each].flags for each in positions)
        # In `var a, b: Int`, both have the type.
        declared = [self.typed(_token_of_type(entry, "type_annotation")) for entry in entries]
        for at, entry in enumerate(entries):
            shared = next(filter(None, declared[at:]), UNKNOWN) if len(entry) == 1 else declared[at]
            self._variable_entry(node, entry, shared, suggested)
        self.owner, self.is_static = outer
        return UNKNOWN

    on_protocol_property_declaration = on_property_declaration

    def _variable_entry(self, node: Node, entry: Sequence[Node], declared: Expr, suggested: Expr) -> None:
        equals = index_of(entry, "=")
        initial = self.value(entry[equals + 1], declared) if equals + 1 < len(entry) else UNKNOWN
        value = declared or initial or suggested
        self.pattern(entry[:1], value, binds=True)
        for each in entry[1:]:
            if each.type in ("computed_property", "willset_didset_block"):
                position = self.declare(None, "function")
                saved, outer = self.enter(position), self.result
                self.result = value
                self.begin_function(node if each.type == "computed_property" else each, position)
                self._accessors(each, value)
                self.result = outer
                self.leave(saved)
            elif each.is_error:
                self.visit(each)


def _token_of_type(tokens: Sequence[Node], kind: str) -> Node | None:
    return next((each for each in tokens if each.type == kind), None)
