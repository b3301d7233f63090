"""What JSON and CSV share: field analysis, the plan of a table, and the choice of its rows."""
