"""The calls, strings and assignments of Java, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier type_identifier this",
    members="field_access method_reference scoped_identifier scoped_type_identifier",
    calls="method_invocation object_creation_expression",
    annotations="annotation marker_annotation",
    argument_lists="argument_list annotation_argument_list",
    labelled="element_value_pair",
    collections="element_value_array_initializer array_initializer",
    strings="string_literal",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="lambda_expression class_body",
    statements="expression_statement",
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "enhanced_for_statement": ("name", "value"),
    },
    ignored="type_arguments",
)
