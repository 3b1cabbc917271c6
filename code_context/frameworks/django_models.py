"""Django's models: managers and querysets, relations in both directions, lookups, and settings."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import members, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding, Namesakes
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Space
from code_context.frameworks.naming import giving, library_bases

NAME = "django"
TO_ONE, TO_MANY = words("ForeignKey OneToOneField ParentalKey TreeForeignKey"), words("ManyToManyField")
GETS_ONE, GETS_MANY = words("get_object_or_404 aget_object_or_404"), words("get_list_or_404 aget_list_or_404")

_MODEL_BASES = words("AbstractUser AbstractBaseUser PermissionsMixin User Page")
_OTHER_MODELS = words("BaseModel RootModel SQLModel")
_COLLECTIONS = words("QuerySet Manager BaseManager RelatedManager BaseUserManager UserManager")
_MANAGERS = words("objects _default_manager _base_manager")
_GIVES_ITSELF = words(
    """all filter exclude order_by reverse distinct annotate alias select_related prefetch_related only defer using
    none union intersection difference select_for_update extra get_queryset db_manager iterator aiterator raw
    bulk_create"""
)
_GIVES_ONE = words("get create first last latest earliest create_user create_superuser")
_GIVES_PAIR = words("get_or_create update_or_create")
_TAKES_FIELDS = words("filter exclude get create update get_or_create update_or_create create_user create_superuser")
_OTHER_METHODS = words(
    "update delete count exists aggregate values values_list dates datetimes in_bulk bulk_update add remove set clear"
)
_METHODS = _GIVES_ITSELF | _GIVES_ONE | _GIVES_PAIR | _OTHER_METHODS
_OVERRIDES_SETTINGS = words("override_settings settings")
_ANY_FIELD = Binding(open=b.FIELDS)


def model_key(name: str) -> str:
    return f"{NAME} model {name.lower()}"


def reverse_key(name: str) -> str:
    """Lists the relations that their other side knows by this name."""
    return f"{NAME} reverse {name}"


def setting_key(name: str) -> str:
    return f"{NAME} setting {name}"


class DjangoCustoms(Customs):
    name, family = NAME, "python"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        """A model by its label; or a path of fields, from the model that the operand is about."""
        if row.rule == "model":
            return b.to_declarations(_models_called(r, unit, row.names[0]))
        models = _models_in(r, r.evaluate(unit, row.operand))
        for name in row.names[:-1]:
            steps = (members.value_of(r, _field(r, unit, model, name)) for model in models)
            models = [model for step in steps for model in _models_in(r, step)]
        found = b.merged(_field(r, unit, model, row.names[-1]) for model in models)
        return found if found.is_found else _ANY_FIELD

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        if isinstance(receiver, v.LibraryName) and receiver.full_name == "django.conf.settings":
            return _setting(r, unit, name)
        if isinstance(receiver, v.LibraryObject) and _is_collection(receiver):
            return _of_collection(r, unit, receiver, name)
        if name == "as_manager" and isinstance(receiver, v.TypeValue):
            return b.to_value(v.LibraryName(name, source=v.seen_as(v.InstanceValue, receiver), is_standard=False))
        if not isinstance(receiver, v.OfType) or not _is_model(r, receiver):
            return None
        model = v.seen_as(v.InstanceValue, receiver)
        if name in _MANAGERS:
            return b.to_value(_queryset(model))
        if name.endswith("_id") and (key := r.declared(unit, model, name.removesuffix("_id"), Space.VALUE)).hits:
            return giving(key._replace(receivers=()), UNKNOWN)
        if name.startswith("get_") and name.endswith("_display"):
            shown = r.declared(unit, model, name.removeprefix("get_").removesuffix("_display"), Space.VALUE)
            return giving(shown._replace(receivers=()), UNKNOWN) if shown.hits else None
        return _reverse(r, unit, model, name)

    def attribute(self, r: Evaluator, hit: Namesakes, value: Value) -> Value:
        """A manager that a model declares is a collection of that model."""
        if "static" not in hit.declarations[0].flags or not isinstance(hit.receiver, v.OfType):
            return value
        for each in value.options:
            is_own = isinstance(each, v.InstanceValue) and any(it.name in _COLLECTIONS for it in library_bases(r, each))
            # One that knows its model already is a relation to many.
            is_plain = isinstance(each, v.LibraryObject) and each.name in _COLLECTIONS and not _models_in(r, each)
            if (is_own or is_plain) and _is_model(r, hit.receiver):
                return _queryset(v.seen_as(v.InstanceValue, hit.receiver), each if is_own else UNKNOWN)
        return value

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        name, source = function.name, function.source
        if isinstance(source, v.LibraryObject) and _is_collection(source):
            name = name if name in _METHODS else name.removeprefix("a")
            if name in _GIVES_ITSELF:
                return source
            if name in _GIVES_PAIR:
                return v.holding("tuple", source.arguments[0], v.LibraryObject("bool"))
            return source.arguments[0] if name in _GIVES_ONE else UNKNOWN
        if name == "get_user_model":
            return _user_model(r, unit)
        if name == "as_manager" and isinstance(source, v.InstanceValue):
            return source
        if name not in TO_ONE | TO_MANY | GETS_ONE | GETS_MANY or not arguments:
            return None
        model = _named_model(r, unit, arguments[0])
        return _queryset(model) if name in TO_MANY | GETS_MANY else model

    def keyword(self, r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding | None:
        if not isinstance(callee, v.LibraryName):
            return None
        if callee.name in _OVERRIDES_SETTINGS:
            return _setting(r, unit, row.name)
        takes_fields = callee.name in _TAKES_FIELDS or callee.name.removeprefix("a") in _TAKES_FIELDS
        if not takes_fields and callee.name not in GETS_ONE | GETS_MANY:
            return None
        about = callee if takes_fields else r.evaluate(unit, row.subject)
        found = b.merged(_field(r, unit, model, row.name) for model in _models_in(r, about))
        return found if found.is_found else None

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        holder = r.parent(declaration)
        if declaration.kind != "field" or holder.kind != "class" or not _is_model(r, v.InstanceValue(holder)):
            return ()
        is_key = any(_models_in(r, each) for each in r.evaluate_at(declaration, declaration.value).options)
        return (f"{declaration.name}_id",) if is_key else (f"get_{declaration.name}_display",)

    def echoes(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        name = declaration.name
        if not self.is_stored(r, declaration):
            return ()
        if declaration.kind == "class":
            return _reverse_names(r, declaration)
        return f"{name}__", f"__{name}", f"clean_{name}", f"validate_{name}", f"get_next_by_{name}"

    def is_stored(self, r: Evaluator, declaration: Decl) -> bool:
        if declaration.kind == "class":
            return _is_model(r, v.InstanceValue(declaration))
        is_column = declaration.kind == "field" and "static" in declaration.flags and declaration.name not in _MANAGERS
        return is_column and self.is_stored(r, r.parent(declaration)) and _is_made_by_a_call(r, declaration)


def _reverse_names(r: Evaluator, model: Decl) -> list[str]:
    """How related models name it: as a manager, in a lookup, and as an attribute if the relation is one to one."""
    name = model.name.lower()
    names = [f"{name}_set", f"{name}__", f"__{name}", f"({name}=", f'"{name}"', f"'{name}'"]
    holders = (r.parent(it) for it in r.listed("framework", reverse_key(""), "python"))
    return [*names, f".{name}"] if any(it.symbol_id == model.symbol_id for it in holders) else names


def _is_made_by_a_call(r: Evaluator, field: Decl) -> bool:
    rows = r.unit(field.file_id).rows
    row = rows[field.value]
    while isinstance(row, e.Inferred | e.Held):
        row = rows[row.operand]
    return isinstance(row, e.CallOf)


def _is_model(r: Evaluator, value: v.OfType) -> bool:
    names = {each.name for each in library_bases(r, value) if not each.is_standard} - _OTHER_MODELS
    return any(name.endswith("Model") or name in _MODEL_BASES for name in names)


def _is_collection(value: v.LibraryObject) -> bool:
    return value.name in _COLLECTIONS and bool(value.arguments) and not value.is_standard


def _queryset(model: Value, manager: Value = UNKNOWN) -> Value:
    """It holds the model, and then the project's own class that it has further methods from."""
    return v.LibraryObject("QuerySet", (model, manager), "django.db.models.", is_standard=False)


