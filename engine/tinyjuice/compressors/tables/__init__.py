"""Records of any format as a table: field analysis, the plan of a table, and the choice of its rows."""
