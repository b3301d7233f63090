(function_declaration
  name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (method_index_expression table: (_) @owner method: (_) @name)
  ]
  parameters: (_) @signature) @function
(assignment_statement
  (variable_list . name: [(identifier) @name (_ table: (_) @owner field: (_) @name)])
  (expression_list . value: (function_definition parameters: (_) @signature))) @function
(field name: (_) @name value: (function_definition parameters: (_) @signature)) @function
(chunk (variable_declaration (assignment_statement (variable_list . name: (_) @name))) @variable)
(chunk (assignment_statement (variable_list . name: [(identifier) @name (_ table: (_) @owner field: (_) @name)])) @variable)

(chunk (return_statement) @export)
(chunk (return_statement (expression_list (table_constructor (field (identifier) @exported)))))
(chunk [(function_call) (if_statement) (for_statement)] @landmark)