def _of_collection(r: Evaluator, unit: Unit, collection: v.LibraryObject, name: str) -> Binding | None:
    for manager in v.argument(collection, 1).options if collection.qualifier == "django.db.models." else ():
        if isinstance(manager, v.InstanceValue) and (own := r.declared(unit, manager, name, Space.VALUE)).hits:
            if name not in _GIVES_ITSELF | _GIVES_ONE:
                narrows = all(_narrows(r.unit(it.file_id), it.value) for it in own.declarations)
                return giving(own, v.Returning(collection)) if narrows else own
            return own._replace(values=(v.library_member(collection, name),))
    if name == "model":
        return b.to_value(v.type_of(collection.arguments[0]))
    # A queryset of ours may override it, but nothing else of ours can be meant.
    return b.to_value(v.library_member(collection, name)) if name in _METHODS else None


def _narrows(unit: Unit, result: Expr) -> bool:
    """Whether a method's result is its own queryset, as in `return self.filter(...).distinct()`."""
    row = unit.rows[result]
    if isinstance(row, e.Held | e.Inferred):
        return _narrows(unit, row.operand)
    if isinstance(row, e.Either):
        return all(_narrows(unit, each) for each in row.options)
    if isinstance(row, e.CallOf) and isinstance(callee := unit.rows[row.callee], e.Member):
        return callee.name in _GIVES_ITSELF and _narrows(unit, callee.receiver)
    return isinstance(row, e.SelfOf | e.SuperOf)


