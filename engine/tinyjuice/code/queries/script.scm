; What JavaScript and TypeScript share.

(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(method_definition name: (_) @name body: (_) @body) @method
(class_declaration name: (_) @name body: (_) @body) @class

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(pair key: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method

((assignment_expression left: (member_expression) @name right: (_ body: (_) @body)) @function
  (#eq? @name "module.exports"))
((assignment_expression left: (member_expression) @name) @constant (#eq? @name "module.exports"))
(assignment_expression
  left: [
    (identifier) @name
    (member_expression object: (_) @owner property: (_) @name)
    (subscript_expression object: (_) @owner index: (_) @name)
  ]
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (class body: (_) @body)]) @function
(function_expression name: (_) @name body: (_) @body) @function
(class name: (_) @name body: (_) @body) @class
(export_statement "default" @name value: [(arrow_function body: (_) @body) (function_expression !name body: (_) @body)]) @function
(export_statement "default" @name value: (class !name body: (_) @body)) @class
(export_statement "default" @name value: [(object) (call_expression) (array)]) @constant

(program (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @variable))
(program
  (expression_statement
    (assignment_expression left: (member_expression object: (_) @owner property: (_) @name)) @variable)
  (#not-eq? @owner "module"))

; The keys of an object that a file exports.
(export_statement value: (object [(pair key: (_) @name) (shorthand_property_identifier) @name] @field))
(program
  (expression_statement
    (assignment_expression right: (object [(pair key: (_) @name) (shorthand_property_identifier) @name] @field))))

((call_expression
  function: [(identifier) @_runner (member_expression object: (identifier) @_runner)]
  arguments: (arguments . [(string) (template_string)] @name (_ body: (_) @body))) @test
  (#any-of? @_runner "describe" "it" "test" "suite" "context"))

(return_statement (object)) @return
(return_statement (object [(shorthand_property_identifier) @returned (pair value: (identifier) @returned)]))
(return_statement (object [(pair key: (_) @returned) (method_definition name: (_) @returned)]))

(decorator) @decorator
(import_statement) @import
(program (_ (variable_declarator name: [(object_pattern) (array_pattern)])) @import)
(export_statement ["*" (export_clause) (namespace_export) value: (identifier)]) @export
(export_statement (_ (variable_declarator name: [(object_pattern) (array_pattern)]))) @export
(program [(expression_statement) (if_statement) (for_statement) (for_in_statement) (try_statement)] @landmark)

(export_specifier name: (identifier) @exported)
(export_statement value: [(identifier) @exported (object (shorthand_property_identifier) @exported)])
((assignment_expression
  left: (member_expression) @_target
  right: [
    (identifier) @exported
    (object [(shorthand_property_identifier) @exported (pair value: (identifier) @exported)])
  ])
  (#match? @_target "^(module\\.)?exports"))
