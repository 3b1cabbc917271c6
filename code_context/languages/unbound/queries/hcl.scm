(block . (identifier) @_block (#eq? @_block "variable") . (string_lit (template_literal) @name)
  (#set! owner "var")) @variable
(block . (identifier) @owner (#eq? @owner "output") . (string_lit (template_literal) @name)) @constant
(block . (identifier) @_block (#eq? @_block "locals") . (block_start) (body (attribute . (identifier) @name) @constant)
  (#set! owner "local"))
(block . (identifier) @_block (#eq? @_block "data")
  . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)
  (#set! owner "data")) @struct

; Resources and modules, and the labelled blocks of HCL's other users, such as Packer's sources and Nomad's jobs.
(config_file (body
  (block . (identifier) . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)) @struct))
(config_file (body
  (block . (identifier) @owner . (string_lit (template_literal) @name) . (block_start)) @module
  (#not-any-of? @owner "variable" "output")))

(attribute . (identifier) @_key (#eq? @_key "description") . (expression (literal_value (string_lit) @doc)))
(template_literal) @quoted
(comment) @comment
