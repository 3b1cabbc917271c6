"""Renaming in Kotlin."""

import re

from code_context.binding.library import words
from code_context.languages.renaming import Renaming

RENAMING = Renaming(
    reserved=words(
        """_ as break class continue do else false for fun if in interface is null object package return super this
        throw true try typealias typeof val var when while"""
    ),
    fixed_members=re.compile(r"toString|equals|hashCode"),
    fixed_names=re.compile(r"main"),
    override_mark=re.compile(r"\b(?:override|operator)\b"),
)
