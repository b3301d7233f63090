"""The reads of a file that need its structure: outlines and symbols."""
