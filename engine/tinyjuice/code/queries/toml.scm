(table . [(bare_key) (dotted_key) (quoted_key)] @name @signature) @table
(table_array_element . [(bare_key) (dotted_key) (quoted_key)] @name @signature) @table
(pair . [(bare_key) (dotted_key) (quoted_key)] @name) @key
