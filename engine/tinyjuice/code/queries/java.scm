(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(module_declaration name: (_) @name) @module
(method_declaration name: (_) @name body: (_)? @body) @method
(constructor_declaration name: (_) @name body: (_) @body) @method
(compact_constructor_declaration name: (_) @name body: (_) @body) @method
(annotation_type_element_declaration name: (_) @name) @method
(field_declaration declarator: (_ name: (_) @name)) @field
(constant_declaration declarator: (_ name: (_) @name)) @constant
(enum_constant name: (_) @name body: (_)? @body) @variant

[(annotation) (marker_annotation)] @decorator
[(package_declaration) (import_declaration)] @import
