"""Building, checking and publishing the DuckDB file."""
