"""The calls, strings and assignments of Swift, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="simple_identifier type_identifier self_expression",
    members="navigation_expression user_type",
    calls="call_expression constructor_expression macro_invocation",
    annotations="attribute",
    argument_lists="call_suffix constructor_suffix value_arguments",
    labelled="value_argument",
    collections="array_literal dictionary_literal",
    strings="line_string_literal multi_line_string_literal",
    symbols="",
    joins="additive_expression",
    joiner="+",
    closures="lambda_literal",
    statements="statements",
    assignments={
        "property_declaration": ("name", "value"),
        "assignment": ("target", "result"),
        "for_statement": ("item", "collection"),
    },
    ignored="type_arguments try_operator bang",
)
