"""Add TinyJuice to a host's config files and take it out again, changing nothing else in them."""
