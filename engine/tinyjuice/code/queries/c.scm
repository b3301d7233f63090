(function_definition
  declarator: [
    (function_declarator declarator: [(identifier) @name (parenthesized_declarator (identifier) @name)])
    (function_declarator declarator: (_ (_ (function_declarator declarator: (identifier) @name))))
    (pointer_declarator declarator: (function_declarator declarator: (_) @name))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (_) @name)))
    (parenthesized_declarator (identifier) @name)
  ]
  body: (_) @body) @function
(declaration
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (identifier) @name)))
  ]) @function

(preproc_function_def name: (_) @name parameters: (_) @signature) @macro
(preproc_def name: (_) @name) @constant

(struct_specifier name: (_) @name body: (_) @body) @struct
(union_specifier name: (_) @name body: (_) @body) @struct
(enum_specifier name: (_) @name body: (_) @body) @enum
(type_definition
  type: (_ body: (_) @body)?
  declarator: [
    (type_identifier) @name
    (primitive_type) @name
    (_ declarator: (type_identifier) @name)
    (function_declarator declarator: (_ (_ (type_identifier) @name)))
    (pointer_declarator declarator: (function_declarator declarator: (_ (_ (type_identifier) @name))))
  ]) @type
(enumerator name: (_) @name) @variant
(field_declaration
  declarator: [
    (field_identifier) @name
    (_ declarator: (field_identifier) @name)
    (_ declarator: (_ declarator: (field_identifier) @name))
    (function_declarator declarator: (_ (_ (field_identifier) @name)))
    (pointer_declarator declarator: (function_declarator declarator: (_ (_ (field_identifier) @name))))
  ]) @field
(declaration
  declarator: [
    (identifier) @name
    (_ declarator: (identifier) @name)
    (_ declarator: (_ declarator: (identifier) @name))
    (_ declarator: (_ declarator: (_ declarator: (identifier) @name)))
    (function_declarator declarator: (_ (_ (identifier) @name)))
  ]) @variable

(preproc_include) @import
