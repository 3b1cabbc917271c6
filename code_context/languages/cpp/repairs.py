"""Show the grammar of C++ what it can read: modules as directives, and the rest of C++20 and C++23 in older forms."""

import re

from tree_sitter import Node

from code_context.languages.c import directives
from code_context.languages.c.draft import ARGUMENTS, MACRO, Draft, Holds
from code_context.languages.c.repairs import MISREAD, drop_attributes, mend_shared_syntax

# These parse without an error, into the wrong tree.
_MISREAD = re.compile(
    rb"^[ \t]*+(?:export|import|module)\b|%s|\b(?:class|struct) %s(?:%s)? \w++\s*+[:{f;]"
    rb"|^[A-Z_]++\((?:static|extern|inline) " % (MISREAD, MACRO, ARGUMENTS),
    re.MULTILINE,
)

_MODULE_LINE = re.compile(
    rb'\b(?:export\s++)?+(?P<verb>module|import)\b(?:[ \t]*+(?:[\w.]*+[ \t]*+:?[ \t]*+[\w.]*+|<[^>\n]*+>|"++))[ \t]*+;'
)
_EXPORT = re.compile(rb"\bexport\b(?P<block>\s*+\{)?")
_INSTANTIATION = re.compile(rb"\b(?:extern\s++)?+template\s++(?=class\b|struct\b)|\bextern\s++(?=template\b)")
_SIGNALS = re.compile(rb"\b(?:signals|Q_SIGNALS|%s)(?=:[ \t]*+\n)" % MACRO)
_BARE_LAMBDA = re.compile(rb"\](?=\s*+(?:(?:mutable|static|constexpr|consteval|noexcept)\b|->[^;(){}=]{1,200}+\{))")
_LAMBDA_SPECIFIER = re.compile(rb"(?<=[\])])\s*+(?:static|consteval|constexpr)\b(?=\s*+(?:\{|->|noexcept\b|mutable\b))")
_IF_CONSTEVAL = re.compile(rb"\bif\s*+(?:!\s*+|not\s++)?+(?P<word>consteval)\b")
_DESIGNATED_LIST = re.compile(rb"[{,]\s*+\.\w++\s*+(?=\{)")
_ASSIGNED_LIST = re.compile(rb"(?P<compound>[-+*/|&])?=\s*+(?=\{)")
_MEMBER_POINTER_ACCESS = re.compile(rb"(?<!operator)->\*")
_TYPEID = re.compile(rb"\btypeid(?=\s*+\()")
_COMPUTED_TYPE = re.compile(rb"\bdecltype\s*+\(")
_BASE_LIST = re.compile(rb"\b(?:struct|class)\b[^=]*(?<!:)[:,]\s*+(?:public\s++)?+\Z")
_OPERATOR_CALL = re.compile(rb"(?:\.|->|[;{}]\s*+|\breturn\s++)(operator\s*+(?:\(\)|[^\w\s(]++|[\w\s:*&]++))\s*+\(")
_TEMPLATE_MACRO = re.compile(rb"[<,]\s*+%s(%s)(?=\s*+[,>])" % (MACRO, ARGUMENTS))
_THROW = re.compile(rb"(?<=[?:])\s*+(throw)\b(?=[^;{}]{1,400}+[:;])")
# The first group of each is dropped.
_DROPPED = [
    re.compile(pattern)
    for pattern in (
        rb"\(\s*+(this)\s++(?!and\b|or\b)(?=[\w:])",  # An explicit object parameter.
        rb"\b(?:public|protected|private)\s++(slots|Q_SLOTS)\b",
        rb"(?<=[;{})])\s++(emit|Q_EMIT)\s++(?=\w++\s*+[(.-])",
        rb"\b(__(?:global|device|host|shared|constant|managed|forceinline)__)",
        rb"\busing\b[^;={}]{1,200}?(\.\.\.)\s*+;",
        rb"(?<![\w:])((?:\w++(?:<[\w\s,:*&]*+>)?+::)++)(?=\s*+\*)",  # The class of a pointer to a member.
        rb"(?<=[=(,])\s*+(typename)\s++(?=[\w:<>]++\s*+(?:\(\)|\{))",
        rb"\b(?:sizeof|alignof)\s*+\(\s*+(typename)\b",
        rb"\bnew\s++[\w:]++\s*+(\*++)\s*+\[",
        rb"\benum\s*+(:[\w\s:]++)\{",
        rb"::\s*+(inline)\b",
        rb"\busing\s++\w++\s*+=[^;(){}]{1,200}+(\(\s*+[*&]\s*+\))\s*+\(",  # A pointer to a function.
        rb"\busing\s++(typename)\b",
        rb"(=\s*+delete\b\s*+(?:\([\s\"]*+\))?+)\s*+;",
        rb"\bfriend\b[^;(){}]{1,200}?(\.\.\.)\s*+;",
        rb"(?<=\w)(\.\.\.\[[^\[\];]*+\])",  # An index into a pack.
        rb"[\[,]\s*+(\.\.\.)\s*+\w++\s*+(?:,[\w\s,]*+)?\]\s*+[=:]",  # A pack in a structured binding.
        rb"\b(template)\s++for\b",
        rb"(\^\^)",
        rb"(<<<[^;{}]{1,400}?>>>)\s*+\(",  # How CUDA launches a kernel.
        # A function's contracts.
        rb"(?:\)|\bconst|\bnoexcept)\s*+((?:(?:pre|post)\s*+%s\s*+){1,20}+)[{;]" % ARGUMENTS,
    )
]
_UNNAMED_POINTER = re.compile(rb"\*(?:\s*+const)?+(?=\s++=\s*+(?:nullptr|NULL|0)\s*+[,>)])")
_SIZED_CAST = re.compile(rb"(?<=[(,=?:<>|&+*/-])\s*+(unsigned|signed|long|short)(?=\((?![*&]))")
_INITIALIZED_BITS = re.compile(rb"\w\s*+(:\s*+\d++)\s*+[={]")


