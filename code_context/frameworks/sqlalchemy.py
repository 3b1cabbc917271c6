"""SQLAlchemy, SQLModel and Pydantic: what a query yields, and the fields that strings and keywords name."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.containers import element
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Space
from code_context.frameworks.naming import Naming, library_bases, uses_named
from code_context.languages.python.expressions import string_content
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker, parts

_NAME = "sqlalchemy"
_PACKAGES = words("sqlalchemy sqlmodel flask_sqlalchemy pydantic pydantic_settings")
_STARTS_A_QUERY = words("select query update delete insert")
_RUNS_A_QUERY = words("exec execute scalars")
_GIVES_ITSELF = words(
    "where filter filter_by order_by limit offset options join outerjoin distinct group_by unique scalars values all"
)
_GIVES_ONE = words("first one one_or_none get get_or_404 first_or_404 scalar scalar_one scalar_one_or_none")
_GETS_BY_TYPE = words("get get_one get_or_404")
_GIVES_ITS_TYPE = words("model_validate model_validate_json model_construct model_copy parse_obj from_orm")
_TAKES_FIELDS = words("filter_by values model_construct")
_RELATIONSHIPS = words("relationship Relationship")
_VALIDATORS = frozenset(b"field_validator validator field_serializer validates".split())
# A relationship's options that may be strings of code, such as "Pet.owner_id == Owner.id".
_HOLD_EXPRESSIONS = frozenset(b"order_by foreign_keys primaryjoin secondaryjoin remote_side".split())
_COLUMN = re.compile(rb"\b([A-Z]\w*)\.(\w+)")


class SqlAlchemyCustoms(Customs):
    name, family = _NAME, "python"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        """A model by its name; or a field of the model that the operand is, or is a list of."""
        if row.rule == "model":
            return b.to_declarations(r.listed("framework", f"{_NAME} {row.names[0]}", "python"))
        value = r.evaluate(unit, row.operand)
        options = (it for each in value.options for it in (each, *element(r, unit, each).options))
        models = (types.instance_of(r, unit, each) for each in options if isinstance(each, v.OfType))
        found = b.merged(r.declared(unit, it, row.names[0], Space.VALUE) for it in models if isinstance(it, v.OfType))
        return found._replace(receivers=()) if found.hits else Binding(open=b.FIELDS)

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        if not isinstance(receiver, v.OfType) or not library_bases(r, receiver):
            return None
        model = types.instance_of(r, unit, receiver)
        if name in _GIVES_ITS_TYPE:
            return b.to_value(v.LibraryName(name, source=model, is_standard=False))
        return b.to_value(_rows_of(model)) if name == "query" and isinstance(receiver, v.TYPES) else None

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        name, source = function.name, function.source
        if isinstance(source, v.LibraryObject) and source.full_name == _rows_of(UNKNOWN).full_name:
            if name in _GIVES_ITSELF:
                return source
            return source.arguments[0] if name in _GIVES_ONE else UNKNOWN
        if function.is_standard or not arguments:
            return None
        if name in _RELATIONSHIPS:
            model = v.or_anything(_model_in(r, unit, arguments[0]))
            return v.union((model, v.holding("list", model)))
        if name in _STARTS_A_QUERY or name in _GETS_BY_TYPE:
            first = r.evaluate(unit, arguments[0])
            if isinstance(first, v.TypeValue) and (name in _GETS_BY_TYPE or len(arguments) == 1):
                model = types.instance_of(r, unit, first)
                return model if name in _GETS_BY_TYPE else _rows_of(model)
        if name in _RUNS_A_QUERY or name == "scalar":
            queries = [it for it in r.evaluate(unit, arguments[0]).options if isinstance(it, v.LibraryObject)]
            if queries and queries[0].full_name == _rows_of(UNKNOWN).full_name:
                return v.or_anything(queries[0].arguments[0] if name == "scalar" else queries[0])
        return None

    def keyword(self, r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding | None:
        if not isinstance(callee, v.LibraryName) or callee.name not in _TAKES_FIELDS:
            return None
        models = [each for each in v.argument(callee.source, 0).options if isinstance(each, v.OfType)]
        found = b.merged(r.declared(unit, model, row.name, Space.VALUE) for model in models)
        return found._replace(receivers=()) if found.hits else None

    def is_stored(self, r: Evaluator, declaration: Decl) -> bool:
        model = r.parent(declaration) if declaration.kind == "field" else declaration
        if model.kind != "class":
            return False
        if r.unit(model.file_id).children(model, "__tablename__"):
            return model is not declaration
        return any(base.name in ("Model", "SQLModel") for base in library_bases(r, v.InstanceValue(model)))


def _rows_of(model: Value) -> v.LibraryObject:
    """A query and its result alike."""
    return v.LibraryObject("Query", (model,), "sqlalchemy.", is_standard=False)


def _model_in(r: Evaluator, unit: Unit, argument: Expr) -> Value:
    row = unit.rows[argument]
    if isinstance(row, e.Text):
        return v.union(
            [v.InstanceValue(it) for it in r.listed("framework", f"{_NAME} {row.text}", "python")] or [UNKNOWN]
        )
    return types.instance_of(r, unit, r.evaluate(unit, argument))


def annotate(walker: Walker, root: Node) -> None:
    is_imported = any(each.text.partition(".")[0] in _PACKAGES for each in walker.imports)
    if is_imported:
        walker.register("framework", _NAME)
    elif b"relationship" not in walker.uses:
        return
    for each in walker.definitions:
        if each.kind == "class" and not each.parent and walker.declarations[each.position].bases:
            walker.register("framework", f"{_NAME} {each.name}", each.position)
    for _, use, node in uses_named(walker, root, _HOLD_EXPRESSIONS):
        for content in filter(None, map(string_content, parts(node.parent)[1:])):
            walker.owner = use.owner
            for column in _COLUMN.finditer(walker.text(content)):
                model = walker.expression(e.Customary(_NAME, "model", e.UNKNOWN, (column[1].decode(),)))
                field = walker.expression(e.Customary(_NAME, "field", model, (column[2].decode(),)))
                walker.use_inside(content, column.start(1), column[1], model)
                walker.use_inside(content, column.start(2), column[2], field)
    for name, use, node in uses_named(walker, root, {b"back_populates", *_VALIDATORS}):
        if use.owner == FILE or (holder := walker.declarations[use.owner].parent) == FILE:
            continue
        walker.owner = use.owner
        if name == b"back_populates":  # The field on the other side.
            about, strings = walker.declarations[use.owner].value, parts(node.parent)[1:]
        else:
            call = node.parent.parent if node.parent and node.parent.type == "attribute" else node.parent
            about, strings = walker.declared(holder), parts(call and call.child_by_field_name("arguments"))
        for content in filter(None, map(string_content, strings)):
            named = walker.expression(e.Customary(_NAME, "field", about, (walker.string(content),)))
            walker.use_spelt(content, walker.text(content), named)


SQLALCHEMY_NAMES = Naming(
    languages=("python",),
    version=2,
    addition=Addition(
        annotate=annotate,
        telling_calls=frozenset(
            name.encode() for name in (*_STARTS_A_QUERY, *_RUNS_A_QUERY, *_GETS_BY_TYPE, *_RELATIONSHIPS, "scalar")
        ),
        evidence=(b"sqlalchemy", b"sqlmodel", b"ession", b"db."),
    ),
    customs=SqlAlchemyCustoms(),
)
