"""Renaming in JavaScript and its dialects."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.binding.library import words
from code_context.facts.pairs import Pair, PairForm
from code_context.languages.renaming import OVERRIDE_MODIFIER, Renaming, nodes_of, pair_of

_ENTRY = PairForm("%(key)s: %(value)s", "%(key)s")
_PATTERN = _ENTRY._replace(declares=True)
_SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_OWN_TYPES = words("any bigint boolean never number object string symbol unknown")


def script_pairs(root: Node, source: bytes) -> Iterator[Pair]:
    for node in nodes_of(root, *_SHORTHANDS, "pair", "pair_pattern"):
        form = _PATTERN if node.type.endswith("pattern") else _ENTRY
        key, value = (node.child_by_field_name(field) or node for field in ("key", "value"))
        if value.type == "assignment_pattern":
            value = value.named_children[0]
        is_long = (key.type, value.type) == ("property_identifier", "identifier")
        if (node.type in _SHORTHANDS or is_long) and not _is_exported(node, source):
            yield pair_of(source, (key.start_byte, value.end_byte), key, value, form)


def _is_exported(entry: Node, source: bytes) -> bool:
    """`module.exports = { total }` exports a name as `export { total }` does, so the key changes with it."""
    assignment = entry.parent and entry.parent.parent
    target = assignment and assignment.child_by_field_name("left")
    return target is not None and source[target.start_byte : target.end_byte] == b"module.exports"


def _tag_name(name: str) -> str:
    """Markup knows a class `DatePicker` as `date-picker`, once some registry has converted its name."""
    return _WORD_START.sub("-", name).lower()


def _objection(old: str, new: str, kind: str) -> str | None:
    if old.startswith("#") != new.startswith("#"):
        return "a name with # is private, so both names must have it or neither"
    return "it is one of TypeScript's own types" if new in _OWN_TYPES and kind in ("interface", "type") else None


RENAMING = Renaming(
    name=re.compile(r"#?(?!\d)[\w$]+"),
    reserved=words(
        """arguments await break case catch class const continue debugger default delete do else enum eval export
        extends false finally for function if implements import in instanceof interface let new null package private
        protected public return static super switch this throw true try typeof undefined var void while with yield"""
    ),
    reserved_for_members=words("__proto__ prototype"),
    objection=_objection,
    fixed_members=re.compile(r"constructor|toString|toJSON|valueOf|then"),
    override_mark=OVERRIDE_MODIFIER,
    hoisting=re.compile(r"^\s*(?:const|let|var)\b[^=]*$"),
    imports_by_path=True,
    pairs=script_pairs,
    keys_operator="keyof",
    tag_name=_tag_name,
)
