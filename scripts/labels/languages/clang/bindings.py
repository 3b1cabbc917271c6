"""Print what clang binds each name under the current folder to, as `Answers`. The arguments are the compiler's flags.

A source file that does not compile, as one for another platform does not, is left out.
"""

import ctypes
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clang import cindex
from clang.cindex import Cursor, Diagnostic, Index, SourceLocation, SourceRange, TokenKind, TranslationUnit, conf
from clang.cindex import CursorKind as Kind

# Constructors and operators are left out, since most of their uses name nothing.
KINDS = {
    Kind.CXX_METHOD: "method",
    Kind.FUNCTION_DECL: "function",
    Kind.FUNCTION_TEMPLATE: "function",
    Kind.FIELD_DECL: "field",
    Kind.VAR_DECL: "variable",
    Kind.ENUM_CONSTANT_DECL: "constant",
    Kind.MACRO_DEFINITION: "macro",
    **dict.fromkeys((Kind.CLASS_DECL, Kind.STRUCT_DECL, Kind.UNION_DECL, Kind.CLASS_TEMPLATE), "class"),
    **dict.fromkeys((Kind.ENUM_DECL, Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL), "type"),
}
FUNCTIONS = (Kind.CXX_METHOD, Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CONSTRUCTOR, Kind.DESTRUCTOR)
BODIES = (*FUNCTIONS, Kind.CONVERSION_FUNCTION, Kind.LAMBDA_EXPR)
REFERENCES = (
    *(Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.NAMESPACE_REF, Kind.MEMBER_REF, Kind.VARIABLE_REF),
    *(Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.MACRO_INSTANTIATION),
)


class Place(NamedTuple):
    path: str
    line: int
    column: int


def place_of(location: SourceLocation) -> Place | None:
    """Where it is spelt, which may be in a macro's argument or body. None outside the project."""
    file, line, column = cindex.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
    conf.lib.clang_getSpellingLocation(location, ctypes.byref(file), ctypes.byref(line), ctypes.byref(column), None)
    if not file:
        return None
    path = os.path.normpath(cindex.File(file).name)
    return None if path.startswith(("/", "..")) else Place(path, line.value, column.value)


def overridden(method: Cursor) -> list[str]:
    found, count = ctypes.POINTER(Cursor)(), ctypes.c_uint()
    conf.lib.clang_getOverriddenCursors(method, ctypes.byref(found), ctypes.byref(count))
    return [found[at].get_usr() for at in range(count.value)]


class Reader:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.names: dict[Place, str] = {}  # Every identifier, even in a branch that the preprocessor drops.
        self.declared: dict[Place, str] = {}  # The key of what each declares.
        # The place and key of what each name means. A member of a template's instance has a key of its own, but the
        # place of the template's member.
        self.targets: dict[Place, set[tuple[Place | None, str]]] = {}
        self.definitions: dict[Place, tuple[str, str, str, str, int, list[str]]] = {}

    def read(self, unit: TranslationUnit) -> None:
        paths = {unit.spelling, *(it.include.name for it in unit.get_includes())}
        new = {it for it in paths if not it.startswith("/") and os.path.normpath(it) not in self.files}
        for path in new:
            self.files.add(os.path.normpath(path))
            ends = (SourceLocation.from_offset(unit, unit.get_file(path), at) for at in (0, Path(path).stat().st_size))
            for token in unit.get_tokens(extent=SourceRange.from_locations(*ends)):
                if token.kind == TokenKind.IDENTIFIER and (place := place_of(token.location)):
                    self.names[place] = token.spelling
        for cursor in unit.cursor.get_children():
            if cursor.location.file and cursor.location.file.name in new:
                self._walk(cursor)

    def _walk(self, top: Cursor) -> None:
        pending = [(top, False)]
        while pending:
            cursor, is_local = pending.pop()
            try:
                kind = cursor.kind
            except ValueError:  # The bindings lack some kinds of attribute.
                continue
            if kind in REFERENCES:
                self._reference(cursor)
            elif kind.is_declaration() or kind == Kind.MACRO_DEFINITION:
                self._declaration(cursor, is_local)
            pending += ((child, is_local or kind in BODIES) for child in cursor.get_children())

    def _reference(self, cursor: Cursor) -> None:
        place, target = place_of(cursor.location), cursor.referenced
        # In a template, a name may stand for a set of overloads until it is instantiated.
        if target is None or target.kind == Kind.OVERLOADED_DECL_REF:
            return
        if place and self.names.get(place) == target.spelling:
            self.targets.setdefault(place, set()).add((place_of(target.location), target.get_usr()))

    def _declaration(self, cursor: Cursor, is_local: bool) -> None:
        place, kind = place_of(cursor.location), KINDS.get(cursor.kind)
        if place is None or self.names.get(place) != cursor.spelling:
            return
        if cursor.kind in (Kind.CONSTRUCTOR, Kind.USING_DECLARATION):  # These stay unbound.
            return
        key = self.declared[place] = cursor.get_usr()
        is_method = cursor.kind == Kind.CXX_METHOD
        is_whole = cursor.is_definition() or kind == "macro" or (is_method and cursor.is_pure_virtual_method())
        if kind and is_whole and not is_local:
            bases = overridden(cursor) if is_method else []
            self.definitions[place] = (key, cursor.spelling, kind, place.path, place.line, bases)

    def uses(self) -> Iterator[tuple[str, int, str, list[str], bool]]:
        for place, name in self.names.items():
            if place in self.declared:  # A prototype or a forward declaration counts neither way.
                yield place.path, place.line, name, [self.declared[place]], False
            else:
                keys = {self.declared.get(target, key) for target, key in self.targets.get(place, ())}
                yield place.path, place.line, name, sorted(keys), True


def main() -> None:
    index, reader = Index.create(), Reader()
    for file in sorted(it for it in Path().rglob("*") if it.suffix in (".cc", ".cpp", ".cxx")):
        unit = index.parse(str(file), sys.argv[1:], options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        if all(it.severity < Diagnostic.Error for it in unit.diagnostics):
            reader.read(unit)
    # Two programs may each define a name, and only the linker knows whose a use is.
    counts = Counter(key for key, *_ in reader.definitions.values())
    definitions = [it for it in reader.definitions.values() if counts[it[0]] == 1]
    print(json.dumps(["libclang 19", sorted(reader.files), definitions, list(reader.uses())]))


main()
