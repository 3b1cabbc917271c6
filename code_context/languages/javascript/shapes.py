"""The calls, strings and assignments of JavaScript and TypeScript, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier property_identifier private_property_identifier shorthand_property_identifier "
    "shorthand_property_identifier_pattern this",
    members="member_expression",
    calls="call_expression new_expression",
    annotations="decorator",
    argument_lists="arguments",
    labelled="pair",
    collections="array object",
    strings="string template_string",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="arrow_function function_expression generator_function",
    statements="expression_statement",
    assignments={
        "variable_declarator": ("name", "value"),
        "enum_assignment": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "augmented_assignment_expression": ("left", "right"),
        "for_in_statement": ("left", "right"),
        "field_definition": ("property", "value"),
        "public_field_definition": ("name", "value"),
    },
    ignored="type_arguments type_annotation optional_chain",
)
