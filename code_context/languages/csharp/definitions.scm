(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(record_declaration (parameter_list (parameter name: (_) @name) @property))
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @variant
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(operator_declaration operator: _ @name) @method
(conversion_operator_declaration "operator" @name) @method
(indexer_declaration "this" @name) @property
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(property_declaration name: (_) @name) @property
(event_declaration name: (_) @name) @property
(field_declaration
  (modifier) @_modifier
  (variable_declaration (variable_declarator name: (_) @name))
  (#eq? @_modifier "const")) @constant
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field

[(lambda_expression) (anonymous_method_expression)] @closure
(attribute_list) @decorator
[(comment) (documentation_comment)] @comment
