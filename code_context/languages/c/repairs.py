"""Show the grammar of C what it can read: no macros but as calls, and none of what C23 or GNU C added."""

import re

from tree_sitter import Node

from code_context.languages.c import directives, macros
from code_context.languages.c.decorations import drop_decorations
from code_context.languages.c.draft import ARGUMENTS, Draft, Holds

# These parse without an error, into the wrong tree.
MISREAD = rb'#[ \t]*+(?:elifn?def|define[^"\n]{1,200}+"[^"\n]{0,200}/\*)|typeof'
_MISREAD = re.compile(MISREAD + rb"|_BitInt|\bunsigned\s+__int128")

_ATTRIBUTE = re.compile(
    rb"\[\[(?:[^\[\];{}]|\[[^\[\];{}]*+\])*+\]\]"
    rb"|\b(?:__attribute(?:__)?|__declspec|alignas|_Alignas|_Pragma|__pragma|__launch_bounds__)\s*+%s"
    rb"|\b(?:_Thread_local|_Complex|_Imaginary|_Noreturn|__extension__|_Nullable|_Nonnull|_Atomic(?!\s*\())\b"
    % ARGUMENTS
)
_LIST_OF_ATTRIBUTES = re.compile(rb"\[\[|__attribute\w*+\s*+\(\s*+\(|__declspec\s*+\(")
_ATTRIBUTE_NAME = re.compile(rb"\b_*+[a-z]\w*+")  # The compiler's own, and so no use.
_COMPUTED_TYPE = re.compile(rb"\b(?:_*typeof(?:_unqual)?_*|_BitInt)\s*+(%s)" % ARGUMENTS)
_ATOMIC = re.compile(rb"\b(_Atomic\s*+\()[^(){};]*+(\))")
_CASE_RANGE = re.compile(rb"\bcase\b[^:;{}.]{1,200}+(\.\.\.)")
_COMPUTED_GOTO = re.compile(rb"\bgoto(?=\s*+\*)|(?<=[=,{])\s*+&&(?=\s*+\w++\s*+[,;}])")
_LABEL = re.compile(rb"[;{}]\s*+(?!default\b)\w++\s*+:")
_NO_STATEMENT = re.compile(rb"\s*+[}#]")
_NUMBER_SUFFIX = re.compile(rb"(?<=[\d.])(?i:u?wbu?|d[fdl]|b?f(?:16|32|64|128)x?)\b")
_NUMBER = re.compile(rb"(?<![\w.])(?:0[xX][\w']*+|\d[\w.']*+)")
_UNNAMED_BITS = re.compile(rb",(?=\s*+:\s*+\d)")

_ENUM_TYPE = re.compile(rb"\benum\b\s*+\w*+\s*+(:[\w\s]++)(?=[{;])")
_ASSERTION = re.compile(rb"\b(?:static_assert|_Static_assert)\s*+\(")
_LITERAL_STORAGE = re.compile(rb"\(\s*+((?:(?:static|constexpr|register|thread_local)\s++)++)[\w\s*\[\]]++\)\s*+\{")
_INFERRED = re.compile(rb"\bauto(?=\s++\**+\w++\s*+=)")


def repair(root: Node, source: bytes) -> Draft | None:
    if not root.has_error and not _MISREAD.search(source):
        return None
    draft = Draft(source)
    conditionals = directives.balance_conditionals(draft)
    drop_attributes(draft)
    _mend_c23(draft)
    mend_shared_syntax(draft, conditionals)
    return draft


def drop_attributes(draft: Draft) -> None:
    """The grammars know them in some places only."""
    for attribute in draft.find(_ATTRIBUTE):
        if opening := _LIST_OF_ATTRIBUTES.match(draft.code, attribute.start()):
            for name in _ATTRIBUTE_NAME.finditer(draft.code, opening.end(), attribute.end()):
                if draft.opening_around(name.start()) == opening.end() - 1:
                    draft.omit(*name.span())
        draft.drop(*attribute.span())


def mend_shared_syntax(draft: Draft, conditionals: list[directives.Conditional]) -> None:
    """What C and C++ have in common."""
    _mend_extensions(draft)
    macros.unwrap_declarations(draft)
    macros.drop_lone_macros(draft)
    macros.drop_from_enumerators(draft)
    macros.drop_units(draft)
    macros.end_statements(draft)
    directives.mend_conditionals(draft, conditionals)
    drop_decorations(draft)
    macros.mend_arguments(draft)
    directives.mend_other_directives(draft)


def _mend_extensions(draft: Draft) -> None:
    for computed in draft.find(_COMPUTED_TYPE):
        draft.drop(*computed.span(1))
    for atomic in draft.find(_ATOMIC):
        draft.drop(*atomic.span(1))
        draft.drop(*atomic.span(2))
    for dots in draft.find(_CASE_RANGE):
        draft.overwrite(dots.start(1), b" + ")
    for jump in draft.find(_COMPUTED_GOTO):
        draft.blank(*jump.span())
    for label in draft.find(_LABEL):
        if _NO_STATEMENT.match(draft.uncommented, label.end()) and draft.place_of(label.end()) is Holds.STATEMENTS:
            draft.terminate(label.end())
    for number in draft.find(_NUMBER):
        if (suffix := _NUMBER_SUFFIX.search(number[0])) and (
            b"w" in suffix[0].lower() or b"x" not in number[0][:2].lower()
        ):
            draft.blank(number.start() + suffix.start(), number.end())
    for comma in draft.find(_UNNAMED_BITS):
        draft.insert(comma.end(), b"_")


def _mend_c23(draft: Draft) -> None:
    for enum in draft.find(_ENUM_TYPE):
        draft.drop(*enum.span(1))
    for assertion in draft.find(_ASSERTION):
        closing = draft.partners.get(assertion.end() - 1)
        if closing and draft.place_of(assertion.start()) is Holds.MEMBERS and draft.code.startswith(b";", closing + 1):
            draft.drop(assertion.start(), closing + 2)
    for literal in draft.find(_LITERAL_STORAGE):
        draft.drop(*literal.span(1))
    for auto in draft.find(_INFERRED):
        draft.overwrite(auto.start(), b"AUTO")  # To the grammar it is only a storage class.
