(class_interface "@interface" . (identifier) @name) @class
(class_implementation "@implementation" . (identifier) @name) @class
(protocol_declaration "@protocol" . (identifier) @name) @interface

; A method is named by the first word of its selector, which is what a search for the word finds.
(method_declaration ["-" "+"] . (method_type)? . (identifier) @name) @method
(method_definition ["-" "+"] . (method_type)? . (identifier) @name) @method

(property_declaration (struct_declaration (struct_declarator [
  (identifier) @name
  (pointer_declarator declarator: (identifier) @name)
  (function_declarator declarator: (parenthesized_declarator (_ declarator: (identifier) @name)))
  (pointer_declarator
    declarator: (function_declarator declarator: (parenthesized_declarator (_ declarator: (identifier) @name))))
  ]))) @property
(instance_variable (struct_declaration (struct_declarator [
  (identifier) @name
  (pointer_declarator declarator: (identifier) @name)]))) @field

(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @function
(declaration declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @prototype
(translation_unit (declaration declarator: [
  (identifier) @name
  (pointer_declarator declarator: (identifier) @name)
  (init_declarator declarator: [(identifier) @name (pointer_declarator declarator: (identifier) @name)])]) @variable)

(type_definition declarator: [
  (type_identifier) @name
  (pointer_declarator declarator: (type_identifier) @name)
  (function_declarator declarator: (parenthesized_declarator (_ declarator: (type_identifier) @name)))
  (pointer_declarator
    declarator: (function_declarator declarator: (parenthesized_declarator (_ declarator: (type_identifier) @name))))
  ]) @type
(struct_specifier name: (type_identifier) @name body: (_)) @struct
(field_declaration declarator: [(field_identifier) @name (pointer_declarator declarator: (field_identifier) @name)]) @field
(enum_specifier name: (type_identifier) @name body: (_)) @enum
(enumerator name: (identifier) @name) @variant
(preproc_def name: (identifier) @name) @macro
(preproc_function_def name: (identifier) @name) @macro

(comment) @comment
