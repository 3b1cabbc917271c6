"""C and C++: includes and modules, macros, conditionals, and the names that repairs hid from the grammar."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import Use, UseKind
from code_context.parsing.locals import Local, Scope
from code_context.parsing.repairs import ErasedName
from code_context.parsing.walker import Walker, parts

_MACRO_TOKEN = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|(?P<mark>[(),])"""
    rb"|(?:(?P<access>\.|->|::)[\s\\]{0,80}+)?(?P<name>[A-Za-z_]\w*)(?P<call>(?=\s?\())?"
)
_MODULE_LINE = re.compile(rb"(?P<verb>module|import)\s*+(?P<name>[\w.:\s]++|<[^>]*+>|\"[^\"]*+\")")
_OPENS_ARGUMENTS = re.compile(rb"\s*+\(")
# A full stop at the end of a line is likelier to end a comment.
_AFTER_ACCESS = re.compile(rb"(?:(?<!\.\.)\.[ \t]*+|(?:->|::)\s*+)\Z")
_LONGEST_GAP = 40
_BODIES = frozenset({"translation_unit", "declaration_list", "field_declaration_list", "compound_statement"})


class CPreprocessor(Walker):
    module = ""  # The C++ module that the file is part of.

    # Includes and modules

    def on_preproc_include(self, node: Node) -> Expr:
        path = node.child_by_field_name("path")
        if path is None or path.type not in ("string_literal", "system_lib_string"):
            return self.children(node)
        self._include(node, self.string(path)[1:-1])
        return UNKNOWN

    def _include(self, node: Node, path: str) -> None:
        self.note_import(node, path, self.expression(e.Imported(path)))

    def on_preproc_call(self, node: Node) -> Expr:
        argument = node.child_by_field_name("argument")
        if line := _MODULE_LINE.match(self.text(node)):  # A repair shows it to the grammar as a directive.
            self._module_line(node, line["verb"], "".join(line["name"].decode(errors="replace").split()))
        elif argument and b"undef" in self.text(node.children[0]):
            self._scan(argument, [])
        return UNKNOWN

    def _module_line(self, node: Node, verb: bytes, name: str) -> None:
        if name.startswith(("<", '"')):
            self._include(node, name[1:-1])
        elif verb == b"import":
            whole = self.module + name if name.startswith(":") else name
            self.note_import(node, whole, self.expression(e.Imported(whole, "module")))
        elif name and not name.startswith(":"):
            self.module = name.partition(":")[0]
            lead = self.source[max(0, node.start_byte - _LONGEST_GAP) : node.start_byte]
            if ":" in name or lead.rstrip().endswith(b"export"):
                self.register("module", name)
            else:  # It implements the module, and so sees its interface.
                self.note_import(node, name, self.expression(e.Imported(name, "module")))

    # Macros

    def on_preproc_def(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name"), "macro")
        declaration = self.declarations[position]
        if position < len(self.definitions):
            declaration.parent, declaration.flags = FILE, ()
        saved = self.enter(position)
        parameters = [self.note_local(each) for each in parts(node.child_by_field_name("parameters"))]
        if body := node.child_by_field_name("value"):
            declaration.parameters = self._scan(body, parameters)
        self.leave(saved)
        return UNKNOWN

    on_preproc_function_def = on_preproc_def

    def _scan(self, body: Node, parameters: list[bytes]) -> tuple[Expr, ...]:
        """Find the names in a macro's body, which the grammar leaves as text, and what it makes of each parameter."""
        made: dict[bytes, list[Expr]] = {name: [] for name in parameters}
        calls: list[tuple[Expr, int]] = []  # For each open bracket, its callee and the position reached.
        value = UNKNOWN
        for token in _MACRO_TOKEN.finditer(self.text(body)):
            name, before, value = token["name"], value, UNKNOWN
            if token["mark"] == b"(":
                calls.append((before, 0))
            elif token["mark"] and calls:
                callee, position = calls.pop()
                if token["mark"] == b",":
                    calls.append((callee, position + 1))
            elif name in made:
                self.local_offsets[name].append(body.start_byte + token.start("name"))
                if token["access"]:
                    made[name].append(self.member_of(UNKNOWN, name))
                elif calls and calls[-1][0]:
                    made[name].append(self.expression(e.MacroArgument(*calls[-1], UNKNOWN)))
            elif name:
                value = self.member_of(before, name, Space.ANY) if token["access"] else self._outside_locals(name)
                # It is read where the macro is used, and there any namesake may be in scope.
                meant = value if token["access"] in (b".", b"->") else self.either(value, self._any_namesake(name))
                self.use_inside(body, token.start("name"), name, meant, "value" if token["call"] is None else "call")
        return tuple(self.either(*made[name]) for name in parameters)

    def _outside_locals(self, name: bytes) -> Expr:
        return self.expression(e.Name(self.spelling(name), self.scope, Space.ANY))

    def _any_namesake(self, name: bytes) -> Expr:
        return self.expression(e.Loose(self.member_of(UNKNOWN, name, Space.ANY)))

    # Conditionals

    def on_preproc_if(self, node: Node) -> Expr:
        """A branch does not see the locals of the others. Afterwards a local may be that of any."""
        outcomes: list[Scope] = []
        branch: Node | None = node
        while branch is not None:
            mark, alternative = len(self.undo), branch.child_by_field_name("alternative")
            for child in branch.named_children:
                if child != alternative:
                    self._in_turn(child)
            if alternative is not None or outcomes:
                outcomes.append(self.bound_since(mark))
                self.unbind(mark)
            branch = alternative
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            options = [outcome[name] for outcome in outcomes if name in outcome]
            value = self.any_of([each.value for each in options])
            if all(each.is_symbol for each in options):
                self.bind_symbol(name, value)
            else:
                self.put(self.locals, name, Local(value))
        return UNKNOWN

    on_preproc_ifdef = on_preproc_if

    # Hidden names are bound in turn with the code around them, so that they have its scope and its owner.

    def on_compound_statement(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.hoist(node)
        self.children(node)
        self.unbind(mark)
        return UNKNOWN

    def children(self, node: Node) -> Expr:
        if not self.erased or node.type not in _BODIES:
            return super().children(node)
        for child in node.named_children:
            self._in_turn(child)
        self._use_erased_before(node.end_byte)
        return UNKNOWN

    def _in_turn(self, child: Node) -> None:
        self._use_erased_before(child.start_byte)
        self.visit(child)

    on_translation_unit = on_declaration_list = children

    def _use_erased_before(self, offset: int) -> None:
        while self.erased and self.erased[0].offset < offset:
            self.use_erased(self.erased.popleft())

    def use_erased(self, macro: ErasedName) -> None:
        name, offset = macro.name, macro.offset
        if access := _AFTER_ACCESS.search(self.source, max(0, offset - _LONGEST_GAP), offset):
            meant = self._any_namesake(name) if access[0].startswith(b"::") else self.member_of(UNKNOWN, name)
        elif self.variable_named(name):
            self.local_offsets[name].append(offset)
            return
        else:
            meant = self.expression(e.Loose(self.lookup(name, Space.ANY)))
        kind: UseKind = "call" if _OPENS_ARGUMENTS.match(self.source, offset + len(name)) else "value"
        self.uses[name].append(Use(macro.line, macro.column, len(name), kind, meant, self.owner))
