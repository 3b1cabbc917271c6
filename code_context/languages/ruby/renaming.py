"""Renaming in Ruby, where a name's first characters say what it is."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.binding.library import words
from code_context.facts.pairs import Pair, PairForm
from code_context.languages.renaming import Renaming, nodes_of, pair_of

_ENTRY = PairForm("%(key)s: %(value)s", "%(key)s:", is_recent=True)
_SORTS = {"@@": "a class variable", "@": "an instance variable", "$": "a global"}


def _pairs(root: Node, source: bytes) -> Iterator[Pair]:
    for node in nodes_of(root, "pair"):
        key, value = node.named_children[0], node.named_children[-1]
        if key.type == "hash_key_symbol" and value.type in ("hash_key_symbol", "identifier"):
            yield pair_of(source, node.byte_range, key, value, _ENTRY)


def _sort_of(name: str) -> str:
    plain = "a constant" if name[:1].isupper() else "a setter" if name.endswith("=") else "a method"
    return next((sort for sigil, sort in _SORTS.items() if name.startswith(sigil)), plain)


def _objection(old: str, new: str, kind: str) -> str | None:
    if kind != "method" and new.endswith(("?", "!")):
        return "only a method's name can end so"
    return None if _sort_of(old) == _sort_of(new) else f"it would make {_sort_of(new)} of {_sort_of(old)}"


def _file_stem(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


RENAMING = Renaming(
    name=re.compile(r"(?:@@?|\$)?[^\W\d]\w*[?!=]?"),
    reserved=words(
        """BEGIN END alias and begin break case class def defined? do else elsif end ensure false for if in module next
        nil not or redo rescue retry return self super then true undef unless until when while yield"""
    ),
    objection=_objection,
    fixed_members=re.compile(
        r"initialize(?:_copy)?|to_(?:s|str|a|ary|h|hash|proc)|inspect|hash|eql\?|method_missing|respond_to_missing\?"
        r"|included|extended|inherited|prepended"
    ),
    file_stem=_file_stem,
    autoloaded=re.compile(r"(?:^|/)app/"),
    has_snake_case=True,
    pairs=_pairs,
)
