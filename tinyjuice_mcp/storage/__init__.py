"""What is kept on disk: SQLite files, and the store of originals."""
