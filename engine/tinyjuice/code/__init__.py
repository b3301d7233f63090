"""The structure of source files: their definitions, and outlines made of them."""
