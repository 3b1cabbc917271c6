"""Ruby: classes that are reopened, mixins, and bare words that are calls unless they are locals."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.facts.uses import ImportTiming
from code_context.languages.ruby.arguments import Arguments, RubyArguments
from code_context.parsing.walker import child_of_type, parts

_MIXES_IN = (b"include", b"extend", b"prepend")
_TAKE_A_METHOD_NAME = (b"send", b"public_send", b"__send__", b"try", b"method", b"instance_method", b"respond_to?")
_TESTS_A_TYPE = (b"is_a?", b"kind_of?", b"instance_of?")
_GIVE_THEIR_RECEIVER = (b"dup", b"clone", b"freeze", b"tap", b"itself")
_CHANGE_SELF = ("instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval", "module_exec")


class RubyWalker(RubyArguments):
    LITERALS = {  # noqa: RUF012
        "integer": "Integer", "float": "Float", "true": "bool", "false": "bool",
        "simple_symbol": "Symbol",
    }  # fmt: skip
    NULLS = ("nil",)
    IGNORED = ("uninterpreted", "undef")
    WRAPPERS = ("parenthesized_statements", "then", "else", "block_body", "superclass", "in", "argument_list")
    PUBLISHES = IS_DYNAMIC = True

    is_singleton = False  # Inside `class << self`.

    def is_published(self, declaration: Declaration) -> bool:
        """A class can be reopened, and its constants named, from anywhere."""
        is_constant = declaration.kind in ("class", "module", "constant") and "local" not in declaration.flags
        return is_constant or super().is_published(declaration)

    # Declarations

    def on_class(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        position = self.declare(name, "class")
        if name and name.type == "scope_resolution":
            self.field(name, "scope")
            self.declarations[position].flag("unscoped")
            self.note_namespace(self.path_of(position).rpartition(".")[0])
        saved, superclass = self.enter(position), child_of_type(node, "superclass")
        self.base(position, superclass)
        for base in self.declarations[position].bases:
            self.register("heir", self.head_name(base), position)
        self._class_body(position, node.child_by_field_name("body"), child_of_type(superclass, "call"))
        self.leave(saved)
        return UNKNOWN

    on_module = on_class

    def _made_class(self, name: Node, call: Node) -> Expr:
        """`Name = Struct.new(:a) do ... end`, and the same with `Data`, `Class` and `Module`."""
        position = self.declare(name, "class")
        saved = self.enter(position)
        self.member(self.field(call, "receiver"), call.child_by_field_name("method"), kind="call")
        for argument in parts(call.child_by_field_name("arguments")):
            if argument.type in ("constant", "scope_resolution"):
                self.base(position, argument)
            else:
                self.visit(argument)
        block = call.child_by_field_name("block")
        self._class_body(position, block and block.child_by_field_name("body"), call)
        self.leave(saved)
        return self.declared(position)

    def _class_body(self, position: int, body: Node | None, maker: Node | None) -> None:
        """`maker` is a call whose symbols may name the fields of a `Struct`."""
        outer, self.is_singleton = self.is_singleton, False
        self.members(position, None)
        for symbol in parts(maker and maker.child_by_field_name("arguments")):
            if (field := self.symbol(symbol)) is not None:
                self._attribute(symbol, b"attr_accessor")
                self.declarations[field].kind = "field"
                self.declarations[field].flag("promoted")
        self.members(position, body)
        self.is_singleton = outer

    def on_singleton_class(self, node: Node) -> Expr:
        outer, self.is_singleton = self.is_singleton, True
        self.children(node)
        self.is_singleton = outer
        return UNKNOWN

    def _method(self, name: Node | None, is_static: bool = False) -> int:
        position = self.declare(name, "method")
        declaration = self.declarations[position]
        declaration.kind = "method" if declaration.kind == "property" else declaration.kind
        if is_static or self.is_singleton:
            declaration.flag("static")
        return position

    def on_method(self, node: Node) -> Expr:
        self.field(node, "object")
        position = self._method(node.child_by_field_name("name"), node.type == "singleton_method")
        saved, outer = self.enter(position), self.locals
        # A method sees no variable from around it.
        self.locals = {name: local for name, local in outer.items() if local.is_symbol}
        mark = len(self.undo)
        if "static" in self.declarations[position].flags:
            self.this = self.derived(e.TypeOf, self.this)
        self._function(node, position)
        self.unbind(mark)
        self.locals = outer
        self.leave(saved)
        return UNKNOWN

    on_singleton_method = on_method

    def _function(self, node: Node, position: int) -> None:
        frame = self.begin_function(node, position)
        is_method = node.type in ("method", "singleton_method")
        if is_method:
            self.own_arguments = Arguments([], {})
        for each in parts(node.child_by_field_name("parameters")):
            default = self.field(each, "value")
            name, value = each.child_by_field_name("name") or each, self.parameter(UNKNOWN)
            if is_method:
                value = self.received(each, position, default)
            self.store(name, value if is_method or each.type == "identifier" else UNKNOWN, is_new=True)
            if each.type == "keyword_parameter":
                self.label(name)
        self.returns(self.field(node, "body"))
        self.end_function(frame)

    def on_block(self, node: Node) -> Expr:
        position, mark, frame = self.declare(None, "function"), len(self.undo), self.frame
        self._function(node, position)
        latest = self.bound_since(mark)
        self.unbind(mark)
        self.frame = frame
        # It may have assigned to the variables around it.
        self.join(
            [{name: local for name, local in latest.items() if not local.is_symbol and self.variable_named(name)}]
        )
        return self.declared(position)

    on_do_block = on_lambda = on_block

    def on_alias(self, node: Node) -> Expr:
        self._method(node.child_by_field_name("name"))
        if original := node.child_by_field_name("alias"):
            name = self.text(original).lstrip(b":")
            self.use(original, name, self.member_of(self.this, name))
        return UNKNOWN

    # Names and variables

    def on_identifier(self, node: Node) -> Expr:
        if self.text(node) == b"new":
            return self._called(self.use(node, b"new", self._self()), operation=e.New)
        return self.name(node) if self.variable_named(self.text(node)) else self._called(self._bare(node))

    def _bare(self, node: Node) -> Expr:
        name = self.text(node)
        if name in self.locals and self.locals[name].is_symbol:
            return self.name(node)
        top_level = self.expression(e.Name(self.spelling(name), FILE))
        return self.use(node, name, self.expression(e.MemberOr(self._self(), top_level)) if self.this else top_level)

    def _self(self) -> Expr:
        return self.this if self.frame else self.derived(e.TypeOf, self.this)

    def on_self(self, _node: Node) -> Expr:
        return self._self()

    def on_constant(self, node: Node) -> Expr:
        return self.name(node)

    def on_scope_resolution(self, node: Node) -> Expr:
        scope = node.child_by_field_name("scope")
        return self.member(
            self.visit(scope) if scope else self.expression(e.Namespace("")), node.child_by_field_name("name")
        )

    def on_instance_variable(self, node: Node) -> Expr:
        self.last_use = None
        self.note_variable(node, "value")
        return self.this and self.member_of(self.this, self.text(node))

    on_class_variable = on_instance_variable

    def on_assignment(self, node: Node) -> Expr:
        target = node.child_by_field_name("left") or node.children[0]
        position, right = self.symbol(target), node.child_by_field_name("right")
        if right and position is not None and self.declarations[position].kind in ("class", "module"):
            return self._made_class(target, right)
        value = self.inside(target, lambda: self.visit(right))
        if node.type == "operator_assignment":
            is_default = child_of_type(node, "||=") is not None
            if target.type == "identifier":
                earlier = self.variable_named(self.text(target))
                value = self.either(earlier.value if earlier else value, value if is_default else UNKNOWN)
            elif not is_default:
                value = UNKNOWN
            self.store(target, value, reads=True)
            return self.inferred(value)  # It may give what the target held before.
        self.store(target, value)
        return value

    on_operator_assignment = on_assignment

    def on_pair(self, node: Node) -> Expr:
        key = node.child_by_field_name("key")
        if key and node.child_by_field_name("value") is None:  # `{total:}`
            return self.on_identifier(key)
        return self.last_value(node)

    # Calls

    def on_call(self, node: Node) -> Expr:
        target, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        name, given = self.text(method) if method else b"call", parts(node.child_by_field_name("arguments"))
        if target is None and given and self._is_directive(node, name, given):
            return UNKNOWN
        receiver = self.visit(target) if target else self._self()
        if name == b"new":
            callee = receiver if target and self.use_of(receiver) else self.use(method or node, name, receiver)
            made = self._called(callee, node, e.New)
            self.use(method or node, name, self.member_of(receiver, name))  # A class can define its own.
            return made
        if method and method.type == "super":
            callee = self._overridden(method)
        else:
            is_bare = method is not None and target is None and method.type != "constant"  # `Array(x)` is no class.
            callee = self._bare(method) if method and is_bare else self.member(receiver, method)
        if name in _TESTS_A_TYPE and given:
            self.narrow(target, self.derived(e.InstanceOf, self.visit(given[0])))
            return UNKNOWN
        result = self._called(callee, node)
        self._methods_named(given, receiver, name, is_macro=target is None and self.frame is None and bool(self.this))
        if name == b"class":
            return self.derived(e.TypeOf, receiver)
        return receiver if name in _GIVE_THEIR_RECEIVER else result

    def _called(self, callee: Expr, call: Node | None = None, operation: type[e.CallOf | e.New] = e.CallOf) -> Expr:
        use, given = self.use_of(callee), []
        if call is not None:
            self.note_call(callee, operation, self.arguments(callee, call.child_by_field_name("arguments")))
            if block := call.child_by_field_name("block"):
                self.expected = self.expected_by(callee, 0) if operation is e.CallOf else UNKNOWN
                given = [self._block_of(callee, block)]
        result = callee and self.expression(operation(callee, tuple(given)))
        if use:
            use.kind, use.expression = "call", result
        self.last_use = None
        return result

    def _block_of(self, callee: Expr, block: Node) -> Expr:
        outer, row = self.this, self.rows[callee]
        if isinstance(row, e.Member) and row.name in _CHANGE_SELF:
            self.this = self.inferred(row.receiver)
        value = self.visit(block)
        self.this = outer
        return value

    def _overridden(self, keyword: Node) -> Expr:
        name = self.declarations[self.owner].name.encode() if self.owner != FILE else b"super"
        return self.use(keyword, name, self.member_of(self.derived(e.SuperOf, self.this), name))

    def on_super(self, node: Node) -> Expr:
        callee = self._overridden(node)
        self.note_call(callee, e.CallOf, self.own_arguments)
        return self._called(callee)

    def _methods_named(self, given: list[Node], receiver: Expr, called: bytes, is_macro: bool) -> None:
        """Symbols that name methods: `map(&:name)`, `send(:name)`, and in a class's body, `before_action :name`."""
        for position, argument in enumerate(given):
            symbol = argument.named_children[-1] if argument.named_child_count else argument
            if symbol.type != "simple_symbol":
                continue
            name = self.text(symbol)[1:]
            if argument.type == "block_argument":
                self.use(symbol, name, self.member_of(self.derived(e.ElementOf, receiver), name))
            elif called in _TAKE_A_METHOD_NAME and not position:
                self.use(symbol, name, self.expression(e.Doubtful(self.member_of(receiver, name))))
            elif is_macro and self.symbol(symbol) is None:
                self.use(symbol, name, self.expression(e.Doubtful(self.member_of(self.this, name))), "key")

    def import_timing(self, node: Node) -> ImportTiming:
        return "later" if self.frame or self.text(node).startswith(b"autoload") else "load"

    def _is_directive(self, node: Node, name: bytes, given: list[Node]) -> bool:
        """Handle the calls that declare something, and say whether this was one."""
        position = self.symbol(given[0])
        if name in (b"require", b"require_relative", b"autoload") and (
            path := child_of_type(given[-1], "string_content")
        ):
            specifier = f"./{self.string(path)}" if name == b"require_relative" else self.string(path)
            self.note_import(node, self.string(path), self.expression(e.Imported(specifier)))
        elif name in _MIXES_IN and self.frame is None and self.scope != FILE:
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
                use.expression = self.expression(
                    e.MemberOr(self.expression(e.Namespace(self.path_of(inner))), use.expression)
                )
                holder.bases = (*holder.bases[:-1], use.expression)
        holder.bases = tuple(each for each in holder.bases + earlier if not isinstance(self.rows[each], e.TypeOf))
        self.scope = inner

    def _attribute(self, symbol: Node, macro: bytes) -> None:
        position, name = self._method(symbol), self.text(symbol)[1:]
        self.declarations[position].value = self.this and self.member_of(self.this, b"@" + name)
        if not self.is_singleton:
            self.attributes[self.scope, b"@" + name] = position
        if macro != b"attr_reader":
            setter = Declaration(f"{name.decode(errors='replace')}=", "import", self.scope)
            setter.value = self.declared(position)
            self.add(setter)
