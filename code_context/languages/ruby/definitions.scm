(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
(assignment
  left: (constant) @name
  right: (call receiver: (_) @_maker method: (identifier) @_call)
  (#set! spelt._maker "(::)?(Struct|Data|Class)")
  (#set! spelt._call "new|define")) @class
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (identifier) @_call)
  (#set! spelt._maker "Module")
  (#set! spelt._call "new")) @module
(assignment
  left: (constant)
  right: (call receiver: (_) @_maker arguments: (argument_list (simple_symbol) @name @property))
  (#set! spelt._maker "(::)?(Struct|Data)"))
(superclass
  (call receiver: (_) @_maker arguments: (argument_list (simple_symbol) @name @property))
  (#set! spelt._maker "(::)?(Struct|Data)"))
(assignment left: (constant) @name) @constant.once
(call
  !receiver
  method: (identifier) @_call
  arguments: (argument_list (simple_symbol) @name)
  (#set! spelt._call "attr_reader|attr_writer|attr_accessor")) @property
(call
  !receiver
  method: (identifier) @_call
  arguments: (argument_list . (simple_symbol) @name)
  (#set! spelt._call "alias_method|define_method")) @method
(call
  method: (identifier) @_call
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_)
  (#set! spelt._call "describe|context|it|test|specify")) @test

(comment) @comment
