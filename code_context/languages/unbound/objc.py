"""Objective-C shares its suffixes with other languages, and Apple's macros defeat its grammar."""

import re

from code_context.parsing.respelling import Respelling, filled

BODIES = """compound_statement instance_variables property_declaration method_declaration implementation_definition
    qualified_protocol_interface_declaration enumerator_list field_declaration_list @end"""

_HEADER_SIGNS = re.compile(
    r"^(?:@end\b|@(?:class|import|protocol) [\w., ]+;|#import [<\"].*\.h[>\"]|typedef NS_(?:ENUM|OPTIONS)\b)", re.M
)
_INERT = re.compile(rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""", re.DOTALL)
_DIRECTIVE = re.compile(rb"^[ \t]*+#[ \t]*+(\w+)(?:[^\n\\]|\\.)*+", re.MULTILINE | re.DOTALL)
_ENUM = re.compile(
    rb"(?:typedef\s+)?\b[A-Z]{2,}_(?:[A-Z]+_)?(?:ENUM|OPTIONS)\s*\([\w\s]+,\s*(\w+)\s*\)(?=[^;{]{0,200}\{)"
)
_MACRO = re.compile(
    rb"\b(?:_*[A-Z][A-Z0-9]*+(?:_++[A-Z0-9]++)++_*|__(?:attribute__|deprecated\w*|unused|nullable|nonnull|kindof))\b"
    rb"(?:[ \t]*\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))?"
)
_BEFORE_NAME = re.compile(rb"[ \t]*+(?:\n\s*+[-+@\w]|\n\s*+\Z|\Z|[A-Za-z_@])")
_LOOK_BACK = 80


def is_its_header(path: str, text: str) -> bool:
    """A header that asks whether it is read as Objective-C is C's as well, and gains more from being bound."""
    return path.endswith(".h") and _HEADER_SIGNS.search(text) is not None and "__OBJC__" not in text


def respell(source: bytes) -> Respelling:
    """Show every branch of an `#if`, spell out `NS_ENUM`, and hide the macros that annotate declarations."""
    code = _INERT.sub(lambda it: filled(it[0], b" " if it[0].startswith(b"/") else b'"'), source)
    respelling = Respelling(source, code)
    for directive in _DIRECTIVE.finditer(code):
        if directive[1] not in (b"define", b"import", b"include"):
            _hide(respelling, *directive.span())
    code = _DIRECTIVE.sub(lambda it: filled(it[0], b" "), code)
    enums = set()
    for enum in _ENUM.finditer(code):
        _hide(respelling, enum.start(), enum.start(1))
        _hide(respelling, enum.end(1), enum.end())
        respelling.overwrite(enum.start(), b"enum")
        enums.add(enum.end())
    for macro in _MACRO.finditer(code):
        if macro.end() not in enums and _annotates(code, macro):
            _hide(respelling, *macro.span())
    return respelling


def _annotates(code: bytes, macro: re.Match[bytes]) -> bool:
    """No value stands directly beside a name."""
    before = code[max(0, macro.start() - _LOOK_BACK) : macro.start()]
    follows_name = before.rstrip()[-1:].isalnum() or before.rstrip().endswith((b")", b"_"))
    is_value = before.rstrip().endswith((b"return", b"case", b"else"))
    return not is_value and (follows_name or _BEFORE_NAME.match(code, macro.end()) is not None)


def _hide(respelling: Respelling, start: int, end: int) -> None:
    """Comments stay, since only the grammar tells the index where they are."""
    for token in re.finditer(rb"\S+", respelling.code[start:end]):
        respelling.blank(start + token.start(), start + token.end())
