"""Opening the DuckDB file, and telling which build is published."""
