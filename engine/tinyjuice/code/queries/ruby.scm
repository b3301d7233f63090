(method name: (_) @name @signature parameters: (_)? @signature) @function
(singleton_method name: (_) @name @signature parameters: (_)? @signature) @method
(class name: (_) @name @signature superclass: (_)? @signature) @class
(singleton_class value: (_) @name @signature) @extension
(module name: (_) @name @signature) @module
(alias name: (_) @name) @method
(assignment left: (constant) @name) @constant
((call method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @field
  (#any-of? @_macro "attr" "attr_reader" "attr_writer" "attr_accessor"))
((call method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name) block: (_)? @body) @method
  (#any-of? @_macro "define_method" "alias_method" "scope" "task"))
((call method: (identifier) @_runner arguments: (argument_list . (_) @name) block: (_) @body) @test
  (#any-of? @_runner "describe" "context" "it" "test"))

(program (call) @landmark)
(class body: (body_statement (call) @landmark))
(module body: (body_statement (call) @landmark))
(body_statement (identifier) @private (#eq? @private "private"))
(body_statement (identifier) @public (#any-of? @public "public" "protected"))
