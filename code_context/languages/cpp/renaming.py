"""Renaming in C++."""

from dataclasses import replace

from code_context.binding.library import words
from code_context.languages.c import renaming as c
from code_context.languages.renaming import OVERRIDE_MODIFIER

_ADDED = words(
    """and and_eq asm bitand bitor catch char16_t char32_t char8_t class co_await co_return co_yield compl concept
    const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new noexcept
    not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast template this throw try
    typeid typename using virtual wchar_t xor xor_eq"""
)

RENAMING = replace(c.RENAMING, reserved=c.RENAMING.reserved | _ADDED, override_mark=OVERRIDE_MODIFIER)
