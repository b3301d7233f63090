; A signature and each clause are captured apart, and haskell.py joins them. What `where` binds is left to its function.

(declarations
  [
    (signature name: [(variable) @name (prefix_id (_) @name)])
    (signature names: (binding_list [(variable) @name (prefix_id (_) @name)]))
    (function name: [(variable) @name (prefix_id (_) @name)] @signature)
    (function (infix operator: [(operator) @name (infix_id (_) @name)] @signature))
    (bind name: [(variable) @name (prefix_id (_) @name)] @signature)
  ] @function)
(class_declarations
  [
    (signature name: [(variable) @name (prefix_id (_) @name)])
    (signature names: (binding_list [(variable) @name (prefix_id (_) @name)]))
    (default_signature (signature name: [(variable) @name (prefix_id (_) @name)]))
    (function name: [(variable) @name (prefix_id (_) @name)] @signature)
    (function (infix operator: [(operator) @name (infix_id (_) @name)] @signature))
    (bind name: [(variable) @name (prefix_id (_) @name)] @signature)
  ] @function)
(instance_declarations
  [
    (signature name: [(variable) @name (prefix_id (_) @name)])
    (function name: [(variable) @name (prefix_id (_) @name)] @signature)
    (function (infix operator: [(operator) @name (infix_id (_) @name)] @signature))
    (bind name: [(variable) @name (prefix_id (_) @name)] @signature)
  ] @function)
(foreign_import (signature name: (_) @name)) @function
(pattern_synonym (signature synonym: [(constructor) @name (prefix_id (_) @name) (binding_list (constructor) @name)])) @function
(pattern_synonym
  (equation
    synonym: [
      (constructor) @name
      (_ . (constructor) @name)
      (apply (apply . (constructor) @name))
      (apply (apply (apply . (constructor) @name)))
      (infix operator: (_) @name)
    ] @signature)) @function
; With more arguments than a query can count, the name takes them in, and haskell.py cuts them off.
(pattern_synonym (equation synonym: (apply) @name @signature)) @function

[
  (data_type name: (_) @name)
  (data_type (infix operator: (_) @name))
  (newtype name: (_) @name)
  (newtype (infix operator: (_) @name))
  (type_synonym name: (_) @name)
  (type_synonym (infix operator: (_) @name))
  (type_family name: (_) @name)
  (type_family (infix operator: (_) @name))
  (type_instance name: (_) @name)
  (data_family name: (_) @name)
  (kind_signature name: (_) @name)
] @type
(data_constructor constructor: [(_ name: (_) @name @signature fields: (_)) (prefix name: (_) @name) (infix operator: (_) @name)]) @variant
(gadt_constructor name: (_) @name) @variant
(field name: (field_name) @name) @field

(class name: (_) @name declarations: (_)? @body) @interface
(instance name: (_) @name declarations: (_)? @body) @conformance
(deriving_instance name: (_) @name) @conformance

(import) @import
(header) @export
(export [variable: (_) @exported type: (_) @exported operator: (prefix_id (_) @exported)])
(top_splice) @landmark
