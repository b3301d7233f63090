(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @method
(abstract_method_signature name: (_) @name) @method
(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(type_alias_declaration name: (_) @name value: (object_type) @body) @type
(type_alias_declaration name: (_) @name) @type
(internal_module name: (_) @name body: (_) @body) @namespace
(module name: (_) @name body: (_) @body) @namespace

(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(public_field_definition name: (_) @name) @field
(property_signature name: (_) @name) @field
(index_signature name: (_) @name) @field
(call_signature parameters: (_) @name) @field
(construct_signature "new" @name) @method
(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @variant)
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @variable))
(internal_module (statement_block (_ (variable_declarator name: (identifier) @name) @variable)))

(export_statement "=" (identifier) @exported) @export
