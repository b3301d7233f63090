((function_declaration name: (_) @name type: (_) @_returned body: (_) @body) @struct (#eq? @_returned "type"))
(function_declaration name: (_) @name body: (_)? @body) @function
(test_declaration [(string) (identifier)] @name (block) @body) @test
(variable_declaration (identifier) @name [(struct_declaration "{" @body) (union_declaration "{" @body) (opaque_declaration "{" @body)]) @struct
(variable_declaration (identifier) @name [(enum_declaration "{" @body) (error_set_declaration "{" @body)]) @enum
(variable_declaration ["const" "var"] . (identifier) @name) @variable
(container_field name: (_) @name) @field
(error_set_declaration (identifier) @name @variant)
