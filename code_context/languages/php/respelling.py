"""Spell the PHP that its grammar cannot read in a way that it can.

None of these changes alters where a string or a comment ends, so one that falls inside them does no harm.
"""

import re

from code_context.parsing.respelling import Respelling

_KEYWORD_AS_NAME = re.compile(
    rb"\b(?:(?:new|list|clone|yield|print|throw|(?:include|require)(?:_once)?)\s*+:(?!:)"  # A named argument.
    rb"|(?:exit|die)\(\s*+\w++:(?!:)|readonly\((?![\w\\]++\s*&))"
)
_MODIFIER = rb"(?:readonly|final|(?:public|protected|private)(?:\(set\))?)\s++"
_MODIFIED_VARIABLE = re.compile(
    rb"\b((?:" + _MODIFIER + rb"){1,4})(?!(?:set|function)\b)[\w\\?|&() ]{0,200}\$\w++\s*+[,)={/#]"
)
_VISIBILITY = re.compile(rb"public|protected|private")
_OTHER_MODIFIER = re.compile(rb"readonly|final")
_VOID_CAST = re.compile(rb"\(\s*+(void)\s*+\)")
_GROUP_WITH_TRAILING_COMMA = re.compile(rb"\\\{[\w\\\s,]*(,)\s*+\}")
_XML_DECLARATION = re.compile(rb"<\?xml\b")


def respell(source: bytes) -> Respelling:
    text = Respelling(source, source)
    for keyword in _KEYWORD_AS_NAME.finditer(source):
        text.overwrite(keyword.start(), b"_")
    for variable in _MODIFIED_VARIABLE.finditer(source):
        _lead_with_visibility(text, *variable.span(1))
    for cast in _VOID_CAST.finditer(source):
        text.overwrite(cast.start(1), b"bool")
    for group in _GROUP_WITH_TRAILING_COMMA.finditer(source):
        text.blank(*group.span(1))
    for declaration in _XML_DECLARATION.finditer(source):
        text.overwrite(declaration.start(), b"<!")
    return text


def _lead_with_visibility(text: Respelling, start: int, end: int) -> None:
    """The grammar knows a promoted property by the visibility that comes first."""
    for modifier in _OTHER_MODIFIER.finditer(text.source, start, end):
        text.blank(*modifier.span())
    if not _VISIBILITY.search(text.source, start, end):
        text.insert(start, b"public ")
