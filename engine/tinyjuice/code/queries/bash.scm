(function_definition name: (_) @name body: (_) @body) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

((command name: (_) @_command) @import (#any-of? @_command "source" "."))
(program
  [(command) (pipeline) (list) (redirected_statement) (if_statement) (for_statement) (while_statement) (case_statement)]
  @landmark)
