(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method
(field_definition property: (_) @name) @field
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @field.hoist
