"""Renaming in Scala."""

import re

from code_context.binding.library import words
from code_context.languages.renaming import OVERRIDE_MODIFIER, Renaming


def _objection(old: str, new: str, kind: str) -> str | None:
    if old[:1].isupper() and not new[:1].isupper() and kind in ("module", "variant", "constant"):
        return f"in a pattern, {new} would be a new variable that matches anything"
    return None


RENAMING = Renaming(
    reserved=words(
        """_ abstract case catch class def do else enum export extends false final finally for forSome given if implicit
        import lazy macro match new null object override package private protected return sealed super then this throw
        trait true try type val var while with yield"""
    ),
    objection=_objection,
    # Calls, patterns, assignments and `for` use these without their names.
    fixed_members=re.compile(
        r"main|toString|equals|hashCode|apply|unapply|unapplySeq|update|map|flatMap|foreach|withFilter|derived|this"
    ),
    override_mark=OVERRIDE_MODIFIER,
    echoes=lambda name, holder: [f"{name}_="] if holder else [],
)
