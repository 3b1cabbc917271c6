(class_definition name: (identifier) @name) @class
(function_definition name: (identifier) @name) @function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: (identifier) @name) @variable.once
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name)]) @variable.once
(assignment
  left: (attribute object: (identifier) @_self attribute: (identifier) @name)
  (#any-of? @_self "self" "cls")) @field.hoist

(decorator) @decorator
(comment) @comment
