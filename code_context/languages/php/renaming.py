"""Renaming in PHP."""

import re

from code_context.binding.library import words
from code_context.languages.renaming import Renaming

RENAMING = Renaming(
    reserved=words(
        """abstract and array as bool break callable case catch class clone const continue declare default die do echo
        else elseif empty eval exit extends false final finally float fn for foreach function global goto if implements
        include include_once instanceof insteadof int interface isset iterable list match mixed namespace never new
        null object or parent print private protected public readonly require require_once return self static string
        switch throw trait true try unset use var void while xor yield"""
    ),
    reserved_for_members=words("class this"),
    fixed_members=re.compile(r"__\w+"),
    override_mark=re.compile(r"^\\?Override$"),
    needs_file=re.compile(""),  # Autoloaders find a class by its name.
)
