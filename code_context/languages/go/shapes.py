"""The calls, strings and assignments of Go, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier field_identifier type_identifier package_identifier",
    members="selector_expression qualified_type",
    calls="call_expression",
    annotations="",
    argument_lists="argument_list",
    labelled="keyed_element",
    collections="literal_value",
    strings="interpreted_string_literal raw_string_literal",
    symbols="",
    joins="binary_expression",
    joiner="+",
    closures="func_literal",
    statements="expression_statement",
    assignments={
        "short_var_declaration": ("left", "right"),
        "assignment_statement": ("left", "right"),
        "range_clause": ("left", "right"),
        "var_spec": ("name", "value"),
        "const_spec": ("name", "value"),
    },
    ignored="type_arguments",
)
