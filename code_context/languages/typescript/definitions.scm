(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body name: (property_identifier) @name @variant)
(enum_assignment name: (property_identifier) @name) @variant
(internal_module name: (identifier) @name) @namespace
(module name: (identifier) @name) @namespace

(function_signature name: (_) @name) @function
(method_signature name: (property_identifier) @name) @method
(abstract_method_signature name: (_) @name) @method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(public_field_definition name: (_) @name) @field
(property_signature name: (property_identifier) @name) @field
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field.hoist
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field.hoist

(object_type) @anonymous
