(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name (enum_class_body)) @enum
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(enum_entry (identifier) @name) @variant
(type_alias type: (_) @name) @type
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @constructor
(class_parameter ["val" "var"] . (identifier) @name) @field
(property_declaration (variable_declaration . (identifier) @name)) @variable

[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter)] @closure
(object_literal) @anonymous
(annotation) @decorator
[(line_comment) (block_comment)] @comment
