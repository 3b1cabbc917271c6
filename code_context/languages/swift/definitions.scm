; Each pattern is one node, and `outline.py` finds the names. With this grammar, each pattern that has children would
; take up to 0.15 seconds to compile, in every parser process.
(class_declaration) @class
(protocol_declaration) @interface
[(typealias_declaration) (associatedtype_declaration)] @type
[(function_declaration) (protocol_function_declaration) (subscript_declaration) (deinit_declaration)] @function
(init_declaration) @constructor
(macro_declaration) @macro
(enum_entry) @variant
[(property_declaration) (protocol_property_declaration)] @variable

[(lambda_literal) (willset_didset_block)] @closure
(attribute) @decorator
[(comment) (multiline_comment)] @comment
