(function_statement (function_name) @name) @function
(class_statement . (simple_name) @name) @class
(class_method_definition (simple_name) @name) @method
(class_property_definition (variable) @name) @field
(enum_statement (simple_name) @name) @enum
(enum_member (simple_name) @name) @variant

(command command_name: (command_name) @_call (#any-of? @_call "Describe" "Context" "It")
  command_elements: (command_elements . (command_argument_sep) . (array_literal_expression) @name)) @test

; A string that holds a variable or a command is read as code.
[(verbatim_string_characters) (verbatim_here_string_characters)] @quoted
([(expandable_string_literal) (expandable_here_string_literal)] @quoted (#not-match? @quoted "\\$"))
(comment) @comment
