"""What a rename must know of a language: which names it allows, and what else hangs on a name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from code_context.facts.pairs import Pair, PairForm
from code_context.languages.conventions import NOTHING, Pattern

IDENTIFIER = re.compile(r"[^\W\d]\w*")
WITH_DOLLARS = re.compile(r"(?!\d)[\w$]+")
OVERRIDE_MODIFIER = re.compile(r"\boverride\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Renaming:
    name: Pattern = IDENTIFIER  # Matches the whole of a valid name.
    reserved: frozenset[str] = frozenset()
    reserved_for_members: frozenset[str] | None = None  # Where members may have more names than other things.
    # Given the old name, the new one and the definition's kind, why the new one would make it something else.
    objection: Callable[[str, str, str], str | None] | None = None
    # These match the whole of a name that the language itself calls: a member's, and another definition's.
    fixed_members: Pattern = NOTHING
    fixed_names: Pattern = NOTHING
    override_mark: Pattern = NOTHING  # Found in the signature, or a decorator, of a member that overrides another.
    # Given a method's name and signature, and its type's library bases, the standard interface that it serves.
    standard_interface: Callable[[str, str, Sequence[str]], str | None] | None = None
    serving_kinds: tuple[str, ...] = ("method",)  # The kinds of member that it is asked about.
    folder_private: Pattern = NOTHING  # Matches the start of a name that other folders cannot use.
    type_private: Pattern = NOTHING  # Likewise of a member's name that only its own type can.
    shares_parameters: Pattern = NOTHING  # Found in the signature of a type whose constructors must name its fields.
    # Given a type's name, the stem of the file that is named after it.
    file_stem: Callable[[str], str] = str
    imports_by_path: bool = False  # So a file may be named after any definition, in any style.
    needs_file: Pattern = NOTHING  # Found in the signature of a type that is not found in a file of another name.
    autoloaded: Pattern = NOTHING  # Likewise in the path of its file.
    # Found in the text before a local's name, if that line makes it local above itself too.
    hoisting: Pattern = NOTHING
    has_snake_case: bool = False  # Its members' names join their words with underscores.
    # Given a tree and its source, the places that have a shorthand, or could have.
    pairs: Callable[[Node, bytes], Iterable[Pair]] | None = None
    # Given a name and that of its type, if any, other names that tools tie to it.
    echoes: Callable[[str, str], Sequence[str]] | None = None
    keys_operator: str | None = None  # It makes a type whose values are the names of another type's members.
    tag_name: Callable[[str], str] | None = None  # Given a class's name, what markup may call it.
    # Given a source and the span of a name in a string, whether the program may look that name up as it runs.
    is_looked_up: Callable[[bytes, int, int], bool] | None = None
    # Given a source and an offset in a comment or a string, whether that is in an example that tests run.
    is_example: Callable[[bytes, int], bool] | None = None


def nodes_of(root: Node, *types: str) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        waiting += node.named_children


def pair_of(source: bytes, span: tuple[int, int], key: Node, value: Node, form: PairForm) -> Pair:
    names = (source[each.start_byte : each.end_byte].decode(errors="replace") for each in (key, value))
    return Pair(*span, key.start_byte, value.start_byte, next(names), next(names), form)
