"""The calls, strings and assignments of Kotlin, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier this_expression",
    members="navigation_expression callable_reference user_type",
    calls="call_expression constructor_invocation",
    annotations="annotation",
    argument_lists="value_arguments",
    labelled="value_argument",
    collections="collection_literal",
    strings="string_literal multiline_string_literal",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="lambda_literal anonymous_function",
    statements="block",
    assignments={
        "property_declaration": ("variable_declaration", -1),
        "assignment": ("left", "right"),
        "for_statement": (0, 1),
    },
    ignored="type_arguments use_site_target",
)
