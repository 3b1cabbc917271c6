"""Renaming in Java."""

import re

from code_context.binding.library import words
from code_context.languages.renaming import WITH_DOLLARS, Renaming

RENAMING = Renaming(
    name=WITH_DOLLARS,
    reserved=words(
        """_ abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native new null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile while"""
    ),
    fixed_members=re.compile(
        r"main|toString|equals|hashCode|finalize|clone|getClass|notify|notifyAll|serialVersionUID"
        r"|(?:read|write)(?:Object|Resolve|Replace)"
    ),
    override_mark=re.compile(r"^Override$"),
    shares_parameters=re.compile(r"\brecord\b"),
    needs_file=re.compile(r"\bpublic\b"),
)
