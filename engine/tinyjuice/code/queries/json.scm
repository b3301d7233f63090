(pair key: (_) @name value: [(object) (array)]? @body) @key
