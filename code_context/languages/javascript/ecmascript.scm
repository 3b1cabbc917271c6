; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition ["get" "set"] name: [(property_identifier) (private_property_identifier)] @name) @property
(method_definition name: [(property_identifier) (private_property_identifier) (computed_property_name)] @name) @method
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @method

(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
; What `require` returns is an import, not a definition.
(variable_declarator name: (identifier) @name value: (_) @_value (#set! not-spelt._value "(?s)require\\(.*")) @variable
(variable_declarator name: (identifier) @name !value) @variable
(export_statement
  (lexical_declaration
    (variable_declarator
      name: (object_pattern
        [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])) @variable))

(assignment_expression
  left: (member_expression) @_target
  right: [(function_expression name: (_) @name) (class name: (_) @name)]
  (#set! spelt._target "module\\.exports")) @function.top
(assignment_expression
  left: (member_expression object: (member_expression) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#set! spelt.owner "(?s).*\\.prototype")) @method
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#set! not-spelt.owner "module|this")) @function.top
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: (_) @_value
  (#set! spelt.owner "(module\\.)?exports")
  (#set! not-spelt._value "(?s)require\\(.*|[\\w$]+")) @variable.top

(call_expression
  function: [(identifier) @_call (member_expression object: (identifier) @_call)]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#set! spelt._call "describe|context|suite|it|test")) @test

[(arrow_function) (function_expression) (generator_function) (class_static_block) (for_statement)] @closure
[(object) (class)] @anonymous
(decorator) @decorator
(comment) @comment
