(function_definition name: (word) @name) @function

; An assignment before a command sets only that command's environment.
(program (variable_assignment name: (variable_name) @name) @variable.once)
(declaration_command (variable_assignment name: (variable_name) @name) @variable.once)
(if_statement (variable_assignment name: (variable_name) @name) @variable.once)
(else_clause (variable_assignment name: (variable_name) @name) @variable.once)
(case_item (variable_assignment name: (variable_name) @name) @variable.once)
(list (variable_assignment name: (variable_name) @name) @variable.once)

[(raw_string) (ansi_c_string)] @quoted
((heredoc_body) @quoted (#not-match? @quoted "[$`]"))
(comment) @comment
