"""The other ways in which code spells a word of a question: `ctx` for context, `parser` for parsing."""

import functools
import re

from code_context.search.words import stem

ABBREVIATED = 0.9
DERIVED = 0.8
SYNONYM = 0.55

_ABBREVIATIONS = """
    address addr | allocate alloc | application app | argument arg | array arr | asynchronous async | attribute attr
    authentication authenticate auth authn | authorization authorize auth authz | boolean bool | buffer buf
    button btn | calculate calc | callback cb | certificate cert | channel chan | character char | class cls
    column col | command cmd | compare comparison cmp | configuration config cfg conf | connection conn
    constant const | constructor ctor | context ctx | control ctl ctrl | convert conversion conv | copy cpy
    count cnt | current cur curr | database db | declaration decl | definition def | delete del | dependency dep
    descriptor desc fd | destination dst dest | dictionary dict | directory dir | document documentation doc
    element elem | environment env | error err | event evt | exception exc | execute exec | expression expr
    extension ext | filesystem fs | format fmt | function func fn | generate gen | header hdr | identifier id
    image img | implementation impl | index idx | information info | initialize init | integer int
    internationalization i18n | iterate iterator iter | length len | library lib | localization l10n
    manager mgr | maximum max | memory mem | message msg | minimum min | module mod | namespace ns | network net
    number num | object obj | operation op | option opt | package pkg | parameter param | password passwd pwd
    pointer ptr | position pos | previous prev | process proc | property prop | receive recv | reference ref
    regex regexp | repository repo | request req | response res resp | service svc | source src
    specification spec | standard std | statistics stats | string str | synchronous synchronize sync
    system sys | temporary temp tmp | template tmpl tpl | transaction tx txn | utility util | value val
    variable var | vector vec | version ver | websocket ws
"""
_SYNONYMS = """
    create make build construct new | delete remove drop | get fetch retrieve | find lookup search
    start begin launch | stop halt shutdown terminate | error exception failure | check validate verify
    save store persist | send emit dispatch | show display render print | load read | update modify
    directory folder | configuration settings options | serialize encode dump marshal
    deserialize decode parse unmarshal | run execute invoke call | add append insert register | helper utility
    merge combine | copy clone | cancel abort | clear reset | convert transform | argument parameter
    initialize setup | teardown cleanup | size length | raise throw
"""
_AGENT = re.compile(r"(.{3,}?)(?:er|or)")


@functools.lru_cache(maxsize=4096)
def spellings(term: str) -> dict[str, float]:
    """For a stemmed term: each other spelling, with how surely it means the same. Most occur in no project."""
    if not (term.isascii() and term.isalnum()):
        return {}
    found = dict.fromkeys(_groups(_SYNONYMS).get(term, ()), SYNONYM)
    found |= dict.fromkeys(_derivations(term), DERIVED)
    found |= dict.fromkeys(_groups(_ABBREVIATIONS).get(term, ()), ABBREVIATED)
    found.pop(term, None)
    return found


def _derivations(term: str) -> list[str]:
    """The stemmer keeps a verb apart from some of its nouns: pars and parser, log and logger, expir and expiri."""
    if doer := _AGENT.fullmatch(term):
        verb = doer[1]
        return [stem(f"{verb}ing"), stem(f"{verb}e")]
    if len(term) > 4 and term.endswith("i"):
        return [term[:-1], f"{term}er"]
    return [term + ending for ending in ("i", "er", "or", term[-1], f"{term[-1]}er")] if len(term) > 2 else []


@functools.cache
def _groups(table: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for group in re.split(r"[|\n]", table):
        terms = [stem(word) for word in group.split()]
        for term in terms:
            found.setdefault(term, []).extend(terms)
    return found
