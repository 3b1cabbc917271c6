"""The calls, strings and assignments of C and C++, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier field_identifier namespace_identifier this",
    members="field_expression qualified_identifier",
    calls="call_expression new_expression",
    annotations="",
    argument_lists="argument_list",
    labelled="initializer_pair",
    collections="initializer_list",
    strings="string_literal concatenated_string",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="lambda_expression",
    statements="expression_statement",
    assignments={
        "init_declarator": ("declarator", "value"),
        "assignment_expression": ("left", "right"),
        "for_range_loop": ("declarator", "right"),
    },
    ignored="template_argument_list",
)
