"""A type's bases at any depth, and the members that it has from them."""

from code_context.analysis.links import Links
from code_context.facts.kinds import TYPE_KINDS
from code_context.search import lookup
from code_context.store.index import Index, SymbolRow

_MOST_HOLDERS = 5


def ancestors(links: Links, symbol: SymbolRow) -> list[SymbolRow]:
    """The nearest first."""
    lineage, seen = [symbol], {symbol}
    for each in lineage:
        bases = [it for it in links.bases(each) if it not in seen]
        lineage += bases
        seen.update(bases)
    return lineage[1:]


def inherited_definitions(index: Index, text: str) -> list[SymbolRow]:
    """What `Page.save` names if only a base of `Page` defines it."""
    query = lookup.parse_symbol(text)
    if not query.qualifiers or query.path or not (members := index.symbols_named(query.name)):
        return []
    holders = [it for it in lookup.definitions(index, ".".join(query.qualifiers)) if it.kind in TYPE_KINDS]
    links, found = Links(index), list[SymbolRow]()
    for holder in holders[:_MOST_HOLDERS]:
        by_base = ([it for it in members if it.parent_id == base.id] for base in ancestors(links, holder))
        found += next(filter(None, by_base), [])
    return list(dict.fromkeys(found))
