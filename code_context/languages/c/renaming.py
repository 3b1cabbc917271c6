"""Renaming in C."""

import re

from code_context.binding.library import words
from code_context.languages.renaming import Renaming

RENAMING = Renaming(
    reserved=words(
        """_Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn _Static_assert _Thread_local alignas alignof
        auto bool break case char const constexpr continue default do double else enum extern false float for goto if
        inline int long nullptr register restrict return short signed sizeof static static_assert struct switch
        thread_local true typedef typeof union unsigned void volatile while"""
    ),
    fixed_names=re.compile(r"main"),
    has_snake_case=True,
)
