"""Reduce comments and docstrings to their first paragraph."""

import re

DOC_CHARACTERS = 400

_COMMENT_MARKERS = re.compile(r"^[ \t]*(?:/\*+[!<]?|\*+/|\*+|//+[!<]?|#+:?|=begin|=end)|\*+/[ \t]*$", re.MULTILINE)
_MARKUP = re.compile(
    r"</?(?:p|summary|para|code|c|b|i|em|tt)>|\{@(?:code|link|linkplain) ([^{}]*)\}|<see \w+=\"([^\"]*)\" ?/>"
)
_SECTION = re.compile(r"[@\\](?!brief|file)\w|<(?:param|typeparam|returns|remarks|exception|value|example)\b|:param ")
_LEADING_TAG = re.compile(r"^[@\\](?:brief|fileoverview|file)\b")
_LICENCE = re.compile(r"copyright|licen[sc]e|spdx-|\(c\)", re.IGNORECASE)
_DIRECTIVE = re.compile(
    r"^!|-\*-|^(?:eslint|@ts-|go:|\+build|frozen_string_literal|pylint|noqa|type:)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])")
_LOOKED_AT_CHARACTERS = 4 * DOC_CHARACTERS


def first_paragraph(text: str) -> str:
    paragraph: list[str] = []
    for line in text[:_LOOKED_AT_CHARACTERS].split("\n"):
        line = line.strip()
        if _SECTION.match(line):
            break
        if line.strip("-=*/#~ "):
            paragraph.append(line)
        elif paragraph:
            break
    return " ".join(paragraph)[:DOC_CHARACTERS]


def first_sentence(doc: str) -> str:
    return _SENTENCE_END.split(doc, maxsplit=1)[0]


def comment_doc(comment: str) -> str:
    text = _COMMENT_MARKERS.sub("", comment[:_LOOKED_AT_CHARACTERS])
    text = _MARKUP.sub(lambda match: match[1] or match[2] or "", text)
    return _LEADING_TAG.sub("", first_paragraph(text)).lstrip()


def is_licence(comment: str) -> bool:
    return _LICENCE.search(comment) is not None


def is_boilerplate(doc: str) -> bool:
    """Whether this is a licence header, a shebang or a directive to some tool."""
    return is_licence(doc) or _DIRECTIVE.search(doc) is not None
