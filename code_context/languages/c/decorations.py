"""Drop the macros that decorate a declaration, as in `API int WINAPI f(void) DEPRECATED;`.

A declaration has one type and one name. Where more words stand together, those that look most like macros go.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from code_context.languages.c.draft import ARGUMENTS, MACRO, Draft, Holds

_BUILTIN = frozenset(b"void char short int long float double signed unsigned bool _Bool auto decltype __int128".split())
_TAGS = frozenset(b"struct union enum class".split())
_OPENERS = frozenset(b"namespace using typedef template static_assert public protected private".split())
_QUALIFIERS = frozenset(
    b"""const volatile static extern inline virtual constexpr consteval constinit explicit friend mutable register
    restrict __restrict __restrict__ thread_local noexcept throw override final typename try asm __asm__ * &""".split()
)
_FIRST_WORDS = _BUILTIN | _TAGS | _OPENERS
_KEYWORDS = _FIRST_WORDS | _QUALIFIERS
_NO_TYPES = _QUALIFIERS | _OPENERS
_STATEMENTS = frozenset(
    b"""if else for while do switch case default return goto break continue catch new delete sizeof co_await co_return
    co_yield requires concept""".split()
)
_TYPE_ARGUMENTS = rb"<(?:[^<>;{}]|<(?:[^<>;{}]|<(?:[^<>;{}]|<[^<>;{}]*+>)*+>)*+>)*+>"
_PART = rb"(?:operator\b\s*+(?:\(\)|[^\w\s(]++|[^(;{]++)|~?[A-Za-z_]\w*+(?:\s*+%s)?+)" % _TYPE_ARGUMENTS
_WORD = re.compile(rb"\s*+(?P<text>(?:::)?+%s(?:::%s)*+|[*&])(?P<call>\s*+\()?" % (_PART, _PART))
_HEAD = re.compile(rb"\w++|.")
_START = re.compile(rb'\A|[;{}]|\b(?:public|protected|private)\s*+:|\bextern\s*+"++')
_COMMA = re.compile(rb"[,(]")
_ONE_NAME = re.compile(rb"\(\s*+(?!void\b)[A-Za-z_]\w*+\s*+\)")
_END = re.compile(rb"\s*+(.?)")
_LIKE_A_MACRO = re.compile(MACRO + rb"|__\w+|_[A-Z]\w*_")
_DECORATION = re.compile(rb"(?:API|CALL|CALLBACK|EXPORT|EXTERN|INLINE|CONSTEXPR\d*|UNUSED|USED|DEPRECATED|ENTRY)_*$")
_BEFORE_POINTER = re.compile(rb"\(\s*+((?:%s\s*+|__\w++\s*+)++)(?=\*\s*+(\w*+)\s*+\)\s*+\()" % MACRO)
_AFTER_ARRAY = re.compile(rb"\w\s*+(?:\[[^\[\];{}]*+\]\s*+)++(%s\s*+(?:%s)?+)\s*+[;=]" % (MACRO, ARGUMENTS))
_LAST_WORD = re.compile(rb"\b\w++(?=\s*+\Z)")


class HeadWord(NamedTuple):
    text: bytes  # With its qualifiers and type arguments.
    start: int
    end: int  # After its brackets, if it has any.
    opening: int | None

    @property
    def head(self) -> bytes:
        return self.text.partition(b"<")[0].rstrip()


def drop_decorations(draft: Draft) -> None:
    for macro in draft.find(_BEFORE_POINTER):
        if macro[2] or _follows_a_type(draft, macro.start()):
            draft.drop(*macro.span(1))
    for macro in draft.find(_AFTER_ARRAY):
        if draft.place_of(macro.start()) in (Holds.DECLARATIONS, Holds.MEMBERS):
            draft.drop(*macro.span(1))
    for start in draft.find(_START):
        place = draft.place_of(start.end())
        if place not in (Holds.VALUES, Holds.ENUMERATORS):
            _mend(draft, start.end(), place)
    for offset in sorted(draft.terminated):
        _mend(draft, offset, Holds.STATEMENTS)


def _follows_a_type(draft: Draft, offset: int) -> bool:
    """As in `int (WINAPI *)(int)`, and unlike the cast in `return (BYTE *)(address)`."""
    word = _LAST_WORD.search(draft.head(offset))
    return word is not None and word[0] not in _STATEMENTS


def _mend(draft: Draft, start: int, place: Holds) -> None:
    words = list(_words(draft, start))
    if not words or (place is Holds.STATEMENTS and words[0].text in (b"throw", b"*", b"&", b"asm", b"__asm__")):
        return
    if place is Holds.STATEMENTS and len(words) == 1:
        return
    surplus = _surplus(draft, words, place)
    for word in surplus:
        draft.drop(word.start, word.end)
    kept = [word for word in words if word not in surplus and word.head not in _NO_TYPES]
    if len(kept) > 1 and kept[0].opening is not None and _likeness(kept[0]) and kept[1].text[:1].isalpha():
        draft.drop(kept[0].opening, kept[0].end)  # A macro that stands for the type.
    if kept and place in (Holds.DECLARATIONS, Holds.MEMBERS) and (opening := kept[-1].opening) is not None:
        if len(kept) == 1 and _likeness(kept[0]) and not _has_no_type(draft, kept[0]):
            _mend_invocation(draft, words[0], kept[0], place)
        else:
            for comma in _COMMA.finditer(draft.code, opening, kept[-1].end):
                if draft.opening_around(comma.end()) == opening:
                    _mend(draft, comma.end(), Holds.VALUES)


def _mend_invocation(draft: Draft, first: HeadWord, macro: HeadWord, place: Holds) -> None:
    """A macro that makes a whole declaration, or the head of a function."""
    following = _following(draft, macro)
    if following == b"{" and macro.opening is not None:
        if _ONE_NAME.fullmatch(draft.code, macro.opening, macro.end):  # The grammars read `TEST(name) {` as it is.
            return
        draft.drop(macro.opening + 1, macro.end - 1)
        draft.insert(macro.start, b"int ")
    elif following == b";":
        draft.drop(first.start, draft.code.index(b";", macro.end) + 1)


def _words(draft: Draft, offset: int) -> Iterator[HeadWord]:
    while (word := _WORD.match(draft.code, offset)) and word["text"] not in _STATEMENTS:
        closing = draft.partners.get(word.end() - 1) if word["call"] else None
        offset = word.end("text") if closing is None else closing + 1
        yield HeadWord(word["text"], word.start("text"), offset, None if closing is None else word.end() - 1)
        if offset in draft.terminated:
            return


def _following(draft: Draft, word: HeadWord) -> bytes:
    found = _END.match(draft.code, word.end)
    return found[1] if found else b""


def _surplus(draft: Draft, words: list[HeadWord], place: Holds) -> set[HeadWord]:
    names = [word for word in words if word.head not in _KEYWORDS]
    following = _following(draft, words[-1])
    if following == b"}" and place is not Holds.STATEMENTS:
        return {word for word in names if _likeness(word)}
    # No name stands before a keyword that begins a declaration, or before a built-in type.
    keyword = next((word for word in reversed(words) if word.head in _FIRST_WORDS), None)
    last_call = next((word for word in names if word.opening is not None and not _likeness(word)), None)
    if keyword is None or (last_call and last_call.start < keyword.start):
        keyword = None
    surplus = {word for word in names if keyword and word.start < keyword.start and _is_droppable(draft, word, keyword)}
    names = [word for word in names if word not in surplus]
    if not names:
        return surplus
    if keyword is None or keyword.head in _OPENERS:
        needed = 1 if any(_has_no_type(draft, word) for word in names) else 2
    elif keyword.head in _TAGS:
        is_head = following in b"{:" and words[-1].opening is None
        needed = 1 if is_head or (keyword.head == b"class" and following == b";") else 2
    else:
        needed = 1
    declared = last_call or _declared_name(names, has_body=following == b"{")
    others = [word for word in names if word is not declared and _is_droppable(draft, word, declared)]
    others.sort(key=lambda word: (word.start < declared.start, -_likeness(word)))
    return surplus | set(others[: max(0, len(names) - needed)])


def _declared_name(names: list[HeadWord], has_body: bool) -> HeadWord:
    """The last name, or the one before it if only that looks like no macro."""
    if has_body and [word for word in names if word.opening is not None] == names[-1:]:
        return names[-1]
    for earlier, later in zip(reversed(names[:-1]), reversed(names), strict=False):
        if not _likeness(later):
            return later
        if not _likeness(earlier) and (earlier is not names[0] or len(names) == 2):
            return earlier
    return next((word for word in names[1:] if word.opening is not None), names[-1])


def _is_droppable(draft: Draft, word: HeadWord, before: HeadWord) -> bool:
    """A word in lower case may be a macro too, but at the end of a line it is likelier that a semicolon is missing."""
    if _likeness(word):
        return True
    is_plain = word.opening is None and word.text.decode(errors="replace").isidentifier()
    return (
        is_plain
        and word.start < before.start
        and b"\n" not in draft.code[word.end : word.end + 2]
        and _following(draft, word) not in b"*&"
        and (before.opening is not None or _following(draft, before) not in b"{:")
    )


def _has_no_type(draft: Draft, word: HeadWord) -> bool:
    """Whether it names a constructor, a destructor or a conversion."""
    if word.opening is None:
        return False
    *owners, name = re.sub(_TYPE_ARGUMENTS, b"", word.text).split(b"::")
    if name.startswith((b"~", b"operator ")):
        return name[-1:].isalnum() or not name.startswith(b"operator ") or name[9:10].isalpha()
    return name == (owners[-1] if owners else draft.class_around(word.start))


def _likeness(word: HeadWord) -> int:
    """How much it looks like a macro that stands for no type, from 0 to 3."""
    if not _LIKE_A_MACRO.fullmatch(word.text):
        return 0
    if _DECORATION.search(word.text):
        return 3
    return 2 if b"_" in word.text else 1
