"""Rust's items: modules and `use`, paths, types and `impl` blocks."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import Kind
from code_context.facts.uses import ImportTiming
from code_context.languages.rust.attributes import attributes_of, is_for_tests, module_paths
from code_context.languages.rust.crates import ROOT_NAMES
from code_context.languages.rust.modules import module_files
from code_context.parsing.trees import ancestors
from code_context.parsing.walker import Walker, child_of_type, first_part, parts


class RustItems(Walker):
    LITERALS = {  # noqa: RUF012
        "string_literal": "str", "raw_string_literal": "str", "integer_literal": "int", "float_literal": "float",
        "boolean_literal": "bool", "char_literal": "char",
    }  # fmt: skip
    IGNORED = ("lifetime", "label", "inner_attribute_item", "visibility_modifier", "token_tree_pattern")
    WRAPPERS = (
        *("parenthesized_expression", "reference_expression", "unsafe_block", "async_block"),
        *("reference_type", "pointer_type", "abstract_type", "dynamic_type", "bracketed_type", "else_clause"),
        *("higher_ranked_trait_bound", "const_block"),
    )
    BLOCKS = ("block", "while_expression")
    BUILTIN_TYPES = ("primitive_type",)
    CONTEXTUAL = frozenset({"closure_expression"})

    self_type = UNKNOWN
    module = FILE
    inline_folders = ""  # What the modules that are written inside the file add to the path of a child's file.
    imported_names: frozenset[str] = frozenset()

    # Modules and paths

    def import_timing(self, node: Node) -> ImportTiming:
        items = (each for each in (node, *ancestors(node)) if each.type.endswith(("_item", "_declaration")))
        return "test" if any(is_for_tests(it, self.source) for item in items for it in attributes_of(item)) else "load"

    def _whole_path(self, node: Node) -> str:
        """In `use a::{b::{c}}`, that of `c` is `a::b::c`."""
        groups = (each.child_by_field_name("path") for each in ancestors(node) if each.type == "scoped_use_list")
        return "::".join(self.string(part) for part in reversed([node, *groups]) if part)

    def on_mod_item(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        text, paths = self.string(name or node), module_paths(node, self.source)
        if body is None:
            for path in paths:
                imported = self._module_file(text.removeprefix("r#"), path)
                module = self.expression(imported)
                if path is not None or len(paths) == 1:
                    self.note_import(node, text, module)
                position = self.add(Declaration(text, "namespace", self.scope, (), module))
                for file in module_files(self.path, imported):
                    self.register("module", file, position)
            return UNKNOWN
        position = self.declare(name, "namespace")
        saved, outer = self.enter(position), (self.module, self.inline_folders)
        self.scope = self.module = position
        self.inline_folders += f"{text.removeprefix('r#') if paths[0] is None else paths[0]}/"
        self.frame = None
        self.children(body)
        self.leave(saved)
        self.module, self.inline_folders = outer
        return UNKNOWN

    def _module_file(self, name: str, path: str | None) -> e.Imported:
        if path is None:
            return e.Imported(self.inline_folders + name, "child")
        file_name = self.path.rpartition("/")[2]
        if self.inline_folders and file_name not in ("mod.rs", *ROOT_NAMES):
            return e.Imported(f"{file_name.removesuffix('.rs')}/{self.inline_folders}{path}", "path")
        return e.Imported(self.inline_folders + path, "path")

    def on_extern_crate_declaration(self, node: Node) -> Expr:
        name, alias = node.child_by_field_name("name"), node.child_by_field_name("alias")
        is_own = name is None or self.text(name) == b"self"
        crate = self.on_crate(node) if is_own else self.member(self.qualifier(None), name, Space.TYPE, "import")
        if spelled := alias or name:
            self.import_as(self.text(spelled), crate, self._visibility(node))
        return UNKNOWN

    def on_crate(self, _node: Node) -> Expr:
        return self.expression(e.Imported("", "root"))

    def on_super(self, _node: Node) -> Expr:
        return self.parent_module()

    def parent_module(self) -> Expr:
        if self.module == FILE:
            return self.expression(e.Imported("", "parent"))
        return self.declared(self.declarations[self.module].parent)

    def on_metavariable(self, node: Node) -> Expr:
        return self.on_crate(node) if self.text(node) == b"$crate" else UNKNOWN

    def qualifier(self, node: Node | None) -> Expr:
        """What stands before a `::`."""
        if node is None:
            return self.expression(e.Namespace(""))
        if node.type == "self":
            return self.declared(self.module)
        if node.type == "identifier":
            return self.on_type_identifier(node)
        return self.on_scoped_identifier(node, Space.TYPE) if node.type == "scoped_identifier" else self.visit(node)

    def on_scoped_identifier(self, node: Node, space: Space = Space.VALUE) -> Expr:
        return self.member(self.qualifier(node.child_by_field_name("path")), node.child_by_field_name("name"), space)

    def on_scoped_type_identifier(self, node: Node) -> Expr:
        return self.on_scoped_identifier(node, Space.TYPE)

    def on_use_declaration(self, node: Node) -> Expr:
        self._use(node.child_by_field_name("argument"), None, self._visibility(node))
        return UNKNOWN

    def _use(self, node: Node | None, prefix: Expr | None, flags: Flags) -> None:
        if node is None:
            return
        if node.type == "scoped_use_list":
            self._use(node.child_by_field_name("list"), self._use_path(node.child_by_field_name("path"), prefix), flags)
        elif node.type == "use_list":
            for each in parts(node):
                self._use(each, prefix, flags)
        elif node.type == "use_wildcard":
            self.import_all(
                self.note_import(node, self._whole_path(node), self._use_path(first_part(node), prefix)), flags
            )
        else:
            path = node.child_by_field_name("path") if node.type == "use_as_clause" else node
            imported = self.mark(self._use_path(path, prefix, Space.ANY), "import")
            original, alias = self.head_name(imported), node.child_by_field_name("alias")
            name = self.string(alias) if alias else original
            self.note_import(node, self._whole_path(path or node), imported)
            self.alias(original, name)
            self.imported_names |= {name}
            self.import_as(name.encode(), imported, flags)

    def _use_path(self, node: Node | None, prefix: Expr | None, space: Space = Space.TYPE) -> Expr:
        if node is not None and node.type == "scoped_identifier":
            holder = self._use_path(node.child_by_field_name("path"), prefix)
            return self.member(holder, node.child_by_field_name("name"), space, "import")
        if prefix is None and node and node.type == "identifier" and self._names_a_crate(node):
            return self.member(self.qualifier(None), node, space, "import")
        if prefix is None:
            return self.name(node, space) if node and node.type == "identifier" else self.qualifier(node)
        return prefix if node is None or node.type == "self" else self.member(prefix, node, space, "import")

    def _names_a_crate(self, first: Node) -> bool:
        """In `use log::log`, the first `log` is not the one that this imports."""
        name, end = re.escape(self.text(first)), self.source.find(b";", first.end_byte) + 1
        rest = self.source[first.end_byte : end]
        is_repeated = self.text(first) in rest and re.search(rb"\b%s\s*[,};]" % name, rest)
        return bool(is_repeated) and not re.search(rb"\b(?:mod|enum)\s+%s\b" % name, self.source)

    def _visibility(self, node: Node) -> Flags:
        return ("exported",) if self.source.startswith(b"pub", node.start_byte) else ("private",)

    # Types

    def on_type_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if name == b"_":
            return UNKNOWN
        return self.self_type if name == b"Self" else self.type_name(node)

    def on_identifier(self, node: Node) -> Expr:
        if (position := self.symbol(node)) is not None:  # A macro declares it, with parameters that we cannot see.
            self.declarations[position].flag("variadic")
            return UNKNOWN
        name = self.text(node)
        if name == b"None":  # What it could hold is for the other branches and assignments to say.
            self.name(node)
            return self.container("Option", self.null)
        return self.self_type if name == b"Self" else self.name(node)

    def on_generic_type(self, node: Node) -> Expr:
        generic = node.named_children[0]
        base = self.qualifier(generic) if node.type == "generic_type" else self.visit(generic)
        arguments = parts(node.child_by_field_name("type_arguments"))
        return self.apply(base, [each for each in arguments if each.type != "lifetime"])

    on_generic_function = on_generic_type_with_turbofish = on_generic_type

    def on_type_binding(self, node: Node) -> Expr:
        return self.field(node, "type")

    def on_qualified_type(self, node: Node) -> Expr:
        return self.values(node)[-1]

    def on_array_type(self, node: Node) -> Expr:
        return self.generic("array", self.values(node)[0])

    def on_tuple_type(self, node: Node) -> Expr:
        return self.generic("tuple", *self.values(node))

    def on_bounded_type(self, node: Node) -> Expr:
        return self.either(*filter(None, self.values(node)))

    def on_function_type(self, node: Node) -> Expr:
        parameters = [self.typed(each) for each in parts(node.child_by_field_name("parameters"))]
        return self.function_type(parameters, self.typed(node.child_by_field_name("return_type")))

    def declare_generics(self, node: Node, position: int) -> None:
        parameters = [
            each for each in parts(node.child_by_field_name("type_parameters")) if "lifetime" not in each.type
        ]
        for each in parameters:
            self.type_parameter(position, each.child_by_field_name("name"))
            if each.type == "const_parameter":
                self.bind_node(each.child_by_field_name("name"), UNKNOWN)
        for each in parameters + parts(child_of_type(node, "where_clause")):
            name = each.child_by_field_name("name") or each.child_by_field_name("left")
            self.visit(each.child_by_field_name("default_type") or each.child_by_field_name("left"))
            bounds = [bound for bound in self.values(each.child_by_field_name("bounds")) if bound]
            if name:
                self.bound(name, bounds)

    def item(self, node: Node, kind: Kind) -> int:
        position = self.declare(node.child_by_field_name("name"), kind)
        # What a trait declares or implements is as public as the trait.
        holder = self.declarations[self.scope] if self.scope != FILE else None
        in_trait = holder is not None and (holder.kind in ("trait", "enum", "variant") or bool(holder.bases))
        flags: Flags = ("exported",) if in_trait else self._visibility(node)
        self.declarations[position].flag(*flags)
        return position

    def on_struct_item(self, node: Node) -> Expr:
        position = self.item(node, "struct")
        saved, outer = self.enter(position), self.self_type
        declaration, body = self.declarations[position], node.child_by_field_name("body")
        if node.type != "enum_variant":
            self.self_type = self.declared(position)
        self.declare_generics(node, position)
        for bound in parts(node.child_by_field_name("bounds")):
            self.base(position, bound)
        self.field(node, "value")
        if body is not None and body.type == "ordered_field_declaration_list":
            declaration.parameters = tuple(map(self.typed, body.children_by_field_name("type")))
        else:
            self.members(position, body)
        self.leave(saved)
        self.self_type = outer
        return UNKNOWN

    on_union_item = on_enum_item = on_enum_variant = on_trait_item = on_struct_item

    def on_field_declaration(self, node: Node) -> Expr:
        position = self.item(node, "field")
        saved = self.enter(position)
        self.hoist(node)
        self.declarations[position].value = self.typed(node.child_by_field_name("type"))
        self.field(node, "value")
        self.leave(saved)
        return UNKNOWN

    on_const_item = on_static_item = on_field_declaration

    def on_type_item(self, node: Node) -> Expr:
        position = self.item(node, "type")
        saved = self.enter(position)
        self.declare_generics(node, position)
        self.declarations[position].value = self.field(node, "type")
        self.declarations[position].bases = tuple(filter(None, self.values(node.child_by_field_name("bounds"))))
        self.leave(saved)
        return UNKNOWN

    on_associated_type = on_type_item

    def on_impl_item(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        position = self.declare(type_node, "impl")
        saved, outer = self.enter(position), self.self_type
        self.declare_generics(node, position)
        self.base(position, node.child_by_field_name("trait"))
        self.self_type = owner = self.type(type_node)
        if parameter := self.type_parameter_in(owner):
            # `impl<T: Read> Extension for T` adds to whatever is `Read`.
            owner = next(iter(parameter.bases), UNKNOWN)
        self.attach(position, owner, self.head_name(owner))
        self.scope, self.this, self.frame = position, self.derived(e.InstanceOf, self.self_type), None
        self.field(node, "body")
        self.leave(saved)
        self.self_type = outer
        return UNKNOWN
