"""gRPC: the definitions that serve an rpc, told by their type's base or by how the service is registered."""

import re

from code_context.binding import relatives, types
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr
from code_context.frameworks import grpc

# `%s` stands for the service's name.
_BASE = (
    r"(?:Unimplemented|Unsafe|I)?%s(?:Server|Servicer|Base|(?:Coroutine)?ImplBase|Handlers?|Interface|Stub|Controller"
    r"|Implementation|\.(?:Service|CallbackService|AsyncService)|Grpc\.AsyncService)"
)
_REGISTRATIONS = ("Register%sServer", "add_%sServicer_to_server")
_NAMED_IN_A_CALL = r"(?:addService|@Grpc\w+)\([^,;]{0,200}?\b%s(?:Service)?\b"
_SERVER_NAME = re.compile(r"(?:Servicer|Service|Server|Impl)$")


def servers_of(r: Evaluator, rpc: Decl) -> list[Decl]:
    service, names = r.parent(rpc).name, grpc.spellings(rpc.name)
    namesakes = (relatives.declaration_of(r, it.id) for name in names for it in r.sources.symbols_named(name))
    found = [each for each in namesakes if each and _serves(r, each, service)]
    found += [handler for handler, rpcs in _handlers(r).items() if rpc in rpcs]
    return list(dict.fromkeys(found))


def rpcs_served(r: Evaluator, declaration: Decl) -> list[Decl]:
    spelt = grpc.rpcs_spelt(r, declaration.name)
    return _handlers(r).get(declaration) or [it for it in spelt if _serves(r, declaration, r.parent(it).name)]


def _serves(r: Evaluator, member: Decl, service: str) -> bool:
    """For a definition that is spelt like one of the service's rpcs."""
    unit = r.unit(member.file_id)
    if member.kind not in ("function", "method") or grpc.is_rpc(r, member) or grpc.is_generated(r, unit):
        return False
    holder, block = types.holder_of(r, member), r.parent(member)
    if block.kind == "impl":
        return any(grpc.last_names(unit, base).rpartition(".")[2] == service for base in block.bases)
    if holder is None or holder.kind in ("interface", "trait"):
        return False
    bases = [grpc.last_names(r.unit(it.file_id), base) for it in types.ancestry(r, holder) for base in it.bases]
    is_structural = r.rules(member).is_structural
    if is_structural:
        bases += [r.parent(each).name for each in relatives.overridden(r, member)]
    if any(grpc.is_named_after(service, _BASE, each) for each in bases):
        return True
    rivals = {r.parent(each).name for each in grpc.rpcs_spelt(r, member.name)}
    if any(grpc.is_named_after(rival, _BASE, each) for rival in rivals for each in bases):
        return False
    # With no base to tell by, it is enough that the service is registered beside it.
    if is_structural or _SERVER_NAME.search(holder.name):
        registering = (it for name in _REGISTRATIONS for it in r.sources.files_listing(name % service))
        if any(r.unit(each).folder == unit.folder and not grpc.is_generated(r, r.unit(each)) for each in registering):
            return True
    is_marked = any(each.startswith("Grpc") for each in member.decorators)
    if is_marked and holder.name == service:
        return True
    text = r.sources.text(unit.id) if is_marked or holder.kind == "object" or _SERVER_NAME.search(holder.name) else ""
    return re.search(_NAMED_IN_A_CALL % service, text) is not None


def _handlers(r: Evaluator) -> dict[Decl, list[Decl]]:
    """The functions, of any name, in calls such as `addService(Catalog.service, {getItem: find})`, with their rpcs."""
    return r.once("gRPC handlers", dict[Decl, list[Decl]](), _find_handlers, r)


def _find_handlers(r: Evaluator) -> dict[Decl, list[Decl]]:
    found: dict[Decl, list[Decl]] = {}
    for unit in map(r.unit, r.sources.files_listing("addService")):
        services = {it.position: _service_given(unit, it) for it in unit.declarations if it.kind == "object"}
        for entry in (each for each in unit.declarations if services.get(each.parent)):
            rpcs = [it for it in grpc.rpcs_spelt(r, entry.name) if r.parent(it).name in services[entry.parent]]
            for handler in [entry] if entry.symbol_id else _functions(r, unit, entry.value):
                found.setdefault(handler, []).extend(rpcs)
    return found


def _service_given(unit: Unit, handlers: Decl) -> list[str]:
    """What the service may be called, if this object is the second argument of `addService`."""
    for row in (unit.rows[each] for each in handlers.bases):
        if isinstance(row, e.ArgumentOf) and row.earlier and grpc.last_names(unit, row.callee).endswith("addService"):
            name = grpc.last_names(unit, row.earlier[0]).removesuffix(".service").rpartition(".")[2]
            return [name, name.removesuffix("Service")]
    return []


def _functions(r: Evaluator, unit: Unit, expression: Expr) -> list[Decl]:
    row = unit.rows[expression]
    if isinstance(row, e.Inferred | e.Held):
        return _functions(r, unit, row.operand)
    if isinstance(row, e.CallOf):
        callee = unit.rows[row.callee]
        return _functions(r, unit, callee.receiver) if isinstance(callee, e.Member) and callee.name == "bind" else []
    return [each for each in r.bind(unit, expression).declarations if each.symbol_id]
