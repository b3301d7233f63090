; What a component takes and gives. These have no @body, so an outline shows them whole.

; const props = defineProps(...), const open = defineModel(), let props = $props()
((variable_declarator name: (identifier) @name value: (call_expression function: (identifier) @_macro)) @interface
  (#match? @_macro "^(define(Props|Emits|Model|Slots)|withDefaults|[$]props|createEventDispatcher)$"))
((variable_declarator name: (identifier) @exported value: (call_expression function: (identifier) @_macro))
  (#match? @_macro "^(define(Props|Emits|Model|Slots)|withDefaults|[$]props|createEventDispatcher)$"))

; defineEmits(...), let { size } = $props()
([
  (expression_statement (call_expression function: (identifier) @name))
  (variable_declarator name: (object_pattern) value: (call_expression function: (identifier) @name))
] @interface
  (#match? @name "^(define(Props|Emits|Model|Slots|Expose)|withDefaults|[$]props)$"))
((call_expression
  function: (identifier) @_macro
  arguments: (arguments (object [(pair key: (_) @name) (shorthand_property_identifier) @name] @field)))
  (#any-of? @_macro "defineProps" "defineEmits" "defineComponent"))
((call_expression function: (identifier) @_macro arguments: (arguments (object (shorthand_property_identifier) @exported)))
  (#eq? @_macro "defineExpose"))

; const { title } = Astro.props
((variable_declarator name: (object_pattern) value: [(member_expression) @name (_ . (member_expression) @name)]) @interface
  (#eq? @name "Astro.props"))

; export default { props: { size: Number }, emits: ["close"] }
(export_statement
  value: [
    (object (pair key: (_) @name) @interface)
    (call_expression arguments: (arguments (object (pair key: (_) @name) @interface)))
  ]
  (#any-of? @name "props" "emits"))
((pair key: (_) @_option value: (object (pair key: (_) @name) @field)) (#eq? @_option "props"))

; $: total = price * count
(program (labeled_statement (expression_statement (assignment_expression left: (identifier) @name))) @variable)
(program (labeled_statement) @landmark)
