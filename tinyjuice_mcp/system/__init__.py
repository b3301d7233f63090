"""This machine: its folders, files and processes, ripgrep and the parser's worker."""
