"""Find a name in the scopes around a use, in a module, or in a namespace."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import AnyModule, Evaluator
from code_context.binding.paths import shared_length
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Space
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS

_NAMES_A_TYPE = TYPE_KINDS | {"namespace", "file", "type_parameter"}
_HAS_NO_VALUE = frozenset({"interface", "type", "trait", "namespace", "file"})
_HAS_MEMBERS = TYPE_KINDS | {"variant"}
# With more equally near definitions than this, none is likelier than the others.
_MOST_ALTERNATIVES = 12


def look_up(r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding:
    rules = r.rules(unit)
    if (own := rules.look_up(r, unit, scope, name, space)) is not None:
        return own
    while True:
        if scope.kind in ("file", "namespace"):
            found = _in_module_scope(r, unit, scope, name, space)
            if found is not UNBOUND:
                return found
            if scope.kind == "file" or not rules.nests_modules:
                return rules.global_name(r, unit, name, space)
        elif rules.implicit_this and (found := _through_this(r, unit, scope, name, space)) is not UNBOUND:
            return found
        scope = unit.declarations[scope.parent]


def _through_this(r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding:
    if scope.kind in _HAS_MEMBERS:
        this = types.own_instance(unit, scope, v.This)
        found = r.declared(unit, this, name, space)
        if found is UNBOUND:
            found = r.rules(unit).added_member(r, unit, this, name, space)
        if found is UNBOUND and space == Space.CALLED:
            found = by_custom(r, unit, this, name)
        if found is not UNBOUND:
            return found
    if not scope.owner:
        return UNBOUND
    # A function or a class that is defined outside its type or its namespace.
    for owner in r.evaluate(unit, scope.owner).options:
        if isinstance(owner, v.NamespaceValue):
            return in_namespaces(r, unit, owner.path, name, space)
        instance = types.instance_of(r, unit, owner)
        found = r.declared(unit, instance, name, space) if isinstance(instance, v.InstanceValue) else UNBOUND
        if found is UNBOUND:
            found = r.rules(unit).added_member(r, unit, instance, name, space)
        if found is not UNBOUND:
            return found
        if isinstance(instance, v.InstanceValue) and r.rules(unit).sees_outer_namespaces:
            return in_namespaces(r, unit, instance.declaration.path.rpartition(".")[0], name, space)
    return UNBOUND


def by_custom(r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding:
    """A member that a framework gives to a value."""
    for customs in r.customs(unit):
        if (found := customs.member(r, unit, receiver, name)) is not None:
            return found
    return UNBOUND


def _in_module_scope(r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding:
    rules = r.rules(unit)
    own = [each for each in unit.children(scope, name) if "unscoped" not in each.flags]
    found = among(r, unit, own, space)
    if rules.publishes:
        # Imports hide the namespace. A definition of the file's own may be one part, or one overload, of several.
        if found is not UNBOUND and not rules.is_spread(r, unit, own):
            return found
        if rules.sees_outer_namespaces and scope.path:
            outer = unit.declarations[scope.parent].path if scope.kind == "namespace" else ""
            published = in_namespaces(r, unit, scope.path, name, space, outer)
        else:
            published = _published(r, unit, scope.path, name, space)
        found = published if published is not UNBOUND else found
    if found is not UNBOUND:
        return found
    stars = [each for each in unit.children(scope, "*") if "unscoped" not in each.flags]
    return through_wildcards(r, unit, stars, name, space)


def in_namespaces(r: Evaluator, unit: Unit, path: str, name: str, space: Space, outer: str = "") -> Binding:
    """Look in a namespace and in those around it, up to `outer` but not in it."""
    while path and path != outer:
        if (found := _published(r, unit, path, name, space)) is not UNBOUND:
            return found
        path = path.rpartition(".")[0]
    return UNBOUND


def through_wildcards(r: Evaluator, unit: Unit, stars: Sequence[Decl], name: str, space: Space) -> Binding:
    return inside_any(r, unit, [it for star in stars for it in r.evaluate_at(star, star.value).options], name, space)


def inside_any(r: Evaluator, unit: Unit, sources: Sequence[Value], name: str, space: Space) -> Binding:
    """A member of the modules, namespaces or types that have been imported whole."""
    rules, found = r.rules(unit), []
    for source in sources:
        if isinstance(source, v.ModuleValue | v.NamespaceValue):
            if rules.wildcard_passes(r, source, name):
                found.append(inside(r, unit, source, name, space))
        elif isinstance(instance := types.instance_of(r, unit, source), v.InstanceValue):
            found.append(r.declared(unit, v.seen_as(v.TypeValue, instance), name, space))
    found = [each for each in found if each.is_found]
    in_project = [each for each in found if each.hits or any(not isinstance(it, v.LibraryName) for it in each.values)]
    return b.merged(in_project or found)


def inside(r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
    """A member of a module, a folder or a namespace, as `unit` sees it."""
    if isinstance(holder, v.NamespaceValue):
        with r.within(holder.home or unit.id):
            return _published(r, unit, holder.path, name, space)
    if isinstance(holder, v.FolderValue):
        return r.submodule(unit, holder, name)
    return r.once((holder.scope, name, space), UNBOUND, _in_module, r, holder, name, space)


def _in_module(r: Evaluator, module: v.ModuleValue, name: str, space: Space) -> Binding:
    scope = module.scope
    unit = r.unit(scope.file_id)
    rules = r.rules(unit)
    found = among(r, unit, rules.offered(unit.children(scope, name)), space)
    if not found.is_found:
        stars = rules.offered(unit.children(scope, "*"))
        found = b.merged((found, through_wildcards(r, unit, stars, name, space)))
        if not found.hits and (other := r.submodule(unit, module, name)) is not UNBOUND:
            return other
    return found


def _published(r: Evaluator, unit: Unit, namespace: str, name: str, space: Space) -> Binding:
    path = f"{namespace}.{name}" if namespace else name
    return r.once((unit, path, space, r.viewpoint), UNBOUND, _choose_published, r, unit, path, space)


def _choose_published(r: Evaluator, unit: Unit, path: str, space: Space) -> Binding:
    rules = r.rules(unit)
    sure, doubtful = rules.visible(r, unit, select(r, unit, r.listed("published", path, rules.family), space))
    if not sure and not doubtful:
        is_namespace = space != Space.CALLED and r.files_listing("opened", path, rules.family)
        return b.to_value(v.NamespaceValue(path)) if is_namespace else UNBOUND
    if rules.overloads and any(each.kind in CALLABLE_KINDS or each.kind == "prototype" for each in sure):
        return b.to_declarations(sure)
    sure, farther = (sure, []) if rules.merges_types else nearest(r, unit, sure)
    return Binding(b.grouped(sure), doubtful=b.grouped([*farther, *doubtful]))


def nearest(r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
    """Split definitions of one name, as of several programs or platforms, into the nearest and the others."""
    definitions = [each for each in declarations if "bodiless" not in each.flags]
    if len({each.file_id for each in definitions}) < 2:
        return list(declarations), []
    here = unit.path.split("/")
    shared = {each: shared_length(here, r.unit(each.file_id).path.split("/")) for each in definitions}
    best = max(shared.values())
    if best == len(here):
        return [each for each in declarations if shared.get(each, best) == best], []
    if list(shared.values()).count(best) > _MOST_ALTERNATIVES:
        best += 1
    near = [each for each in declarations if shared.get(each, best) == best]
    return near, [each for each in definitions if shared[each] != best]


def among(r: Evaluator, unit: Unit, declarations: Sequence[Decl], space: Space) -> Binding:
    """What declarations of one name mean, with each import replaced by what it imports."""
    own = [each for each in declarations if each.kind != "import"]
    chosen = select(r, unit, own, space)
    if len(own) == len(declarations) or (chosen and space == Space.TYPE):
        return b.to_declarations(chosen)
    imported = [r.bind(r.unit(each.file_id), each.value) for each in declarations if each.kind == "import"]
    found = b.merged([b.to_declarations(own), *imported])
    if found.open:  # Imported from a module that we could not find.
        found = found.opened(b.TOP_LEVEL)
    every = found.declarations
    chosen = select(r, unit, every, space)
    if len(chosen) < len(every):
        hits = [hit._replace(declarations=tuple(it for it in hit.declarations if it in chosen)) for hit in found.hits]
        found = found._replace(hits=tuple(hit for hit in hits if hit.declarations))
    return found if found.is_found or found.open else UNBOUND


def select(r: Evaluator, unit: Unit, declarations: Sequence[Decl], space: Space) -> Sequence[Decl]:
    """Those of several namesakes that can stand in this position."""
    if space == Space.ANY or not declarations:
        return declarations
    if len(declarations) > 1 and (singletons := [each for each in declarations if "singleton" in each.flags]):
        if space in (Space.VALUE, Space.CALLED):
            return [each for each in declarations if each in singletons or each.kind not in TYPE_KINDS]
        declarations = [each for each in declarations if each not in singletons] or declarations
    if space in (Space.VALUE, Space.CALLED):
        without = TYPE_KINDS if r.rules(unit).has_tags else _HAS_NO_VALUE
        return [each for each in declarations if each.kind not in without] or declarations
    found = [each for each in declarations if each.kind in _NAMES_A_TYPE or each.kind in r.rules(unit).also_types]
    if len(found) > 1 and r.rules(unit).has_tags:
        return [each for each in found if (each.kind in ("type", "macro")) == (space == Space.TYPE)] or found
    return found


def required(r: Evaluator, module: Value) -> Binding:
    """What `require` returns: the module, which is also whatever was assigned to `module.exports`."""
    if not isinstance(module, v.ModuleValue):
        return b.ANY_TOP_LEVEL if module is UNKNOWN else b.to_value(module)
    unit = r.unit(module.scope.file_id)
    whole = [each for each in unit.children(module.scope, "default") if "whole" in each.flags]
    return b.merged((b.to_value(module), among(r, unit, whole, Space.ANY)))
