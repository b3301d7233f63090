(class_declaration "interface" name: (_) @name (class_body)? @body) @interface
(class_declaration name: (_) @name (enum_class_body) @body) @enum
(class_declaration name: (_) @name (class_body)? @body) @class
(object_declaration name: (_) @name (class_body)? @body) @class
(companion_object "companion" @name (class_body)? @body) @extension
(function_declaration name: (_) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name (function_value_parameters) @signature) @method
(type_alias type: (_) @name) @type
(property_declaration (variable_declaration (identifier) @name)) @variable
(enum_entry (identifier) @name (class_body)? @body) @variant

(annotation) @decorator
[(package_header) (import)] @import
(source_file (call_expression) @landmark)
