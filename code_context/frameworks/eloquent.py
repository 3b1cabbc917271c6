"""Laravel's models: scopes, relations and accessors, which are all used under another name or form than they have."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Space
from code_context.frameworks.naming import Naming, camel_case, giving, library_bases, snake_case, uses_named
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker, parts

_NAME = "laravel"
_QUALIFIER = "Illuminate.Database.Eloquent."
_MODEL_BASES = words("Model User Pivot MorphPivot")
_TO_ONE = frozenset(b"belongsTo hasOne hasOneThrough morphOne morphTo".split())
_TO_MANY = frozenset(b"belongsToMany hasMany hasManyThrough morphMany morphToMany morphedByMany".split())
# Their strings name relations; those of `scopes` name scopes.
_NAMING_METHODS = frozenset(
    b"""with load loadMissing loadCount withCount withExists without has doesntHave whereHas orWhereHas withWhereHas
    whereDoesntHave whereRelation relationLoaded scopes""".split()
)
_GIVES_ITSELF = re.compile(
    r"query|newQuery|(or)?[wW]here\w*|with\w*|orderBy\w*|latest|oldest|select\w*|addSelect|(left)?[jJ]oin\w*|groupBy"
    r"|has|doesntHave|limit|take|skip|offset|distinct|scopes|when|onlyTrashed|inRandomOrder|lockForUpdate|clone"
)
_GIVES_ONE = words(
    """first firstOrFail firstOrNew firstOrCreate firstWhere sole find findOrFail findOrNew create forceCreate make
    updateOrCreate fresh refresh replicate fill forceFill load loadMissing"""
)
_GIVES_MANY = words("get all paginate simplePaginate cursorPaginate cursor lazy findMany")
_INFERS_ITS_KEY = re.compile(r"->belongsTo\([^,()]*\)|->morphTo\(\s*\)")
_ACCESSOR = re.compile(r"[gs]et(\w+)Attribute")
_RELATION_PATH = re.compile(rb"[A-Za-z_][\w.]*")


class EloquentCustoms(Customs):
    name, family = _NAME, "php"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        about = r.evaluate(unit, row.operand)
        if row.rule in ("one", "many"):  # What a relation's method returns.
            return b.to_value(_query(types.instance_of(r, unit, about), is_single=row.rule == "one"))
        *path, last = row.names
        for name in path:
            about = v.union([_relation(r, _method(r, unit, each, name)) or UNKNOWN for each in _models_in(r, about)])
        name = _scope_name(last) if row.rule == "scope" else last
        found = b.merged(_method(r, unit, each, name) for each in _models_in(r, about))
        return found if found.hits else b.ANY_MEMBER

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        is_ours = isinstance(receiver, v.LibraryObject) and receiver.qualifier == _QUALIFIER
        models = _models_in(r, receiver) if is_ours or isinstance(receiver, v.OfType) else []
        if not models:
            return None
        model = models[0]
        if isinstance(receiver, v.LibraryObject) and receiver.name == "Collection":
            return b.to_value(v.Returning(model)) if name in ("first", "last", "firstWhere", "find") else None
        if isinstance(receiver, v.INSTANCES) and (as_property := _property(r, unit, model, name)):
            return as_property
        query = _query(model)
        scope = _method(r, unit, model, _scope_name(name))
        if not scope.hits and is_ours:  # One that an attribute marks has no prefix.
            marked = _method(r, unit, model, name)
            scope = marked if any("Scope" in it.decorators for it in marked.declarations) else scope
        if scope.hits:
            return giving(scope, v.Returning(query))
        if name in _GIVES_ONE or name in _GIVES_MANY or _GIVES_ITSELF.fullmatch(name):
            return b.to_value(v.library_member(query, name))
        return None

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        query = function.source
        if not isinstance(query, v.LibraryObject) or query.full_name != f"{_QUALIFIER}Builder" or not query.arguments:
            return None
        if function.name in _GIVES_ONE:
            return query.arguments[0]
        if function.name in _GIVES_MANY:
            return _collection(query.arguments[0])
        return query if _GIVES_ITSELF.fullmatch(function.name) else None

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        name = declaration.name
        if declaration.kind != "method":
            return ()
        if name.startswith("scope") and name[5:6].isupper():
            return (name[5].lower() + name[6:],)
        if accessor := _ACCESSOR.fullmatch(name):
            return snake_case(accessor[1]), accessor[1][0].lower() + accessor[1][1:]
        if _is_attribute(r, declaration):
            return name, snake_case(name)
        return (name,) if _relation(r, b.to_declarations([declaration])) else ()

    def echoes(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        """`withCount("chapters")` adds `chapters_count`."""
        is_relation = declaration.kind == "method" and _relation(r, b.to_declarations([declaration]))
        return (f"{snake_case(declaration.name)}_count",) if is_relation else ()

    def inferred_from(self, r: Evaluator, declaration: Decl) -> str | None:
        if declaration.kind != "method" or not _relation(r, b.to_declarations([declaration])):
            return None
        symbol = r.sources.symbol(declaration.symbol_id)
        body = r.sources.text(symbol.file_id).split("\n")[symbol.start_line - 1 : symbol.end_line]
        if not _INFERS_ITS_KEY.search("\n".join(body)):
            return None
        return f"Eloquent infers the column {snake_case(declaration.name)}_id from this name: name it in the relation."

    def is_stored(self, r: Evaluator, declaration: Decl) -> bool:
        return declaration.kind == "class" and bool(_models_in(r, v.InstanceValue(declaration)))


def _query(model: Value, is_single: bool = False) -> v.LibraryObject:
    """A relation is a builder too. One that leads to a single model is told apart, as its property is no list."""
    return v.LibraryObject("HasOne" if is_single else "Builder", (model,), _QUALIFIER, is_standard=False)


def _collection(model: Value) -> Value:
    return v.LibraryObject("Collection", (model,), _QUALIFIER, is_standard=False)


def _scope_name(name: str) -> str:
    return f"scope{name[:1].upper()}{name[1:]}"


def _models_in(r: Evaluator, value: Value) -> list[v.InstanceValue]:
    """The models that a value is about: itself, its type, a query or collection of it, or a method of those."""
    found = []
    for each in value.options:
        if isinstance(each, v.LibraryName):
            found += _models_in(r, each.source)
        elif isinstance(each, v.LibraryObject) and each.qualifier.startswith(_QUALIFIER):
            found += _models_in(r, v.argument(each, 0))
        elif isinstance(each, v.OfType) and any(_is_model_base(base) for base in library_bases(r, each)):
            found.append(v.seen_as(v.InstanceValue, each))
    return found


def _is_model_base(base: v.LibraryObject) -> bool:
    return base.name in _MODEL_BASES and base.qualifier.startswith("Illuminate.")


def _method(r: Evaluator, unit: Unit, model: v.InstanceValue, name: str) -> Binding:
    return r.declared(unit, model, name, Space.CALLED)


def _relation(r: Evaluator, method: Binding) -> v.LibraryObject | None:
    for each in method.declarations:
        value = r.evaluate_at(each, each.value)
        if isinstance(value, v.LibraryObject) and isinstance(r.unit(each.file_id).rows[each.value], e.Customary):
            return value
        if isinstance(value, v.LibraryObject) and value.qualifier == f"{_QUALIFIER}Relations.":
            return _query(
                v.argument(value, 0), is_single="Many" not in value.name
            )  # Built from another, so only its type tells.
    return None


def _is_attribute(r: Evaluator, method: Decl) -> bool:
    result = r.evaluate_at(method, method.value)
    return isinstance(result, v.LibraryObject) and result.full_name == f"{_QUALIFIER}Casts.Attribute"


def _property(r: Evaluator, unit: Unit, model: v.InstanceValue, name: str) -> Binding | None:
    """A relation or an accessor, read as a property."""
    method = _method(r, unit, model, name)
    if relation := _relation(r, method):
        held = relation.arguments[0]
        return giving(method, held if relation.name == "HasOne" else _collection(held))
    camel = camel_case(name)
    attribute = _method(r, unit, model, camel[:1].lower() + camel[1:])
    if any(_is_attribute(r, each) for each in attribute.declarations):
        return giving(attribute, UNKNOWN)
    getter, setter = (_method(r, unit, model, f"{prefix}{camel}Attribute") for prefix in ("get", "set"))
    if not getter.hits and not setter.hits:
        return None
    returned = [r.evaluate_at(each, each.value) for each in getter.declarations]
    return giving(b.merged((getter, setter)), v.union(returned or [UNKNOWN]))


def annotate(walker: Walker, root: Node) -> None:
    if any(each.text.startswith("Illuminate\\") for each in walker.imports):
        walker.register("framework", _NAME)
    for name, use, node in uses_named(walker, root, _TO_ONE | _TO_MANY | _NAMING_METHODS):
        call = walker.rows[use.expression]
        callee = walker.rows[call.callee] if isinstance(call, e.CallOf) else None
        if not isinstance(call, e.CallOf) or not isinstance(callee, e.Member) or node.parent is None:
            continue
        if name in _NAMING_METHODS:
            walker.owner = use.owner
            for string in _strings(node.parent.child_by_field_name("arguments")):
                _record_path(walker, string, "scope" if name == b"scopes" else "relation", callee.receiver)
        elif callee.receiver and use.owner != FILE and _is_returned(node):
            related = next(iter(e.passed(call.arguments)), e.UNKNOWN)
            relation = e.Customary(_NAME, "one" if name in _TO_ONE else "many", related, ())
            walker.declarations[use.owner].value = walker.expression(relation)


def _is_returned(node: Node) -> bool:
    around = node.parent
    while around is not None and around.type == "member_call_expression":
        around = around.parent
    return around is not None and around.type == "return_statement"


def _strings(node: Node | None) -> Iterator[Node]:
    """The strings among some arguments, in a list there, or as its keys."""
    for each in parts(node):
        if each.type in ("string", "encapsed_string") and each.named_child_count == 1:
            yield each.named_children[0]
        elif each.type in ("argument", "array_creation_expression", "array_element_initializer"):
            yield from _strings(each)


def _record_path(walker: Walker, string: Node, rule: str, about: Expr) -> None:
    path, offset, names = _RELATION_PATH.match(walker.text(string)), 0, list[str]()
    for name in path[0].split(b".") if path else ():
        names.append(walker.spelling(name))
        walker.use_inside(string, offset, name, walker.expression(e.Customary(_NAME, rule, about, tuple(names))))
        offset += len(name) + 1


ELOQUENT_NAMES = Naming(
    languages=("php", "blade"), version=1, addition=Addition(annotate=annotate), customs=EloquentCustoms()
)
