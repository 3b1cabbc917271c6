"""Scala's scopes, imports, names and types.

An import may stand anywhere, and holds from there on. So `scope` is the last link of a chain, which has one for each
import, and one for each package and each body whose members can be named bare. Definitions belong to `holder`.
"""

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import UseKind
from code_context.parsing.locals import Local
from code_context.parsing.outline import Outline
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

NAMES = ("identifier", "operator_identifier")
_VARIANT_PARAMETERS = ("covariant_type_parameter", "contravariant_type_parameter")
_RENAMED = ("arrow_renamed_identifier", "as_renamed_identifier")
_BACKTICK = ord("`")


class ScalaNames(Walker):
    NAMES = ()
    TYPE_NAMES = ()

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.holder = FILE
        self.enclosing: dict[bytes, Expr] = {}  # What `Name.this` means, for each type around.

    def open_scope(self, members_of: Expr) -> None:
        self.scope = self.add(Declaration("", "scope", self.scope, ("local",), members_of))

    # Names

    def word(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte].strip(b"`")

    def note_local(self, node: Node) -> bytes:
        name, start = self.word(node), node.start_byte
        self.local_offsets[name].append(start + 1 if self.source.startswith(b"`", start) else start)
        return name

    def record(self, node: Node, name: bytes, expression: Expr, kind: UseKind = "value") -> Expr:
        if name and self.source[node.start_byte] == _BACKTICK:
            return self.use_inside(node, 1, name, expression, kind)
        return self.use_spelt(node, name, expression, kind)

    def name(self, node: Node, space: Space = Space.VALUE) -> Expr:
        name = self.word(node)
        local = (self.local_types if space == Space.TYPE else self.locals).get(name)
        kind: UseKind = "type" if space == Space.TYPE else "value"
        if local and local.is_symbol:
            return self.record(node, name, local.value, kind)
        if local:
            self.note_local(node)
            self.last_use = None
            return local.value
        if name in (b"this", b"super"):
            self.last_use = None
            return self.this if name == b"this" else self.derived(e.SuperOf, self.this)
        return self.record(node, name, self.expression(e.Name(self.spelling(name), self.scope, space)), kind)

    on_identifier = name

    def on_operator_identifier(self, node: Node) -> Expr:
        return self.null if self.text(node) == b"???" else self.name(node)

    def member(self, receiver: Expr, node: Node | None, space: Space = Space.VALUE, kind: UseKind = "value") -> Expr:
        if node is None:
            return UNKNOWN
        name = self.word(node)
        return self.record(node, name, self.member_of(receiver, name, space), "type" if space == Space.TYPE else kind)

    def selected(self, before: Node | None, name: Node | None, space: Space = Space.VALUE) -> Expr:
        if before and name and self.text(name) in (b"this", b"super"):
            this = self._qualified_this(before)
            return this if self.text(name) == b"this" else self.derived(e.SuperOf, this)
        return self.member(self.visit(before), name, space)

    def _qualified_this(self, name: Node) -> Expr:
        this = self.enclosing.get(self.word(name), UNKNOWN)
        row = self.rows[this]
        row = self.rows[row.options[0]] if isinstance(row, e.Either) else row
        if isinstance(row, e.SelfOf):
            self.record(name, self.word(name), self.declared(row.position), "type")
        else:
            self.visit(name)
        return this

    def on_stable_identifier(self, node: Node) -> Expr:
        return self.selected(first_part(node), node.named_children[-1])

    def on_access_qualifier(self, node: Node) -> Expr:
        """It names a type or a package around."""
        name = first_part(node)
        if name is None or (word := self.word(name)) == b"this":
            return UNKNOWN
        if word in self.enclosing:
            return self._qualified_this(name)
        outer = f".{self.path_of(self._package())}.".rpartition(f".{self.spelling(word)}.")[0]
        return self.record(name, word, self.expression(e.Namespace(f"{outer}.{self.spelling(word)}"[1:])))

    def _package(self) -> int:
        position = self.holder
        while position != FILE and self.declarations[position].kind != "namespace":
            position = self.declarations[position].parent
        return position

    # Imports

    def on_import_declaration(self, node: Node) -> Expr:
        clause: list[Node] = []
        for each in node.children:
            if each.type == ",":
                self._import(node, clause)
                clause = []
            elif each.is_named and not each.is_extra:
                clause.append(each)
        self._import(node, clause)
        return UNKNOWN

    on_export_declaration = on_import_declaration

    def _import(self, statement: Node, clause: list[Node]) -> None:
        if not clause:
            return
        *path, last = clause
        source, prefix = self._imported_from(path), [self.string(each) for each in path if self.text(each) != b"_root_"]
        selectors = parts(last) if last.type == "namespace_selectors" else [last]
        hidden: list[str] = []
        for each in selectors:
            name = each.child_by_field_name("name") if each.type in _RENAMED else each
            if each.type == "namespace_wildcard" or each.type == "wildcard":
                self.note_import(each, ".".join(prefix), source)
                self._bring(statement, Declaration("*", "import", value=source, labels=tuple(hidden)))
            elif name is not None and name.type in NAMES:
                imported = self.member(source, name, Space.ANY, "import") if path else self.name(name, Space.ANY)
                original, alias = self.spelling(self.word(name)), each.child_by_field_name("alias") or name
                self.note_import(each, ".".join([*prefix, original]), imported)
                hidden.append(original)
                if alias.type != "wildcard":
                    self.alias(original, local := self.spelling(self.word(alias)))
                    self._bring(statement, Declaration(local, "import", value=imported))
            else:
                self.visit(each)  # The type of the givens that it brings, whose names are not written.

    def _imported_from(self, path: list[Node]) -> Expr:
        source = UNKNOWN
        for at, each in enumerate(path):
            if self.text(each) == b"_root_":
                source = self.expression(e.Namespace(""))
            elif at == 0:
                is_qualifier = len(path) > 1 and self.text(path[1]) == b"this"
                source = self._qualified_this(each) if is_qualifier else self.mark(self.name(each), "import")
            elif self.text(each) != b"this":
                source = self.member(source, each, Space.VALUE, "import")
        return source

    def _bring(self, statement: Node, imported: Declaration) -> None:
        if statement.type == "import_declaration":
            imported.parent, imported.flags = self.scope, ("local",)
            self.scope = self.add(imported)
        else:
            self.export(imported)

    def export(self, imported: Declaration) -> None:
        """Make what is imported a member of the holder."""
        imported.parent = self.holder
        position = self.add(imported)
        if self.holder == self._package():
            self.register("using", f"{self.path_of(self.holder)}.{imported.name}", position)

    # Types

    def on_type_identifier(self, node: Node) -> Expr:
        return UNKNOWN if self.text(node) in (b"?", b"_") else self.name(node, Space.TYPE)

    def on_stable_type_identifier(self, node: Node) -> Expr:
        return self.selected(first_part(node), node.named_children[-1], Space.TYPE)

    def on_projected_type(self, node: Node) -> Expr:
        outer = self.typed(node.child_by_field_name("type"))
        return self.member(outer, node.child_by_field_name("selector"), Space.TYPE)

    def on_generic_type(self, node: Node) -> Expr:
        return self.apply(self.field(node, "type"), parts(node.child_by_field_name("type_arguments")))

    def on_singleton_type(self, node: Node) -> Expr:
        return self.derived(e.Exactly, self.visit(first_part(node)))

    def on_tuple_type(self, node: Node) -> Expr:
        inner = self.values(node)
        return inner[0] if len(inner) == 1 else self.generic("tuple", *inner)

    on_named_tuple_type = on_tuple_type

    def on_name_and_type(self, node: Node) -> Expr:
        return self.field(node, "type")

    on_named_type_argument = on_lazy_parameter_type = on_repeated_parameter_type = on_name_and_type

    def on_annotated_type(self, node: Node) -> Expr:
        return next(iter(self.values(node)), UNKNOWN)

    on_existential_type = on_capturing_type = on_annotated_type

    def on_compound_type(self, node: Node) -> Expr:
        """An intersection has the members of each of its parts."""
        options = [self.visit(each) for each in parts(node)]
        return self.either(*(options[:-1] if child_of_type(node, "refinement") else options))

    def on_infix_type(self, node: Node) -> Expr:
        left, sign, right = (node.child_by_field_name(each) for each in ("left", "operator", "right"))
        operator = self.text(sign) if sign else b""
        first, second = self.visit(left), self.visit(right)
        if operator in (b"|", b"&"):
            return first if right and self.text(right) == b"Null" else self.either(first, second)
        if operator in (b"<:", b">:"):
            return second if operator == b"<:" else UNKNOWN
        return self.applied(self.name(sign, Space.TYPE), (first, second)) if sign else UNKNOWN

    def on_function_type(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.type_parameters(self.declare(None, "function"), node.child_by_field_name("type_parameters"))
        taken = parts(node.child_by_field_name("parameter_types"))
        if len(taken) == 1 and taken[0].type in ("tuple_type", "named_tuple_type"):
            taken = parts(taken[0])
        parameters = [self.typed(each) for each in taken]
        result = self.typed(node.child_by_field_name("return_type"))
        self.unbind(mark)
        # A context function is applied wherever it is read.
        return result if child_of_type(node, "?=>") else self.function_type(parameters, result)

    def on_type_lambda(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.type_parameters(self.declare(None, "function"), node)
        self.unbind(mark)
        return UNKNOWN

    def type_parameters(self, holder: int, node: Node | None) -> None:
        """All are declared first, since a bound may name a later one."""
        pieces = [it for each in parts(node) for it in (parts(each) if each.type in _VARIANT_PARAMETERS else [each])]
        declared = {at: self.type_parameter(holder, it) for at, it in enumerate(pieces) if it.type in NAMES}
        current = None
        for at, each in enumerate(pieces):
            if at in declared:
                current = declared[at]
            elif each.type == "upper_bound" and current:
                current.bases += (self.field(each, "type"),)
            elif each.type == "type_parameters":  # Those of a parameter that is itself generic.
                self.on_type_lambda(each)
            elif each.type != "wildcard":
                self.visit(each)

    def on_context_bound(self, node: Node) -> Expr:
        witness = self.typed(node.child_by_field_name("type"))
        self.bind_node(node.child_by_field_name("name"), witness)
        return UNKNOWN

    def bind_type(self, name: bytes, position: int) -> None:
        self.put(self.local_types, name, Local(self.declared(position), is_symbol=True))
