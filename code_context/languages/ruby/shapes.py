"""The calls, strings and assignments of Ruby, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier constant instance_variable hash_key_symbol self",
    members="scope_resolution",
    calls="call",
    annotations="",
    argument_lists="argument_list",
    labelled="pair",
    collections="array hash string_array symbol_array",
    strings="string chained_string bare_string bare_symbol delimited_symbol",
    symbols="simple_symbol",
    joins="binary",
    joiner="+",
    closures="block do_block lambda",
    statements="body_statement block_body",
    assignments={
        "assignment": ("left", "right"),
        "operator_assignment": ("left", "right"),
        "for": ("pattern", "value"),
    },
    ignored="",
)
