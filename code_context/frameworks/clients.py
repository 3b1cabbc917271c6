"""The calls that send an HTTP request: `fetch`, axios and its like, generated clients, and test clients."""

import re
from typing import NamedTuple

from code_context.facts.sketch import CallTerm, GroupTerm, Labelled, NameTerm, Term, TextTerm
from code_context.frameworks.framework import VERBS

# `get`, and as clients vary it: `Get`, `getJson`, `GetAsync`, `getForObject`, `PostAsJsonAsync`.
_BY_VERB = re.compile(rf"\$?({'|'.join(VERBS)})(?:As|From|For)?(?:Json|Object|Entity|String)?(?:Async)?", re.IGNORECASE)
# These send GET unless they are given a method: before the URL, or among their options.
_SENDERS = frozenset(
    """fetch $fetch useFetch ofetch useSWR axios ky got ajax request Request open urlopen NewRequest call json visit
    goto NewRequestWithContext HttpRequestMessage EventSource""".split()  # noqa: SIM905
)
_URL_LABELS = ("url", "uri", "path")
_METHOD_LABELS = ("method", "type")


class Sending(NamedTuple):
    method: str  # Empty if it is not known.
    url: Term


def sending(call: CallTerm) -> Sending | None:
    """What a call would send, if it turns out to have a URL there."""
    if call.is_annotation or not call.arguments:
        return None
    by_verb = _BY_VERB.fullmatch(call.name)
    maps = (it.value.items for it in call.arguments if isinstance(it.value, GroupTerm))
    options = [it for items in (call.arguments, *maps) for it in items if it.key]
    given = _option(options, _METHOD_LABELS)
    if not by_verb and call.name not in _SENDERS:
        # A generated client passes both in a map, to a function of any name.
        url = _option(options, ("url",))
        return Sending(_method_in(given), url) if url and _method_in(given) else None
    plain = [each.value for each in call.arguments if not each.key]
    before = next((at for at, each in enumerate(plain[:2]) if _method_in(each)), None)
    if before is not None and not by_verb:
        given, plain = plain[before], plain[before + 1 :]
    url = _option(options, _URL_LABELS[:1]) or next(iter(plain), None) or _option(options, _URL_LABELS)
    if url is None:
        return None
    if by_verb:
        return Sending(by_verb[1].upper(), url)
    return Sending(_method_in(given) if given else "GET", url)


def _option(options: list[Labelled], labels: tuple[str, ...]) -> Term | None:
    return next((each.value for each in options if each.label in labels), None)


def _method_in(term: Term | None) -> str:
    word = (
        term.literal if isinstance(term, TextTerm) else term.text if isinstance(term, NameTerm) and term.owner else ""
    )
    verb = (word or "").lower().removeprefix("method")
    return verb.upper() if verb in VERBS else ""
