; Every definition is a call of a macro.
(call target: (identifier) @_macro (#eq? @_macro "defmodule") (arguments . (alias) @name)) @module
(call target: (identifier) @_macro (#eq? @_macro "defprotocol") (arguments . (alias) @name)) @interface
(call target: (identifier) @_macro (#eq? @_macro "defimpl") (arguments . (alias) @name)) @impl

(call target: (identifier) @_macro (#any-of? @_macro "def" "defp" "defdelegate" "defguard" "defguardp" "defn" "defnp")
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#not-eq? @name "unquote")) @function
(call target: (identifier) @_macro (#any-of? @_macro "defmacro" "defmacrop")
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#not-eq? @name "unquote")) @macro

(call target: (identifier) @_macro (#any-of? @_macro "defstruct" "defexception")
  (arguments [
    (list (atom) @name @field)
    (list (keywords (pair key: (keyword) @name) @field))
    (keywords (pair key: (keyword) @name) @field)]))

(unary_operator operator: "@"
  operand: (call target: (identifier) @_attribute (#any-of? @_attribute "type" "typep" "opaque")
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))) @type
(unary_operator operator: "@"
  operand: (call target: (identifier) @_attribute (#any-of? @_attribute "callback" "macrocallback")
    (arguments (binary_operator left: [
      (call target: (identifier) @name)
      (binary_operator left: (call target: (identifier) @name))])))) @function

(call target: (identifier) @_call (#any-of? @_call "test" "describe" "property")
  (arguments . (string) @name) (do_block)) @test

(unary_operator operator: "@" operand: (call target: (identifier) @_attribute
  (#eq? @_attribute "moduledoc") (arguments [(string) (sigil)] @doc)))
(unary_operator operator: "@" operand: (call target: (identifier) @_attribute
  (#any-of? @_attribute "doc" "typedoc") (arguments [(string) (sigil)]))) @comment
(unary_operator operator: "@" operand: (call target: (identifier) @_attribute
  (#any-of? @_attribute "spec" "impl" "deprecated" "tag"))) @decorator
(quoted_content) @quoted
(comment) @comment
