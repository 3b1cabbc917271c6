(object_type_definition (description)? @_doc (name) @name) @struct
(object_type_extension (name) @name) @struct
(input_object_type_definition (description)? @_doc (name) @name) @struct
(input_object_type_extension (name) @name) @struct
(interface_type_definition (description)? @_doc (name) @name) @interface
(interface_type_extension (name) @name) @interface
(enum_type_definition (description)? @_doc (name) @name) @enum
(enum_type_extension (name) @name) @enum
(union_type_definition (description)? @_doc (name) @name) @type
(scalar_type_definition (description)? @_doc (name) @name) @type
(directive_definition (description)? @_doc (name) @name) @macro

(field_definition (description)? @_doc (name) @name) @field
(input_fields_definition (input_value_definition (description)? @_doc (name) @name) @field)
(enum_value_definition (description)? @_doc (enum_value (name) @name)) @variant

(operation_definition (name) @name) @function
(fragment_definition (fragment_name (name) @name)) @function

(string_value) @quoted
[(comment) (description)] @comment
