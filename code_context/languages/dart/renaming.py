"""Renaming in Dart, where an underscore keeps a name inside its library."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.binding.library import words
from code_context.facts.kinds import TYPE_KINDS
from code_context.facts.pairs import Pair, PairForm
from code_context.languages.dart.nodes import code_in, cut, split
from code_context.languages.dart.patterns import variable_in
from code_context.languages.renaming import Renaming, nodes_of, pair_of

_NO_TYPE_NAMES = words(
    """abstract as covariant deferred dynamic export extension external factory Function get implements import interface
    late library mixin operator part required set static typedef"""
)


def _objection(_old: str, new: str, kind: str) -> str | None:
    return (
        "it is a built-in identifier, which no type can have" if kind in TYPE_KINDS and new in _NO_TYPE_NAMES else None
    )


def _fields_of_patterns(root: Node, source: bytes) -> Iterator[Pair]:
    """`Point(:var x)` is short for `Point(x: var x)`."""
    for pattern in nodes_of(root, "object_pattern"):
        for field in split(cut(code_in(pattern), "(")[1], ","):
            label, inner = cut(field, ":")
            variable = variable_in(inner)
            if variable is None or field[0].start_point[0] != variable.start_point[0]:
                continue
            between = source[inner[0].start_byte : variable.start_byte].decode(errors="replace").replace("%", "%%")
            form = PairForm(f"%(key)s: {between}%(value)s", f":{between}%(key)s", declares=True)
            yield pair_of(
                source, (field[0].start_byte, variable.end_byte), label[0] if label else variable, variable, form
            )


def _file_stem(type_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type_name).lower()


def _generated_names(name: str, holder: str) -> list[str]:
    """What `json_serializable`, `freezed` and `mockito` call their code for a class, and a widget its state."""
    if holder or not name[:1].isupper():
        return []
    return [f"_${name}", f"_${name}FromJson", f"_${name}ToJson", f"Mock{name}", f"_{name}State"]


RENAMING = Renaming(
    name=re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*"),
    reserved=words(
        """_ assert break case catch class const continue default do else enum extends false final finally for if in is
        new null rethrow return super switch this throw true try var void while with"""
    ),
    objection=_objection,
    fixed_members=re.compile(r"operator\b.*|toString|hashCode|runtimeType|noSuchMethod|call"),
    fixed_names=re.compile(r"main"),
    override_mark=re.compile(r"^override$"),
    file_stem=_file_stem,
    imports_by_path=True,
    pairs=_fields_of_patterns,
    echoes=_generated_names,
)
