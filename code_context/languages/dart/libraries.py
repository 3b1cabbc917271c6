"""A library is one file with its parts. This finds what it declares, exports and imports under a name.

The walker records each directive as an import that has the directive's name. The names after `show` and `hide` are its
children: hidden ones are "private", and a directive that shows only some is "partial".
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr

Directive = Literal["import", "prefixed import", "export", "part", "part of"]

# Follows a URI, before the one name that is wanted of it, so that an installed file that lacks it need not be parsed.
WANTED = "#"


def _directives(unit: Unit, directive: Directive) -> list[Decl]:
    return [each for each in unit.children(unit.root, directive) if each.kind == "import"]


def _files(r: Evaluator, directive: Decl) -> list[Unit]:
    options = r.evaluate_at(directive, directive.value).options
    return [r.unit(each.scope.file_id) for each in options if isinstance(each, v.ModuleValue)]


def head_of(r: Evaluator, unit: Unit) -> Unit:
    """The file that a part belongs to, or else the file itself."""
    return next((head for each in _directives(unit, "part of") for head in _files(r, each)), unit)


def is_orphan(r: Evaluator, unit: Unit) -> bool:
    """Whether it is a part whose library cannot be found."""
    return bool(_directives(unit, "part of")) and head_of(r, unit) is unit


def has_part(r: Evaluator, head: Unit, part: Unit) -> bool:
    return any(part in _files(r, each) for each in _directives(head, "part"))


def declared(r: Evaluator, head: Unit, name: str) -> Binding:
    """What a library's own files declare. A part that is missing is generated, so it may declare anything."""
    own = [each for each in head.children(head.root, name) if each.kind not in ("import", "impl")]
    if own:
        return b.to_declarations(own)
    found = []
    for part in (each for directive in _directives(head, "part") for each in _targets(r, head, directive.value, name)):
        if isinstance(part, v.ModuleValue):
            declarations = r.unit(part.scope.file_id).children(part.scope, name)
            found.append(b.to_declarations(it for it in declarations if it.kind not in ("import", "impl")))
        elif part is not v.NULL:
            found.append(b.to_value(v.LibraryName(name, is_standard=False)))
    return likeliest(found)


def exported(r: Evaluator, head: Unit, name: str) -> Binding:
    return UNBOUND if name.startswith("_") else r.once((head, name, "exported"), UNBOUND, _exported, r, head, name)


def _exported(r: Evaluator, head: Unit, name: str) -> Binding:
    own = declared(r, head, name)
    return own if own.hits else likeliest([own, *_through(r, head, _directives(head, "export"), name)])


def imported(r: Evaluator, head: Unit, name: str, with_prefixes: bool = False) -> Binding:
    directives = _directives(head, "import") + (_directives(head, "prefixed import") if with_prefixes else [])
    return UNBOUND if name.startswith("_") else likeliest(_through(r, head, directives, name))


def _through(r: Evaluator, unit: Unit, directives: Sequence[Decl], name: str) -> Iterator[Binding]:
    for directive in directives:
        listed = unit.children(directive, name)
        if any("private" in each.flags for each in listed) or ("partial" in directive.flags and not listed):
            continue
        for target in _targets(r, unit, directive.value, name):
            if isinstance(target, v.ModuleValue):
                yield exported(r, r.unit(target.scope.file_id), name)
            elif isinstance(target, v.LibraryName):
                yield b.to_value(v.LibraryName(name))
            elif target is not v.NULL:  # A file that we cannot find may export anything of ours.
                yield Binding(values=(v.LibraryName(name, is_standard=False),), open=b.TOP_LEVEL)


def _targets(r: Evaluator, unit: Unit, expression: Expr, name: str) -> Sequence[Value]:
    """The files that a directive names. NULL stands for an installed one that does not have the name."""
    row = unit.rows[expression] if r.is_wide else None
    if isinstance(row, e.Imported):
        return r.imported(unit, e.Imported(f"{row.specifier}{WANTED}{name}")).options
    return r.evaluate(unit, expression).options


def likeliest(bindings: Iterable[Binding]) -> Binding:
    """A name is declared once, so a definition settles it. Otherwise any doubt stands."""
    every = [each for each in bindings if each is not UNBOUND]
    if defined := [each for each in every if each.hits]:
        return b.merged(defined)
    found = b.merged(every)
    doubted = tuple(it for it in found.values if isinstance(it, v.LibraryName) and not it.is_standard)
    return found._replace(values=doubted) if doubted else found
