; Types and their members are read in `outline.py`, since a member is several nodes that stand side by side.
(local_function_declaration (lambda_expression (function_signature name: (_) @name)) @function)

(expression_statement
  . (identifier) @_call
  . (selector (argument_part (arguments . (argument . (string_literal) @name))))
  (#set! spelt._call "group|test(?:Widgets|Goldens)?|blocTest|patrolTest")) @test

(function_expression) @closure
(annotation) @decorator
(string_literal) @quoted
[(comment) (documentation_comment)] @comment
