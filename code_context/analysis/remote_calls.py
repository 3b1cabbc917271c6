"""Links across a network: an rpc, the definitions that serve it, and the calls that reach them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from code_context import cancellation
from code_context.binding import relatives
from code_context.binding.resolver import Resolver
from code_context.binding.results import Certainty, Link, Reference, References, owner_id
from code_context.binding.units import Decl
from code_context.facts.packed import decode_uses
from code_context.frameworks import grpc, grpc_servers
from code_context.store.index import FileRow


class RpcName(NamedTuple):
    """As other projects know it."""

    name: str
    service: str
    full_service: str  # With its package.


def rpcs_behind(r: Resolver, declaration: Decl) -> list[Decl]:
    """The rpcs that a definition is, serves, or is a generated stub of. Each copy of a .proto file gives one."""
    if not grpc.is_in_use(r):
        return []
    if grpc.is_rpc(r, declaration):
        return [declaration, *relatives.counterparts(r, declaration)]
    spelt = grpc.rpcs_spelt(r, declaration.name)
    stubbed = [each for each in spelt if grpc.is_stub_member(r, declaration, r.parent(each).name)]
    return stubbed or grpc_servers.rpcs_served(r, declaration)


def servers(r: Resolver, declaration: Decl) -> list[Decl]:
    """Empty for anything but an rpc."""
    return grpc_servers.servers_of(r, declaration) if grpc.is_rpc(r, declaration) else []


def with_remote_uses(
    r: Resolver, target: Decl, own: References, keeps: Callable[[FileRow], bool], most_files: int
) -> References:
    """Add the clients; and to an rpc its servers, and to a server its rpc, since each must change with the other."""
    rpcs, files = rpcs_behind(r, target), r.sources.files
    if not rpcs:
        return own
    distinct = list({(r.parent(each).name, each.name): each for each in rpcs}.values())
    serving = [it for each in distinct for it in servers(r, each)]
    remote = [declaring(r, each) for each in (serving if target in rpcs else rpcs) if keeps(files[each.file_id])]
    # Which of several servers answers is settled when the client connects.
    has_rival = target in serving and any(it is not target and files[it.file_id].role != "test" for it in serving)
    examined, left_out = set[int](), set[int]()
    for rpc in distinct:
        for name in grpc.spellings(rpc.name):
            for file_id, packed in r.sources.listed_under(name).items():
                if not keeps(files[file_id]):
                    continue
                if r.deadline.is_past or (len(examined) >= most_files and file_id not in examined):
                    left_out.add(file_id)
                    continue
                examined.add(file_id)
                for each in clients(r, r.parent(rpc).name, file_id, packed):
                    certainty: Certainty = "possible" if has_rival else each.certainty
                    remote.append(each._replace(certainty=certainty, is_alias=name != target.name))
    found = {_place(it): it for it in (*remote, *own.found)}
    found |= {_place(it): it for it in remote if it.certainty == "resolved"}

    def others(references: list[Reference]) -> list[Reference]:
        return [each for each in references if _place(each) not in found]

    return References(
        found=sorted(found.values(), key=lambda it: (files[it.file_id].path, it.line, it.column)),
        elsewhere=[it for it in own.elsewhere if (it.file_id, it.line, it.column) not in found],
        unexamined=own.unexamined + len(left_out),
        examined=own.examined + len(examined),
        inherited=others(own.inherited),
        overriding=others(own.overriding),
        misfits=others(own.misfits),
    )


def _place(reference: Reference) -> tuple[int, int, int]:
    return reference.file_id, reference.line, reference.column


def declaring(r: Resolver, declaration: Decl) -> Reference:
    line, column, length = r.unit(declaration.file_id).places.symbols[declaration.position]
    return Reference(declaration.file_id, line, column, "declaration", "resolved", declaration.symbol_id, length, True)


def clients(r: Resolver, service: str, file_id: int, packed: bytes) -> Iterator[Reference]:
    unit = r.unit(file_id)
    for use in decode_uses(packed):
        cancellation.check()
        if certainty := grpc.client_certainty(r, unit, use, service):
            yield Reference(file_id, use.line, use.column, use.kind, certainty, owner_id(file_id, use), use.length)


def remote_links(r: Resolver, file_id: int) -> list[Link]:
    """A file's calls of rpcs."""
    if not grpc.is_in_use(r):
        return []
    found: dict[tuple[int, int], Link] = {}
    here = r.unit(file_id).path
    for name, packed in r.sources.uses_in(file_id):
        for rpc in grpc.nearest_copies(r, grpc.rpcs_spelt(r, name), here):
            for it in clients(r, r.parent(rpc).name, file_id, packed):
                if it.certainty == "resolved" or (it.line, it.column) not in found:
                    link = Link(it.line, it.column, name, it.kind, it.certainty, it.owner_id, (rpc.symbol_id,), 1)
                    found[it.line, it.column] = link
    return list(found.values())
