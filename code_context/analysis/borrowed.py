"""Find the definitions in sibling projects that a typed name means in the project that depends on them."""

from typing import NamedTuple

from code_context import limits
from code_context.analysis.installed import Libraries
from code_context.analysis.library_symbols import LibraryLookup
from code_context.analysis.links import Links
from code_context.analysis.project_sources import mounted_symbol
from code_context.analysis.siblings import Siblings
from code_context.binding.sources import mount_of
from code_context.indexing.neighbours import neighbours_of
from code_context.indexing.project import Snapshot
from code_context.languages.dealings import PACKAGINGS
from code_context.search import lookup
from code_context.store.index import SymbolRow


class Borrowed(NamedTuple):
    provider: Snapshot
    symbol: SymbolRow  # As its own index has it.


def borrowed_definitions(snapshot: Snapshot, text: str) -> list[Borrowed]:
    """What the project's uses of a name are bound to. If it has none, what its providers define under that name."""
    neighbours = neighbours_of(snapshot)
    if not neighbours or not neighbours.others:
        return []
    siblings = Siblings(snapshot, neighbours, set(neighbours.others))
    providers = {it.project: it for family in PACKAGINGS for it in siblings.providers(family)}
    if not providers:
        return []
    query = lookup.parse_symbol(text)
    defined = [Borrowed(each, it) for each in providers.values() for it in lookup.definitions(each.index, text)]
    links = Links(snapshot.index, limits.ANALYSIS_SECONDS, [siblings, Libraries(snapshot)])
    bound = []
    for each in (it for binding in LibraryLookup(links).bindings(query.name) for it in binding.declarations):
        if (mount := mount_of(each.file_id)) and each.symbol_id and (provider := siblings.snapshot_at(mount)):
            bound.append(
                Borrowed(provider, mounted_symbol(links.wide().sources_of(mount).symbol(each.symbol_id), -mount))
            )
    if query.qualifiers or query.path:
        return _distinct(defined)
    return _distinct(bound or [it for it in defined if not links.files_using([query.name]) and _is_published(it)])


def _is_published(found: Borrowed) -> bool:
    return found.provider.index.files[found.symbol.file_id].role == "source"


def _distinct(found: list[Borrowed]) -> list[Borrowed]:
    """Leave out the further overloads and parts of one definition."""
    by_place = {(it.provider.project, it.symbol.file_id, it.symbol.qualified_name): it for it in reversed(found)}
    return list(by_place.values())[::-1]
