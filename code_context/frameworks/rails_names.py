"""Rails: scopes and associations are methods, callbacks name methods, and views call helpers."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import members, relatives, scopes
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import Expr, Space
from code_context.frameworks.naming import Naming, camel_case, library_bases, snake_case, uses_named
from code_context.frameworks.plurals import plural, singular
from code_context.parsing.additions import Addition
from code_context.parsing.outline import Definition
from code_context.parsing.walker import Walker, parts

_NAME = "rails"
_SIGNS = frozenset(b"ActiveRecord ActionController ApplicationRecord ApplicationController Rails".split())
_TO_ONE, _TO_MANY = (b"belongs_to", b"has_one"), (b"has_many", b"has_and_belongs_to_many")
_DECLARES = re.compile(rb"^[ \t]+(?:(%b)[ (]:\w+|(scope)[ (]:\w+[?!]?,)" % b"|".join(_TO_ONE + _TO_MANY), re.MULTILINE)
_CALLBACK = re.compile(
    rb"(?:skip_|prepend_|append_)?(?:before|after|around)_\w+|validate|validates\w*|helper_method|rescue_from"
)
_NAMING_OPTIONS = (b"if", b"unless", b"only", b"except", b"with")
_NAMES_ASSOCIATIONS = frozenset(b"includes joins left_joins left_outer_joins preload eager_load references".split())
_GIVES_ITSELF = words(
    """all where not or order reorder limit offset joins left_joins left_outer_joins includes preload eager_load select
    distinct group having none unscoped unscope merge references lock readonly reverse_order from rewhere"""
)
_GIVES_ONE = words(
    """find find_by find_by! first first! last last! take take! sole create create! build find_or_create_by
    find_or_create_by! find_or_initialize_by first_or_create first_or_initialize"""
)
_TAKES_FIELDS = _GIVES_ONE | words("where not update update! exists? assign_attributes")
_VIEW = re.compile(r"(?:^|/)app/views/")
_HELPERS = re.compile(r"(?:^|/)app/helpers/")


class RailsCustoms(Customs):
    name, family = _NAME, "ruby"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        about = r.evaluate(unit, row.operand)
        if row.rule == "scope":  # These three are what such a method returns.
            return b.to_value(_relation(_instance(about)))
        if row.rule in ("one", "many"):
            model = _model_called(r, unit, about, row.names)
            return b.to_value(_relation(model) if row.rule == "many" else model)
        name = row.names[0]
        if row.rule == "helper":
            found = r.listed("framework", f"{_NAME} helper {name}", self.family)
            return scopes.among(r, unit, found, Space.CALLED) if found else r.bind(unit, row.operand, True)
        if row.rule == "method":  # A subclass may be the one to define it.
            return members.member(r, unit, about, name, Space.CALLED)
        return _association(r, unit, about, name) or b.ANY_MEMBER

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        models = _models_in(r, receiver) if not isinstance(receiver, v.LibraryName) else []
        if not models:
            return None
        if isinstance(receiver, v.INSTANCES):
            column = name.removesuffix("=").removesuffix("_id")
            return _association(r, unit, receiver, column) if name.removesuffix("=").endswith("_id") else None
        own = r.declared(unit, v.seen_as(v.TypeValue, models[0]), name, Space.CALLED)
        if any("static" in each.flags for each in own.declarations):  # A relation passes these on to its model.
            return own
        is_known = name in _GIVES_ITSELF or name in _GIVES_ONE
        return b.to_value(v.library_member(_relation(models[0]), name)) if is_known else None

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        relation = function.source
        if not isinstance(relation, v.LibraryObject) or relation.full_name != "ActiveRecord.Relation":
            return None
        if function.name in _GIVES_ITSELF:
            return relation
        return relation.arguments[0] if function.name in _GIVES_ONE else None

    def keyword(self, r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding | None:
        if isinstance(callee, v.TYPES) or (isinstance(callee, v.LibraryName) and callee.name in _TAKES_FIELDS):
            return _association(r, unit, callee, row.name.removesuffix("_id"))
        return None

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        row = r.unit(declaration.file_id).rows[declaration.value]
        return (f"{declaration.name}_id",) if isinstance(row, e.Customary) and row.rule == "one" else ()

    def echoes(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        name, association = declaration.name, _association_row(r, declaration)
        if association is None:
            return ()
        if association.rule == "many":
            return f"{singular(name)}_ids", f"{name}_attributes"
        return f"build_{name}", f"create_{name}", f"reload_{name}", f"{name}_attributes"

    def inferred_from(self, r: Evaluator, declaration: Decl) -> str | None:
        name = declaration.name
        if _infers_its_class(r, declaration):
            return (
                "Rails infers this association's class from its name, so give it a class_name. "
                "A through association that is this one, or that leads to it, needs a source."
            )
        if declaration.kind != "class" or not self.is_stored(r, declaration):
            return None
        named = (it for each in (snake_case(name), plural(snake_case(name))) for it in r.sources.symbols_named(each))
        found = (relatives.declaration_of(r, it.id) for it in named if r.sources.files[it.file_id].language == "ruby")
        users = [f"{r.parent(it).name}.{it.name}" for it in found if it and _infers_its_class(r, it)]
        return f"Rails finds this class by the names of {', '.join(users)}: give each a class_name." if users else None

    def is_stored(self, r: Evaluator, declaration: Decl) -> bool:
        if declaration.kind == "class":
            return bool(_models_in(r, v.InstanceValue(declaration)))
        return bool(self.other_names(r, declaration))


def _association_row(r: Evaluator, declaration: Decl) -> e.Customary | None:
    row = r.unit(declaration.file_id).rows[declaration.value]
    return row if isinstance(row, e.Customary) and row.rule in ("one", "many") else None


def _infers_its_class(r: Evaluator, declaration: Decl) -> bool:
    """The spellings that are tried for its class then end with its own name."""
    association = _association_row(r, declaration)
    return association is not None and association.names[-1:] == (camel_case(declaration.name),)


def _relation(model: Value) -> v.LibraryObject:
    return v.LibraryObject("Relation", (model,), "ActiveRecord.", is_standard=False)


def _instance(value: Value) -> Value:
    return v.seen_as(v.InstanceValue, value) if isinstance(value, v.OfType) else UNKNOWN


def _models_in(r: Evaluator, value: Value) -> list[v.InstanceValue]:
    """The models that a value is about: itself, its class, a relation of it, or a method of one of those."""
    found = []
    for each in value.options:
        if isinstance(each, v.LibraryName):
            found += _models_in(r, each.source)
        elif isinstance(each, v.LibraryObject) and each.full_name == "ActiveRecord.Relation":
            found += _models_in(r, v.argument(each, 0))
        elif isinstance(each, v.OfType) and any(_is_model_base(base) for base in library_bases(r, each)):
            found.append(v.seen_as(v.InstanceValue, each))
    return found


def _is_model_base(base: v.LibraryObject) -> bool:
    return base.name == "ApplicationRecord" or (base.name == "Base" and base.qualifier.startswith("ActiveRecord"))


def _association(r: Evaluator, unit: Unit, about: Value, name: str) -> Binding | None:
    found = b.merged(r.declared(unit, model, name, Space.CALLED) for model in _models_in(r, about))
    is_association = any(isinstance(r.unit(it.file_id).rows[it.value], e.Customary) for it in found.declarations)
    return found._replace(receivers=()) if is_association else None


def _model_called(r: Evaluator, unit: Unit, holder: Value, spellings: Sequence[str]) -> Value:
    """A class is sought in the namespaces around the one that declares the association, then at the top."""
    around = holder.declaration.path if isinstance(holder, v.OfType) else ""
    for name in spellings:
        found = scopes.in_namespaces(r, unit, around, name, Space.TYPE)
        found = found if found.hits else r.inside(unit, v.NamespaceValue(""), name, Space.TYPE)
        if found.hits:
            return v.InstanceValue(found.declarations[0])
    return UNKNOWN


def define(root: Node, source: bytes) -> Iterator[Definition]:
    for match in _DECLARES.finditer(source):
        macro = root.descendant_for_byte_range(*match.span(match.lastindex or 0))
        call = macro.parent if macro and macro.type == "identifier" else None
        arguments = parts(call.child_by_field_name("arguments")) if call and call.type == "call" else []
        # In a file of routes, `scope` has a block in place of a lambda.
        if call and arguments and (match[1] or (len(arguments) > 1 and arguments[1].type in ("lambda", "call"))):
            name = source[arguments[0].start_byte + 1 : arguments[0].end_byte].decode(errors="replace")
            yield Definition(call, arguments[0], name, "method")


def annotate(walker: Walker, root: Node) -> None:
    if not _SIGNS.isdisjoint(walker.uses):
        walker.register("framework", _NAME)
    for each in walker.definitions:
        macro = each.node.child_by_field_name("method") if each.node.type == "call" else None
        if macro and walker.text(macro) in (*_TO_ONE, *_TO_MANY, b"scope") and each.parent:
            _describe(walker, each, walker.text(macro), each.parent.position)
        elif each.kind == "method" and _HELPERS.search(walker.path):
            walker.register("framework", f"{_NAME} helper {each.name}", each.position)
    callbacks = [name for name in walker.uses if _CALLBACK.fullmatch(name)]
    for name, use, node in uses_named(walker, root, [*callbacks, *_NAMES_ASSOCIATIONS, b"delegate"]):
        arguments = parts(node.parent.child_by_field_name("arguments")) if node.parent else []
        call, walker.owner = walker.rows[use.expression], use.owner
        if name in _NAMES_ASSOCIATIONS and isinstance(call, e.CallOf):
            callee = walker.rows[call.callee]
            _associations(
                walker, arguments, callee.receiver if isinstance(callee, e.Member | e.MemberOr) else e.UNKNOWN
            )
        elif name == b"delegate":
            _delegated(walker, arguments, use.owner)
        elif use.owner != FILE and walker.declarations[use.owner].kind in ("class", "module"):
            _callback(walker, name, arguments, walker.expression(e.SelfOf(use.owner)))
    if _VIEW.search(walker.path):
        for name, uses in walker.uses.items():
            for use in uses:
                if isinstance(row := walker.rows[use.expression], e.CallOf) and isinstance(
                    walker.rows[row.callee], e.Name
                ):
                    use.expression = walker.expression(
                        e.Customary(_NAME, "helper", row.callee, (walker.spelling(name),))
                    )


def _describe(walker: Walker, definition: Definition, macro: bytes, holder: int) -> None:
    declaration, options = walker.declarations[definition.position], _options(walker, definition.node)
    if macro == b"scope":
        declaration.flag("static")
        spellings: tuple[str, ...] = ()
    elif b"polymorphic" in options:
        spellings = ()
    elif class_name := options.get(b"class_name"):
        spellings = (walker.string(class_name).strip("\"':").replace("::", "."),)
    else:
        source = walker.string(options[b"source"]).strip("\"':") if b"source" in options else definition.name
        spellings = tuple(map(camel_case, _singulars(source) if macro in _TO_MANY else (source,)))
    rule = "one" if macro in _TO_ONE else "scope" if macro == b"scope" else "many"
    declaration.value = walker.expression(e.Customary(_NAME, rule, walker.declared(holder), spellings))
    if through := options.get(b"through"):
        walker.owner = definition.position
        _associations(walker, [through], walker.declared(holder))
    if inverse := options.get(b"inverse_of"):
        walker.owner = definition.position
        _associations(walker, [inverse], declaration.value)
    if macro != b"scope":
        walker.add(Declaration(f"{definition.name}=", "import", holder, value=walker.declared(definition.position)))


def _singulars(plural: str) -> tuple[str, ...]:
    """What it may be the plural of. The first that names a class is taken."""
    endings = (("ies", "y"), ("s", ""), ("es", ""), ("people", "person"), ("children", "child"))
    return (*(plural.removesuffix(old) + new for old, new in endings if plural.endswith(old)), plural)


def _options(walker: Walker, call: Node) -> dict[bytes, Node]:
    pairs = (each for each in parts(call.child_by_field_name("arguments")) if each.type == "pair")
    return {walker.text(each.children[0]).strip(b":"): each.children[-1] for each in pairs}


def _symbols(nodes: list[Node]) -> Iterator[Node]:
    for each in nodes:
        if each.type in ("simple_symbol", "bare_symbol"):
            yield each
        elif each.type in ("array", "symbol_array"):
            yield from _symbols(parts(each))


def _associations(walker: Walker, nodes: list[Node], about: Expr) -> None:
    """In `includes(story: :author)`, the inner name is an association of what the outer one leads to."""
    for each in nodes:
        if each.type in ("simple_symbol", "bare_symbol"):
            _record(walker, each, "association", about)
        elif each.type == "pair" and each.children[0].type in ("hash_key_symbol", "simple_symbol"):
            outer = _record(walker, each.children[0], "association", about)
            _associations(walker, each.children[-1:], walker.result_of(outer))
        elif each.type in ("array", "symbol_array", "hash"):
            _associations(walker, parts(each), about)


def _callback(walker: Walker, macro: bytes, arguments: list[Node], this: Expr) -> None:
    options = [each for each in arguments if each.type == "pair"]
    named = [it.children[-1] for it in options if walker.text(it.children[0]).strip(b":") in _NAMING_OPTIONS]
    # `validates` names attributes, which are most often columns.
    for symbol in _symbols(named if macro.startswith(b"validates") else [*arguments, *named]):
        method = _record(walker, symbol, "method", this)
        if macro == b"helper_method":
            name = walker.string(symbol).removeprefix(":")
            offered = walker.add(Declaration(name, "import", FILE, ("local",), method))
            walker.register("framework", f"{_NAME} helper {name}", offered)


def _delegated(walker: Walker, arguments: list[Node], holder: int) -> None:
    """`delegate :title, to: :story` calls `story`, and then `title` on that."""
    options = (it for it in arguments if it.type == "pair" and walker.text(it.children[0]).strip(b":") == b"to")
    for target in _symbols([it.children[-1] for it in options] if holder != FILE else []):
        receiver = walker.result_of(_record(walker, target, "method", walker.expression(e.SelfOf(holder))))
        for symbol in _symbols(arguments):
            _record(walker, symbol, "method", receiver)


def _record(walker: Walker, symbol: Node, rule: str, about: Expr) -> Expr:
    """Record a symbol as a use, in place of the possible one that the walker may have taken it for."""
    name, (row, column) = walker.text(symbol).removeprefix(b":"), symbol.end_point
    walker.uses[name] = [it for it in walker.uses[name] if (it.line, it.column + it.length) != (row + 1, column)]
    return walker.use(symbol, name, walker.expression(e.Customary(_NAME, rule, about, (walker.spelling(name),))))


RAILS_NAMES = Naming(
    languages=("ruby", "erb"), version=2, addition=Addition(annotate=annotate, define=define), customs=RailsCustoms()
)
