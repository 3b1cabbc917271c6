(function_declaration name: [
  (identifier) @name
  (dot_index_expression table: (_) @owner field: (identifier) @name)]) @function
(function_declaration name: (method_index_expression table: (_) @owner method: (identifier) @name)) @method

(assignment_statement
  (variable_list . name: [(identifier) @name (dot_index_expression table: (_) @owner field: (identifier) @name)])
  (expression_list . value: (function_definition))) @function
((field name: (identifier) @name value: (function_definition)) @function (#not-match? @function "^\\["))

; What only fetches a module, or gives a short name to a member of one, defines nothing.
(chunk (variable_declaration
  (assignment_statement (variable_list name: (identifier) @name) (expression_list) @_value) @variable.once
  (#not-match? @_value "^require\\b|^\\w+(\\.\\w+)+(\\s*,\\s*[\\w.]+)*$")))
(chunk (assignment_statement
  (variable_list name: [(identifier) @name (dot_index_expression table: (_) @owner field: (identifier) @name)])
  (expression_list) @_value (#not-match? @_value "^require\\b")) @variable.once)

(function_call name: (identifier) @_call (#any-of? @_call "describe" "it" "test")
  arguments: (arguments . (string) @name (function_definition))) @test

(function_definition) @closure
(comment) @comment
