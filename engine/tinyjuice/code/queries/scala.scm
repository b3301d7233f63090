(class_definition name: (_) @name body: (_)? @body) @class
(object_definition name: (_) @name body: (_)? @body) @class
(package_object name: (_) @name body: (_)? @body) @module
(trait_definition name: (_) @name body: (_)? @body) @trait
(enum_definition name: (_) @name body: (_)? @body) @enum
(function_definition name: (_) @name body: (_) @body) @function
(function_declaration name: (_) @name) @function
(type_definition name: (_) @name) @type
(given_definition name: (_) @name) @constant
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable
(val_declaration name: (_) @name) @variable
(var_declaration name: (_) @name) @variable
(simple_enum_case name: (_) @name) @variant
(full_enum_case name: (_) @name) @variant
((call_expression
  function: (call_expression function: (identifier) @_runner arguments: (arguments . (string) @name))
  arguments: (_) @body) @test
  (#eq? @_runner "test"))

(annotation) @decorator
[(package_clause !body) (import_declaration)] @import
(export_declaration) @export
[(extension_definition) (given_definition !name)] @landmark
