; A block is captured under its type, and terraform.py gives it its address.

(config_file (body (block . (identifier) @name (block_start) @signature) @struct))
(config_file (body (attribute . (identifier) @name) @variable))
(block . (identifier) @name (block_start) @signature) @field
(attribute . (identifier) @name) @field
