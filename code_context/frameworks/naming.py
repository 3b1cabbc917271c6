"""The record that stands for the names that one framework makes, and the helpers that those records share.

Such names only promote lines. Whatever a framework's module misses is still listed, as `possible` or as a mention.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from code_context.binding import outside, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.values import Value
from code_context.facts.uses import Use
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker


@dataclass(frozen=True, slots=True, kw_only=True)
class Naming:
    languages: tuple[str, ...]  # Of the files that `addition` reads.
    version: int  # Raise it whenever `addition` would record something else for the same text.
    addition: Addition
    customs: Customs


def uses_named(walker: Walker, root: Node, names: Iterable[bytes]) -> Iterator[tuple[bytes, Use, Node]]:
    """The uses that the walk found of these names, each with the node of its name."""
    for name in sorted(walker.uses.keys() & names):
        for use in walker.uses[name].copy():
            point = (use.line - 1, use.column)
            if node := root.descendant_for_point_range(point, (point[0], point[1] + use.length)):
                yield name, use, node


def giving(found: Binding, value: Value) -> Binding:
    """A name that the framework makes is a use of the declarations that it is made from, with a value of its own."""
    return found._replace(hits=tuple(hit._replace(gives=value) for hit in found.hits))


def camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def library_bases(r: Evaluator, value: v.OfType) -> list[v.LibraryObject]:
    lineage = types.lineage(r, value)
    installed = [it.declaration for it in lineage.types if outside.is_installed(r, it.declaration)]
    return [
        *(v.LibraryObject(it.name, (), outside.qualifier_of(it), is_standard=False) for it in installed),
        *(each for each in lineage.others if isinstance(each, v.LibraryObject)),
    ]
