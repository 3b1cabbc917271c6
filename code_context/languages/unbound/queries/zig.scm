(function_declaration name: (identifier) @name) @function
(test_declaration "test" @_call [(string) (identifier)] @name) @test

(variable_declaration . (identifier) @name [(struct_declaration) (union_declaration) (opaque_declaration)]) @struct
(variable_declaration . (identifier) @name [(enum_declaration) (error_set_declaration)]) @enum
(enum_declaration (container_field name: (identifier) @name) @variant)
(error_set_declaration (identifier) @name @variant)
(container_field name: (identifier) @name) @field

; What only imports a file, or gives a declaration its own short name, defines nothing.
((variable_declaration "const" . (identifier) @name) @constant.top
  (#not-match? @constant.top "^(pub )?const (\\w+) = (@import\\(|@cImport\\(|[\\w.]+\\.\\2;)"))
(variable_declaration "var" . (identifier) @name) @variable

(test_declaration (block) @closure)
(comptime_declaration (block) @closure)
(multiline_string) @quoted
(comment) @comment
