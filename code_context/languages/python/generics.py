"""Python's `TypeVar`: a variable that stands for a type parameter of each class or function that mentions it."""

import re

from tree_sitter import Node

from code_context.facts.declarations import Declaration
from code_context.languages.python.expressions import PythonExpressions

_WORD = re.compile(rb"(?<![\w.])[A-Za-z_]\w*")
_LISTED = re.compile(rb"\b(?:Generic|Protocol)\[([\w\s,]*)\]")
_MAKES_ONE = re.compile(rb"(?:\w+\.)?TypeVar\(")


class PythonGenerics(PythonExpressions):
    type_variables: frozenset[bytes] = frozenset()  # Those that the file has declared so far.

    def note_type_variable(self, target: Node, value: Node) -> None:
        if _MAKES_ONE.match(self.source, value.start_byte):
            self.type_variables |= {self.text(target)}

    def generic_class(self, position: int, bases: Node | None) -> None:
        """Whatever `Generic[...]` lists is a type variable, even one that is imported."""
        text = self.text(bases) if bases else b""
        listed = _LISTED.search(text)
        own = {self.declarations[each].name.encode() for each in self.declarations[position].type_parameters}
        words = _WORD.findall(listed[1]) if listed else [it for it in _WORD.findall(text) if it in self.type_variables]
        self._declare(position, [it for it in words if it not in own and it not in self.locals])

    def generic_function(self, position: int, node: Node, receiver: Node | None) -> None:
        """A variable that `receiver` is annotated with is the older way to write `Self`."""
        body = node.child_by_field_name("body")
        if not self.type_variables or body is None or node.type == "lambda":
            return
        annotation = receiver and receiver.child_by_field_name("type")
        for name in _WORD.findall(self.text(annotation)) if annotation else ():
            is_whole = annotation and re.fullmatch(rb"\W*(?:[\w.]*[Tt]ype\[)?\W*%s\W*" % name, self.text(annotation))
            if is_whole and name in self.type_variables and name not in self.stand_ins:
                self.stand_ins = {**self.stand_ins, name: self.this}
        words = _WORD.findall(self.source, node.start_byte, body.start_byte)
        self._declare(position, [it for it in words if it in self.type_variables and it not in self.stand_ins])

    def _declare(self, holder: int, names: list[bytes]) -> None:
        for name in dict.fromkeys(names):
            # The variable holds its bound.
            parameter = Declaration(self.spelling(name), "type_parameter", self.scope, ("local",))
            parameter.bases = (self.lookup(name),)
            position = self.add(parameter)
            self.declarations[holder].type_parameters += (position,)
            self.stand_ins = {**self.stand_ins, name: self.declared(position)}
