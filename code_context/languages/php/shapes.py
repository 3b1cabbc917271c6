"""The calls, strings and assignments of PHP, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="name relative_scope",
    members="member_access_expression nullsafe_member_access_expression class_constant_access_expression "
    "scoped_property_access_expression qualified_name namespace_name",
    calls="function_call_expression member_call_expression nullsafe_member_call_expression "
    "scoped_call_expression object_creation_expression",
    annotations="attribute",
    argument_lists="arguments",
    labelled="argument array_element_initializer",
    collections="array_creation_expression",
    strings="string encapsed_string",
    symbols="",
    joins="binary_expression",
    joiner=".",
    closures="anonymous_function arrow_function",
    statements="expression_statement",
    assignments={
        "assignment_expression": ("left", "right"),
        "augmented_assignment_expression": ("left", "right"),
        "foreach_statement": (1, 0),
        "const_element": (0, 1),
    },
    ignored="",
)
