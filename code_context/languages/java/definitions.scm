(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field))
(record_declaration parameters: (formal_parameters (spread_parameter (variable_declarator name: (_) @name)) @field))
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @variant
(method_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @constructor
(compact_constructor_declaration name: (_) @name) @constructor
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
(program (local_variable_declaration declarator: (variable_declarator name: (_) @name)) @field)
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant

(object_creation_expression (class_body) @anonymous)
[(annotation) (marker_annotation)] @decorator
[(line_comment) (block_comment)] @comment
