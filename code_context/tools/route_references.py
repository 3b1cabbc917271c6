"""What `find_references` lists for a route: its callers, and the other lines that hold its path."""

from code_context.analysis.accounts import Account, RankedMention
from code_context.analysis.likelihood import Likelihood
from code_context.analysis.links import Reference, References
from code_context.analysis.mentions import Mention, holders
from code_context.analysis.requests import Requests
from code_context.analysis.routes import Route
from code_context.analysis.url_matches import holds_url, ignores_case
from code_context.frameworks import urls
from code_context.search.text import FileFilter
from code_context.store.index import Index

_LONGEST_LINE = 2000


def callers_of(index: Index, requests: Requests, routes: list[Route], keeps: FileFilter) -> References:
    found = []
    for call in (each for route in routes for each in requests.callers(route, keeps)):
        owner = index.symbol_at(call.file_id, call.line)
        found.append(Reference(call.file_id, call.line, 0, "call", call.certainty, owner.id if owner else None))
    return References(found, [], len(requests.unexamined), 0, [], [], [])


def path_mentions(
    index: Index, requests: Requests, routes: list[Route], callers: References, keeps: FileFilter
) -> Account:
    """Links, forms, docs and calls that were not recognised: any line with the path from its last fixed word on."""
    account = Account()
    listed = {(it.file_id, it.line) for it in callers.found} | requests.settled_lines()
    for route in routes:
        for word in urls.telling_words(route.path, ignores_case(route)):
            for holder in holders(index, word, keeps):
                for line, start, offsets in holder.lines():
                    data = holder.data[max(start, offsets[0] - _LONGEST_LINE) : offsets[0] + _LONGEST_LINE]
                    text = data.partition(b"\n")[0].decode(errors="replace")
                    if (holder.file.id, line) not in listed and holds_url(text, route, requests.routes):
                        mention = Mention(holder.file.id, line, offsets[0] - start, holder.kind_at(offsets[0]))
                        is_prose = mention.kind in ("docs", "comment")
                        account.mentions[holder.file.id, line] = RankedMention(mention, Likelihood(not is_prose, 0))
    return account
