(block_mapping_pair key: (_) @name @signature) @key
(flow_pair key: (_) @name @signature) @key
