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
    exchange goto NewRequestWithContext HttpRequestMessage EventSource""".split()  # noqa: SIM905
)
# What projects call their own wrappers, which may add a base URL and choose the method.
_WRAPPERS = re.compile(r"\w*(?:[fF]etch|[rR]equest|[aA]pi|[hH]ttp)(?:er|Json|JSON|Call|Client)?|fetchWith\w+|client")
# Hooks that wrap a query library, such as `useUpdateQuery("/carts")`. The name tells what they do.
_HOOK = re.compile(r"use\w*(?:Query|Mutation)")
_WRITING_HOOK = re.compile(r"Update|Create|Save|Post|Put|Patch|Mutation")
_BASE_LABELS = ("baseURL", "baseUrl", "base_url", "prefixUrl")
_URL_LABELS = ("url", "uri", "path")
_METHOD_LABELS = ("method", "type")


class Sending(NamedTuple):
    method: str  # Empty if it is not known.
    url: Term
    may_add_base: bool  # It goes through a client or a wrapper, which may put something before the URL.
    writes: bool = False  # The method is not known, but it is not GET.


def sending(call: CallTerm) -> Sending | None:
    """What a call would send, if it turns out to have a URL there."""
    if call.is_annotation or not call.arguments:
        return None
    if call.name == "uri" and isinstance(chosen := call.receiver, CallTerm):  # As in `client.post().uri("/a")`.
        named = _method_in(chosen.arguments[0].value) if chosen.arguments else chosen.name.upper()
        return Sending(named if named.lower() in VERBS else "", call.arguments[0].value, may_add_base=True)
    first = call.arguments[0].value
    if _HOOK.fullmatch(call.name) and isinstance(first, TextTerm):
        method = "DELETE" if "Delete" in call.name else "" if _WRITING_HOOK.search(call.name) else "GET"
        return Sending(method, first, may_add_base=True, writes=not method)
    by_verb = _BY_VERB.fullmatch("delete" if call.name == "del" else call.name)
    is_wrapper = call.name not in _SENDERS and _WRAPPERS.fullmatch(call.name) is not None
    options = _options(call)
    given = _option(options, _METHOD_LABELS)
    if not by_verb and not is_wrapper and call.name not in _SENDERS:
        # A generated client passes both in a map, to a function of any name.
        url = _option(options, ("url",))
        return Sending(_method_in(given), url, may_add_base=True) if url and _method_in(given) else None
    plain = [each.value for each in call.arguments if not each.key]
    if call.name == "exchange":  # Spring's takes the method after the URL.
        given = next(iter(plain[1:]), None)
    before = next((at for at, each in enumerate(plain[:2]) if _method_in(each)), None)
    if before is not None and not by_verb and call.name != "exchange":
        given, plain = plain[before], plain[before + 1 :]
    written = next((it for it in plain[:1] if isinstance(it, TextTerm) and "/" in (it.literal or "/")), None)
    url = written or _option(options, _URL_LABELS[:1]) or (None if _is_map(plain[:1]) else next(iter(plain), None))
    url = url or _option(options, _URL_LABELS)
    if url is None:
        return None
    if by_verb:
        method = by_verb[1].upper()
    elif given:
        method = _method_in(given)
    else:
        method = "" if any(map(_may_hold_method, plain[1:2])) else "GET"
    return Sending(method, url, is_wrapper or call.receiver is not None)


def base_url(client: Term) -> Term | None:
    """What a client is told when it is made, as in `axios.create({baseURL: "/api"})`."""
    return _option(_options(client), _BASE_LABELS) if isinstance(client, CallTerm) else None


def _options(call: CallTerm) -> list[Labelled]:
    maps = (it.value.items for it in call.arguments if isinstance(it.value, GroupTerm))
    return [it for items in (call.arguments, *maps) for it in items if it.key]


def _is_map(terms: list[Term]) -> bool:
    return any(isinstance(it, GroupTerm) and any(each.key for each in it.items) for it in terms)


def _may_hold_method(options: Term) -> bool:
    """They are a variable, or a map with `method` in shorthand or with another map spread into it."""
    if isinstance(options, GroupTerm):
        shorthands = (it.value for it in options.items if not it.key)
        return any(not isinstance(it, NameTerm) or it.text not in ("headers", "body", "signal") for it in shorthands)
    return isinstance(options, NameTerm | CallTerm)


def _option(options: list[Labelled], labels: tuple[str, ...]) -> Term | None:
    return next((each.value for each in options if each.label in labels), None)


def _method_in(term: Term | None) -> str:
    word = (
        term.literal if isinstance(term, TextTerm) else term.text if isinstance(term, NameTerm) and term.owner else ""
    )
    verb = (word or "").lower().removeprefix("method")
    return verb.upper() if verb in VERBS else ""
