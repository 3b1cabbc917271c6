(function_definition declarator: (_) @declarator) @function
(struct_specifier name: (_) @declarator body: (_)) @struct
(union_specifier name: (_) @declarator body: (_)) @struct
(enum_specifier name: (_) @declarator body: (_)) @enum
(enumerator name: (_) @name) @variant
(type_definition
  type: [(struct_specifier !name) (union_specifier !name)]
  declarator: (type_identifier) @declarator) @struct
(type_definition type: (enum_specifier !name) declarator: (type_identifier) @declarator) @enum
(type_definition declarator: (_) @declarator) @type.leaf
(field_declaration declarator: (_) @declarator) @field
(declaration declarator: (_) @declarator) @variable
(preproc_function_def name: (_) @name) @macro
(preproc_def name: (_) @name value: (_)) @macro
; Without a value, and not an include guard.
(preproc_def name: (_) @name (#set! not-spelt.name ".*_(H|HH|HPP|INCLUDED)_*")) @macro

(comment) @comment
