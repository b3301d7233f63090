"""Search without an index: ripgrep walks and matches, a shortlist is read and ranked, and the best is printed."""
