(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(enum_variant name: (_) @name) @variant
(field_declaration name: (_) @name) @field
(trait_item name: (_) @name) @trait
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(impl_item type: (_) @name @owner) @impl
(const_item name: (_) @name (#set! not-spelt.name "_")) @constant
(static_item name: (_) @name) @constant
(mod_item name: (_) @name body: (_)) @namespace
(macro_definition name: (_) @name) @macro

(attribute_item) @decorator
[(line_comment) (block_comment)] @comment
