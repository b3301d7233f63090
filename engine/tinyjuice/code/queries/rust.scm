(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name @signature) @macro
(struct_item name: (_) @name body: (field_declaration_list)? @body) @struct
(union_item name: (_) @name body: (_) @body) @struct
(enum_item name: (_) @name body: (_) @body) @enum
(trait_item name: (_) @name body: (_) @body) @trait
(mod_item name: (_) @name body: (_)? @body) @module
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @variant

(impl_item trait: (_) type: (generic_type type: (_) @name) body: (_) @body) @conformance
(impl_item !trait type: (generic_type type: (_) @name) body: (_) @body) @impl
(impl_item trait: (_) type: [(type_identifier) (scoped_type_identifier) (primitive_type) (reference_type) (pointer_type)
  (array_type) (tuple_type) (unit_type) (never_type) (dynamic_type) (function_type)] @name body: (_) @body) @conformance
(impl_item !trait type: [(type_identifier) (scoped_type_identifier) (primitive_type) (dynamic_type)] @name
  body: (_) @body) @impl

(attribute_item) @decorator
[(use_declaration) (extern_crate_declaration)] @import
(use_declaration (visibility_modifier)) @export
(source_file . (line_comment (inner_doc_comment_marker)) @doc)
(source_file [(macro_invocation) (expression_statement)] @landmark)
(declaration_list (macro_invocation) @landmark)
