((call target: (identifier) @_keyword (arguments . (alias) @name) (do_block)? @body) @module
  (#any-of? @_keyword "defmodule" "defprotocol" "defimpl"))
((call
  target: (identifier) @_keyword
  (arguments
    .
    [
      (identifier) @name
      (call target: (_) @name)
      (binary_operator left: [(identifier) @name (call target: (_) @name)])
    ] @signature)) @function
  (#any-of? @_keyword "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defn" "defnp"))
(do_block (call target: (identifier) @name) @struct (#any-of? @name "defstruct" "defexception"))
((unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_keyword
    (arguments . (binary_operator left: [(identifier) @name (call target: (_) @name) (_ left: (call target: (_) @name))]))))
  @type
  (#any-of? @_keyword "type" "typep" "opaque" "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @name)) @constant
  (#not-match? @name "^((module|type)?doc|spec|impl|typep?|opaque|(macro)?callback)$"))
(do_block
  (call target: (identifier) @_keyword (arguments . (atom) @name)) @field
  (#any-of? @_keyword "field" "belongs_to" "has_one" "has_many" "many_to_many" "embeds_one" "embeds_many"))
((call target: (identifier) @_runner (arguments . (string) @name) (do_block) @body) @test
  (#any-of? @_runner "test" "describe"))

((unary_operator operator: "@" operand: (call target: (identifier) @_keyword)) @decorator
  (#any-of? @_keyword "spec" "impl"))
((unary_operator operator: "@" operand: (call target: (identifier) @_keyword (arguments [(string) (sigil)] @doc)))
  (#any-of? @_keyword "doc" "moduledoc"))
(do_block (call target: (identifier) @_keyword) @import (#any-of? @_keyword "alias" "import" "require" "use"))
(source (call (do_block (call) @landmark)))
