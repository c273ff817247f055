"""Opening the DuckDB file, and telling which build of it is published."""
