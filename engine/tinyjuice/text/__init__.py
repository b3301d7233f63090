"""What any room may need to know of text: its lines, tokens, words and markup, and what a path or a word signals."""