def repair(root: Node, source: bytes) -> Draft | None:
    if not root.has_error and not _MISREAD.search(source):
        return None
    draft = Draft(source)
    conditionals = directives.balance_conditionals(draft)
    drop_attributes(draft)
    _mend_modules(draft)
    _mend_declarations(draft)
    _mend_computed_types(draft)
    _mend_expressions(draft)
    mend_shared_syntax(draft, conditionals)
    return draft


def _mend_modules(draft: Draft) -> None:
    for line in draft.find(_MODULE_LINE):
        if draft.place_of(line.start()) is Holds.DECLARATIONS:
            draft.show_as_directive(line.start(), line.start("verb"), line.end())
    for export in draft.find(_EXPORT):
        if draft.place_of(export.start()) is Holds.DECLARATIONS:
            if export["block"]:
                draft.overwrite(export.start(), b"extern")
                draft.insert(export.end() - 1, b'"C++"')
            else:
                draft.drop(*export.span())


def _mend_declarations(draft: Draft) -> None:
    for pattern in _DROPPED:
        for found in draft.find(pattern):
            draft.drop(*found.span(1))
    for instantiation in draft.find(_INSTANTIATION):
        draft.drop(*instantiation.span())
    for label in draft.find(_SIGNALS):
        if draft.place_of(label.start()) is Holds.MEMBERS and draft.byte_before(label.start()) in b";{}:":
            draft.drop(label.start(), label.end() + 1)
    for bits in draft.find(_INITIALIZED_BITS):
        if draft.place_of(bits.start()) is Holds.MEMBERS:
            draft.drop(*bits.span(1))
    for macro in draft.find(_TEMPLATE_MACRO):
        head = draft.head(macro.start(1))  # Outside angle brackets, it initializes a member.
        if draft.place_of(macro.start()) in (Holds.DECLARATIONS, Holds.MEMBERS) and head.count(b"<") > head.count(b">"):
            draft.drop(*macro.span(1))
    for pointer in draft.find(_UNNAMED_POINTER):
        draft.insert(pointer.end(), b" _")
    for default in draft.find(_ASSIGNED_LIST):
        if default["compound"] or draft.code.startswith(b"(", draft.opening_around(default.start())):
            draft.insert(default.end(), b"_")  # A type without width.


def _mend_computed_types(draft: Draft) -> None:
    """The grammar takes no `decltype` for a base, and none with a comma in it."""
    for keyword in draft.find(_COMPUTED_TYPE):
        opening = keyword.end() - 1
        closing = draft.partners.get(opening)
        if closing is None or draft.code.startswith(b"auto)", keyword.end()):
            continue
        if draft.place_of(opening) is not Holds.VALUES and _BASE_LIST.search(draft.head(keyword.start())):
            draft.overwrite(keyword.start(), b"DECLTYPE")
            draft.drop(opening, closing + 1)
        else:
            draft.insert(keyword.end(), b"(")
            draft.insert(closing, b")")


def _mend_expressions(draft: Draft) -> None:
    for captures in draft.find(_BARE_LAMBDA):
        if (
            draft.byte_before(draft.partners.get(captures.start(), 0)) in b"=(,{?:"
            or b"->" not in draft.code[captures.end() : captures.end() + 4]
        ):
            draft.insert(captures.end(), b"()")
    for specifier in draft.find(_LAMBDA_SPECIFIER):
        draft.drop(*specifier.span())
    for condition in draft.find(_IF_CONSTEVAL):
        draft.drop(condition.start() + len(b"if"), condition.end())
        draft.insert(condition.end(), b"(1)")
    for designator in draft.find(_DESIGNATED_LIST):
        draft.insert(designator.end(), b"=")
    for arrow in draft.find(_MEMBER_POINTER_ACCESS):
        draft.overwrite(arrow.start(), b" + ")
    for cast in draft.find(_SIZED_CAST):
        draft.overwrite(cast.start(1), cast[1].upper())
    for keyword in draft.find(_TYPEID):
        draft.overwrite(keyword.start(), b"sizeof")
    for call in draft.find(_OPERATOR_CALL):
        if call[0].startswith((b".", b"->")) or draft.place_of(call.start(1)) is Holds.STATEMENTS:
            draft.overwrite(call.start(1), re.sub(rb"[^\n]", b"o", call[1]))
    for throw in draft.find(_THROW):
        draft.blank(*throw.span(1))
