"""Building, checking, publishing and opening the DuckDB file."""
