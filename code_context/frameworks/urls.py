"""Match a URL to a route's path, whichever framework's way its parameters are written in."""

import re
from collections.abc import Iterator
from functools import lru_cache

# In a URL, it stands for a part that is known only when the program runs.
HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"

_PARAMETER = re.compile(
    r"""\(\?P?<\w+>(?:[^()]|\([^()]*\))*\) | <(?:(?P<type>\w+):)?\w+> | \{[^{}]*\} | \[+[^\]]*\]+ | :[A-Za-z_]\w*\??
    | \*\w* | \([^()]*\)""",
    re.VERBOSE,
)
_TAKES_SLASHES = re.compile(r"<path:|\{\*|\{\w+:path\}|\[+\.\.\.|\*|\(.*\.[*+]")
_BY_TYPE = {"int": r"\d+", "uuid": r"[0-9a-fA-F-]{36}", "slug": r"[\w-]+"}
# How callers write a part that they fill in, and how people type one.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdv]|\$?\{[^{}]*\}|<[\w:]+>|(?<=/):[A-Za-z_]\w*|\[\w+\]")
_ANY_PART = r"""(?>["'`]\s*[+.][^/]*|(?:\{[^/}]*\}|<%[^/>]*>|[^/\s"'`])+)"""
_ORIGIN = re.compile(rf"(?:https?:)?//[^/]*|{HOLE}+(?=/)")
# Hosts that can only be the project's own: this machine, a name on its network, or one reserved for tests.
_OWN_HOST = re.compile(r"[^.]*|127\..*|0\.0\.0\.0.*|(?:.*\.)?(?:localhost|local|test|example(?:\.\w+)?)(?::.*)?")
# `(/:page)`, `/{page?}`, `/:page?` and `/[[page]]`.
_OPTIONAL = re.compile(r"\((?P<group>[/.]?[\w/]*[:*]\w[^()]*)\)|/(?P<part>\{[^{}/]*\?\}|:\w+\?|\[\[[^\]]*\]\])")
_MOST_OPTIONAL = 4
_WORD = re.compile(r"[A-Za-z][\w-]+")


def url_path(url: str) -> str:
    """Without its origin, query and fragment, and with a `HOLE` for each placeholder."""
    url = _PLACEHOLDER.sub(HOLE, url)
    origin = _ORIGIN.match(url)
    return re.split(r"[?#]", url[origin.end() if origin else 0 :], maxsplit=1)[0]


def is_foreign(url: str) -> bool:
    """Whether it names a host that may be someone else's."""
    host = re.match(r"(?:https?:)?//([^/]*)", url)
    return host is not None and not _OWN_HOST.fullmatch(host[1])


@lru_cache(4096)
def url_pattern(route: str, ignores_case: bool = False) -> re.Pattern[str]:
    """It leaves out the slashes at both ends, on which callers and frameworks often differ."""
    return re.compile("|".join(map(_exactly, variants(route))), re.IGNORECASE if ignores_case else 0)


@lru_cache(65536)
def required_words(route: str) -> tuple[str, ...]:
    """In lower case. Looking for them in a URL is much quicker than making the route's pattern."""
    return tuple(fixed_words(variants(route)[-1].lower()))


def variants(route: str, start: int = 0, most: int = _MOST_OPTIONAL) -> list[str]:
    """The route with and without each of its optional parts."""
    optional = _OPTIONAL.search(route, start) if most else None
    if not optional:
        return [route.replace("//", "/")]
    before, after = route[: optional.start()], route[optional.end() :]
    kept = before + (optional["group"] or optional[0])
    resume = start if optional["group"] else len(kept)  # A group may stand inside another.
    return list(dict.fromkeys([*variants(kept + after, resume, most - 1), *variants(before + after, start, most - 1)]))


def _exactly(route: str) -> str:
    route, parts, start = route.removesuffix("/?").strip("/"), [], 0
    for parameter in _PARAMETER.finditer(route):
        value = ".+" if _TAKES_SLASHES.match(parameter[0]) else _BY_TYPE.get(parameter["type"], "[^/]+")
        parts += [re.escape(route[start : parameter.start()].replace("\\", "")), f"(?:{value}|{HOLE}+)"]
        start = parameter.end()
    return "".join([*parts, re.escape(route[start:].replace("\\", ""))])


def endings_in(text: str, route: str, ignores_case: bool) -> Iterator[re.Match[str]]:
    """Finds a path in text by its last two fixed parts and what is between and after them, whatever base it has."""
    parts = _PARAMETER.sub(lambda it: it[0].replace("/", ""), route.removesuffix("/?")).strip("/").split("/")
    fixed = [at for at, part in enumerate(parts) if fixed_words(part)]
    if not fixed:
        return iter(())
    ending = parts[fixed[-2:][0] :]
    # Without its slash, `"stories/form"` is rather the name of a file than `stories/:id`.
    start = r"""(?:/|["'`](?![\w-]+/[A-Za-z_]))""" if len(fixed) == 1 else """[/"'`]"""
    body = "/".join(_ANY_PART if _PARAMETER.search(it) else re.escape(it) for it in ending)
    longer = "" if any(map(_TAKES_SLASHES.match, ending)) else r"|/[\w{$#:<%]"
    return re.finditer(rf"{start}{body}(?![\w-]{longer})", text, re.IGNORECASE if ignores_case else 0)


@lru_cache(4096)
def fixed_length(route: str) -> int:
    """Of two routes that fit a URL, the one with more fixed text is the one that answers."""
    return len(_PARAMETER.sub("", route).strip("/")) + len(re.findall(r"<(?:int|uuid):", route))


def fixed_words(route: str) -> list[str]:
    return _WORD.findall(_PARAMETER.sub("/", route))


def telling_words(route: str, ignores_case: bool) -> list[str]:
    """Any URL of the route holds one of these."""
    last = [word for each in variants(route) for word in fixed_words(each)[-1:]]
    return list(dict.fromkeys([*last, *(word.lower() for word in last if ignores_case)]))


def is_same_shape(route: str, typed: str) -> bool:
    return _PARAMETER.sub(HOLE, route).strip("/") == url_path(typed).strip("/")


def allows(methods: str, method: str) -> bool:
    """`methods` is a route's. An empty `method` is one that is not known."""
    return not method or not {method, "ANY", "RESOURCE"}.isdisjoint(methods.split("|"))
