(object_type_definition (name) @name) @struct
(object_type_extension (name) @name) @struct
(input_object_type_definition (name) @name) @struct
(input_object_type_extension (name) @name) @struct
(interface_type_definition (name) @name) @interface
(interface_type_extension (name) @name) @interface
(enum_type_definition (name) @name) @enum
(enum_type_extension (name) @name) @enum
(union_type_definition (name) @name) @type
(scalar_type_definition (name) @name) @type
(directive_definition (name) @name) @macro

(field_definition (name) @name) @field
(input_fields_definition (input_value_definition (name) @name) @field)
(enum_value_definition (enum_value (name) @name)) @variant

(operation_definition (name) @name) @function
(fragment_definition (fragment_name (name) @name)) @function

(type_definition (_ (description) @doc))
(directive_definition (description) @doc)
(field_definition (description) @doc)
(input_fields_definition (input_value_definition (description) @doc))
(enum_value_definition (description) @doc)
(string_value) @quoted
[(comment) (description)] @comment
