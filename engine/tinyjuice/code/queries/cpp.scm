; Comes before c.scm, which has the rest.

(class_specifier name: (_) @name body: (_) @body) @class
(namespace_definition name: (_) @name body: (_) @body) @namespace
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type

((function_definition declarator: (function_declarator declarator: (identifier) @_macro) @name body: (_) @body) @test
  (#match? @_macro "^(TYPED_)?TEST(_[FP]|_CASE)?$"))
(function_definition
  declarator: [
    (function_declarator declarator: (_) @name)
    (_ (function_declarator declarator: (_) @name))
    (operator_cast type: (_) @name)
    (qualified_identifier name: (operator_cast)) @name
  ]
  [(field_initializer_list) (compound_statement) (try_statement)]? @body) @function
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name) (destructor_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))
  ]) @method
(declaration
  declarator: [
    (function_declarator declarator: [(operator_name) (destructor_name) (qualified_identifier)] @name)
    (reference_declarator (function_declarator declarator: (_) @name))
    (operator_cast type: (_) @name)
  ]) @function
(field_declaration declarator: (reference_declarator (field_identifier) @name)) @field
(declaration declarator: (init_declarator declarator: (qualified_identifier) @name)) @variable

(using_declaration) @import
(class_specifier body: (field_declaration_list "{" @private))
(namespace_definition !name body: (declaration_list "{" @private "}" @public))
((access_specifier) @private (#eq? @private "private"))
(field_declaration_list (access_specifier) @public (#not-eq? @public "private"))
(template_declaration "template" @decorator parameters: (_) @decorator)
