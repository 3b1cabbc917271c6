"""The calls, strings and assignments of Dart, for a sketch."""

from code_context.parsing.sketcher import Shapes

SHAPES = Shapes(
    names="identifier identifier_dollar_escaped type_identifier this super",
    members="scoped_identifier qualified",
    calls="new_expression const_object_expression",
    annotations="annotation",
    argument_lists="arguments",
    labelled="named_argument pair",
    collections="list_literal set_or_map_literal",
    strings="string_literal",
    symbols="",
    joins="additive_expression",
    joiner="additive_operator",
    closures="function_expression",
    statements="expression_statement",
    assignments={
        "initialized_variable_definition": ("name", "value"),
        "initialized_identifier": (0, 1),
        "static_final_declaration": (0, 1),
        "assignment_expression": ("left", "right"),
        "for_loop_parts": ("name", "value"),
    },
    ignored="type_arguments const_builtin additive_operator",
    suffixes="""selector argument_part unconditional_assignable_selector conditional_assignable_selector cascade_section
        cascade_selector""",
    has_string_content=False,
)
