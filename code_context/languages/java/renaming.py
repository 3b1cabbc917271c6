"""Renaming in Java."""

import re
from collections.abc import Sequence

from code_context.binding.library import words
from code_context.languages.renaming import WITH_DOLLARS, Renaming

_INTERFACES = {
    "Runnable": "run", "Thread": "run", "Callable": "call", "Comparable": "compareTo", "Comparator": "compare",
    "Iterable": "iterator", "Iterator": "hasNext next remove", "Closeable": "close", "AutoCloseable": "close",
    "Supplier": "get", "Consumer": "accept", "Function": "apply", "Predicate": "test",
    "Exception": "getMessage getCause", "RuntimeException": "getMessage getCause",
}  # fmt: skip


def _standard_interface(name: str, _signature: str, bases: Sequence[str]) -> str | None:
    """`@Override` is optional."""
    return next((it for it in bases if name in _INTERFACES.get(it.rpartition(".")[2], "").split()), None)


RENAMING = Renaming(
    name=WITH_DOLLARS,
    reserved=words(
        """_ abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native new null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile while"""
    ),
    fixed_members=re.compile(
        r"main|toString|equals|hashCode|finalize|clone|getClass|notify|notifyAll|serialVersionUID"
        r"|(?:read|write)(?:Object|Resolve|Replace)"
    ),
    override_mark=re.compile(r"^Override$"),
    standard_interface=_standard_interface,
    shares_parameters=re.compile(r"\brecord\b"),
    needs_file=re.compile(r"\bpublic\b"),
)