def _models_in(r: Evaluator, value: Value) -> list[v.InstanceValue]:
    """The models that a value is about: itself, its type, a collection of it, or a method of one of those."""
    found = []
    for each in value.options:
        if isinstance(each, v.LibraryName):
            found += _models_in(r, each.source)
        elif isinstance(each, v.LibraryObject) and _is_collection(each):
            found += _models_in(r, each.arguments[0])
        elif isinstance(each, v.OfType) and _is_model(r, each):
            found.append(v.seen_as(v.InstanceValue, each))
    return found


def _field(r: Evaluator, unit: Unit, model: v.InstanceValue, name: str) -> Binding:
    """What a word of a lookup means: a field, its column, or a relation from another model."""
    for spelling in dict.fromkeys((name, name.removesuffix("_id"))):
        if (found := r.declared(unit, model, spelling, Space.VALUE)).hits:
            return found._replace(receivers=())
    return _reverse(r, unit, model, name) or _reverse(r, unit, model, f"{name}_set") or b.UNBOUND


def _reverse(r: Evaluator, unit: Unit, model: v.InstanceValue, name: str) -> Binding | None:
    for field in r.listed("framework", reverse_key(name), "python"):
        targets = _models_in(r, r.evaluate_at(field, field.value))
        if any(types.is_subtype(r, model.declaration, each.declaration) for each in targets):
            other = v.InstanceValue(r.parent(field))
            is_single = field in r.listed("framework", reverse_key(""), "python")
            return b.to_value(other if is_single else _related(r, unit, other))
    return None


def _related(r: Evaluator, unit: Unit, model: v.InstanceValue) -> Value:
    """A relation's manager has the methods of the model's own."""
    manager = members.value_of(r, r.declared(unit, v.seen_as(v.TypeValue, model), "objects", Space.VALUE))
    return manager if isinstance(manager, v.LibraryObject) and _is_collection(manager) else _queryset(model)


def _named_model(r: Evaluator, unit: Unit, argument: Expr) -> Value:
    """The model that an argument gives: as its class, as a queryset, as "app.Model", or through a setting."""
    row = unit.rows[argument]
    if isinstance(row, e.Text):
        return _model_called(r, unit, row.text)
    if isinstance(row, e.Member) and row.name == "AUTH_USER_MODEL":
        return types.instance_of(r, unit, _user_model(r, unit))
    value = r.evaluate(unit, argument)
    return v.union(
        _models_in(r, value) or [types.instance_of(r, unit, value) if isinstance(value, v.LibraryName) else UNKNOWN]
    )


def _models_called(r: Evaluator, unit: Unit, label: str) -> list[Decl]:
    application, _, name = label.rpartition(".")
    found = [it for it in r.listed("framework", model_key(name), "python") if _is_model(r, v.InstanceValue(it))]
    if application:
        return [it for it in found if application in r.unit(it.file_id).folder.split("/")]
    return scopes.nearest(r, unit, found)[0]


def _model_called(r: Evaluator, unit: Unit, label: str) -> Value:
    return v.union([v.InstanceValue(each) for each in _models_called(r, unit, label)] or [UNKNOWN])


def _user_model(r: Evaluator, unit: Unit) -> Value:
    for setting in r.listed("framework", setting_key("AUTH_USER_MODEL"), "python"):
        if isinstance(row := r.unit(setting.file_id).rows[setting.value], e.Text):
            return v.type_of(_model_called(r, unit, row.text))
    return v.LibraryName("User", qualifier="django.contrib.auth.models.", is_standard=False)


def _setting(r: Evaluator, unit: Unit, name: str) -> Binding | None:
    """Each environment may have its own module of settings, and any of them may be the one in use."""
    found = [each for each in r.listed("framework", setting_key(name), "python") if each.parent == FILE]
    return b.to_declarations(found) if found else None
