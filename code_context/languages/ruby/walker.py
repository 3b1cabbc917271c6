"""Ruby: classes that are reopened, mixins, and bare words that are calls unless they are locals."""

from tree_sitter import Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_MIXES_IN = (b"include", b"extend", b"prepend")
_TAKE_A_METHOD_NAME = (b"send", b"public_send", b"__send__", b"try", b"method", b"instance_method", b"respond_to?")
_TESTS_A_TYPE = (b"is_a?", b"kind_of?", b"instance_of?")
_GIVE_THEIR_RECEIVER = (b"dup", b"clone", b"freeze", b"tap", b"itself")
_CLAUSES = ("rescue", "else", "ensure")


class RubyWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "integer": "Integer", "float": "Float", "true": "bool", "false": "bool", "nil": "null",
        "simple_symbol": "Symbol",
    }  # fmt: skip
    IGNORED = ("uninterpreted", "undef")
    WRAPPERS = ("parenthesized_statements", "then", "else", "block_body", "superclass", "in", "argument_list")
    PUBLISHES = True

    is_singleton = False  # Inside `class << self`.

    def walk(self, root: Node) -> None:
        self.variables: dict[tuple[int, bytes], Declaration] = {}
        super().walk(root)

    def is_published(self, declaration: Declaration) -> bool:
        """A class can be reopened, and its constants named, from anywhere."""
        is_constant = declaration.kind in ("class", "module", "constant") and not declaration.flags & f.LOCAL
        return is_constant or super().is_published(declaration)

    # Declarations

    def on_class(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        position = self.declare(name, "class")
        if name and name.type == "scope_resolution":
            self.field(name, "scope")
            self.declarations[position].flags |= f.UNSCOPED
            self.note_namespace(self.path_of(position).rpartition(".")[0])
        saved, is_singleton = self.enter(position), self.is_singleton
        self.base(position, child_of_type(node, "superclass"))
        self.is_singleton = False
        self.members(position, node.child_by_field_name("body"))
        self.is_singleton = is_singleton
        self.leave(saved)
        return f.UNKNOWN

    on_module = on_class

    def on_singleton_class(self, node: Node) -> int:
        outer, self.is_singleton = self.is_singleton, True
        self.children(node)
        self.is_singleton = outer
        return f.UNKNOWN

    def _method(self, name: Node | None, is_static: bool = False) -> int:
        position = self.declare(name, "method")
        declaration = self.declarations[position]
        declaration.kind = "method" if declaration.kind == "property" else declaration.kind
        declaration.flags |= f.STATIC * (is_static or self.is_singleton)
        return position

    def on_method(self, node: Node) -> int:
        self.field(node, "object")
        position = self._method(node.child_by_field_name("name"), node.type == "singleton_method")
        saved, outer = self.enter(position), self.locals
        # A method sees no variable from around it.
        self.locals = {name: value for name, value in outer.items() if value < 0}
        mark = len(self.undo)
        if self.declarations[position].flags & f.STATIC:
            self.this = self.derived(f.TYPE_OF, self.this)
        self._function(node, position)
        self.unbind(mark)
        self.locals = outer
        self.leave(saved)
        return f.UNKNOWN

    on_singleton_method = on_method

    def _function(self, node: Node, position: int) -> None:
        frame = self.begin_function(node, position)
        for each in parts(node.child_by_field_name("parameters")):
            self.field(each, "value")
            name = each.child_by_field_name("name") or each
            self._assign(name, self.parameter(f.UNKNOWN), is_new=True)
        self.returns(self.field(node, "body"))
        self.end_function(frame)

    def on_block(self, node: Node) -> int:
        position, mark, frame = self.declare(None, "function"), len(self.undo), self.frame
        self._function(node, position)
        latest = {name: self.locals[name] for name, _ in self.undo[mark:]}
        self.unbind(mark)
        self.frame = frame
        # It may have assigned to the variables around it.
        for name, value in latest.items():
            if value >= 0 and self.locals.get(name, -1) >= 0:
                self.bind(name, self.any_of([self.locals[name], value]))
        return self.expression(f.DECLARED, position)

    on_do_block = on_lambda = on_block

    def on_alias(self, node: Node) -> int:
        self._method(node.child_by_field_name("name"))
        if original := node.child_by_field_name("alias"):
            name = self.text(original).lstrip(b":")
            self.use(original, name, self.member_of(self.this, name))
        return f.UNKNOWN

    # Names and variables

    def on_identifier(self, node: Node) -> int:
        if self.text(node) == b"new":
            return self._called(self.use(node, b"new", self._self()), operation=f.NEW)
        return self.name(node) if self.locals.get(self.text(node), -1) >= 0 else self._called(self._bare(node))

    def _bare(self, node: Node) -> int:
        name = self.text(node)
        if name in self.locals and self.locals[name] < 0:
            return self.name(node)
        top_level = self.expression(f.NAME, self.name_id(name), f.FILE)
        return self.use(node, name, self.expression(f.KEY, self._self(), top_level) if self.this else top_level)

    def _self(self) -> int:
        return self.this if self.frame else self.derived(f.TYPE_OF, self.this)

    def on_self(self, _node: Node) -> int:
        return self._self()

    def on_constant(self, node: Node) -> int:
        return self.name(node)

    def on_scope_resolution(self, node: Node) -> int:
        scope = node.child_by_field_name("scope")
        return self.member(
            self.visit(scope) if scope else self.named(f.NAMESPACE, ""), node.child_by_field_name("name")
        )

    def on_instance_variable(self, node: Node) -> int:
        self.last_use = None
        return self.this and self.member_of(self.this, self.text(node))

    on_class_variable = on_instance_variable

    def on_assignment(self, node: Node) -> int:
        target = node.child_by_field_name("left") or node.children[0]
        value = self.inside(target, lambda: self.field(node, "right"))
        if node.type == "operator_assignment":
            is_default = child_of_type(node, "||=") is not None
            if target.type == "identifier":
                value = self.either(self.locals.get(self.text(target), value), value if is_default else f.UNKNOWN)
            elif not is_default:
                value = f.UNKNOWN
        self._assign(target, value)
        return value

    on_operator_assignment = on_assignment

    def _assign(self, target: Node, value: int, is_new: bool = False) -> None:
        name = self.text(target)
        if target.type == "identifier":
            self.bind(name, value)
        elif target.type == "constant" and self.symbol(target) is not None:
            self.variable(target, value)
        elif target.type in ("instance_variable", "class_variable") and self.scope != f.FILE:
            if (key := (self.scope, name)) not in self.variables:
                self.variables[key] = self.declarations[self.adopt(target, "field", self.scope)]
                self.variables[key].flags |= f.ASSIGNED
            self.widen(self.variables[key], value)
        elif target.type == "call" and (method := target.child_by_field_name("method")):
            receiver, setter = self.field(target, "receiver"), self.text(method) + b"="
            self.use(method, setter, self.member_of(receiver, setter), f.WRITES)
            # `attr_accessor :a` is one symbol for `a` and `a=`.
            self.use(method, setter[:-1], self.member_of(receiver, setter), f.WRITES)
        elif is_new or target.type.endswith(("assignment_list", "left_assignment", "rest_assignment", "variable")):
            for each in parts(target):
                self._assign(each, f.UNKNOWN, is_new)
        else:
            self.visit(target)

    def on_pair(self, node: Node) -> int:
        key = node.child_by_field_name("key")
        if key and node.child_by_field_name("value") is None:  # `{total:}`
            return self.on_identifier(key)
        return self.last_value(node)

    # Calls

    def on_call(self, node: Node) -> int:
        target, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        name, given = self.text(method) if method else b"call", parts(node.child_by_field_name("arguments"))
        if target is None and given and self._is_directive(node, name, given):
            return f.UNKNOWN
        receiver = self.visit(target) if target else self._self()
        if name == b"new":
            callee = receiver if target and self.use_of(receiver) else self.use(method or node, name, receiver)
            made = self._called(callee, node, f.NEW)
            self.use(method or node, name, self.member_of(receiver, name))  # A class can define its own.
            return made
        if method and method.type == "super":
            callee = self._overridden(method)
        else:
            callee = self.member(receiver, method) if target or not method else self._bare(method)
        if name in _TESTS_A_TYPE and given:
            self.narrow(target, self.derived(f.INSTANCE, self.visit(given[0])))
            return f.UNKNOWN
        result = self._called(callee, node)
        self._methods_named(given, receiver, name, is_macro=target is None and self.frame is None and bool(self.this))
        return (
            self.derived(f.TYPE_OF, receiver)
            if name == b"class"
            else receiver
            if name in _GIVE_THEIR_RECEIVER
            else result
        )

    def _called(self, callee: int, call: Node | None = None, operation: int = f.CALL) -> int:
        use, given = self.use_of(callee), []
        if call is not None:
            self.field(call, "arguments")
            if block := call.child_by_field_name("block"):
                self.expected = self.derived(f.ARGUMENT, callee) if operation == f.CALL else f.UNKNOWN
                given = [self.visit(block)]
        result = self.derived(operation, callee, self.sequence(given))
        if use:
            use.kind, use.expression = f.CALLS, result
        self.last_use = None
        return result

    def _overridden(self, keyword: Node) -> int:
        name = self.declarations[self.owner].name.encode() if self.owner != f.FILE else b"super"
        return self.use(keyword, name, self.member_of(self.derived(f.SUPER, self.this), name))

    def on_super(self, node: Node) -> int:
        return self._called(self._overridden(node))

    def _methods_named(self, given: list[Node], receiver: int, called: bytes, is_macro: bool) -> None:
        """Symbols that name methods: `map(&:name)`, `send(:name)`, and in a class's body, `before_action :name`."""
        for position, argument in enumerate(given):
            symbol = argument.named_children[-1] if argument.named_child_count else argument
            if symbol.type != "simple_symbol":
                continue
            name = self.text(symbol)[1:]
            if argument.type == "block_argument":
                self.use(symbol, name, self.member_of(self.derived(f.ELEMENT, receiver), name))
            elif called in _TAKE_A_METHOD_NAME and not position:
                self.use(symbol, name, self.expression(f.MENTION, self.member_of(receiver, name)))
            elif is_macro and self.symbol(symbol) is None:
                self.use(symbol, name, self.expression(f.MENTION, self.member_of(self.this, name)), f.KEYS)

    def _is_directive(self, node: Node, name: bytes, given: list[Node]) -> bool:
        """Handle the calls that declare something, and say whether this was one."""
        position = self.symbol(given[0])
        if name in (b"require", b"require_relative", b"autoload") and (
            path := child_of_type(given[-1], "string_content")
        ):
            specifier = "./" * (name == b"require_relative") + self.string(path)
            self.note_import(node, self.string(path), self.named(f.MODULE, specifier))
        elif name in _MIXES_IN and self.frame is None and self.scope != f.FILE:
            self._mix_in(given)
        elif name.startswith(b"attr_") and position is not None:
            for each in given:
                self._attribute(each, name)
        elif position is not None and self.declarations[position].kind == "test":
            saved = self.enter(position)
            described = self.visit(given[0])
            if given[0].type != "string":
                self.bind(b"described_class", described)
            self.hoist(node)
            for each in given[1:]:
                self.visit(each)
            self.field(node, "block")
            self.leave(saved)
        else:
            if position is not None:
                self._method(given[0])
            return False
        return True

    def _mix_in(self, modules: list[Node]) -> None:
        """A later `include` comes earlier in the order of lookup, and all come before the superclass."""
        holder = self.declarations[self.scope]
        earlier, holder.bases = holder.bases, ()
        inner, self.scope = self.scope, holder.parent  # The class's own members depend on what is being found here.
        for each in modules:
            self.base(inner, each)
            if each.type == "constant" and (use := self.last_use) and holder.bases:
                use.expression = self.expression(f.KEY, self.named(f.NAMESPACE, self.path_of(inner)), use.expression)
                holder.bases = (*holder.bases[:-1], use.expression)
        holder.bases = tuple(each for each in holder.bases + earlier if self.rows[each][0] != f.TYPE_OF)
        self.scope = inner

    def _attribute(self, symbol: Node, macro: bytes) -> None:
        position, name = self._method(symbol), self.text(symbol)[1:]
        self.declarations[position].value = self.this and self.member_of(self.this, b"@" + name)
        if macro != b"attr_reader":
            setter = Declaration(f"{name.decode(errors='replace')}=", "import", self.scope)
            setter.value = self.expression(f.DECLARED, position)
            self.add(setter)

    # Control flow and literals

    def on_body_statement(self, node: Node) -> int:
        values = [self.visit(each) for each in parts(node) if each.type not in _CLAUSES]
        self.branches(each for each in parts(node) if each.type in _CLAUSES)
        return values[-1] if values else f.UNKNOWN

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> int:
        caught = self.either(*(self.typed(each) for each in parts(node.child_by_field_name("exceptions"))))
        for variable in parts(node.child_by_field_name("variable")):
            self._assign(variable, caught)
        return self.field(node, "body")

    def on_if(self, node: Node) -> int:
        """Also `case`, and the modifiers, whose condition is written last."""
        subject = node.child_by_field_name("condition") or node.child_by_field_name("value")
        self.visit(subject)
        return self.branches(each for each in parts(node) if each != subject)

    on_unless = on_elsif = on_case = on_case_match = on_if_modifier = on_unless_modifier = on_while = on_until = on_if

    def on_for(self, node: Node) -> int:
        self._assign(node.named_children[0], self.derived(f.ELEMENT, self.field(node, "value")))
        return self.field(node, "body")

    def on_in_clause(self, node: Node) -> int:
        waiting = [each for each in [node.child_by_field_name("pattern")] if each]
        while waiting:
            if (part := waiting.pop()).type == "identifier" or part.type == "hash_key_symbol":
                self.bind_node(part, f.UNKNOWN)
            elif part.type in ("constant", "scope_resolution"):
                self.visit(part)
            else:
                waiting += parts(part)
        self.field(node, "guard")
        return self.field(node, "body")

    def on_return(self, node: Node) -> int:
        self.returns(self.visit(first_part(node)) if node.named_child_count else self.named(f.LITERAL, "null"))
        return self.named(f.LITERAL, "null")

    def on_binary(self, node: Node) -> int:
        values = self.values(node)
        return self.either(*values) if child_of_type(node, "||", "or") else f.UNKNOWN

    def on_element_reference(self, node: Node) -> int:
        return self.derived(f.APPLY, self.values(node)[0])

    def on_array(self, node: Node) -> int:
        return self.container("Array", self.any_of(self.values(node)))

    def on_hash(self, node: Node) -> int:
        self.children(node)
        return self.named(f.LITERAL, node.type.title())

    on_string = on_hash
    on_conditional = Walker.conditional
