"""The gallery's SQLite file. docs/file-format.md describes it."""
