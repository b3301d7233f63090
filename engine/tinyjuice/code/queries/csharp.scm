(namespace_declaration name: (_) @name body: (_) @body) @namespace
(file_scoped_namespace_declaration name: (_) @name @signature) @namespace
(class_declaration name: (_) @name body: (_)? @body) @class
(record_declaration name: (_) @name (declaration_list)? @body) @class
(struct_declaration name: (_) @name body: (_)? @body) @struct
(interface_declaration name: (_) @name body: (_)? @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name body: (_)? @body) @method
(local_function_statement name: (_) @name body: (_)? @body) @function
(constructor_declaration name: (_) @name parameters: (_) @signature) @method
(destructor_declaration name: (_) @name body: (_) @body) @method
(operator_declaration "operator" @name body: (_)? @body) @method
(conversion_operator_declaration type: (_) @name body: (_)? @body) @method
(indexer_declaration "this" @name parameters: (_) @signature) @method
(property_declaration name: (_) @name @signature) @property
(event_declaration name: (_) @name @signature) @property
(field_declaration (variable_declaration (variable_declarator . (identifier) @name))) @field
(event_field_declaration (variable_declaration (variable_declarator . (identifier) @name))) @field
(enum_member_declaration name: (_) @name) @variant

(attribute_list) @decorator
(using_directive) @import
(global_statement) @landmark
