(class_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(enum_definition name: (_) @name) @enum
(object_definition name: (_) @name) @module
(package_object name: (_) @name) @namespace
(simple_enum_case name: (_) @name) @variant
(full_enum_case name: (_) @name) @variant
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(class_parameter ["val" "var"] name: (_) @name) @field
(class_definition "case" (class_parameters (class_parameter name: (_) @name) @field))
(full_enum_case (class_parameters (class_parameter name: (_) @name) @field))

; The outline names these, since a pattern may hold any number of names and a given may have none.
[(val_definition) (var_definition) (val_declaration) (var_declaration) (given_definition)] @variable

(call_expression
  function: (call_expression function: (identifier) @_call arguments: (arguments . (string) @name))
  (#set! spelt._call "test|it|describe|suite|property|[sS]cenario|[fF]eature")) @test
(infix_expression
  left: [(string) @name (infix_expression right: (string) @name)]
  operator: (identifier) @_call
  right: [(block) (colon_argument)]
  (#set! spelt._call "in|should|must|can|when")) @test

(instance_expression (template_body)) @anonymous
(annotation) @decorator
[(string) (interpolated_string) (xml_text) (xml_string)] @quoted
[(comment) (block_comment) (xml_comment)] @comment
