"""The calls, strings and assignments of C#, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier",
    members="member_access_expression qualified_name",
    calls="invocation_expression object_creation_expression",
    annotations="attribute",
    argument_lists="argument_list attribute_argument_list",
    labelled="argument attribute_argument",
    collections="initializer_expression collection_expression",
    strings="string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="lambda_expression anonymous_method_expression",
    statements="expression_statement",
    assignments={
        "variable_declarator": ("name", -1),
        "assignment_expression": ("left", "right"),
        "foreach_statement": ("left", "right"),
    },
    ignored="type_argument_list interpolation_start interpolation_brace interpolation_quote raw_string_start "
    "raw_string_end",
)
