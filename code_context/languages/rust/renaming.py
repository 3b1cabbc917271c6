"""Renaming in Rust."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.binding.library import words
from code_context.facts.pairs import Pair, PairForm
from code_context.languages.renaming import Renaming, nodes_of, pair_of

_INITIALISER = PairForm("%(key)s: %(value)s", "%(key)s")
_SHORT_PATTERN = re.compile(rb"(?P<mode>(?:ref )?(?:mut )?)(?P<value>\w+)")
_LONG_PATTERN = re.compile(rb"(?P<key>\w+): " + _SHORT_PATTERN.pattern)
_DOC_LINE = re.compile(rb"\s*//[/!]")
_FENCE = re.compile(rb"\s*(?://[/!])?\s*```(.*)")
_NOT_RUN = re.compile(rb"ignore|text|toml|json|sh\b|bash|console|xml|none")


def _pairs(root: Node, source: bytes) -> Iterator[Pair]:
    for node in nodes_of(root, "shorthand_field_initializer", "field_initializer", "field_pattern"):
        if node.type == "field_pattern":
            yield from _pattern(source, *node.byte_range)
            continue
        value = node.named_children[-1]
        key = node.child_by_field_name("field") or value
        if value.type == "identifier":
            yield pair_of(source, (key.start_byte, value.end_byte), key, value, _INITIALISER)


def _pattern(source: bytes, start: int, end: int) -> Iterator[Pair]:
    """`ref total` is short for `total: ref total`."""
    if found := _LONG_PATTERN.fullmatch(source, start, end) or _SHORT_PATTERN.fullmatch(source, start, end):
        key, mode = "key" if "key" in found.re.groupindex else "value", found["mode"].decode()
        form = PairForm(f"%(key)s: {mode}%(value)s", f"{mode}%(key)s", declares=True)
        yield Pair(
            start, end, found.start(key), found.start("value"), found[key].decode(), found["value"].decode(), form
        )


def _is_doc_test(source: bytes, offset: int) -> bool:
    """Whether an odd number of fences stands above it in its doc comment."""
    start = end = source.rfind(b"\n", 0, offset) + 1
    if _DOC_LINE.match(source, start):
        while start and _DOC_LINE.match(source, above := source.rfind(b"\n", 0, start - 1) + 1, start):
            start = above
    else:
        start = max(source.rfind(b"/*!", 0, end), source.rfind(b"/**", 0, end))
        if start < 0 or source.find(b"*/", start, end) >= 0:
            return False
    fences = [fence[1] for line in source[start:end].split(b"\n") if (fence := _FENCE.match(line))]
    return len(fences) % 2 == 1 and not _NOT_RUN.search(fences[-1])


RENAMING = Renaming(
    reserved=words(
        """_ Self abstract as async await become box break const continue crate do dyn else enum extern false final fn
        for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super
        trait true try type typeof unsafe unsized use virtual where while yield"""
    ),
    fixed_names=re.compile(r"main"),
    has_snake_case=True,
    pairs=_pairs,
    is_example=_is_doc_test,
)
