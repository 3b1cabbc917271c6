"""The calls, strings and assignments of Python, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier",
    members="attribute",
    calls="call",
    annotations="decorator",
    argument_lists="argument_list",
    labelled="keyword_argument pair",
    collections="list tuple set dictionary",
    strings="string concatenated_string",
    symbols="",
    joins="binary_operator",
    joiner="+",
    closures="lambda",
    statements="expression_statement",
    assignments={
        "assignment": ("left", "right"),
        "augmented_assignment": ("left", "right"),
        "named_expression": ("name", "value"),
        "for_statement": ("left", "right"),
        "for_in_clause": ("left", "right"),
    },
    ignored="string_start string_end type_conversion format_specifier",
)
