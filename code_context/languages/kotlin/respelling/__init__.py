"""Spell today's Kotlin so that its grammar reads it rightly.

The grammar knows Kotlin 1.9, and misreads some of that without any error. So every file is respelt before it is parsed.
"""

from code_context.languages.kotlin.respelling import declarations, expressions
from code_context.languages.kotlin.respelling.lexing import lexed
from code_context.parsing.respelling import Respelling


def respell(source: bytes) -> Respelling:
    text = lexed(source)
    supertype_commas = declarations.respell_class_headers(text)
    declarations.respell_prefixes(text)
    declarations.respell_context_parameters(text)
    declarations.respell_modified_types(text)
    declarations.respell_backing_fields(text)
    declarations.end_members(text)
    expressions.disguise_names(text)
    expressions.respell_generic_calls(text, supertype_commas)
    expressions.respell_guards(text)
    expressions.respell_loops(text)
    expressions.respell_punctuation(text)
    # The grammar's scanner never returns from an annotation that ends the file.
    if not source.endswith(b"\n"):
        text.insert(len(source), b"\n")
    return text
