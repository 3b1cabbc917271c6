"""The calls, strings and assignments of Scala, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier type_identifier",
    members="field_expression stable_identifier stable_type_identifier",
    calls="call_expression instance_expression",
    annotations="annotation",
    argument_lists="arguments",
    labelled="",
    collections="tuple_expression",
    strings="string interpolated_string",
    symbols="",
    joins="",
    joiner="",
    closures="lambda_expression case_block colon_argument",
    statements="block indented_block template_body",
    assignments={
        "val_definition": ("pattern", "value"),
        "var_definition": ("pattern", "value"),
        "assignment_expression": ("left", "right"),
        "enumerator": (0, 1),
    },
    ignored="type_arguments",
)
