(function_definition name: (_) @name ":" @signature body: (block . (expression_statement . (string) @doc .))) @function
(class_definition name: (_) @name ":" @signature body: (block . (expression_statement . (string) @doc .))) @class
(function_definition name: (_) @name ":" @signature) @function
(class_definition name: (_) @name ":" @signature) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(expression_statement (assignment left: [(identifier) @name (pattern_list (identifier) @name)])) @variable

(decorator) @decorator
[(import_statement) (import_from_statement) (future_import_statement)] @import
(module . (comment)* . (expression_statement . (string) @doc .))
(module [(if_statement) (try_statement) (for_statement) (while_statement) (with_statement)] @landmark)
(module (expression_statement (call)) @landmark)

((assignment left: (identifier) @_list right: (_ (string (string_content) @exported))) (#eq? @_list "__all__"))
((augmented_assignment left: (identifier) @_list right: (_ (string (string_content) @exported))) (#eq? @_list "__all__"))
((module (expression_statement (assignment left: (identifier) @_list) @export)) (#eq? @_list "__all__"))
