"""The calls, strings and assignments of Rust, for a sketch."""

from code_context.languages.rust.attributes import test_code
from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier field_identifier type_identifier self",
    members="field_expression scoped_identifier scoped_type_identifier",
    calls="call_expression macro_invocation",
    annotations="attribute",
    argument_lists="arguments token_tree",
    labelled="field_initializer",
    collections="array_expression tuple_expression field_initializer_list",
    strings="string_literal raw_string_literal",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="closure_expression async_block",
    statements="expression_statement",
    assignments={
        "let_declaration": ("pattern", "value"),
        "let_condition": ("pattern", "value"),
        "for_expression": ("pattern", "value"),
        "assignment_expression": ("left", "right"),
        "const_item": ("name", "value"),
        "static_item": ("name", "value"),
    },
    ignored="type_arguments mutable_specifier",
    test_code=test_code,
)
